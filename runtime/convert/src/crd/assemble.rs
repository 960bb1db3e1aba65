//! Groups the roots by kind, and makes a CRD of each group.

use std::collections::BTreeMap;

use crdsmith_rules::markers::Key;
use crdsmith_schema::build::Builder;
use crdsmith_schema::registry::{self, Root};
use crdsmith_schema::trace::Trace;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;

use super::origin::marker_of;
use super::{common, conflicts, links, version, webhook};

/// The CRD of every kind that is linked into this program, sorted by name, each with all its
/// versions.
///
/// They are what `gen-crds` writes, for tests to install. They are not checked here: `gen-crds`
/// does that.
///
/// ```standalone_crate
/// use crdsmith::custom_resource;
/// use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
///
/// #[custom_resource(root, group = "example.com", version = "v2", storage_version)]
/// pub struct Backup {
///     pub metadata: ObjectMeta,
///     pub schedule: String,
/// }
///
/// #[custom_resource(root, group = "example.com", version = "v1", kind = "Backup")]
/// #[cr(convert(hub = Backup))]
/// pub struct OldBackup {
///     pub metadata: ObjectMeta,
///     #[cr(convert(rename = schedule))]
///     pub cron: String,
/// }
///
/// let crds = crdsmith::crds();
/// assert_eq!(crds.len(), 1);
/// assert_eq!(crds[0].metadata.name.as_deref(), Some("backups.example.com"));
///
/// let versions: Vec<_> = crds[0].spec.versions.iter().map(|version| &version.name).collect();
/// assert_eq!(versions, ["v1", "v2"]);
/// ```
#[must_use]
pub fn crds() -> Vec<CustomResourceDefinition> {
    let built = build_all(registry::roots());
    built.into_iter().map(|built| built.crd).collect()
}

/// `CustomResourceExt::crd`: as in kube, the CRD with this version alone.
pub fn alone(root: &'static Root) -> CustomResourceDefinition {
    let mut crd = build(vec![root], &mut Builder::default()).crd;
    // Code written for kube-derive may join such CRDs by hand, and then needs one storage version.
    if root.item().is_in_dialect() && is_stored_as_another(root) {
        crd.spec.versions[0].storage = false;
    }
    crd
}

fn is_stored_as_another(root: &Root) -> bool {
    let is_storage = |root: &Root| marker_of(root, Key::StorageVersion).is_some();
    let is_same_kind = |other: &&Root| {
        other.names.group == root.names.group && other.names.kind == root.names.kind
    };
    !is_storage(root) && registry::roots().filter(is_same_kind).any(is_storage)
}

/// A CRD, and the Rust that it came from.
pub struct Built {
    /// It has stand-ins where the trace has failed.
    pub crd: CustomResourceDefinition,
    /// Which marker gave which part of it, and what was found wrong on the way.
    pub trace: Trace,
    /// In the order of the CRD's versions.
    pub roots: Vec<&'static Root>,
}

/// The CRDs of these roots, sorted by name.
pub fn build_all(roots: impl IntoIterator<Item = &'static Root>) -> Vec<Built> {
    let mut roots_by_kind: BTreeMap<(&str, &str), Vec<&Root>> = BTreeMap::new();
    for root in roots {
        if marker_of(root, Key::SkipVersion).is_none() {
            let group_and_kind = (root.names.group, root.names.kind);
            roots_by_kind.entry(group_and_kind).or_default().push(root);
        }
    }
    let mut builder = Builder::default();
    let mut crds: Vec<Built> = roots_by_kind
        .into_values()
        .map(|roots| build(roots, &mut builder))
        .collect();
    crds.sort_by(|a, b| a.crd.metadata.name.cmp(&b.crd.metadata.name));
    crds
}

/// `roots` are the versions of one kind. There is at least one.
fn build(mut roots: Vec<&'static Root>, builder: &mut Builder) -> Built {
    let mut crd = CustomResourceDefinition::default();
    let mut trace = Trace::default();

    // In source order, so that the later of two conflicting roots is the one at fault, whatever the
    // linker did.
    roots.sort_by_key(|root| (root.item().file, root.item().site, root.item().module));
    let last_in_source = roots[roots.len() - 1];
    common::fill(&mut crd, &roots, &mut trace);
    conflicts::check_versions(&roots, &mut trace);
    if let Some(first_link) = links::first_link(&roots) {
        links::check(&roots, first_link, &mut trace);
        crd.spec.conversion.get_or_insert_with(webhook::usual);
    }

    roots.sort_by_key(|root| root.names.version);
    for (index, root) in roots.iter().enumerate() {
        let (mut version, version_trace) = version::build(root, builder);
        version.storage |= roots.len() == 1;
        crd.spec.versions.push(version);
        trace.nest(&format!("/spec/versions/{index}"), version_trace);
    }
    conflicts::check_unconverted(&crd, &roots, last_in_source, &mut trace);
    Built { crd, trace, roots }
}
