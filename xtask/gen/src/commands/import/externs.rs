//! Chooses a type from elsewhere for a node that has no parts.

use std::sync::LazyLock;

use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use serde_json::{Value, json};

use super::kubernetes::schema_of;
use crate::io::view::{INT_OR_STRING, PRESERVE, View};

pub const MAP: &str = "std::collections::BTreeMap";
pub const VALUE: &str = "serde_json::Value";
pub const OBJECT_META: &str = "k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta";

static QUANTITY: LazyLock<Value> = LazyLock::new(schema_of::<Quantity>);

/// A type's path, and the keywords that it gives.
pub fn choose(node: &Value) -> (&'static str, Value) {
    let formatted = |kind: &str, format: &str| json!({"type": kind, "format": format});
    // `Time` and `ByteString` write their own spelling of a value, which these keywords might refuse.
    let is_free = ["enum", "pattern", "default"]
        .iter()
        .all(|keyword| node.get(keyword).is_none());
    match (node.text("type"), node.text("format")) {
        _ if node.flag(INT_OR_STRING) => {
            let mut given = json!({"anyOf": QUANTITY["anyOf"], INT_OR_STRING: true});
            if node["pattern"] != QUANTITY["pattern"] {
                return (
                    "k8s_openapi::apimachinery::pkg::util::intstr::IntOrString",
                    given,
                );
            }
            given["pattern"] = node["pattern"].clone();
            (
                "k8s_openapi::apimachinery::pkg::api::resource::Quantity",
                given,
            )
        }
        ("string", "date-time") if is_free => (
            "k8s_openapi::apimachinery::pkg::apis::meta::v1::Time",
            formatted("string", "date-time"),
        ),
        ("string", "byte") if is_free => ("k8s_openapi::ByteString", formatted("string", "byte")),
        ("string", _) => ("String", json!({"type": "string"})),
        ("boolean", _) => ("bool", json!({"type": "boolean"})),
        ("integer", "int32") if beyond(node, i32::MAX.into()).is_empty() => {
            ("i32", formatted("integer", "int32"))
        }
        ("integer", _) => ("i64", formatted("integer", "int64")),
        ("number", _) => ("f64", formatted("number", "double")),
        _ => (VALUE, json!({ PRESERVE: true })),
    }
}

/// The keywords that the type at `path` would refuse as markers, since they don't fit it.
pub fn misfits(path: &str, node: &Value) -> Vec<&'static str> {
    if path == "i64" {
        beyond(node, i64::MAX)
    } else {
        Vec::new()
    }
}

/// The keywords of `node` that hold a number outside the range of a signed type.
fn beyond(node: &Value, max: i64) -> Vec<&'static str> {
    let is_beyond = |value: &Value| {
        value
            .as_f64()
            .is_some_and(|number| !(!max as f64..=max as f64).contains(&number))
    };
    let keywords = ["minimum", "maximum", "default", "example", "enum"].into_iter();
    keywords
        .filter(|keyword| is_beyond(&node[keyword]) || node.list(keyword).iter().any(is_beyond))
        .collect()
}

/// Whether the type at `path` has a description of its own.
pub fn has_description(path: &str) -> bool {
    path.starts_with("k8s_openapi::") && path != "k8s_openapi::ByteString"
}
