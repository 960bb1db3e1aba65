//! The group `rbac.crdsmith.io`.

pub mod v1;
pub mod v1alpha1;

/// The API group of both kinds.
pub const GROUP: &str = "rbac.crdsmith.io";
