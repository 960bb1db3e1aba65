//! Seeded random schemas, values and text.

use fastrand::Rng;
use serde_json::{Map, Value, json};

pub fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|text| {
        text.parse()
            .unwrap_or_else(|_| panic!("{name} must be a number"))
    })
}

pub fn rng() -> Rng {
    Rng::with_seed(setting("CRDSMITH_ORACLE_SEED").unwrap_or(1))
}

/// How many cases each random test runs.
pub fn cases() -> usize {
    setting("CRDSMITH_ORACLE_CASES").unwrap_or(400) as usize
}

/// One item of a JSON list.
pub fn pick(rng: &mut Rng, list: &Value) -> Value {
    rng.choice(list.as_array().expect("a list"))
        .expect("a list with items")
        .clone()
}

/// Up to `most` of the pieces, which spaces separate. `␣` stands for a space.
pub fn text(rng: &mut Rng, pieces: &str, most: usize) -> String {
    let pieces: Vec<_> = pieces.split_whitespace().collect();
    (0..rng.usize(1..=most))
        .map(|_| rng.choice(&pieces).unwrap().replace('␣', " "))
        .collect()
}

const NAMES: [&str; 6] = ["a", "b", "name", "kind", "metadata", "x.y"];

/// Adds one of `choices`, each a set of keywords, now and then.
fn sprinkle(rng: &mut Rng, schema: &mut Value, choices: &Value) {
    for _ in 0..rng.usize(..3) {
        merge(schema, &pick(rng, choices));
    }
}

pub fn merge(schema: &mut Value, keywords: &Value) {
    for (keyword, value) in keywords.as_object().expect("keywords") {
        schema[keyword] = value.clone();
    }
}

/// A structural schema. Its defaults are mostly valid.
pub fn schema(rng: &mut Rng, depth: usize) -> Value {
    let (mut schema, extras) = match rng.usize(..if depth == 0 { 6 } else { 12 }) {
        0 | 1 => (
            json!({"type": "string"}),
            json!([{"minLength": 1}, {"maxLength": 2}, {"pattern": "^[a-z]*$"}, {"enum": ["a", "é", ""]},
                {"format": "date"}, {"format": "byte"}, {"format": "other"}, {"not": {"enum": ["b"]}}]),
        ),
        2 | 3 => (
            json!({"type": if rng.bool() { "integer" } else { "number" }}),
            json!([{"minimum": 0}, {"maximum": 2.5}, {"minimum": 0.5, "exclusiveMinimum": true}, {"multipleOf": 2},
                {"maximum": 3, "exclusiveMaximum": true}, {"multipleOf": 0.5}, {"enum": [1, 2.5]}, {"format": "int32"},
                {"maximum": 1e19}, {"oneOf": [{"minimum": 1}, {"maximum": 2}]}]),
        ),
        4 => (
            json!({"x-kubernetes-int-or-string": true}),
            json!([{"anyOf": [{"type": "integer"}, {"type": "string"}]}, {"pattern": "^a"}, {"minimum": 1}]),
        ),
        5 if rng.bool() => (
            json!({"type": "boolean"}),
            json!([{}, {}, {"enum": [true]}]),
        ),
        5 => (
            json!({"x-kubernetes-preserve-unknown-fields": true}),
            json!([{"type": "object"}, {"type": "object", "x-kubernetes-embedded-resource": true}, {"minProperties": 1}]),
        ),
        6 | 7 => (
            list(rng, depth),
            json!([{"minItems": 1}, {"maxItems": 2}, {}, {"x-kubernetes-preserve-unknown-fields": true}]),
        ),
        8 => (
            json!({"type": "object", "additionalProperties": if rng.u8(..6) == 0 { json!(rng.bool()) } else { self::schema(rng, depth - 1) }}),
            json!([{"minProperties": 1}, {"maxProperties": 1}, {"x-kubernetes-map-type": "atomic"}]),
        ),
        _ => (
            object(rng, depth),
            json!([{"x-kubernetes-preserve-unknown-fields": true}, {"maxProperties": 2}, {"x-kubernetes-map-type": "granular"},
                {"oneOf": [{"required": ["a"]}, {"required": ["b"]}]}, {"not": {"required": ["name", "a"]}},
                {"anyOf": [{"properties": {"a": {"enum": ["a", 1]}}}, {"minProperties": 2}]}, {}, {}]),
        ),
    };
    sprinkle(rng, &mut schema, &extras);
    if rng.u8(..8) == 0 {
        schema["nullable"] = true.into();
    }
    if rng.u8(..10) == 0 {
        schema["default"] = value(rng, &schema);
    }
    schema
}

