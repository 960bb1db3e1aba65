//! Random values that obey a schema. Each is guessed from the plain keywords, then checked against them all.

use crdsmith_rules::facts::{Kind, Measure};
use fastrand::Rng;
use serde_json::{Map, Value, json};

use super::text;
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::value;

pub(super) const TRIES: usize = 200;

/// `path` names the place in an error.
pub(super) fn value(schema: &Schema, rng: &mut Rng, path: &str) -> Result<Value, String> {
    let has_rules = schema
        .x_kubernetes_validations
        .as_ref()
        .is_some_and(|rules| !rules.is_empty());
    if let Some(example) = &schema.example
        && (has_rules || rng.u8(..4) == 0)
    {
        return Ok(example.0.clone());
    }
    let mut why = String::new();
    for _ in 0..TRIES {
        let guess = guess(schema, rng, path)?;
        match value::check(schema, &guess).findings.into_iter().next() {
            None => return Ok(guess),
            Some(violation) => why = violation.message,
        }
    }
    let stuck = || {
        format!(
            "can't make a valid `{}` ({why}); give it an `example`",
            path.trim_start_matches('.')
        )
    };
    schema
        .example
        .as_ref()
        .map(|example| example.0.clone())
        .ok_or_else(stuck)
}

fn guess(schema: &Schema, rng: &mut Rng, path: &str) -> Result<Value, String> {
    if let Some(member) = schema
        .enum_
        .as_ref()
        .and_then(|members| rng.choice(members))
    {
        return Ok(member.0.clone());
    }
    if let Some(default) = schema.default_value().filter(|_| rng.u8(..4) == 0) {
        return Ok(default.clone());
    }
    Ok(match schema.value_kind() {
        _ if schema.nullable == Some(true) && rng.u8(..8) == 0 => Value::Null,
        Kind::Boolean => rng.bool().into(),
        Kind::IntOrString if rng.bool() => text::string(schema, rng).into(),
        Kind::Integer | Kind::IntOrString => (number(schema, rng).round() as i64).into(),
        Kind::Number => number(schema, rng).into(),
        Kind::String => text::string(schema, rng).into(),
        Kind::Array => {
            let (any, path) = (Schema::default(), format!("{path}[*]"));
            let items = (0..size(schema, Measure::Items, 4, rng))
                .map(|_| value(schema.items().unwrap_or(&any), rng, &path));
            items.collect::<Result<_, _>>()?
        }
        Kind::Object | Kind::Map => Value::Object(object(schema, rng, path)?),
        _ => rng
            .choice([
                json!(true),
                json!(7),
                json!("any"),
                json!([1, "two"]),
                json!({ "a": {} }),
            ])
            .unwrap_or_default(),
    })
}

/// A size within the schema's bounds, and at most `spread` above the least.
pub(super) fn size(schema: &Schema, measure: Measure, spread: usize, rng: &mut Rng) -> usize {
    let (min, max) = schema.size_bounds(measure);
    let [min, max] = [min.unwrap_or(0), max.unwrap_or(i64::MAX)]
        .map(|size| usize::try_from(size).unwrap_or(usize::MAX));
    rng.usize(min..=max.min(min.saturating_add(spread)).max(min))
}

fn number(schema: &Schema, rng: &mut Rng) -> f64 {
    // Within what every integer type's JSON holds exactly.
    const FAR: f64 = (1_u64 << 53) as f64;
    let low = schema
        .minimum
        .unwrap_or_else(|| schema.maximum.unwrap_or(0.0).min(0.0) - 1000.0)
        .max(-FAR);
    let high = schema.maximum.unwrap_or(low.max(0.0) + 1000.0).min(FAR);
    let number = match rng.u8(..8) {
        0 => low,
        1 => high,
        2 => 0.0,
        3 | 4 => low.max(0.0).min(high) + f64::from(rng.u8(..10)),
        _ => low + (high - low) * rng.f64(),
    };
    schema
        .multiple_of
        .map_or(number, |step| (number / step).round() * step)
}

fn object(schema: &Schema, rng: &mut Rng, path: &str) -> Result<Map<String, Value>, String> {
    // An enum's variants are the branches of its schema, and guessing one of many blindly would take too long.
    let branch = rng.choice(
        schema
            .one_of
            .as_deref()
            .or(schema.any_of.as_deref())
            .unwrap_or_default(),
    );
    let density = rng.u8(..=4);
    let mut object = Map::new();
    for (name, field) in schema.fields() {
        let is_required = [Some(schema), branch]
            .iter()
            .flatten()
            .any(|of| of.required().iter().any(|key| key == name));
        if is_required || rng.u8(..4) < density {
            let pinned = branch
                .and_then(|branch| branch.field(name))
                .filter(|field| field.enum_.is_some());
            object.insert(
                name.to_owned(),
                value(pinned.unwrap_or(field), rng, &format!("{path}.{name}"))?,
            );
        }
    }
    let any = Schema::default();
    if let Some(values) = schema
        .values()
        .or(schema.preserves_unknown().then_some(&any))
    {
        for _ in object.len()..size(schema, Measure::Properties, object.len() + 2, rng) {
            object.insert(
                format!("x{}", rng.u16(..)),
                value(values, rng, &format!("{path}[*]"))?,
            );
        }
    }
    if schema.is_embedded() {
        object.entry("apiVersion").or_insert("v1".into());
        object.entry("kind").or_insert("ConfigMap".into());
    }
    Ok(object)
}
