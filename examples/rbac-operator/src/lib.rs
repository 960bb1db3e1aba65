//! Keeps RoleBindings in the namespaces that a template selects.

pub mod api;

crdsmith::output_root!();
