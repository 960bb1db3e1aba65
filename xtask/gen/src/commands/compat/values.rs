//! Compares the keywords that constrain one value: bounds, enums, formats and patterns.

use std::collections::HashSet;

use crdsmith_rules::verdict::string_format;
use serde_json::Value;

use super::change::Change;
use super::patterns::{self, Inclusion};
use crate::io::view::View;

/// A change, the keyword that makes it, and a sentence that goes on from the field's path.
type Narrowing = (Change, &'static str, String);

/// The keywords that bound a size, the type that each is for, and whether it is a lower bound.
const SIZES: [(&str, &str, bool); 6] = [
    ("minLength", "string", true),
    ("maxLength", "string", false),
    ("minItems", "array", true),
    ("maxItems", "array", false),
    ("minProperties", "object", true),
    ("maxProperties", "object", false),
];

/// How `new` refuses values that `old`, which admits the JSON types `admitted`, accepts.
pub fn narrowed(old: &Value, new: &Value, admitted: &[&str]) -> Vec<Narrowing> {
    let mut found = Vec::from_iter(members(old, new));
    for (keyword, kind, lower) in SIZES {
        let Some(limit) = new[keyword].as_u64().filter(|_| admitted.contains(&kind)) else {
            continue;
        };
        let within = |size: u64| if lower { size >= limit } else { size <= limit };
        let implied = || match keyword {
            "minLength" => {
                old_strings_match(old, &format!("^(?s:.){{{limit},}}$")) == Inclusion::Included
            }
            "maxLength" if old.get("enum").or(old.get("pattern")).is_some() => {
                old_strings_match(old, &format!("^(?s:.){{0,{limit}}}$")) == Inclusion::Included
            }
            "minProperties" => within(old.list("required").len() as u64),
            _ => false,
        };
        if !old[keyword]
            .as_u64()
            .or(lower.then_some(0))
            .is_some_and(within)
            && !implied()
        {
            found.push(tightened(keyword, old, new));
        }
    }
    if admitted.contains(&"integer") {
        found.extend(numbers(old, new, !admitted.contains(&"number")));
    }
    if admitted.contains(&"string") {
        found.extend(format(old, new));
        found.extend(pattern(old, new));
    }
    found
}

fn tightened(keyword: &'static str, old: &Value, new: &Value) -> Narrowing {
    let show = |node: &Value| {
        let note = if is_exclusive(node, keyword) {
            " (exclusive)"
        } else {
            ""
        };
        node.get(keyword).map(|bound| format!("{bound}{note}"))
    };
    let after = show(new).unwrap_or_default();
    let predicate = match show(old) {
        Some(before) => format!("changes its `{keyword}` from {before} to {after}"),
        None => format!("gains a `{keyword}` of {after}"),
    };
    (Change::BoundTightened, keyword, predicate)
}

fn is_exclusive(node: &Value, keyword: &str) -> bool {
    match keyword {
        "minimum" => node.flag("exclusiveMinimum"),
        "maximum" => node.flag("exclusiveMaximum"),
        _ => false,
    }
}

fn members(old: &Value, new: &Value) -> Option<Narrowing> {
    let kept: HashSet<_> = new.list("enum").iter().collect();
    let booleans = [Value::Bool(false), Value::Bool(true)];
    let before = if old.list("enum").is_empty() && old["type"] == "boolean" {
        &booleans
    } else {
        old.list("enum")
    };
    let (verb, listed): (_, Vec<_>) = if before.is_empty() {
        (
            "is now limited to",
            new.list("enum").iter().map(Value::to_string).collect(),
        )
    } else {
        (
            "no longer accepts",
            before
                .iter()
                .filter(|value| !kept.contains(value))
                .map(Value::to_string)
                .collect(),
        )
    };
    (!kept.is_empty() && !listed.is_empty()).then(|| {
        (
            Change::EnumNarrowed,
            "enum",
            format!("{verb} {}", listed.join(", ")),
        )
    })
}

fn numbers(old: &Value, new: &Value, whole: bool) -> Vec<Narrowing> {
    let listed =
        (!old.list("enum").is_empty()).then(|| old.list("enum").iter().filter_map(Value::as_f64));
    let mut found = Vec::new();
    let mut fits_32_bits = true;
    // With the sign of a maximum turned, both are lower bounds: a value, and whether it is itself excluded.
    for (keyword, sign, end_of_i32) in [("minimum", 1.0, i32::MIN), ("maximum", -1.0, -i32::MAX)] {
        let bound = |node: &Value| {
            let value = node[keyword].as_f64()? * sign;
            Some(match is_exclusive(node, keyword) {
                true if whole => (value.floor() + 1.0, false),
                false if whole => (value.ceil(), false),
                exclusive => (value, exclusive),
            })
        };
        let lowest = listed.clone().map(|values| {
            (
                values.map(|value| value * sign).fold(f64::MAX, f64::min),
                false,
            )
        });
        let holds = |limit: (f64, bool)| {
            [bound(old), lowest]
                .into_iter()
                .flatten()
                .any(|before| before >= limit)
        };
        if bound(new).is_some_and(|limit| !holds(limit)) {
            found.push(tightened(keyword, old, new));
        }
        fits_32_bits &= holds((f64::from(end_of_i32), false));
    }
    if let Some(step) = new["multipleOf"]
        .as_f64()
        .filter(|_| old["multipleOf"] != new["multipleOf"])
    {
        let is_multiple = |value: f64| ((value / step).round() - value / step).abs() < 1e-9;
        let has_such_unit = old["multipleOf"]
            .as_f64()
            .into_iter()
            .chain(whole.then_some(1.0))
            .any(is_multiple);
        if !has_such_unit && !listed.is_some_and(|mut values| values.all(is_multiple)) {
            found.push(tightened("multipleOf", old, new));
        }
    }
    // The server lets such a value through, but no client that is generated from the new schema can read it.
    if old["format"] == "int64" && new["format"] == "int32" && !fits_32_bits {
        found.push((
            Change::FormatChanged,
            "format",
            "narrows from int64 to int32".to_owned(),
        ));
    }
    found
}

fn format(old: &Value, new: &Value) -> Option<Narrowing> {
    let checked =
        |node: &Value| string_format(node.text("format")).filter(|format| *format != "password");
    let (before, after) = (checked(old), checked(new)?);
    let predicate = match before {
        // `uuid` takes in `uuid4`, and `isbn` takes in `isbn10`.
        Some(before) if before == after || before.trim_end_matches(char::is_numeric) == after => {
            return None;
        }
        Some(before) => format!("changes its format from {before} to {after}"),
        None => format!("gains the format {after}"),
    };
    Some((Change::FormatChanged, "format", predicate))
}

fn pattern(old: &Value, new: &Value) -> Option<Narrowing> {
    let pattern = new["pattern"]
        .as_str()
        .filter(|pattern| old["pattern"] != *pattern)?;
    let predicate = match old_strings_match(old, pattern) {
        Inclusion::Included => return None,
        Inclusion::Refused(example) => {
            format!("has a new pattern, which refuses {}", Value::from(example))
        }
        Inclusion::Unknown => {
            "has a new pattern, which could not be shown to accept all that was valid".to_owned()
        }
    };
    Some((Change::PatternNarrowed, "pattern", predicate))
}

fn old_strings_match(old: &Value, pattern: &str) -> Inclusion {
    if old.list("enum").is_empty() {
        patterns::includes(
            old.text("pattern"),
            old["minLength"].as_u64().unwrap_or(0),
            pattern,
        )
    } else {
        patterns::match_all(old.texts("enum"), pattern)
    }
}
