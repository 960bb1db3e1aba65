//! A node of a schema, with what is around it, and what several checks ask of one.

use crdsmith_rules::presence::Presence;
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::pointer::Pointer;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::ValidationRule;

/// A node that the walk has reached.
#[derive(Clone, Copy)]
pub(super) struct Node<'s, 'w> {
    pub schema: &'s Schema,
    pub pointer: &'w Pointer<'w>,
    /// The name of the nearest field at or above it. The root's is empty.
    pub name: &'s str,
    /// The nodes above it, from the root down.
    pub ancestors: &'w [&'s Schema],
    /// Whether it is the root of a version that has the status subresource.
    pub drops_status: bool,
}

impl Node<'_, '_> {
    pub fn is_root(&self) -> bool {
        self.ancestors.is_empty()
    }
}

/// Whether an object that the server has defaulted can lack this field. A null is not absence.
pub(super) fn may_be_absent(object: &Schema, name: &str) -> bool {
    let is_required = object.required().iter().any(|required| required == name);
    let default = object.field(name).and_then(Schema::default_value);
    Presence::in_schema(is_required, default).may_be_unset()
}

/// Whether the rule is `self == oldSelf`.
pub(super) fn forbids_change(rule: &ValidationRule) -> bool {
    let compact: String = rule.rule.split_whitespace().collect();
    matches!(compact.as_str(), "self==oldSelf" | "oldSelf==self")
}
