//! The kind that a hook is asked about.

use crdsmith_rules::markers::Key;

use crate::registry::{self, Root};

/// The groups and plurals of Kubernetes' own kinds that have `/scale`.
const SCALABLE: [(&str, &str); 4] = [
    ("", "replicationcontrollers"),
    ("apps", "deployments"),
    ("apps", "replicasets"),
    ("apps", "statefulsets"),
];

/// One version of one kind, as its Rust type names it.
#[derive(Clone, Debug)]
pub struct Target {
    /// Empty for the core group.
    pub group: String,
    /// Such as `v1`.
    pub version: String,
    /// Such as `Pod`.
    pub kind: String,
    /// Such as `pods`.
    pub plural: String,
}

impl Target {
    /// Its root, unless it is a foreign kind.
    pub fn root(&self) -> Option<&'static Root> {
        self.versions()
            .find(|root| root.names.version == self.version)
    }

    /// The path of the field that `/scale` sets, if it is known to have that subresource.
    pub fn replicas_path(&self) -> Option<&'static str> {
        if SCALABLE.contains(&(&self.group, &self.plural)) {
            return Some(".spec.replicas");
        }
        self.root()?.subresource(Key::Scale)?.part(Key::SpecPath)
    }

    /// Whether this version or another is known to have `/scale`.
    pub fn can_be_scaled(&self) -> bool {
        let has_scale = |root: &Root| root.subresource(Key::Scale).is_some();
        self.replicas_path().is_some() || self.versions().any(has_scale)
    }

    fn versions(&self) -> impl Iterator<Item = &'static Root> {
        registry::roots()
            .filter(|root| root.names.group == self.group && root.names.plural == self.plural)
    }
}
