//! From the linked roots to CRDs: the roots with one group and kind are the versions of one.
#![allow(
    missing_docs,
    reason = "only generated code and crdsmith's own crates see these items"
)]

mod shared;
mod version;

use std::collections::BTreeMap;

use crdsmith_rules::Problem;
use crdsmith_rules::markers::Key;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;

use crdsmith_schema::build::Builder;
use crdsmith_schema::build::describe::same_but_for_docs;
use crdsmith_schema::registry::{CRDSMITH_ROOTS, Root};
use crdsmith_schema::shape::find;
use crdsmith_schema::trace::{Fault, Origin, Trace};

/// The CRD of every kind that is linked into this program, sorted by name, each with all its versions.
///
/// They are what `gen-crds` writes, for tests to install. They are not checked here: `gen-crds` does that.
#[must_use]
pub fn crds() -> Vec<CustomResourceDefinition> {
    build_all(CRDSMITH_ROOTS.iter())
        .into_iter()
        .map(|built| built.crd)
        .collect()
}

/// `CustomResourceExt::crd`: as in kube, the CRD with this version alone.
pub fn alone(root: &'static Root) -> CustomResourceDefinition {
    build(vec![root], &mut Builder::default()).crd
}

pub struct Built {
    pub crd: CustomResourceDefinition,
    pub trace: Trace,
    /// In the order of the CRD's versions.
    pub roots: Vec<&'static Root>,
}

/// The CRDs of these roots, sorted by name.
pub fn build_all(roots: impl IntoIterator<Item = &'static Root>) -> Vec<Built> {
    let mut kinds: BTreeMap<(&str, &str), Vec<&Root>> = BTreeMap::new();
    for root in roots
        .into_iter()
        .filter(|root| find(root.item().markers, Key::SkipVersion).is_none())
    {
        kinds
            .entry((root.names.group, root.names.kind))
            .or_default()
            .push(root);
    }
    let mut builder = Builder::default();
    let mut all: Vec<Built> = kinds
        .into_values()
        .map(|roots| build(roots, &mut builder))
        .collect();
    all.sort_by(|a, b| a.crd.metadata.name.cmp(&b.crd.metadata.name));
    all
}

fn build(mut roots: Vec<&'static Root>, builder: &mut Builder) -> Built {
    let (mut crd, mut trace) = (CustomResourceDefinition::default(), Trace::default());
    // In source order, so that the later of two conflicting roots is the one at fault, whatever the linker did.
    roots.sort_by_key(|root| (root.item().file, root.item().site, root.item().module));
    shared::fill(&mut crd, &mut trace, &roots);
    check_versions(&roots, &mut trace);
    let last = roots.last().copied();
    let usual_webhook = crate::audit::audit(&roots, &mut trace);
    crd.spec.conversion = crd.spec.conversion.or(usual_webhook);

    roots.sort_by_key(|root| root.names.version);
    for (index, root) in roots.iter().enumerate() {
        let (mut version, own) = version::build(root, builder);
        version.storage |= roots.len() == 1;
        crd.spec.versions.push(version);
        trace.nest(&format!("/spec/versions/{index}"), own);
    }
    if let Some(last) = last {
        check_conversion(&crd, &roots, last, &mut trace);
    }
    Built { crd, trace, roots }
}

/// The place of a root's marker, or of the root itself if it has none.
fn origin(root: &Root, key: Key) -> Origin {
    let item = root.item();
    Origin::of(item).at(find(item.markers, key).map_or(item.site, |marker| marker.site))
}

fn check_versions(roots: &[&Root], trace: &mut Trace) {
    let stored = |root: &&&Root| find(root.item().markers, Key::StorageVersion).is_some();
    for (index, root) in roots.iter().enumerate() {
        let (kind, version, earlier) = (root.names.kind, root.names.version, &roots[..index]);
        let (key, fault, other) =
            if let Some(other) = earlier.iter().find(|other| other.names.version == version) {
                let message = format!("`{kind}` has the version `{version}` twice");
                (
                    Key::Version,
                    Fault::unplaced(
                        Problem::DuplicateVersion,
                        message,
                        "give each its own `version`",
                    ),
                    other,
                )
            } else if let (true, Some(other)) = (stored(&root), earlier.iter().find(stored)) {
                let message = format!(
                    "`{kind}` has two storage versions, `{}` and `{version}`",
                    other.names.version
                );
                (
                    Key::StorageVersion,
                    Fault::unplaced(
                        Problem::StorageVersion,
                        message,
                        "keep `storage_version` on one",
                    ),
                    other,
                )
            } else {
                continue;
            };
        trace.fault(
            fault
                .at(origin(root, key))
                .against(origin(other, key), "the other is here"),
        );
    }
    if let ([first, .., last], None) = (roots, roots.iter().find(stored)) {
        let message = format!(
            "`{}` has {} versions, and none is the storage version",
            last.names.kind,
            roots.len()
        );
        let fault = Fault::unplaced(
            Problem::StorageVersion,
            message,
            "add `storage_version` to the one that etcd should hold",
        );
        trace.fault(
            fault
                .at(origin(last, Key::Root))
                .against(origin(first, Key::Root), "another version is here"),
        );
    }
}

/// Without a webhook the server only relabels an object, and prunes what the other version's schema lacks.
fn check_conversion(
    crd: &CustomResourceDefinition,
    roots: &[&Root],
    last: &Root,
    trace: &mut Trace,
) {
    let schema = |index: usize| {
        crd.spec.versions[index]
            .schema
            .as_ref()?
            .open_api_v3_schema
            .as_ref()
    };
    let own = roots
        .iter()
        .position(|root| std::ptr::eq(*root, last))
        .and_then(schema);
    let differs = |index: &usize| {
        own.zip(schema(*index))
            .is_some_and(|(a, b)| !same_but_for_docs(a, b))
    };
    let problem = Problem::UnconvertedVersions;
    if crd.spec.conversion.is_some() || trace.has_failed() || trace.allows("", problem) {
        return;
    }
    if let Some(other) = (0..roots.len()).find(differs).map(|index| roots[index]) {
        let (names, theirs) = (last.names, other.names.version);
        let message = format!(
            "`{}` differs between `{theirs}` and `{}`, and nothing converts it",
            names.kind, names.version
        );
        let help = "add `convert(hub = ..)` markers, or `conversion_webhook(..)` for a webhook of your own";
        let fault = Fault::unplaced(problem, message, help).at(origin(last, Key::Root));
        trace.fault(fault.against(origin(other, Key::Root), "the other version is here"));
    }
}
