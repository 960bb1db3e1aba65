//! Schemas and CRDs as JSON.

use crdsmith_gen::__private::crds::{Rendered, generate};
use crdsmith_schema::build as schema;
use crdsmith_schema::registry::IsRoot;
use crdsmith_schema::registry::Root;
use crdsmith_schema::shape::HasShape;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// Whole floats as integers, as in the YAML.
fn tidy(value: Value) -> Value {
    match value {
        Value::Number(number) if number.is_f64() && number.as_f64().unwrap().fract() == 0.0 => {
            (number.as_f64().unwrap() as i64).into()
        }
        Value::Array(items) => items.into_iter().map(tidy).collect(),
        Value::Object(members) => members
            .into_iter()
            .map(|(key, value)| (key, tidy(value)))
            .collect(),
        other => other,
    }
}

pub fn schema_of<T: HasShape>() -> Value {
    tidy(serde_json::to_value(schema::of(T::SHAPE)).unwrap())
}

/// The schemas of a struct's fields.
pub fn fields_of<T: HasShape>() -> Value {
    schema_of::<T>()["properties"].take()
}

pub fn root<T: IsRoot>() -> &'static Root {
    const { &T::ROOT }
}

/// The one CRD of these roots, which must pass every check, and its YAML.
#[track_caller]
pub fn checked(roots: &[&'static Root]) -> (Value, String) {
    let mut generated = generate(roots.iter().copied(), None);
    assert!(generated.diagnostics.is_empty(), "{}", diagnostics(roots));
    assert_eq!(generated.crds.len(), 1);
    let Rendered { built, json } = generated.crds.remove(0);
    let yaml = crdsmith_gen::__private::yaml::to_string(&json);
    (tidy(serde_json::to_value(built.crd).unwrap()), yaml)
}

/// What `gen-crds` would print for these roots.
pub fn diagnostics(roots: &[&'static Root]) -> String {
    generate(roots.iter().copied(), None)
        .diagnostics
        .iter()
        .map(|diagnostic| format!("{diagnostic}\n\n"))
        .collect()
}

pub fn encode<T: Serialize>(value: &T) -> Value {
    serde_json::to_value(value).unwrap()
}

#[track_caller]
pub fn decode<T: DeserializeOwned>(json: Value) -> T {
    serde_json::from_value(json).unwrap()
}

/// Declares a root with this spec.
macro_rules! kind {
    ($name:ident, $spec:ty $(, $($markers:tt)*)?) => {
        #[crdsmith::custom_resource(root, group = "tests.example.com", version = "v1" $(, $($markers)*)?)]
        struct $name {
            metadata: k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta,
            spec: $spec,
        }
    };
}
pub(crate) use kind;
