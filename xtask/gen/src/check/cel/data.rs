//! Gives JSON the types that its schema names.
//!
//! A value that does not fit its type is [`Value::Mistyped`], and fails only the rules that read
//! it. Each list and map also keeps a copy without types, which is what a rule sees of it once it
//! has been inside an optional.

use base64::Engine;
use base64::alphabet::URL_SAFE;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use crdsmith_cel::scalar::Scalar;
use crdsmith_cel::time::{self, Timestamp};
use crdsmith_evaluate::{List, ListKind, Map, MapKind, Value};
use crdsmith_patterns::regex;
use crdsmith_rules::facts::Kind;
use crdsmith_schema::cel::implicit;
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::value::canonical;
use serde_json::Value as Json;

/// For rules the server decodes the URL alphabet, though the format `byte` asks for the standard
/// one.
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &URL_SAFE,
    GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
);

/// `json` as a rule sees it. `is_root` is set for a whole object.
pub(crate) fn typed(json: &Json, schema: &Schema, is_root: bool) -> Value {
    fitting(json, schema, is_root).unwrap_or(Value::Mistyped)
}

fn fitting(json: &Json, schema: &Schema, is_root: bool) -> Option<Value> {
    Some(match (json, schema.value_kind()) {
        (Json::Null, _) if schema.is_nullable() => Value::Scalar(Scalar::Null),
        (_, Kind::Any | Kind::Unknown) => Value::Untyped(schemaless(json).into()),
        (Json::Bool(value), Kind::Boolean) => (*value).into(),
        (Json::Number(_), Kind::Integer | Kind::IntOrString) => canonical(json).as_i64()?.into(),
        (Json::Number(number), Kind::Number) => number.as_f64()?.into(),
        (Json::String(text), Kind::IntOrString) => text.as_str().into(),
        (Json::String(text), Kind::String) => Value::Scalar(string(text, schema.format_name())?),
        (Json::Array(items), Kind::Array) => Value::List(list(items, schema)?.into()),
        (Json::Object(fields), Kind::Object | Kind::Map) => {
            Value::Map(map(fields, schema, is_root).into())
        }
        _ => return None,
    })
}

/// The format by which rules see a string as bytes, a time or a duration.
pub(crate) fn parsed_format(schema: &Schema) -> Option<&str> {
    let format = schema.format_name();
    let is_parsed = matches!(format, "byte" | "date" | "date-time" | "duration");
    (is_parsed && schema.value_kind() == Kind::String).then_some(format)
}

fn string(text: &str, format: &str) -> Option<Scalar> {
    Some(match format {
        "byte" => Scalar::Bytes(BASE64.decode(text).ok()?.into()),
        "duration" => {
            Scalar::Duration(time::parse_duration(text).or_else(|| spelt_duration(text))?)
        }
        "date" => Scalar::Timestamp(Timestamp::parse(&format!("{text}T00:00:00Z"))?),
        "date-time" => Scalar::Timestamp(Timestamp::parse(text)?),
        _ => Scalar::String(text.into()),
    })
}

/// The sum of the numbers in `text` that have a unit, as in `1 week and 2 days`, in nanoseconds.
/// It wraps, as on the server.
fn spelt_duration(text: &str) -> Option<i64> {
    let mut total = None;
    for term in regex(r"\d+\s*[A-Za-zµ]+").ok()?.find_iter(text) {
        let term = term.as_str();
        let (count, unit) = term.split_at(term.find(|next: char| !next.is_ascii_digit())?);
        let count: i64 = count.parse().ok()?;
        if let Some(unit) = unit_nanos(&unit.trim_start().to_ascii_lowercase()) {
            total = Some(count.wrapping_mul(unit).wrapping_add(total.unwrap_or(0)));
        }
    }
    total
}

fn unit_nanos(word: &str) -> Option<i64> {
    const SECOND: i64 = 1_000_000_000;
    /// Each unit's abbreviations, the start of its name, and its length.
    const UNITS: [(&[&str], &str, i64); 8] = [
        (&["ns"], "nano", 1),
        (&["us", "µs"], "micro", 1_000),
        (&["ms"], "milli", 1_000_000),
        (&["s"], "sec", SECOND),
        (&["m"], "min", 60 * SECOND),
        (&["h", "hr"], "hour", 3_600 * SECOND),
        (&["d"], "day", 86_400 * SECOND),
        (&["w", "wk"], "week", 604_800 * SECOND),
    ];
    for (abbreviations, stem, nanos) in UNITS {
        if abbreviations.contains(&word) || word.starts_with(stem) {
            return Some(nanos);
        }
    }
    None
}

fn list(items: &[Json], schema: &Schema) -> Option<List> {
    let kind = match schema.list_type() {
        "set" => ListKind::Set(items.iter().map(canonical).collect()),
        "map" => ListKind::Keyed(schema.list_map_keys().to_vec()),
        _ => ListKind::Atomic,
    };
    let item_schema = schema.items()?;
    let mut typed_items = Vec::with_capacity(items.len());
    let mut schemaless_items = Vec::with_capacity(items.len());
    for json in items {
        let item = typed(json, item_schema, false);
        schemaless_items.push(item.schemaless().unwrap_or_else(|| schemaless(json)));
        typed_items.push(item);
    }
    Some(List {
        items: typed_items,
        kind,
        schemaless: Some(schemaless_items.into()),
    })
}

fn map(fields: &serde_json::Map<String, Json>, schema: &Schema, is_root: bool) -> Map {
    let kind = if schema.values().is_some() {
        MapKind::Map
    } else {
        MapKind::Object
    };
    let mut map = Map::new(kind);
    let mut schemaless_map = Map::new(MapKind::Built);
    for (name, json) in fields {
        let child = match schema.values() {
            Some(values) => Some(values),
            None if json.is_null() => None,
            None => implicit::field(schema, is_root, name),
        };
        let value = child.map(|child| typed(json, child, false));
        let shared = value.as_ref().and_then(Value::schemaless);
        schemaless_map.insert_named(name, shared.unwrap_or_else(|| schemaless(json)));
        if let Some(value) = value {
            map.insert_named(name, value);
        } else {
            map.unseen.insert(name.clone(), json.clone());
        }
    }
    map.schemaless = Some(Value::Map(schemaless_map.into()));
    map
}

/// `json` with no schema.
fn schemaless(json: &Json) -> Value {
    match json {
        Json::Null => Value::Scalar(Scalar::Null),
        Json::Bool(value) => (*value).into(),
        Json::Number(number) => match canonical(json).as_i64() {
            Some(whole) => whole.into(),
            None => number.as_f64().unwrap_or_default().into(),
        },
        Json::String(text) => text.as_str().into(),
        Json::Array(items) => items.iter().map(schemaless).collect::<Vec<_>>().into(),
        Json::Object(fields) => fields
            .iter()
            .map(|(name, field)| (name.clone(), schemaless(field)))
            .collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spelt_duration_sums_the_terms_that_have_a_unit() {
        const DAY: i64 = 86_400_000_000_000;
        assert_eq!(spelt_duration("1 Week and 2 days"), Some(9 * DAY));
        assert_eq!(spelt_duration("1d 3 apples"), Some(DAY));
        assert_eq!(spelt_duration("3 apples"), None);
    }
}
