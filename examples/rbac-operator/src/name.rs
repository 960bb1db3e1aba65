//! What the operator is called.

/// The operator's name, which is also its field manager's and its Lease's.
pub const OPERATOR_NAME: &str = "rbac-operator";
