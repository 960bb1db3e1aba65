//! A CRD as JSON, for the commands that treat a schema's keywords alike: `import`, `check-compat` and `gen-docs`.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use serde_json::Value;

pub const PRESERVE: &str = "x-kubernetes-preserve-unknown-fields";
pub const EMBEDDED: &str = "x-kubernetes-embedded-resource";
pub const INT_OR_STRING: &str = "x-kubernetes-int-or-string";
pub const LIST_TYPE: &str = "x-kubernetes-list-type";
pub const LIST_KEYS: &str = "x-kubernetes-list-map-keys";
pub const MAP_TYPE: &str = "x-kubernetes-map-type";
pub const RULES: &str = "x-kubernetes-validations";

/// The fields that every resource has, whatever its schema says.
pub const RESOURCE_FIELDS: [&str; 3] = ["apiVersion", "kind", "metadata"];

/// `crd` as JSON, with whole bounds as integers.
pub fn to_json(crd: &CustomResourceDefinition) -> Value {
    fn tidy(value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(tidy),
            Value::Object(map) => {
                map.sort_keys();
                map.values_mut().for_each(tidy);
            }
            Value::Number(number) if number.is_f64() => {
                // The cast turns 2^63 back into `i64::MAX`, which is what an author wrote to get it.
                if let Some(whole) = number
                    .as_f64()
                    .filter(|float| (*float as i64) as f64 == *float)
                {
                    *value = (whole as i64).into();
                }
            }
            _ => {}
        }
    }
    let mut json = serde_json::to_value(crd).expect("a CRD has only text keys");
    tidy(&mut json);
    json
}

/// Look-ups in which an absent key reads as empty.
pub trait View {
    fn text(&self, key: &str) -> &str;
    fn flag(&self, key: &str) -> bool;
    fn list(&self, key: &str) -> &[Value];
    fn texts(&self, key: &str) -> impl Iterator<Item = &str>;
    fn entries(&self, key: &str) -> impl Iterator<Item = (&str, &Value)>;
    /// The value at `key` if it is an object, as a schema is.
    fn object(&self, key: &str) -> Option<&Value>;
    /// The schema of a CRD's version.
    fn root_schema(&self) -> &Value;
}

impl View for Value {
    fn text(&self, key: &str) -> &str {
        self[key].as_str().unwrap_or_default()
    }

    fn flag(&self, key: &str) -> bool {
        self[key] == true
    }

    fn list(&self, key: &str) -> &[Value] {
        self[key].as_array().map_or(&[], Vec::as_slice)
    }

    fn texts(&self, key: &str) -> impl Iterator<Item = &str> {
        self.list(key).iter().filter_map(Value::as_str)
    }

    fn entries(&self, key: &str) -> impl Iterator<Item = (&str, &Value)> {
        self[key]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, value)| (name.as_str(), value))
    }

    fn object(&self, key: &str) -> Option<&Value> {
        self.get(key).filter(|value| value.is_object())
    }

    fn root_schema(&self) -> &Value {
        &self["schema"]["openAPIV3Schema"]
    }
}

/// The path of a field, such as `.spec.size`, or `.spec["a.b"]` for a name that isn't a plain word.
pub fn field_path(parent: &str, name: &str) -> String {
    if !name.is_empty()
        && name
            .chars()
            .all(|c| c.is_alphanumeric() || matches!(c, '_' | '-' | '$'))
    {
        format!("{parent}.{name}")
    } else {
        format!("{parent}[{}]", Value::from(name))
    }
}

/// Whether `branches` is the `anyOf` that may accompany [`INT_OR_STRING`], which says nothing more than that does.
pub fn is_int_or_string(branches: &Value) -> bool {
    *branches == serde_json::json!([{"type": "integer"}, {"type": "string"}])
}
