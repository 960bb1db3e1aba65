//! The warning for a version that is added and made the storage version in one release.
//!
//! The server refuses a CRD that lacks a version in which objects may be stored, so the release
//! before can't be put back. No marker says what that release had: generated files do.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crdsmith_rules::Problem;

use super::batches::crd_path;
use super::generate::Rendered;
use crate::check::Finding;
use crate::io::findings::in_rust::Sources;
use crate::io::git;
use crate::io::input::{self, Document};
use crate::io::report::Diagnostic;

/// The versions of each CRD, by its name.
pub type Versions = BTreeMap<String, BTreeSet<String>>;

/// The CRDs as they were at some earlier time.
#[derive(Debug)]
pub struct Release {
    /// Where they were read, for the message.
    pub source: String,
    /// What they had.
    pub versions: Versions,
}

impl Release {
    /// The CRDs in this file or folder. One that is missing or can't be read tells of none.
    pub fn on_disk(path: &Path) -> Self {
        let documents = input::read(&[PathBuf::from(path)]).unwrap_or_default();
        Self::of(path.display().to_string(), &documents)
    }

    /// The same, at the latest git tag.
    fn tagged(path: &Path) -> Option<Self> {
        let tag = git::latest_tag(path)?;
        let documents = git::read(&tag, path).ok()?;
        Some(Self::of(format!("the tag `{tag}`"), &documents))
    }

    fn of(source: String, documents: &[Document]) -> Self {
        let crds = documents.iter().filter(|document| document.is_crd());
        let versions = versions_of(crds.map(|crd| &crd.value));
        Self { source, versions }
    }
}

/// The versions that `crds` list.
pub fn versions_of<'a>(crds: impl Iterator<Item = &'a serde_json::Value>) -> Versions {
    let mut versions = Versions::new();
    for crd in crds {
        let name = crd["metadata"]["name"].as_str().unwrap_or_default();
        let listed = crd["spec"]["versions"].as_array().into_iter().flatten();
        let names = listed.filter_map(|version| version["name"].as_str());
        versions.insert(name.to_owned(), names.map(Into::into).collect());
    }
    versions
}

/// A warning for each CRD that lacked its storage version in the file that `gen-crds` has for it under
/// this `--out`, in that file at the latest tag, or in one of `others`.
pub fn rollback_warnings<'a>(
    crds: impl IntoIterator<Item = &'a Rendered>,
    out: Option<&Path>,
    others: &[Release],
) -> Vec<Diagnostic> {
    let crds = crds.into_iter();
    crds.filter_map(|crd| warning(crd, out, others)).collect()
}

fn warning(crd: &Rendered, out: Option<&Path>, others: &[Release]) -> Option<Diagnostic> {
    let built = &crd.built;
    let versions = &built.crd.spec.versions;
    // A lone version has no way back to lose, and this spares most CRDs the reading.
    if versions.len() == 1 {
        return None;
    }
    let index = versions.iter().position(|version| version.storage)?;
    let stored = &versions[index].name;

    let path = crd_path(built, out);
    let on_disk = Release::on_disk(&path);
    let tagged = Release::tagged(&path);
    let mut releases = others.iter().chain([&on_disk]).chain(&tagged);
    let name = crd.name();
    let earlier = releases.find(|release| {
        let had = release.versions.get(name);
        had.is_some_and(|had| !had.contains(stored))
    })?;

    let message = format!(
        "`{name}` is stored as `{stored}`, which {} lacks, so the server would refuse a rollback",
        earlier.source
    );
    let help = format!("release `{stored}` first, and move `storage_version` in the release after");
    let pointer = format!("/spec/versions/{index}/storage");
    let finding = Finding::new(Problem::NewStorageVersion, pointer, message, help);
    Sources::default().of_finding(finding, built, built)
}
