//! Integers beside strings, as `x-kubernetes-int-or-string`.
//!
//! The constraints of both stand on one node, since most bind only values of their own type. `enum`
//! would bind both, so it becomes a pattern for strings, and ranges for integers. A `format`, a `not`
//! or a `oneOf` may bind both too, and then gets a branch beside it that lets the other type by.

use crdsmith_rules::Kubernetes;
use crdsmith_rules::facts::Kind;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::JSON;
use serde_json::{Value, json};

use super::branches::take_constraints;
use crate::openapi::{Schema, SchemaExt, SchemaMut};
use crate::value;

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

    let mut merged = sparing(integer_constraints(integer), &json!(""), no_integer());
    if let Some(branches) = merged.any_of.take() {
        merged.constrain(any_of(branches));
    }
    let of_strings = if let [string] = strings[..] {
        let mut only = string_constraints(string);
        merged.pattern = only.pattern.take();
        merged.min_length = only.min_length.take();
        merged.max_length = only.max_length.take();
        only
    } else {
        any_of(strings.into_iter().map(string_constraints))
    };
    if of_strings != Schema::default() {
        merged.constrain(sparing(of_strings, &json!(0), no_string()));
    }
    merged.any_of = Some(vec![Schema::of_type("integer"), Schema::of_type("string")]);
    merged.x_kubernetes_int_or_string = Some(true);
    Some(merged)
}

/// `constraints`, made to pass any value of the type of `other`. A branch can't name a type, so
/// `escape` stands for that one.
fn sparing(constraints: Schema, other: &Value, escape: Schema) -> Schema {
    // A format that the server does not know binds a default, though no object.
    let checks = [value::check_for, value::check_default];
    let verdicts = checks.map(|check| check(&constraints, other, Kubernetes::NEWEST));
    if verdicts.iter().all(|verdict| verdict.findings.is_empty()) {
        constraints
    } else {
        any_of([escape, constraints])
    }
}

/// What all but an integer passes.
fn no_integer() -> Schema {
    let mut escape = Schema {
        minimum: Some(1.0),
        ..Schema::default()
    };
    escape.constrain(Schema {
        maximum: Some(0.0),
        ..Schema::default()
    });
    escape
}

/// What all but a string passes.
fn no_string() -> Schema {
    let mut escape = Schema {
        min_length: Some(1),
        ..Schema::default()
    };
    escape.constrain(Schema {
        max_length: Some(0),
        ..Schema::default()
    });
    escape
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

fn any_of(branches: impl IntoIterator<Item = Schema>) -> Schema {
    Schema {
        any_of: Some(Vec::from_iter(branches)),
        ..Schema::default()
    }
}

#[cfg(test)]
mod tests {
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
