//! Makes a whole, valid value of a sample, which has only the parts that a rule reads.

use crdsmith_rules::facts::Kind;
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::value::{self, apply_defaults_within};
use serde_json::{Map, Value};

use super::landmarks::Landmarks;
use super::scalars::scalars;
use crate::check::warnings::allowance::Allowance;

/// The most values that defaults may add to a sample.
pub(super) const ROOM: usize = 1000;

/// `sample` with its required fields and its defaults, if the keywords of `schema` admit that.
pub(crate) fn complete(
    schema: &Schema,
    sample: &Value,
    allowance: &mut Allowance,
) -> Option<Value> {
    let mut whole = sample.clone();
    fill(schema, &mut whole, allowance)?;
    let has_room = apply_defaults_within(schema, &mut whole, ROOM);
    allowance.spend(whole.to_string().len() / 4)?;
    let is_valid = has_room && value::check(schema, &whole).findings.is_empty();
    is_valid.then_some(whole)
}

fn fill(schema: &Schema, value: &mut Value, allowance: &mut Allowance) -> Option<()> {
    allowance.spend(1 + schema.fields().count())?;
    match value {
        Value::Array(items) => {
            for item in items {
                fill(schema.items()?, item, allowance)?;
            }
        }
        Value::Object(fields) => {
            for name in schema.fields_to_send() {
                if !fields.contains_key(name) {
                    fields.insert(name.to_owned(), least(schema.child(name)?, allowance)?);
                }
            }
            for (name, field) in fields {
                if let Some(child) = schema.child(name) {
                    fill(child, field, allowance)?;
                }
            }
        }
        _ => {}
    }
    Some(())
}

/// A value of `schema` that is as small as can be. An object is still to be filled.
fn least(schema: &Schema, allowance: &mut Allowance) -> Option<Value> {
    match schema.value_kind() {
        Kind::Object | Kind::Map => Some(Map::new().into()),
        Kind::Array => {
            let size = usize::try_from(schema.min_items.unwrap_or(0)).ok()?;
            allowance.spend(size)?;
            let items = (0..size).map(|_| least(schema.items()?, allowance));
            items.collect()
        }
        _ => {
            let mut landmarks = Landmarks::default();
            let bounds = [schema.minimum, schema.maximum, schema.multiple_of];
            landmarks.numbers.extend(bounds.into_iter().flatten());
            let samples = scalars(schema, false, &landmarks, allowance)?;
            samples
                .into_iter()
                .find(|sample| allowance.admits(schema, sample))
        }
    }
}
