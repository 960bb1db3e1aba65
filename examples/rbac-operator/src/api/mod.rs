//! The group `rbac.crdsmith.io`.
//!
//! Each version is a module. The CRDs and the API reference are generated from these types, their
//! doc comments and their markers. The operator itself reads only [`v1`].

pub mod v1;
pub mod v1alpha1;

/// The API group of both kinds.
pub const GROUP: &str = "rbac.crdsmith.io";
