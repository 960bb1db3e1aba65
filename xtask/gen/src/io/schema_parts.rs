//! The parts of a schema that several commands read and [`SchemaExt`] has no method for.
//!
//! As there, a keyword that is absent reads as empty.

use std::sync::LazyLock;

use crdsmith_rules::presence::{Absent, Presence};
use crdsmith_schema::openapi::{Schema, SchemaExt};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceDefinitionVersion, JSON, JSONSchemaPropsOrBool, ValidationRule,
};

/// The fields that every resource has, whatever its schema says.
pub const RESOURCE_FIELDS: [&str; 3] = ["apiVersion", "kind", "metadata"];

/// The schema, or else one that says nothing.
pub fn or_empty(schema: Option<&Schema>) -> &Schema {
    static EMPTY: LazyLock<Schema> = LazyLock::new(Schema::default);
    schema.unwrap_or(&EMPTY)
}

/// The schema of a version's objects.
pub fn root_schema(version: &CustomResourceDefinitionVersion) -> &Schema {
    let validation = version.schema.as_ref();
    or_empty(validation.and_then(|validation| validation.open_api_v3_schema.as_ref()))
}

/// A schema that has this `type` and nothing else.
pub fn of_type(name: &str) -> Schema {
    Schema {
        type_: Some(name.to_owned()),
        ..Schema::default()
    }
}

/// Its `type` as written, valid or not.
pub fn type_of(schema: &Schema) -> &str {
    schema.type_.as_deref().unwrap_or_default()
}

/// Its `format`.
pub fn format_of(schema: &Schema) -> &str {
    schema.format.as_deref().unwrap_or_default()
}

/// Its `description`.
pub fn description_of(schema: &Schema) -> &str {
    schema.description.as_deref().unwrap_or_default()
}

/// The members of its `enum`.
pub fn members_of(schema: &Schema) -> &[JSON] {
    schema.enum_.as_deref().unwrap_or_default()
}

/// Its CEL rules.
pub fn rules_of(schema: &Schema) -> &[ValidationRule] {
    schema
        .x_kubernetes_validations
        .as_deref()
        .unwrap_or_default()
}

/// Its `x-kubernetes-list-type`.
pub fn list_type_of(schema: &Schema) -> &str {
    schema.x_kubernetes_list_type.as_deref().unwrap_or_default()
}

/// Whether its `x-kubernetes-map-type` is `atomic`.
pub fn is_atomic_map(schema: &Schema) -> bool {
    schema.x_kubernetes_map_type.as_deref() == Some("atomic")
}

/// Whether it has `nullable`.
pub fn is_nullable(schema: &Schema) -> bool {
    schema.nullable == Some(true)
}

/// Whether it has `x-kubernetes-int-or-string`.
pub fn is_int_or_string(schema: &Schema) -> bool {
    schema.x_kubernetes_int_or_string == Some(true)
}

/// Whether `branches` are those that may accompany `x-kubernetes-int-or-string`, and say no more.
pub fn restate_int_or_string(branches: &[Schema]) -> bool {
    branches.len() == 2 && branches == ["integer", "string"].map(of_type)
}

/// Whether it has `additionalProperties: true`.
pub fn allows_other_fields(schema: &Schema) -> bool {
    schema.additional_properties == Some(JSONSchemaPropsOrBool::Bool(true))
}

/// The fields that a client must send: those that are required, and that no default fills in.
pub fn fields_to_send(object: &Schema) -> impl Iterator<Item = &str> {
    let must_be_sent = |name: &&str| {
        let default = object.field(name).and_then(Schema::default_value);
        Presence::in_schema(true, default).on_the_server() == Absent::Invalid
    };
    let required = object.required().iter().map(String::as_str);
    required.filter(must_be_sent)
}
