//! The fields that rules see on every resource, whether or not its schema declares them.

use std::sync::LazyLock;

use serde_json::json;

use crate::openapi::{Schema, SchemaExt};

/// A resource with only those fields.
pub static IMPLICIT: LazyLock<Schema> = LazyLock::new(|| {
    let string = json!({"type": "string"});
    let metadata = json!({
        "type": "object",
        "properties": {"name": string, "generateName": string},
    });
    let resource = json!({
        "type": "object",
        "properties": {"apiVersion": string, "kind": string, "metadata": metadata},
    });
    serde_json::from_value(resource).expect("this is a schema")
});

/// An object's field, as rules see it. The implicit fields replace a resource's own, unless it
/// declares them all.
pub fn field<'s>(object: &'s Schema, is_root: bool, name: &str) -> Option<&'s Schema> {
    if (is_root || object.is_embedded())
        && let Some(implicit) = IMPLICIT.field(name)
        && !declares(object, &IMPLICIT)
    {
        return Some(implicit);
    }
    object.field(name)
}

/// Whether `schema` has the type of `wanted`, and all its fields at any depth.
fn declares(schema: &Schema, wanted: &Schema) -> bool {
    let has_field = |(name, wanted)| match schema.field(name) {
        Some(field) => declares(field, wanted),
        None => false,
    };
    schema.type_name() == wanted.type_name() && wanted.fields().all(has_field)
}
