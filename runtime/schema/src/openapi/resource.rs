//! What readers of whole CRDs share: a version's schema, how versions convert, and forms that say
//! nothing of their own.

use std::sync::LazyLock;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceDefinitionSpec, CustomResourceDefinitionVersion,
};

use super::edit::SchemaMut;
use super::node::Schema;
use super::version::given_schema;

/// The fields that every resource has, whatever its schema says.
pub const RESOURCE_FIELDS: [&str; 3] = ["apiVersion", "kind", "metadata"];

/// The schema, or else one that says nothing.
pub fn or_empty(schema: Option<&Schema>) -> &Schema {
    static EMPTY: LazyLock<Schema> = LazyLock::new(Schema::default);
    schema.unwrap_or(&EMPTY)
}

/// The schema of a version's objects.
pub fn root_schema(version: &CustomResourceDefinitionVersion) -> &Schema {
    or_empty(given_schema(version))
}

/// Whether a webhook converts between the CRD's versions.
pub fn has_webhook(spec: &CustomResourceDefinitionSpec) -> bool {
    let conversion = spec.conversion.as_ref();
    conversion.is_some_and(|conversion| conversion.strategy == "Webhook")
}

/// Whether `branches` are those that may accompany `x-kubernetes-int-or-string`, and say no more.
pub fn restate_int_or_string(branches: &[Schema]) -> bool {
    branches.len() == 2 && branches == ["integer", "string"].map(Schema::of_type)
}
