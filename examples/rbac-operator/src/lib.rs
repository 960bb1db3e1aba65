//! Keeps RoleBindings in the namespaces that a template selects.
