//! The roles that are being built, and which of them a marker adds to.

use std::collections::BTreeMap;

use crdsmith_schema::rbac::Marker;

use super::grants::Grants;

/// Which role. They sort by name, and each ClusterRole before its Roles.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct RoleId {
    pub name: String,
    /// With none, it is a ClusterRole.
    pub namespace: Option<String>,
}

#[derive(Default)]
pub(super) struct RoleSet(BTreeMap<RoleId, Grants>);

impl RoleSet {
    /// The grants of the marker's role in `namespace`, which exists from now on.
    pub fn grants(&mut self, marker: &Marker, namespace: Option<&str>) -> &mut Grants {
        let id = RoleId {
            name: marker.role(),
            namespace: namespace.map(Into::into),
        };
        self.0.entry(id).or_default()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&RoleId, &Grants)> {
        self.0.iter()
    }
}
