//! Finds versions that can't be in one CRD as they are.

use crdsmith_rules::Problem;
use crdsmith_rules::markers::Key;
use crdsmith_schema::build::describe::same_but_for_docs;
use crdsmith_schema::openapi::root_schema;
use crdsmith_schema::registry::Root;
use crdsmith_schema::trace::{Fault, Trace};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;

use super::origin::{marker_of, origin_of};

/// Each version has a name of its own, and just one is stored. `roots` is in source order.
pub(super) fn check_versions(roots: &[&Root], trace: &mut Trace) {
    for (index, root) in roots.iter().enumerate() {
        let earlier = &roots[..index];
        let fault = repeated_name(root, earlier).or_else(|| second_storage(root, earlier));
        if let Some(fault) = fault {
            trace.fault(fault);
        }
    }
    if let Some(fault) = no_storage(roots) {
        trace.fault(fault);
    }
}

fn is_storage(root: &Root) -> bool {
    marker_of(root, Key::StorageVersion).is_some()
}

fn repeated_name(root: &Root, earlier: &[&Root]) -> Option<Fault> {
    let version = root.names.version;
    let other = earlier
        .iter()
        .find(|other| other.names.version == version)?;
    let message = format!("`{}` has the version `{version}` twice", root.names.kind);
    let help = "give each its own `version`";
    let fault = Fault::unplaced(Problem::DuplicateVersion, message, help)
        .at(origin_of(root, Key::Version))
        .against(origin_of(other, Key::Version), "the other is here");
    Some(fault)
}

fn second_storage(root: &Root, earlier: &[&Root]) -> Option<Fault> {
    if !is_storage(root) {
        return None;
    }
    let other = earlier.iter().find(|other| is_storage(other))?;
    let message = format!(
        "`{}` has two storage versions, `{}` and `{}`",
        root.names.kind, other.names.version, root.names.version
    );
    let help = "keep `storage_version` on one";
    let fault = Fault::unplaced(Problem::StorageVersion, message, help)
        .at(origin_of(root, Key::StorageVersion))
        .against(origin_of(other, Key::StorageVersion), "the other is here");
    Some(fault)
}

/// A lone version needs no marker.
fn no_storage(roots: &[&Root]) -> Option<Fault> {
    let [first, .., last] = roots else {
        return None;
    };
    if roots.iter().any(|root| is_storage(root)) {
        return None;
    }
    let message = format!(
        "`{}` has {} versions, and none is the storage version",
        last.names.kind,
        roots.len()
    );
    let help = "add `storage_version` to the one that etcd should hold";
    let fault = Fault::unplaced(Problem::StorageVersion, message, help)
        .at(origin_of(last, Key::Root))
        .against(origin_of(first, Key::Root), "another version is here");
    Some(fault)
}

/// Without a webhook the server only relabels an object, and prunes what the other version's schema
/// lacks. `roots` is in the order of the CRD's versions, and `blamed` is one of them.
pub(super) fn check_unconverted(
    crd: &CustomResourceDefinition,
    roots: &[&Root],
    blamed: &Root,
    trace: &mut Trace,
) {
    let problem = Problem::UnconvertedVersions;
    if crd.spec.conversion.is_some() || trace.has_failed() || trace.allows("", problem) {
        return;
    }
    let Some(other) = first_with_another_schema(crd, roots, blamed) else {
        return;
    };
    let message = format!(
        "`{}` differs between `{}` and `{}`, and nothing converts it",
        blamed.names.kind, other.names.version, blamed.names.version
    );
    let help = "add `convert(hub = ..)` markers, or `conversion_webhook(..)` for a webhook of \
                your own";
    let fault = Fault::unplaced(problem, message, help)
        .at(origin_of(blamed, Key::Root))
        .against(origin_of(other, Key::Root), "the other version is here");
    trace.fault(fault);
}

fn first_with_another_schema<'a>(
    crd: &CustomResourceDefinition,
    roots: &[&'a Root],
    compared: &Root,
) -> Option<&'a Root> {
    let versions = &crd.spec.versions;
    let index = roots
        .iter()
        .position(|root| std::ptr::eq(*root, compared))?;
    let schema = root_schema(&versions[index]);
    let other = versions
        .iter()
        .position(|version| !same_but_for_docs(schema, root_schema(version)))?;
    Some(roots[other])
}
