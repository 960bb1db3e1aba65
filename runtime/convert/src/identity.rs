//! How a list item is known again after the list was edited. Annotations store this, so it can never change.

use std::collections::HashMap;
use std::fmt::Write;

use serde_json::{Map, Value, json};

/// One identity for each item, all different. Each is the first of these that no other item shares:
///
/// 1. its keys;
/// 2. its content without zero values, which typed clients add and drop;
/// 3. its exact content, with its rank among its twins and their number. When a twin goes there is no telling which, and
///    then none of them is known again.
pub(crate) fn identities(items: &[Value], keys: &[&str]) -> Vec<Value> {
    let mut found = vec![Value::Null; items.len()];
    if !keys.is_empty() {
        assign(
            items,
            &mut found,
            |item| json!({ "key": keys.iter().map(|key| ((*key).to_owned(), item[key].clone())).collect::<Map<_, _>>() }),
        );
    }
    assign(
        items,
        &mut found,
        |item| json!({ "like": digest(item, true) }),
    );
    for (exact, twins) in groups(items, &found, |item| digest(item, false).into()) {
        for (nth, at) in twins.iter().enumerate() {
            found[*at] = json!({ "exactly": exact, "nth": nth, "of": twins.len() });
        }
    }
    found
}

fn assign(items: &[Value], found: &mut [Value], name: impl Fn(&Value) -> Value) {
    for (identity, positions) in groups(items, found, name) {
        if let [only] = positions[..] {
            found[only] = identity;
        }
    }
}

/// The positions of the items that have no identity yet, by `name`.
fn groups(
    items: &[Value],
    found: &[Value],
    name: impl Fn(&Value) -> Value,
) -> HashMap<Value, Vec<usize>> {
    let mut groups = HashMap::<_, Vec<_>>::new();
    for at in (0..items.len()).filter(|at| found[*at].is_null()) {
        groups.entry(name(&items[at])).or_default().push(at);
    }
    groups
}

/// The 64-bit FNV-1a hash of the canonical text, in hex.
pub(crate) fn digest(value: &Value, without_zeros: bool) -> String {
    let mut text = String::new();
    write(&mut text, value, without_zeros);
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    format!("{:016x}", text.bytes().fold(0xcbf2_9ce4_8422_2325, step))
}

/// Text that is equal for equal values: keys are sorted, and `1.0` is `1`, as the API server writes it.
pub(crate) fn canonical(value: &Value) -> String {
    let mut text = String::new();
    write(&mut text, value, false);
    text
}

/// Whether two values are equal, taking `1.0` for `1`.
pub(crate) fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => {
            a == b || (a.is_f64() || b.is_f64()) && a.as_f64() == b.as_f64()
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len()
                && a.iter()
                    .all(|(key, a)| b.get(key).is_some_and(|b| same(a, b)))
        }
        _ => a == b,
    }
}

/// A string is its length in bytes, a colon and itself, which needs no escaping.
pub(crate) fn write(text: &mut String, value: &Value, without_zeros: bool) {
    // Writing to a `String` can't fail.
    let _ = match value {
        Value::String(string) => write!(text, "{}:{string}", string.len()),
        Value::Number(number) if number.is_f64() => {
            write!(text, "{}", number.as_f64().unwrap_or_default())
        }
        Value::Array(items) => {
            text.push('[');
            for item in items {
                write(text, item, without_zeros);
                text.push(',');
            }
            text.write_char(']')
        }
        Value::Object(entries) => {
            let mut entries: Vec<_> = entries
                .iter()
                .filter(|(_, value)| !(without_zeros && is_zero(value)))
                .collect();
            entries.sort_unstable_by_key(|(key, _)| *key);
            text.push('{');
            for (key, value) in entries {
                let _ = write!(text, "{}:{key}=", key.len());
                write(text, value, without_zeros);
                text.push(',');
            }
            text.write_char('}')
        }
        _ => write!(text, "{value}"),
    };
}

fn is_zero(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Bool(flag) => !flag,
        Value::Number(number) => number.as_f64() == Some(0.0),
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(entries) => entries.values().all(is_zero),
    }
}
