//! Keeps RoleBindings in the namespaces that a template selects.

pub mod api;
mod decide;
mod operator;

pub use operator::{Args, run};

/// The operator's name, which is also its field manager's and its Lease's.
const NAME: &str = "rbac-operator";

crdsmith::output_root!();
