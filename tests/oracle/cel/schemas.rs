//! Random types, each with a schema and values.

use std::rc::Rc;

use fastrand::Rng;
use serde_json::{Map, Value, json};

/// A CEL type. Its code is one letter for a scalar, and `L`, `M` or `O` before the code of a part.
#[derive(Clone, Debug, PartialEq)]
pub enum Ty {
    /// `b`ool, `i`nt, `u`int, `d`ouble, `s`tring, b`y`tes, `t`imestamp, du`r`ation, `x` for dyn, `q`uantity, `v`ersion,
    /// i`p`, `c`idr, `w` for a URL or `f`ormat.
    Scalar(char),
    /// `L` for a list, `M` for a map with strings for keys, or `O` for an optional.
    Of(char, Rc<Ty>),
    /// The fields, by their wire names.
    Object(Rc<[(&'static str, Ty)]>),
}

const NAMES: [&str; 9] = [
    "a",
    "b",
    "size",
    "maxCount",
    "x-y",
    "a.b/c",
    "namespace",
    "in",
    "p__q",
];

pub const TEXTS: &[&str] = &[
    "",
    "a",
    "ab",
    "abc",
    "A b",
    " é ",
    "a,b,,c",
    "a-",
    "12",
    "-1.5",
    "true",
    "50%",
    "90s",
    "1Gi",
    "500m",
    "1.5e3",
    "+.5Ki",
    "1.2.3",
    "v01.2",
    "1.2.3-rc.1+x",
    "10.0.0.1",
    "::1",
    "FE80::1",
    "10.1.2.3/8",
    "ff02::/16",
    "/a b?x=1&x=%20",
    "HTTPS://me@[::1]:80/p#f",
    "mailto:a",
    "a.io/b",
    "2024-02-29",
    "2024-02-29T23:59:58.5+01:00",
];

pub fn pick<'a, T>(rng: &mut Rng, all: &'a [T]) -> &'a T {
    &all[rng.usize(..all.len())]
}

impl Ty {
    /// A type that a schema can have.
    pub fn random(rng: &mut Rng, depth: u32) -> Self {
        match if depth == 0 { 0 } else { rng.u8(..8) } {
            0..3 => Self::Scalar(char::from(*pick(rng, b"biiidssssytrx"))),
            3..5 => Self::Of('L', Self::random(rng, depth - 1).into()),
            5 => Self::Of('M', Self::random(rng, depth - 1).into()),
            _ => Self::object(rng, depth - 1),
        }
    }

    pub fn object(rng: &mut Rng, depth: u32) -> Self {
        let count = rng.usize(2..6);
        let names = rng.choose_multiple(NAMES, count);
        Self::Object(
            names
                .into_iter()
                .map(|name| (name, Self::random(rng, depth)))
                .collect(),
        )
    }

    /// A schema, in which one size in `loose` has no bound, or none if that is 0. Any bound admits [`Self::value`].
    pub fn schema(&self, rng: &mut Rng, loose: u8) -> Value {
        let (mut schema, bound, sizes): (_, _, &[u32]) = match self {
            Self::Scalar('b') => return json!({"type": "boolean"}),
            Self::Scalar('i') => return json!({"type": "integer"}),
            Self::Scalar('d') => return json!({"type": "number"}),
            Self::Scalar('r') => return json!({"type": "string", "format": "duration"}),
            Self::Scalar('t') => {
                return json!({"type": "string", "format": pick(rng, &["date", "date-time"])});
            }
            Self::Scalar('s') if rng.u8(..8) == 0 => {
                return json!({"type": "string", "enum": TEXTS});
            }
            Self::Scalar('s') => (json!({"type": "string"}), "maxLength", &[30, 63, 253]),
            Self::Scalar('y') => (
                json!({"type": "string", "format": "byte"}),
                "maxLength",
                &[8, 100],
            ),
            Self::Scalar(_) => (
                json!({"x-kubernetes-int-or-string": true}),
                "maxLength",
                &[30, 63],
            ),
            Self::Of('L', item) => (item.list_schema(rng, loose), "maxItems", &[3, 4, 7, 20]),
            Self::Of(_, value) => (
                json!({"type": "object", "additionalProperties": value.schema(rng, loose)}),
                "maxProperties",
                &[3, 5, 11],
            ),
            Self::Object(fields) => {
                let required: Vec<_> = fields
                    .iter()
                    .map(|(name, _)| name)
                    .filter(|_| rng.bool())
                    .collect();
                let fields: Map<_, _> = fields
                    .iter()
                    .map(|(name, ty)| (name.to_string(), ty.schema(rng, loose)))
                    .collect();
                return json!({"type": "object", "properties": fields, "required": required});
            }
        };
        if loose == 0 || rng.u8(..loose) > 0 {
            schema[bound] = json!(pick(rng, sizes));
        }
        schema
    }

