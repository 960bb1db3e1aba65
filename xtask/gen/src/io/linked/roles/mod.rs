//! The roles that the linked `#[rbac]` markers ask for.
//!
//! Each marker adds `grants` to a role in a `role_set`, and a `manager` marker adds what the
//! runtime needs for itself. The set then becomes `manifests`.

mod grants;
mod manager;
mod manifests;
mod role_set;

pub use self::manifests::roles;
