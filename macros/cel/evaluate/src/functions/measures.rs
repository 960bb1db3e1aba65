//! The functions on quantities and semantic versions, which share their comparing methods.

use std::cmp::Ordering;

use crate::error::{Outcome, failure};
use crate::opaque::{Quantity, Semver};
use crate::value::Value;

pub(super) fn call_quantity(name: &str, args: &[Value]) -> Outcome<Option<Value>> {
    let result = match (name, args) {
        ("isQuantity", [text]) => Quantity::parse(text.str()?).is_some().into(),
        ("quantity", [text]) => {
            let text = text.str()?;
            let refusal = || failure(format!("`{text}` is not a quantity"));
            Value::Quantity(Quantity::parse(text).ok_or_else(refusal)?.into())
        }
        ("sign", [Value::Quantity(quantity)]) => (quantity.nanos()?.signum() as i64).into(),
        ("isInteger", [Value::Quantity(quantity)]) => quantity.integer().is_some().into(),
        ("asInteger", [Value::Quantity(quantity)]) => {
            let refusal = || failure("cannot convert value to integer");
            quantity.integer().ok_or_else(refusal)?.into()
        }
        ("asApproximateFloat", [Value::Quantity(quantity)]) => quantity.approximate()?.into(),
        ("add" | "sub", [Value::Quantity(left), right]) => {
            let right = match right {
                Value::Quantity(right) => **right,
                _ => Quantity::from_integer(right.int()?),
            };
            let sign = if name == "add" { 1 } else { -1 };
            Value::Quantity(left.plus(right, sign)?.into())
        }
        (_, [Value::Quantity(a), Value::Quantity(b)]) => {
            return Ok(comparison(name, a.nanos()?.cmp(&b.nanos()?)));
        }
        _ => return Ok(None),
    };
    Ok(Some(result))
}

pub(super) fn call_semver(name: &str, args: &[Value]) -> Outcome<Option<Value>> {
    let result = match (name, args) {
        ("isSemver", [text, lenient @ ..]) => {
            parse_semver(text.str()?, lenient.first())?.is_some().into()
        }
        ("semver", [text, lenient @ ..]) => {
            let text = text.str()?;
            let version = parse_semver(text, lenient.first())?;
            let refusal = || failure(format!("`{text}` is not a semantic version"));
            Value::Semver(version.ok_or_else(refusal)?.into())
        }
        ("major", [Value::Semver(version)]) => version.numbers[0].cast_signed().into(),
        ("minor", [Value::Semver(version)]) => version.numbers[1].cast_signed().into(),
        ("patch", [Value::Semver(version)]) => version.numbers[2].cast_signed().into(),
        (_, [Value::Semver(a), Value::Semver(b)]) => return Ok(comparison(name, a.compare(b))),
        _ => return Ok(None),
    };
    Ok(Some(result))
}

fn parse_semver(text: &str, lenient: Option<&Value>) -> Outcome<Option<Semver>> {
    let is_lenient = lenient.map_or(Ok(false), Value::bool)?;
    Ok(if is_lenient {
        Semver::parse_leniently(text)
    } else {
        Semver::parse(text)
    })
}

fn comparison(name: &str, order: Ordering) -> Option<Value> {
    match name {
        "isLessThan" => Some(order.is_lt().into()),
        "isGreaterThan" => Some(order.is_gt().into()),
        "compareTo" => Some((order as i64).into()),
        _ => None,
    }
}
