//! What the server charges for a call as it runs, by the real sizes of its values.
//!
//! These prices are not those of the estimate, though the two are much alike.

use super::value::Value;
use crdsmith_cel::ast::Call;
use crdsmith_cel::scalar::Scalar;
use crdsmith_cel::size::{NEW_LIST, scale, scan, search};

/// The size that the server charges for. It is 1 for a value that has none.
pub(super) fn size(value: &Value) -> u64 {
    match value {
        Value::Optional(Some(content)) => size(content),
        _ => value.size().unwrap_or(1) as u64,
    }
}

/// The part of the price that depends on the arguments.
pub(super) fn of_call(call: &Call, args: &[Value]) -> u64 {
    let first = args.first().map_or(0, size);
    let second = args.get(1).map_or(0, size);
    match (call.name.as_str(), args) {
        ("==" | "!=", _) => scan(first.min(second)),
        ("<" | "<=" | ">" | ">=", [left, _]) if is_text(left) => scan(first.min(second)),
        ("+", [left, _]) if is_text(left) => scan(first + second),
        ("in", [_, Value::List(_)]) => second,
        ("isSorted" | "sum" | "max" | "min" | "indexOf" | "lastIndexOf", [receiver, ..]) => {
            traversal(receiver)
        }
        ("matches" | "find" | "findAll", _) if call.is_method => search(first, second),
        ("validate", _) => search(second, 60),
        ("contains", _) => scan(first) * scan(second),
        ("replace" | "split" | "ip.isCanonical", _) => scale(first, 0.2),
        ("join", _) => 0,
        ("slice" | "reverse" | "lists.range", _) => 1 + NEW_LIST,
        ("flatten", [_, Value::Scalar(Scalar::Int(depth))]) => first
            .saturating_mul(depth.unsigned_abs())
            .saturating_add(1 + NEW_LIST),
        ("flatten", _) => first + 1 + NEW_LIST,
        ("distinct" | "sort" | "@sortBy", [.., Value::List(keys)]) => {
            let factor = if keys.items.first().is_some_and(is_text) {
                2.1
            } else {
                2.0
            };
            let count = keys.items.len() as f64;
            (count * count * factor) as u64 + 1 + NEW_LIST
        }
        ("sets.contains" | "sets.intersects", _) => 1 + first * second,
        ("sets.equivalent", _) => 1 + 2 * first * second,
        ("containsIP" | "containsCIDR", _) => 2 + scan(second),
        ("string", [Value::Scalar(Scalar::Bytes(_))])
        | ("bytes" | "ip", [Value::Scalar(Scalar::String(_))])
        | ("startsWith" | "endsWith" | "strings.quote" | "format", _)
        | ("lowerAscii" | "upperAscii" | "substring" | "trim", _)
        | ("url" | "cidr" | "isIP" | "isCIDR", _)
        | ("quantity" | "isQuantity" | "semver" | "isSemver", _) => scan(first),
        _ => 1,
    }
}

/// The part of the price that depends on the result.
pub(super) fn of_result(function: &str, result: &Value) -> u64 {
    match function {
        "join" => scale(size(result), 0.2),
        "slice" | "reverse" | "lists.range" => size(result),
        _ => 0,
    }
}

fn is_text(value: &Value) -> bool {
    matches!(value, Value::Scalar(Scalar::String(_) | Scalar::Bytes(_)))
}

/// The price of going through a value once.
fn traversal(value: &Value) -> u64 {
    match value {
        Value::Scalar(Scalar::String(text)) => text.len() as u64 / 10,
        Value::Scalar(Scalar::Bytes(bytes)) => bytes.len() as u64 / 10,
        Value::List(list) => list.items.iter().map(traversal).sum(),
        Value::Map(map) => {
            let entries = map.entries.values();
            entries
                .map(|entry| traversal(&entry.key) + traversal(&entry.value))
                .sum()
        }
        _ => 1,
    }
}
