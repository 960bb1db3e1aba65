//! Integers beside strings, as `x-kubernetes-int-or-string`.
//!
//! The constraints of both stand on one node, since each binds only values of its own type. `enum`
//! would bind both, so it becomes a pattern for strings, and ranges for integers.

use crdsmith_rules::facts::Kind;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::JSON;

use super::branches::take_constraints;
use crate::openapi::{Schema, SchemaExt, SchemaMut};

/// The merged schema, if the alternatives are one integer and some strings, none of which has a
/// rule or a default.
pub fn merge(schemas: &[Schema]) -> Option<Schema> {
    let of_kind = |kind| Vec::from_iter(schemas.iter().filter(|schema| schema.kind() == kind));
    let [integer] = of_kind(Kind::Integer)[..] else {
        return None;
    };
    let strings = of_kind(Kind::String);
    let has_other_types = strings.len() + 1 < schemas.len();
    if strings.is_empty() || has_other_types || schemas.iter().any(has_rule_or_default) {
        return None;
    }

    let mut merged = integer_constraints(integer);
    if let [string] = strings[..] {
        let only = string_constraints(string);
        merged.pattern = only.pattern;
        merged.min_length = only.min_length;
        merged.max_length = only.max_length;
        if only.any_of.is_some() || only.all_of.is_some() {
            merged.constrain(Schema {
                any_of: only.any_of,
                all_of: only.all_of,
                ..Schema::default()
            });
        }
    } else {
        merged.constrain(any_of(strings.into_iter().map(string_constraints)));
    }
    merged.any_of = Some(vec![Schema::of_type("integer"), Schema::of_type("string")]);
    merged.x_kubernetes_int_or_string = Some(true);
    Some(merged)
}

fn has_rule_or_default(schema: &Schema) -> bool {
    schema.x_kubernetes_validations.is_some() || schema.default.is_some()
}

fn integer_constraints(integer: &Schema) -> Schema {
    let mut constraints = take_constraints(&mut integer.clone());
    constraints.format = None;
    if let Some(members) = constraints.enum_.take() {
        constraints.constrain(any_of(members.iter().map(exactly)));
    }
    constraints
}

fn exactly(JSON(number): &JSON) -> Schema {
    Schema {
        minimum: number.as_f64(),
        maximum: number.as_f64(),
        ..Schema::default()
    }
}

fn string_constraints(string: &Schema) -> Schema {
    let mut constraints = take_constraints(&mut string.clone());
    if let Some(members) = constraints.enum_.take() {
        let names = members.iter().filter_map(|member| member.0.as_str());
        let literals: Vec<String> = names.map(literal_pattern).collect();
        constraints.pattern = Some(format!("^({})$", literals.join("|")));
    }
    constraints
}

/// A pattern that matches `text` as it is.
fn literal_pattern(text: &str) -> String {
    let mut pattern = String::new();
    for character in text.chars() {
        if character.is_ascii_punctuation() {
            pattern += &format!("\\x{:02x}", character as u8);
        } else {
            pattern.push(character);
        }
    }
    pattern
}

fn any_of(branches: impl Iterator<Item = Schema>) -> Schema {
    Schema {
        any_of: Some(branches.collect()),
        ..Schema::default()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn merged(schemas: Value) -> Value {
        json!(merge(
            &serde_json::from_value::<Vec<Schema>>(schemas).unwrap()
        ))
    }

    #[test]
    fn each_enum_binds_only_its_own_type() {
        let schemas = json!([
            {"type": "integer", "format": "int32", "enum": [1]},
            {"type": "string", "enum": ["auto", "a.b"]},
        ]);
        let expected = json!({
            "x-kubernetes-int-or-string": true,
            "anyOf": [{"type": "integer"}, {"type": "string"}],
            "allOf": [{"anyOf": [{"minimum": 1.0, "maximum": 1.0}]}],
            "pattern": r"^(auto|a\x2eb)$",
        });
        assert_eq!(merged(schemas), expected);
    }

    #[test]
    fn no_other_mix_is_merged() {
        let of_types = |names: &[&str]| names.iter().map(|name| json!({"type": name})).collect();
        assert!(merged(of_types(&["integer"])).is_null());
        assert!(merged(of_types(&["integer", "integer", "string"])).is_null());
        assert!(merged(of_types(&["integer", "string", "boolean"])).is_null());
    }
}
