//! Applies the table's facts to the schema of one of Kubernetes' own types.
//!
//! The table and k8s-openapi may be of different versions, so a fact that doesn't fit the schema,
//! such as one about a field that it lacks, is passed over.

use crdsmith_rules::facts::Kind;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::JSON;

use super::fact::Fact;
use super::{newer, special, table};
use crate::openapi::{Schema, SchemaExt, SchemaMut};
use crate::pointer::property_pointer;
use crate::reading::Reading;
use crate::trace::Trace;

/// Restores the schema of the type with this schemars name, whose fields are already inlined and
/// restored. Any type that is not Kubernetes' own is left alone.
pub fn restore(schema_name: &str, schema: &mut Schema) {
    for &(field_name, fact) in facts(schema_name) {
        if field_name.is_empty() {
            apply(fact, schema);
            continue;
        }
        let Some(field) = schema.field_mut(field_name) else {
            continue;
        };
        apply(fact, field);
        if let Fact::KeyDefault(_) = fact {
            schema.unrequire(field_name);
        }
    }
    schema.required.take_if(|required| required.is_empty());
    special::restore(schema_name, schema);
}

/// Notes how k8s-openapi reads the type with this schemars name, if it is Kubernetes' own.
pub fn note_readings(schema_name: &str, schema: &Schema, trace: &mut Trace) {
    match schema_name.strip_prefix("io.k8s.") {
        Some("apimachinery.pkg.api.resource.Quantity") => trace.read_as("", Reading::Quantity),
        Some("apimachinery.pkg.apis.meta.v1.Time") => trace.read_as("", Reading::Seconds),
        Some("apimachinery.pkg.apis.meta.v1.MicroTime") => trace.read_as("", Reading::Microseconds),
        Some(_) => {
            for name in schema.required() {
                trace.read_as(property_pointer(name), Reading::Fillable);
            }
        }
        None => {}
    }
}

/// Gives a user's list of the type with this schemars name the keys that it has unless it is marked
/// otherwise.
///
/// Only conditions have any. Keys make the server refuse duplicates, which built-in lists of other
/// types may hold (`env` does), and which a user's list of them may mean.
pub fn key_list(item_name: &str, list: &mut Schema) {
    if facts(item_name).any(|(_, fact)| matches!(fact, Fact::Condition)) {
        list.key_by(&["type"]);
    }
}

/// The facts about a type, each with its field's name, or with `""` for the type itself.
fn facts(schema_name: &str) -> impl Iterator<Item = &'static (&'static str, Fact)> {
    let name = schema_name.strip_prefix("io.k8s.");
    let rows = [table::TYPES, newer::TYPES].map(|table| {
        let row = table.binary_search_by_key(&name?, |(name, _)| name).ok()?;
        Some(table[row].1)
    });
    rows.into_iter().flatten().flatten()
}

fn apply(fact: Fact, schema: &mut Schema) {
    match fact {
        Fact::List(list_type) if schema.kind() == Kind::Array => {
            schema.x_kubernetes_list_type = Some(list_type.to_owned());
        }
        Fact::Map(map_type) if schema.kind().is_object() => {
            schema.x_kubernetes_map_type = Some(map_type.to_owned());
        }
        Fact::List(_) | Fact::Map(_) => {}
        Fact::KeyDefault(value) => schema.default = Some(JSON(value.into())),
        Fact::Condition => require_key(schema, "type"),
        Fact::Keyed(keys) => {
            if let Some(item) = schema.items_mut()
                && keys.iter().all(|key| item.field(key).is_some())
            {
                for key in keys {
                    require_key(item, key);
                }
                schema.key_by(keys);
            }
        }
    }
}

/// A CRD's list key must be required or have a default. Each is on the server, but not in every
/// k8s-openapi version.
fn require_key(item: &mut Schema, key: &str) {
    if item.field(key).is_some_and(|field| field.default.is_none()) {
        item.require(key);
    }
}
