//! Gives JSON the types that its schema names.

use base64::Engine;
use base64::alphabet::URL_SAFE;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use crdsmith_cel::scalar::Scalar;
use crdsmith_cel::time::{self, Timestamp};
use crdsmith_rules::facts::Kind;
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::value;
use serde_json::Value as Json;

use super::Value;
use super::value::{Key, List, ListKind, Map, MapKind};
use crate::check::cel::types;

/// For rules the server decodes the URL alphabet, though the format `byte` asks for the standard one.
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &URL_SAFE,
    GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
);

impl Value {
    /// `json` as a rule sees it. `root` is set for a whole object.
    pub(in crate::check::cel) fn typed(json: &Json, schema: &Schema, root: bool) -> Self {
        let typed = match (json, schema.value_kind()) {
            (Json::Null, _) => {
                (schema.nullable == Some(true)).then_some(Self::Scalar(Scalar::Null))
            }
            (Json::Bool(value), Kind::Boolean) => Some((*value).into()),
            (Json::Number(_), Kind::Integer | Kind::IntOrString) => {
                value::canonical(json).as_i64().map(Self::from)
            }
            (Json::Number(number), Kind::Number) => number.as_f64().map(Self::from),
            (Json::String(text), Kind::IntOrString) => Some(text[..].into()),
            (Json::String(text), Kind::String) => {
                string(text, schema.format.as_deref()).map(Self::Scalar)
            }
            (Json::Array(items), Kind::Array) => {
                list(items, schema).map(|list| Self::List(list.into()))
            }
            (Json::Object(fields), Kind::Object | Kind::Map) => {
                Some(Self::Map(map(fields, schema, root).into()))
            }
            _ => None,
        };
        typed.unwrap_or_else(|| Self::Untyped(json.clone().into()))
    }
}

fn string(text: &str, format: Option<&str>) -> Option<Scalar> {
    match format {
        Some("byte") => BASE64
            .decode(text)
            .ok()
            .map(|bytes| Scalar::Bytes(bytes.into())),
        Some("duration") => time::parse_duration(text)
            .or_else(|| spelt_duration(text))
            .map(Scalar::Duration),
        Some("date") => Timestamp::parse(&format!("{text}T00:00:00Z")).map(Scalar::Timestamp),
        Some("date-time") => Timestamp::parse(text).map(Scalar::Timestamp),
        _ => Some(Scalar::String(text.into())),
    }
}

/// The sum of the numbers in `text` that have a unit, as in `1 week and 2 days`.
fn spelt_duration(text: &str) -> Option<i64> {
    const SECOND: i64 = 1_000_000_000;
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
    let mut total = None;
    for found in value::regex(r"\d+\s*[A-Za-zµ]+")
        .ok()?
        .find_iter(text)
        .map(|found| found.as_str())
    {
        let (count, unit) = found.split_at(found.find(|next: char| !next.is_ascii_digit())?);
        let (count, unit) = (
            count.parse::<i64>().ok()?,
            unit.trim_start().to_ascii_lowercase(),
        );
        if let Some((.., nanos)) = UNITS
            .iter()
            .find(|(short, long, _)| short.contains(&&*unit) || unit.starts_with(long))
        {
            total = Some(count.wrapping_mul(*nanos).wrapping_add(total.unwrap_or(0)));
        }
    }
    total
}

fn list(items: &[Json], schema: &Schema) -> Option<List> {
    let kind = match schema.x_kubernetes_list_type.as_deref() {
        Some("set") => ListKind::Set(items.iter().map(value::canonical).collect()),
        Some("map") => ListKind::Keyed(schema.list_map_keys().to_vec()),
        _ => ListKind::Atomic,
    };
    let schema = schema.items()?;
    let typed: Vec<_> = items
        .iter()
        .map(|item| Value::typed(item, schema, false))
        .collect();
    let plain: Vec<_> = items
        .iter()
        .zip(&typed)
        .map(|(json, item)| item.plain().unwrap_or_else(|| plain(json)))
        .collect();
    Some(List {
        items: typed,
        kind,
        plain: Some(plain.into()),
    })
}

fn map(fields: &serde_json::Map<String, Json>, schema: &Schema, root: bool) -> Map {
    let mut map = Map {
        kind: if schema.values().is_some() {
            MapKind::Map
        } else {
            MapKind::Object
        },
        ..Map::default()
    };
    for (name, json) in fields {
        match schema
            .values()
            .or_else(|| types::field(schema, root, name).filter(|_| !json.is_null()))
        {
            Some(child) => {
                let spelt = crdsmith_cel::escape(name).filter(|_| map.kind == MapKind::Object);
                let key = spelt.as_ref().unwrap_or(name)[..].into();
                map.entries.insert(
                    Key::Text(name[..].into()),
                    (key, Value::typed(json, child, false)),
                );
            }
            None => drop(map.unseen.insert(name.clone(), json.clone())),
        }
    }
    let known = |name: &str| map.entries.get(&Key::Text(name.into()))?.1.plain();
    let entries = fields
        .iter()
        .map(|(name, json)| (name.clone(), known(name).unwrap_or_else(|| plain(json))));
    map.plain = Some(entries.collect());
    map
}

/// `json` with no schema.
fn plain(json: &Json) -> Value {
    match json {
        Json::Null => Value::Scalar(Scalar::Null),
        Json::Bool(value) => (*value).into(),
        Json::Number(number) => value::canonical(json)
            .as_i64()
            .map_or_else(|| number.as_f64().unwrap_or_default().into(), Value::from),
        Json::String(text) => text[..].into(),
        Json::Array(items) => items.iter().map(plain).collect::<Vec<_>>().into(),
        Json::Object(fields) => fields
            .iter()
            .map(|(name, field)| (name.clone(), plain(field)))
            .collect(),
    }
}
