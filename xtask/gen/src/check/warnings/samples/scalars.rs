//! The samples of a value that has no parts.
//!
//! There is one for each class of values that comparisons with the landmarks can tell apart. A
//! sample stands for its whole class, so it is kept even if a pattern or `multipleOf` refuses it.

use crdsmith_rules::facts::{Kind, Measure};
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::value::{self, has_format};
use serde_json::Value;

use super::landmarks::Landmarks;
use crate::check::cel::parsed_format;
use crate::check::warnings::allowance::Allowance;

/// The most members of an `enum` that are all tried.
const MAX_MEMBERS: usize = 64;
/// The longest text, list or map that is made.
const MAX_SIZE: i64 = 1100;
/// A text of each common format.
const FORMATTED: [&str; 9] = [
    "2001-02-03T04:05:06Z",
    "2001-02-03",
    "1s",
    "YQ==",
    "a@example.com",
    "https://example.com",
    "192.0.2.1",
    "192.0.2.0/24",
    "00000000-0000-4000-8000-000000000000",
];

/// Texts that schemas admit on purpose, and that `duration(..)` or `int(..)` can't parse.
pub(crate) const UNPARSED: [&str; 3] = ["1d", "1w", "1%"];

/// Whether every value of `schema` is a sample.
pub(crate) fn is_finite(schema: &Schema) -> bool {
    let is_listed = (1..=MAX_MEMBERS).contains(&schema.members().len());
    is_listed || schema.value_kind() == Kind::Boolean
}

/// Whether rules see it as a string, and not as bytes, a time or a duration.
pub(crate) fn is_plain_text(schema: &Schema) -> bool {
    schema.value_kind() == Kind::String && parsed_format(schema).is_none()
}

/// The samples of a scalar, unless some class would have none.
pub(super) fn scalars(
    schema: &Schema,
    is_measured: bool,
    landmarks: &Landmarks,
    allowance: &mut Allowance,
) -> Option<Vec<Value>> {
    allowance.spend(landmarks.numbers.len() * landmarks.spread + landmarks.texts.len())?;
    if !schema.members().is_empty() {
        let members = schema.members().iter().map(|member| member.0.clone());
        return is_finite(schema).then(|| members.filter(|member| !member.is_null()).collect());
    }
    Some(match schema.value_kind() {
        Kind::Boolean => vec![false.into(), true.into()],
        Kind::Integer | Kind::Number => numbers(schema, landmarks),
        Kind::String => texts(schema, is_measured, landmarks, allowance)?,
        Kind::IntOrString => {
            let mut samples = vec![1.into(), 0.into(), "1".into(), "1%".into()];
            samples.extend(texts(schema, false, landmarks, allowance)?);
            samples
        }
        _ => vec![Value::Object(serde_json::Map::new())],
    })
}

/// The numbers around the landmarks that are within the bounds of `schema`.
pub(crate) fn numbers(schema: &Schema, landmarks: &Landmarks) -> Vec<Value> {
    let bounds = Schema {
        minimum: schema.minimum,
        maximum: schema.maximum,
        exclusive_minimum: schema.exclusive_minimum,
        exclusive_maximum: schema.exclusive_maximum,
        ..Schema::default()
    };
    let mut samples: Vec<Value> = if schema.value_kind() == Kind::Integer {
        landmarks
            .whole_numbers()
            .into_iter()
            .map(Value::from)
            .collect()
    } else {
        landmarks
            .real_numbers()
            .into_iter()
            .map(Value::from)
            .collect()
    };
    samples
        .retain(|number| number.is_number() && value::check(&bounds, number).findings.is_empty());
    samples
}

/// The sizes to try, the smallest first.
pub(super) fn sizes(
    schema: &Schema,
    measure: Measure,
    is_measured: bool,
    landmarks: &Landmarks,
) -> Option<Vec<usize>> {
    let bounds = schema.sizes(measure);
    let min = bounds.min.unwrap_or(0).max(0);
    let max = bounds.max.unwrap_or(i64::MAX);
    let mut sizes = vec![min, 1];
    if is_measured {
        sizes.extend(landmarks.whole_numbers());
    }
    sizes.retain(|size| (min..=max).contains(size));
    sizes.sort_unstable();
    sizes.dedup();
    let fits = sizes.iter().all(|size| *size <= MAX_SIZE);
    fits.then(|| sizes.into_iter().map(|size| size as usize).collect())
}

fn texts(
    schema: &Schema,
    is_measured: bool,
    landmarks: &Landmarks,
    allowance: &mut Allowance,
) -> Option<Vec<Value>> {
    let mut samples: Vec<Value> = Vec::new();
    if let Some(pattern) = &schema.pattern {
        samples.extend(allowance.shortest_match(pattern).ok()?.map(Value::from));
    }
    // A pattern that admits any unit leaves it to the rule to refuse the wrong ones.
    if schema.pattern.is_some() && !allowance.admits(schema, &"1x".into()) {
        samples.extend(UNPARSED.map(Value::from));
    }
    let format = schema.format_name();
    if !format.is_empty() {
        let formatted = FORMATTED.into_iter().find(|text| has_format(format, text));
        samples.extend(formatted.map(Value::from));
    }
    samples.extend(landmarks.texts.iter().map(|text| text.as_str().into()));
    samples.push("".into());
    let mut admitted = Vec::new();
    for sample in samples {
        let objection = allowance.objection(schema, &sample).ok()?;
        if objection.is_none() && !admitted.contains(&sample) {
            admitted.push(sample);
        }
    }
    if !is_plain_text(schema) {
        return Some(admitted);
    }

    // Texts that are no landmark: runs of a letter that none of those starts with.
    let is_unused = |letter: &char| !landmarks.texts.iter().any(|text| text.starts_with(*letter));
    let letters = ('a'..='z').rev().filter(is_unused).take(landmarks.spread);
    let letters: Vec<char> = letters.collect();
    if letters.len() < landmarks.spread {
        return None;
    }
    let lengths = sizes(schema, Measure::Length, is_measured, landmarks)?;
    for length in lengths.into_iter().filter(|length| *length > 0) {
        allowance.spend(length * letters.len())?;
        let runs = letters
            .iter()
            .map(|letter| letter.to_string().repeat(length));
        admitted.extend(runs.map(Value::from));
    }
    Some(admitted)
}
