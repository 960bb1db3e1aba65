//! Chooses a type from elsewhere for a node that has no parts.
//!
//! The type must hold every value that the node accepts, and write back only what it accepts too.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use crdsmith_rules::facts::Kind;
use crdsmith_rules::markers::Key;
use crdsmith_schema::openapi::{Keywords, Schema, SchemaExt};
use crdsmith_schema::shape::HasShape;
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use serde_json::{Value, json};

use super::keywords::{self, KeywordMap};

/// The type of a map.
pub const MAP: &str = "std::collections::BTreeMap";
/// The type that holds anything.
pub const VALUE: &str = "serde_json::Value";
/// The type of a root's `metadata`.
pub const OBJECT_META: &str = "k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta";
const TIME: &str = "k8s_openapi::apimachinery::pkg::apis::meta::v1::Time";
const BYTE_STRING: &str = "k8s_openapi::ByteString";
const INT_OR_STRING: &str = "k8s_openapi::apimachinery::pkg::util::intstr::IntOrString";
const QUANTITY: &str = "k8s_openapi::apimachinery::pkg::api::resource::Quantity";

static QUANTITY_SCHEMA: LazyLock<Schema> =
    LazyLock::new(|| crdsmith_schema::build::of(Quantity::SHAPE));

/// A type for a node.
pub struct Extern {
    /// Its path.
    pub path: &'static str,
    /// The keywords that it gives.
    pub given: KeywordMap,
    /// The markers that it would refuse, since the node's values for them don't fit it.
    pub misfits: Vec<Key>,
}

impl Extern {
    fn new(path: &'static str) -> Self {
        Self {
            path,
            given: KeywordMap::new(),
            misfits: Vec::new(),
        }
    }

    fn typed(path: &'static str, type_name: &str) -> Self {
        Self {
            given: keywords::only_type(type_name),
            ..Self::new(path)
        }
    }

    fn giving(mut self, key: Key, value: impl Into<Value>) -> Self {
        self.given.insert(key.keyword(), value.into());
        self
    }
}

/// The type for `schema`.
pub fn choose(schema: &Schema) -> Extern {
    match schema.value_kind() {
        Kind::IntOrString => int_or_string(schema),
        Kind::String => string(schema),
        Kind::Boolean => Extern::typed("bool", "boolean"),
        Kind::Integer => integer(schema),
        Kind::Number => Extern::typed("f64", "number").giving(Key::Format, "double"),
        _ => Extern::new(VALUE).giving(Key::PreserveUnknownFields, true),
    }
}

/// Whether the type at `path` has a description of its own.
pub fn has_description(path: &str) -> bool {
    path.starts_with("k8s_openapi::") && path != BYTE_STRING
}

fn int_or_string(schema: &Schema) -> Extern {
    let chosen = if schema.pattern == QUANTITY_SCHEMA.pattern {
        Extern::new(QUANTITY).giving(Key::Pattern, schema.pattern.clone())
    } else {
        Extern::new(INT_OR_STRING)
    };
    chosen
        .giving(Key::IntOrString, true)
        .giving(Key::AnyOf, json!(QUANTITY_SCHEMA.any_of))
}

fn string(schema: &Schema) -> Extern {
    // `Time` and `ByteString` write their own spelling of a value, which these keywords might
    // refuse.
    let is_free = schema.enum_.is_none() && schema.pattern.is_none() && schema.default.is_none();
    let format = schema.format_name();
    match format {
        "date-time" if is_free => Extern::typed(TIME, "string").giving(Key::Format, format),
        "byte" if is_free => Extern::typed(BYTE_STRING, "string").giving(Key::Format, format),
        _ => Extern::typed("String", "string"),
    }
}

fn integer(schema: &Schema) -> Extern {
    if schema.format_name() == "int32"
        && beyond(schema, i32::MIN.into()..=i32::MAX.into()).is_empty()
    {
        return Extern::typed("i32", "integer").giving(Key::Format, "int32");
    }
    Extern {
        misfits: beyond(schema, i64::MIN as f64..=i64::MAX as f64),
        ..Extern::typed("i64", "integer").giving(Key::Format, "int64")
    }
}

/// The markers whose keywords in `schema` hold a number outside `range`.
fn beyond(schema: &Schema, range: RangeInclusive<f64>) -> Vec<Key> {
    let is_beyond = |value: &Value| value.as_f64().is_some_and(|n| !range.contains(&n));
    let mut keys = vec![
        Key::Minimum,
        Key::Maximum,
        Key::Default,
        Key::Example,
        Key::EnumValues,
    ];
    keys.retain(|key| match schema.keyword(key.keyword()) {
        Some(Value::Array(values)) => values.iter().any(is_beyond),
        Some(value) => is_beyond(&value),
        None => false,
    });
    keys
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(schema: Value) -> Extern {
        choose(&serde_json::from_value(schema).unwrap())
    }

    #[test]
    fn an_integer_is_as_wide_as_its_keywords_need() {
        let up_to =
            |max: f64| chosen(json!({"type": "integer", "format": "int32", "maximum": max}));
        assert_eq!(up_to(2_147_483_647.0).path, "i32");
        assert_eq!(up_to(2_147_483_648.0).path, "i64");
        assert_eq!(up_to(2_147_483_648.0).misfits, []);
        assert_eq!(up_to(1e30).misfits, [Key::Maximum]);
    }

    #[test]
    fn a_time_whose_spelling_matters_stays_a_string() {
        let mut schema = json!({"type": "string", "format": "date-time"});
        assert_eq!(chosen(schema.clone()).path, TIME);
        schema["pattern"] = "Z$".into();
        assert_eq!(chosen(schema).path, "String");
    }
}
