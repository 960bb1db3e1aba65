//! Walks a number that the other side may have no room for.

use serde_json::{Number, Value};

use crate::canonical::same;
use crate::plan::Range;

/// Gives the original, if the way back would not.
pub(super) fn convert_number(from: Range, to: Range, value: &mut Value) -> Option<Value> {
    let shown = nearest(to, value.as_number()?)?;
    let back = nearest(from, &shown).map(Value::Number);
    let original = std::mem::replace(value, Value::Number(shown));
    let comes_back = back.is_some_and(|back| same(&back, &original));
    (!comes_back).then_some(original)
}

fn nearest(range: Range, number: &Number) -> Option<Number> {
    match range {
        Range::Integers { min, max } => {
            let integer = number
                .as_i128()
                .or(number.as_f64().map(|float| float.round() as i128))?;
            Number::from_i128(integer.max(min).min(max))
        }
        Range::Floats {
            min,
            max,
            is_double,
        } => {
            let float = number.as_f64()?.max(min).min(max);
            if is_double {
                return Number::from_f64(float);
            }
            // Rust writes an `f32` as the shortest decimal that gives it.
            Number::from_f64((float as f32).to_string().parse().ok()?)
        }
    }
}
