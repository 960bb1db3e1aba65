//! Random values that obey a schema.
//!
//! Each is guessed from the plain keywords, then checked against them all. A seed names the same
//! objects only while the random numbers are drawn in the same order.

use crdsmith_rules::facts::{Kind, Measure};
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::value::check;
use fastrand::Rng;
use serde_json::{Map, Value, json};

use super::size::size;
use super::text;

/// How many guesses one value gets.
pub(super) const TRIES: usize = 200;

/// `path` leads to the value, and names it in an error.
pub(super) fn value(schema: &Schema, rng: &mut Rng, path: &str) -> Result<Value, String> {
    let example = schema.example.as_ref().map(|example| &example.0);
    let has_rules = !schema.rules().is_empty();
    if let Some(example) = example
        && (has_rules || one_in(4, rng))
    {
        return Ok(example.clone());
    }
    let mut why = String::new();
    for _ in 0..TRIES {
        let guess = guess(schema, rng, path)?;
        match check(schema, &guess).findings.into_iter().next() {
            None => return Ok(guess),
            Some(finding) => why = finding.message,
        }
    }
    let field = path.trim_start_matches('.');
    example
        .cloned()
        .ok_or_else(|| format!("can't make a valid `{field}` ({why}); give it an `example`"))
}

fn one_in(times: u8, rng: &mut Rng) -> bool {
    rng.u8(..times) == 0
}

fn guess(schema: &Schema, rng: &mut Rng, path: &str) -> Result<Value, String> {
    if let Some(member) = rng.choice(schema.members()) {
        return Ok(member.0.clone());
    }
    if let Some(default) = schema.default_value()
        && one_in(4, rng)
    {
        return Ok(default.clone());
    }
    if schema.is_nullable() && one_in(8, rng) {
        return Ok(Value::Null);
    }
    Ok(match schema.value_kind() {
        Kind::Boolean => rng.bool().into(),
        Kind::IntOrString if rng.bool() => text::string(schema, rng).into(),
        Kind::Integer | Kind::IntOrString => (number(schema, rng).round() as i64).into(),
        Kind::Number => number(schema, rng).into(),
        Kind::String => text::string(schema, rng).into(),
        Kind::Array => Value::Array(list(schema, rng, path)?),
        Kind::Object | Kind::Map => Value::Object(object(schema, rng, path)?),
        _ => anything(rng),
    })
}

fn anything(rng: &mut Rng) -> Value {
    let choices = [
        json!(true),
        json!(7),
        json!("any"),
        json!([1, "two"]),
        json!({ "a": {} }),
    ];
    rng.choice(choices).unwrap_or_default()
}

/// Often a bound, zero or a small number, since those are what conversions get wrong.
fn number(schema: &Schema, rng: &mut Rng) -> f64 {
    /// Within what every integer type's JSON holds exactly.
    const FAR: f64 = (1_u64 << 53) as f64;
    /// How far to go past zero, or past the other bound, on a side that has none.
    const REACH: f64 = 1000.0;
    let bounds = schema.bounds();
    let open_low = bounds.maximum.unwrap_or(0.0).min(0.0) - REACH;
    let low = bounds.minimum.unwrap_or(open_low).max(-FAR);
    let open_high = low.max(0.0) + REACH;
    let high = bounds.maximum.unwrap_or(open_high).min(FAR);
    let number = match rng.u8(..8) {
        0 => low,
        1 => high,
        2 => 0.0,
        3 | 4 => low.max(0.0).min(high) + f64::from(rng.u8(..10)),
        _ => low + (high - low) * rng.f64(),
    };
    match bounds.multiple_of {
        Some(step) => (number / step).round() * step,
        None => number,
    }
}

fn list(schema: &Schema, rng: &mut Rng, path: &str) -> Result<Vec<Value>, String> {
    let any = Schema::default();
    let item_schema = schema.items().unwrap_or(&any);
    let item_path = format!("{path}[*]");
    let len = size(schema, Measure::Items, 4, rng);
    (0..len)
        .map(|_| value(item_schema, rng, &item_path))
        .collect()
}

fn object(schema: &Schema, rng: &mut Rng, path: &str) -> Result<Map<String, Value>, String> {
    let mut object = declared_fields(schema, rng, path)?;
    let any = Schema::default();
    let unknown = schema.preserves_unknown().then_some(&any);
    if let Some(value_schema) = schema.values().or(unknown) {
        let value_path = format!("{path}[*]");
        let len = size(schema, Measure::Properties, object.len() + 2, rng);
        for _ in object.len()..len {
            let key = format!("x{}", rng.u16(..));
            object.insert(key, value(value_schema, rng, &value_path)?);
        }
    }
    if schema.is_embedded() {
        object.entry("apiVersion").or_insert("v1".into());
        object.entry("kind").or_insert("ConfigMap".into());
    }
    Ok(object)
}

/// The required fields, and anything from none to all of the others.
fn declared_fields(
    schema: &Schema,
    rng: &mut Rng,
    path: &str,
) -> Result<Map<String, Value>, String> {
    // An enum's variants are the branches of its schema, and guessing one of many blindly would
    // take too long.
    let branches = schema.one_of.as_deref().or(schema.any_of.as_deref());
    let branch = rng.choice(branches.unwrap_or_default());
    let quarters_set = rng.u8(..=4);
    let mut object = Map::new();
    for (name, field) in schema.fields() {
        let requires_it = |node: &Schema| node.required().iter().any(|key| key == name);
        let is_required = requires_it(schema) || branch.is_some_and(requires_it);
        if !is_required && rng.u8(..4) >= quarters_set {
            continue;
        }
        // A branch pins the tag to its variant's name.
        let field = match branch.and_then(|branch| branch.field(name)) {
            Some(pinned) if pinned.enum_.is_some() => pinned,
            _ => field,
        };
        let field_path = format!("{path}.{name}");
        object.insert(name.to_owned(), value(field, rng, &field_path)?);
    }
    Ok(object)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample(schema: Value) -> Result<Value, String> {
        let schema: Schema = serde_json::from_value(schema).unwrap();
        value(&schema, &mut Rng::with_seed(1), ".spec.count")
    }

    #[test]
    fn the_only_value_that_obeys_every_keyword_is_found() {
        let schema = json!({"type": "integer", "minimum": 8, "maximum": 20, "multipleOf": 7});
        assert_eq!(sample(schema), Ok(json!(14)));
    }

    #[test]
    fn under_a_rule_only_the_example_is_used() {
        let rules = json!([{"rule": "self == 4321"}]);
        let schema = json!({"type": "integer", "example": 4321, "x-kubernetes-validations": rules});
        assert_eq!(sample(schema), Ok(json!(4321)));
    }

    #[test]
    fn a_schema_that_nothing_obeys_is_named() {
        let error = sample(json!({"type": "integer", "minimum": 2, "maximum": 1})).unwrap_err();
        assert!(error.starts_with("can't make a valid `spec.count` ("));
    }
}
