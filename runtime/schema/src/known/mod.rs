//! Gives Kubernetes' own types back what k8s-openapi's schemas leave out.
//!
//! `cargo xtask gen-known` writes `table.rs` from a real server's OpenAPI, and `types.rs` from k8s-openapi's source. The
//! two may be of different versions, so a fact about a field that the schema lacks is passed over.

mod special;
#[rustfmt::skip]
mod table;
mod types;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    JSON, JSONSchemaProps, JSONSchemaPropsOrArray,
};

/// What the server says of a type, or of one of its fields.
#[derive(Clone, Copy)]
enum Fact {
    /// The list type, where that is not `map`.
    List(&'static str),
    /// The list type is `map`, with these keys.
    Keyed(&'static [&'static str]),
    /// The map type.
    Map(&'static str),
    /// The default of a string that is some list's key.
    KeyDefault(&'static str),
    /// The type is a condition: any list of it is keyed by `type`.
    Condition,
}

/// The facts about a type, each with its field's name, or with `""` for the type itself.
fn facts(schema_name: &str) -> &'static [(&'static str, Fact)] {
    let row = schema_name
        .strip_prefix("io.k8s.")
        .and_then(|name| table::TYPES.binary_search_by_key(&name, |row| row.0).ok());
    row.map_or(&[], |row| table::TYPES[row].1)
}

/// Restores the schema of the type with this schemars name, whose properties are already inlined and restored. Any type
/// that is not Kubernetes' own is left alone.
pub(crate) fn restore(schema_name: &str, schema: &mut JSONSchemaProps) {
    for &(field, fact) in facts(schema_name) {
        if field.is_empty() {
            apply(fact, schema);
        } else if let Some(property) = property(schema, field) {
            apply(fact, property);
            if let (Fact::KeyDefault(_), Some(required)) = (fact, &mut schema.required) {
                required.retain(|name| name != field);
            }
        }
    }
    schema.required.take_if(|required| required.is_empty());
    special::restore(schema_name, schema);
}

/// The keys that a user's list of this type has unless it is marked otherwise; none for most types.
///
/// Only conditions have any. Keys make the server refuse duplicates, which built-in lists of other types may hold (`env`
/// does), and which a user's list of them may mean.
pub(crate) fn list_keys(schema_name: &str) -> &'static [&'static str] {
    if facts(schema_name)
        .iter()
        .any(|(_, fact)| matches!(fact, Fact::Condition))
    {
        &["type"]
    } else {
        &[]
    }
}

fn apply(fact: Fact, schema: &mut JSONSchemaProps) {
    match fact {
        Fact::List(list_type) if is(schema, "array") => {
            schema.x_kubernetes_list_type = Some(list_type.to_owned())
        }
        Fact::Map(map_type) if is(schema, "object") => {
            schema.x_kubernetes_map_type = Some(map_type.to_owned())
        }
        Fact::List(_) | Fact::Map(_) => {}
        Fact::KeyDefault(value) => schema.default = Some(JSON(value.into())),
        Fact::Condition => require(schema, "type"),
        Fact::Keyed(keys) => {
            if let Some(JSONSchemaPropsOrArray::Schema(item)) = &mut schema.items
                && keys.iter().all(|key| property(item, key).is_some())
            {
                keys.iter().for_each(|key| require(item, key));
                schema.x_kubernetes_list_type = Some("map".to_owned());
                schema.x_kubernetes_list_map_keys =
                    Some(keys.iter().map(|&key| key.to_owned()).collect());
            }
        }
    }
}

/// A CRD's list key must be required or have a default. Each is on the server, but not in every k8s-openapi version.
fn require(item: &mut JSONSchemaProps, key: &str) {
    if property(item, key).is_some_and(|key| key.default.is_none()) {
        let required = item.required.get_or_insert_default();
        required.push(key.to_owned());
        required.sort();
        required.dedup();
    }
}

fn is(schema: &JSONSchemaProps, type_: &str) -> bool {
    schema.type_.as_deref() == Some(type_)
}

fn property<'a>(schema: &'a mut JSONSchemaProps, name: &str) -> Option<&'a mut JSONSchemaProps> {
    schema.properties.as_mut()?.get_mut(name)
}