    fn list_schema(&self, rng: &mut Rng, loose: u8) -> Value {
        let mut list = json!({"type": "array", "items": self.schema(rng, loose)});
        match self {
            Self::Scalar(_) if rng.u8(..3) == 0 => list["x-kubernetes-list-type"] = json!("set"),
            Self::Object(fields) if matches!(fields[0].1, Self::Scalar('s' | 'i')) => {
                list["x-kubernetes-list-type"] = json!("map");
                list["x-kubernetes-list-map-keys"] = json!([fields[0].0]);
                list["items"]["required"] = json!([fields[0].0]);
            }
            _ if rng.u8(..8) == 0 && list["items"]["enum"].is_null() => {
                list["items"]["nullable"] = json!(true)
            }
            _ => {}
        }
        list
    }
}

/// A value that is valid for a schema from [`Ty::schema`].
pub fn value(rng: &mut Rng, schema: &Value) -> Value {
    let mut text = |texts: &[&str]| json!(pick(rng, texts));
    match (schema["type"].as_str(), schema["format"].as_str()) {
        (_, Some("byte")) => text(&["YQ==", "YWJj", "AAE="]),
        (_, Some("date")) => text(&["2024-02-29", "1969-12-31"]),
        (_, Some("date-time")) => text(&["2024-02-29T23:59:58.5+01:00", "1970-01-01T00:00:00Z"]),
        (_, Some(_)) => text(&["90s", "-1.5h", "0", "2 days 1h"]),
        (Some("string"), _) => text(TEXTS),
        (Some("boolean"), _) => json!(rng.bool()),
        (Some("number"), _) => {
            pick(rng, &[json!(0), json!(2), json!(-1.5), json!(1234.0625)]).clone()
        }
        (Some("array"), _) => {
            let mut items = Vec::<Value>::new();
            let key = schema["x-kubernetes-list-map-keys"][0].as_str();
            for _ in 0..rng.u8(..4) {
                let null = schema["items"]["nullable"] == true && rng.u8(..3) == 0;
                let item = if null {
                    Value::Null
                } else {
                    value(rng, &schema["items"])
                };
                let clashes =
                    |other: &Value| key.map_or(*other == item, |key| other[key] == item[key]);
                if schema["x-kubernetes-list-type"].is_null() || !items.iter().any(clashes) {
                    items.push(item);
                }
            }
            items.into()
        }
        // One entry at most, since the server goes through a map in no fixed order.
        (Some("object"), _) if let Some(values) = schema.get("additionalProperties") => {
            if rng.u8(..4) == 0 {
                json!({})
            } else {
                json!({*pick(rng, &["a", "ab"]): value(rng, values)})
            }
        }
        (Some("object"), _) => {
            let required = |name: &str| {
                schema["required"]
                    .as_array()
                    .is_some_and(|all| all.contains(&json!(name)))
            };
            let fields = schema["properties"].as_object().into_iter().flatten();
            let set = |(name, field): (&String, _)| {
                (required(name) || rng.u8(..5) > 0).then(|| (name.clone(), value(rng, field)))
            };
            fields.filter_map(set).collect::<Map<_, _>>().into()
        }
        (None, _) if rng.bool() => json!(pick(rng, TEXTS)),
        _ => json!(pick(rng, &[0, 1, 2, 3, -1, 100, i64::MAX])),
    }
}
