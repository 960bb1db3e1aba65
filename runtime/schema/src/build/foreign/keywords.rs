//! The keywords of one JSON Schema node that hold no other schemas, restated as a CRD has them.

use std::mem;
use std::ops::RangeInclusive;

use crdsmith_rules::verdict;
use serde_json::{Map, Value};

use super::fault::unsupported;
use crate::build::defaults::strip_nulls;
use crate::build::draft::Draft;
use crate::build::server;
use crate::openapi::{Schema, SchemaMut};

/// A node as schemars gives it, by keyword. It is no [`Schema`] yet, and may not decode as one.
pub type RawNode = Map<String, Value>;

/// k8s-openapi would keep these, and the server refuses them.
const REFUSED: [&str; 5] = [
    "$schema",
    "id",
    "definitions",
    "dependencies",
    "additionalItems",
];

/// Takes out the node's `type`, with what an integer's `format` says of its range. It fails with
/// the reason why no CRD can hold the type.
pub fn take_type(raw: &mut RawNode) -> Result<Draft, &'static str> {
    if let Some(value) = raw.remove("const") {
        raw.insert("enum".into(), vec![value].into());
    }
    let mut names = take_type_names(raw)?;
    let is_option = names.iter().any(|name| name == "null");
    names.retain(|name| name != "null");
    names.sort();
    let names: Vec<&str> = names.iter().map(String::as_str).collect();

    let format = raw.get("format").and_then(Value::as_str).unwrap_or("");
    let range = integer_range(format).filter(|_| names == ["integer"]);
    let is_too_new = verdict::format_since(format).is_some_and(|since| server::oldest() < since);
    if range.is_some() || is_too_new || verdict::format_known(format).is_err() {
        raw.remove("format");
    }

    let mut draft = if raw.contains_key("x-kubernetes-int-or-string") {
        Draft::default()
    } else if let Some(range) = range {
        Draft::integer(*range.start(), *range.end())
    } else if names.is_empty() && is_option {
        return Err("is always null");
    } else {
        of_types(&names)?
    };
    draft.is_option = is_option;
    Ok(draft)
}

/// A node with no `type` is a string if its `enum` begins with one.
fn take_type_names(raw: &mut RawNode) -> Result<Vec<String>, &'static str> {
    match raw.remove("type") {
        Some(Value::String(name)) => Ok(vec![name]),
        Some(names) => serde_json::from_value(names).map_err(|_| "has a malformed `type`"),
        None => match raw.get("enum") {
            Some(members) if members[0].is_string() => Ok(vec!["string".to_owned()]),
            _ => Ok(Vec::new()),
        },
    }
}

/// The one type that stands for these, which are sorted.
fn of_types(names: &[&str]) -> Result<Draft, &'static str> {
    match names {
        [] => Ok(Draft::any()),
        [name] => Ok(Draft::of_type(name)),
        ["integer", "number"] => Ok(Draft::of_type("number")),
        ["integer", "string"] => Ok(Draft::from(Schema {
            x_kubernetes_int_or_string: Some(true),
            ..Schema::default()
        })),
        _ => Err("has several types"),
    }
}

/// schemars names Rust's integers `uint8`, `int` and so on.
fn integer_range(format: &str) -> Option<RangeInclusive<i128>> {
    let unsigned = format.strip_prefix('u');
    let bits = match unsigned.unwrap_or(format).strip_prefix("int")? {
        "" => 64,
        digits => digits.parse::<u32>().ok()?.clamp(8, 64),
    };
    let count: i128 = 1 << bits;
    let min = if unsigned.is_some() { 0 } else { -count / 2 };
    Some(min..=min + count - 1)
}

/// Lays the keywords of `raw` over those of `draft`.
pub fn overlay(mut draft: Draft, mut raw: RawNode) -> Draft {
    // Most nodes have only this left, and are spared the way through JSON.
    if let Some(Value::String(description)) = raw.remove("description") {
        draft.schema.description = Some(description);
    }
    for keyword in REFUSED {
        raw.remove(keyword);
    }
    if raw.is_empty() {
        return draft;
    }
    restate(&mut raw);

    let Ok(Value::Object(mut merged)) = serde_json::to_value(&draft.schema) else {
        return draft;
    };
    // Of two patterns, both must match.
    let covered_pattern = draft
        .schema
        .pattern
        .take_if(|_| raw.contains_key("pattern"));
    merged.extend(raw);
    draft.schema = match serde_json::from_value(Value::Object(merged)) {
        Ok(schema) => schema,
        Err(error) => {
            return Draft::failed(unsupported(&format!("has a malformed schema: {error}")));
        }
    };
    if covered_pattern.is_some() {
        draft.schema.constrain(Schema {
            pattern: covered_pattern,
            ..Schema::default()
        });
    }
    draft
}

/// Rewrites what JSON Schema says otherwise than a CRD does.
fn restate(raw: &mut RawNode) {
    for (flag, bound) in [
        ("exclusiveMinimum", "minimum"),
        ("exclusiveMaximum", "maximum"),
    ] {
        if let Some(exclusive) = raw.get_mut(flag)
            && exclusive.is_number()
        {
            let number = mem::replace(exclusive, true.into());
            raw.insert(bound.into(), number);
        }
    }
    // As in the schema of a signed `NonZero`.
    if let Some(Value::Object(not)) = raw.get_mut("not")
        && let Some(value) = not.remove("const")
    {
        not.insert("enum".into(), vec![value].into());
    }
    if let Some(examples) = raw.remove("examples")
        && let Some(first) = examples.get(0)
    {
        raw.insert("example".into(), first.clone());
    }
    if let Some(Value::Array(members)) = raw.get_mut("enum") {
        members.retain(|member| !member.is_null());
    }
    if let Some(default) = raw.get_mut("default") {
        strip_nulls(default, &Schema::default());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_format_tells_the_range_of_an_integer_up_to_64_bits() {
        assert_eq!(integer_range("int8"), Some(-128..=127));
        assert_eq!(integer_range("uint16"), Some(0..=65535));
        assert_eq!(integer_range("uint"), Some(0..=u64::MAX.into()));
        assert_eq!(integer_range("int128"), integer_range("int64"));
        assert_eq!(integer_range("int-or-string"), None);
    }
}
