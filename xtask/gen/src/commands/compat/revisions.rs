//! Reads the CRDs on one side of the comparison.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crdsmith_schema::registry;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;

use crate::error::{Error, Outcome};
use crate::io::git;
use crate::io::input::{self, Crd, Document};
use crate::io::kubernetes::OldestServer;
use crate::io::report::{Diagnostic, Warnings};
use crate::io::{lenient, linked};
use crate::spelling;

/// A CRD as it was, or as it is.
pub struct Revision {
    /// Its values are respelled, so that a `1.0` from Rust equals the `1` that was written for it.
    pub crd: CustomResourceDefinition,
    /// Its source, unless it comes from linked types.
    pub document: Option<Document>,
}

impl Revision {
    fn new(mut crd: CustomResourceDefinition, document: Option<Document>) -> Self {
        spelling::respell_values(&mut crd);
        Self { crd, document }
    }
}

/// The CRDs of one side, by name.
pub type Revisions = BTreeMap<String, Revision>;

/// The CRDs in a file, in a folder or on standard input.
pub fn in_files(path: &Path) -> Result<Revisions, Error> {
    lenient::read_crds(&[path.to_owned()]).map(by_name)
}

/// The CRDs that were under `paths` at a git revision.
pub fn in_git(git_ref: &str, paths: &[PathBuf]) -> Result<Revisions, Error> {
    let mut documents = Vec::new();
    for path in paths {
        documents.extend(git::read(git_ref, path)?);
    }
    let crds = input::crds(documents)?;
    if crds.is_empty() {
        let paths = paths.iter().map(|path| path.display().to_string());
        let paths = paths.collect::<Vec<_>>().join(", ");
        Diagnostic::warning(format!("`{git_ref}` has no CRD in {paths}, so all are new"))
            .help("commit what `gen-crds` writes, for later changes to be compared with")
            .print();
    }
    Ok(by_name(crds))
}

/// The CRDs of the linked types, or `None` if they have errors. With no linked types, those that
/// were last written to `folders`.
pub fn generated(folders: &[PathBuf], oldest: &OldestServer) -> Result<Option<Revisions>, Error> {
    if registry::roots().next().is_none() {
        let crds = input::read_crds(folders)?;
        return Ok(Some(by_name(crds)));
    }
    let generated = linked::linked(None, oldest.get()?)?;
    if generated.report(Warnings::Skip) != Outcome::Success {
        return Ok(None);
    }
    let mut revisions = Revisions::new();
    for linked::Rendered { built, .. } in generated.crds {
        let name = built.crd.metadata.name.clone().unwrap_or_default();
        revisions.insert(name, Revision::new(built.crd, None));
    }
    Ok(Some(revisions))
}

fn by_name(crds: Vec<Crd>) -> Revisions {
    let mut revisions = Revisions::new();
    for crd in crds {
        let name = crd.name();
        revisions.insert(name, Revision::new(crd.definition, Some(crd.document)));
    }
    revisions
}
