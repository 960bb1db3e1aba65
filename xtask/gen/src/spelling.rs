//! Spells a field's path and a keyword's value as users write them.
//!
//! A typed schema holds every bound as a float, and a value from Rust may have `1.0` where a file
//! has `1`. Both are shown, and compared, with whole numbers as integers and with sorted keys.

use crdsmith_schema::openapi::version::given_schema_mut;
use crdsmith_schema::openapi::{Keywords, Schema, SchemaMut};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use serde_json::Value;

/// As in `1 kind` and `2 kinds`.
pub fn counted(count: usize, noun: &str) -> String {
    let ending = if count == 1 { "" } else { "s" };
    format!("{count} {noun}{ending}")
}

/// The path of a field, such as `.spec.size`, or `.spec["a.b"]` for a name that isn't a plain word.
pub fn field_path(parent: &str, name: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-' | '$');
    if !name.is_empty() && name.chars().all(is_plain) {
        format!("{parent}.{name}")
    } else {
        format!("{parent}[{}]", Value::from(name))
    }
}

/// The value of one of `schema`'s keywords, as users write it.
pub fn written_keyword(schema: &Schema, keyword: &str) -> Option<Value> {
    let mut value = schema.keyword(keyword)?;
    respell(&mut value);
    Some(value)
}

/// Makes each whole number in `value` an integer, and sorts the keys of each object.
pub fn respell(value: &mut Value) {
    match value {
        Value::Array(items) => {
            for item in items {
                respell(item);
            }
        }
        Value::Object(entries) => {
            entries.sort_keys();
            for entry in entries.values_mut() {
                respell(entry);
            }
        }
        Value::Number(number) if number.is_f64() => {
            let float = number.as_f64().unwrap_or_default();
            // The cast turns 2^63 back into `i64::MAX`, which is what an author wrote to get it.
            let whole = float as i64;
            if whole as f64 == float {
                *value = whole.into();
            }
        }
        _ => {}
    }
}

/// Respells every default, example and enum in `crd`, so that `==` on its schemas ignores spelling.
pub fn respell_values(crd: &mut CustomResourceDefinition) {
    for version in &mut crd.spec.versions {
        if let Some(root) = given_schema_mut(version) {
            respell_values_below(root);
        }
    }
}

fn respell_values_below(schema: &mut Schema) {
    let members = schema.enum_.iter_mut().flatten();
    for value in members
        .chain(&mut schema.default)
        .chain(&mut schema.example)
    {
        respell(&mut value.0);
    }

    for child in schema.children_mut() {
        respell_values_below(child);
    }
    for branches in [&mut schema.all_of, &mut schema.any_of, &mut schema.one_of] {
        for branch in branches.iter_mut().flatten() {
            respell_values_below(branch);
        }
    }
    if let Some(branch) = &mut schema.not {
        respell_values_below(branch);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn only_an_odd_name_is_quoted() {
        assert_eq!(field_path(".spec", "max-size"), ".spec.max-size");
        assert_eq!(field_path(".spec", "a.b"), r#".spec["a.b"]"#);
        assert_eq!(field_path("", ""), r#"[""]"#);
    }

    #[test]
    fn whole_numbers_are_integers_and_keys_are_sorted() {
        let schema = json!({"maximum": i64::MAX, "default": {"b": [2.0, 2.5], "a": 1e30}});
        let schema: Schema = from_value(schema).unwrap();
        let written = |keyword| written_keyword(&schema, keyword).unwrap().to_string();
        assert_eq!(written("maximum"), "9223372036854775807");
        let huge = json!(1e30);
        assert_eq!(written("default"), format!(r#"{{"a":{huge},"b":[2,2.5]}}"#));
    }

    #[test]
    fn respelled_schemas_are_equal_at_any_depth() {
        let holding = |one: Value| -> Schema {
            let leaf = json!({"default": one, "not": {"anyOf": [{"enum": [one]}]}});
            let list = json!({"items": {"additionalProperties": leaf}});
            from_value(json!({"properties": {"list": list}})).unwrap()
        };
        let mut schema = holding(json!(1.0));
        assert_ne!(schema, holding(json!(1)));
        respell_values_below(&mut schema);
        assert_eq!(schema, holding(json!(1)));
    }
}