/// The schema of a struct.
pub fn object(rng: &mut Rng, depth: usize) -> Value {
    let names: Vec<_> = (0..rng.usize(1..4))
        .map(|_| NAMES[rng.usize(..NAMES.len()).min(rng.usize(..NAMES.len()))])
        .collect();
    let fields: Map<_, _> = names
        .iter()
        .map(|name| ((*name).to_owned(), schema(rng, depth - 1)))
        .collect();
    let required: Vec<_> = fields.keys().filter(|_| rng.u8(..4) == 0).collect();
    json!({"type": "object", "properties": fields, "required": required})
}

fn list(rng: &mut Rng, depth: usize) -> Value {
    let mut list = json!({"type": "array", "items": schema(rng, depth - 1)});
    match rng.u8(..4) {
        0 if list["items"]["type"] != "object" => list["x-kubernetes-list-type"] = "set".into(),
        1 => {
            list["items"] = object(rng, depth);
            list["items"]["properties"]["name"] = json!({"type": "string"});
            list["items"]["properties"]["port"] = json!({"type": "integer", "default": 1});
            list["items"]["required"] = json!(["name"]);
            let keys = pick(rng, &json!([["name"], ["name", "port"]]));
            merge(
                &mut list,
                &json!({"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": keys}),
            );
        }
        _ => {}
    }
    list
}

/// A value that has the form of `schema`, and may well meet its constraints.
pub fn value(rng: &mut Rng, schema: &Value) -> Value {
    let anything =
        json!([null, true, 1, 1.5, "a", [], [{"a": 1}], {}, {"a": null}, {"b": {"c": 1}}]);
    if rng.u8(..20) == 0 {
        return if rng.bool() {
            Value::Null
        } else {
            pick(rng, &anything)
        };
    }
    if schema["enum"]
        .as_array()
        .is_some_and(|members| !members.is_empty())
        && rng.u8(..4) > 0
    {
        return pick(rng, &schema["enum"]);
    }
    match schema["type"].as_str().unwrap_or_default() {
        "string" => pick(rng, &json!(["a", "a", "b", "", "éé", "abcd", "2024-02-29"])),
        "integer" => pick(rng, &json!([0, 1, 2, 2, 3, -2, 5_000_000_000_i64])),
        "number" => pick(rng, &json!([0, 1, 2, 0.5, 1.5, 2.5, 2.75])),
        "boolean" => rng.bool().into(),
        "array" => (0..rng.usize(..4))
            .map(|_| value(rng, &schema["items"]))
            .collect(),
        "object" => fields(rng, schema),
        _ if schema["x-kubernetes-int-or-string"] == true => pick(rng, &json!([0, 2, "a", "b"])),
        _ => pick(rng, &anything),
    }
}

fn fields(rng: &mut Rng, schema: &Value) -> Value {
    let mut object = json!({});
    if schema["x-kubernetes-embedded-resource"] == true {
        object = json!({"apiVersion": "a.b/v1", "kind": "K"});
        let extras = json!([{"metadata": {"name": "A b"}}, {"metadata": {"name": "a/b"}}, {"kind": "k_"}, {"kind": ""},
            {"apiVersion": "a/b/c"}, {"metadata": {"labels": {"a": "b c"}}}, {"metadata": {"other": 1}}, {"metadata": 1},
            {"metadata": {"namespace": "a", "creationTimestamp": null}}, {"metadata": null}, {}, {}, {}, {}]);
        sprinkle(rng, &mut object, &extras);
    }
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        let required = schema["required"]
            .as_array()
            .is_some_and(|names| names.contains(&json!(name)));
        if rng.u8(..12) < if required { 11 } else { 7 } {
            object[name] = value(rng, field);
        }
    }
    if schema.get("additionalProperties").is_some() || rng.u8(..20) == 0 {
        for _ in 0..rng.usize(..3) {
            object[*rng.choice(&NAMES).unwrap()] = value(rng, &schema["additionalProperties"]);
        }
    }
    object
}
