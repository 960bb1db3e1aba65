//! Random rules and combinators that speak of a node's own parts.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::random::{self, pick};

/// The name and schema of one of an object's fields.
pub fn some_field<'a>(rng: &mut Rng, node: &'a Value) -> Option<(&'a String, &'a Value)> {
    rng.choice(node["properties"].as_object()?)
}

/// A CEL condition on the value that `at` names, which has the schema `node`.
pub fn rule(rng: &mut Rng, at: &str, node: &Value) -> String {
    if rng.u8(..10) == 0 && at.starts_with("self") {
        return format!("{at} == {}", at.replacen("self", "oldSelf", 1));
    }
    let template = match node["type"].as_str().unwrap_or_default() {
        "object" if node["properties"].is_object() => return rule_on_fields(rng, at, node),
        "array" if rng.bool() => {
            let item = format!("x{}", at.len());
            let test = rule(rng, &item, &node["items"]);
            let quantifier = if rng.u8(..4) == 0 { "exists" } else { "all" };
            return format!("{at}.{quantifier}({item}, {test})");
        }
        "array" | "object" => json!(["size(@) < 2", "size(@) > 0"]),
        "string" => json!([
            "@ != 'b'",
            "@ == 'a'",
            "@ != 'zz'",
            "size(@) < 3",
            "@.startsWith('a')"
        ]),
        "integer" => json!(["@ > 0", "@ != 2", "@ <= 2", "4 / @ > 0"]),
        "number" => json!(["@ > 0.5", "@ <= 2.0"]),
        "boolean" => json!(["@", "!@"]),
        _ => json!(["@ != 'b'", "@ > 0", "type(@) == int"]),
    };
    pick(rng, &template).as_str().unwrap().replace('@', at)
}

fn rule_on_fields(rng: &mut Rng, at: &str, node: &Value) -> String {
    let mut select = || {
        let (name, field) = some_field(rng, node)?;
        Some((format!("{at}.{}", name.replace('.', "__dot__")), field))
    };
    let (Some((one, field)), Some((other, _))) = (select(), select()) else {
        return "true".to_owned();
    };
    let test = rule(rng, &one, field);
    let old = one.replacen("self", "oldSelf", 1);
    match rng.u8(..12) {
        0 => format!("has({one}) != has({other})"),
        1 => format!("has({one}) || has({other})"),
        2 => format!("!has({one}) || has({other})"),
        3 => format!("[has({one}), has({other})].filter(it, it).size() <= 1"),
        4 => format!("!has({one}) || !has({other}) || {one} != {other}"),
        5 => format!("has({one}) ? {test} : has({other})"),
        6 => format!("!has({old}) || has({one})"),
        7 => test,
        _ => format!("!has({one}) || {test}"),
    }
}

/// A keyword such as `oneOf`, with its branches.
pub fn combinator(rng: &mut Rng, node: &Value) -> Value {
    let keyword = *rng.choice(&["oneOf", "anyOf", "allOf", "not"]).unwrap();
    if keyword == "not" {
        return json!({"not": branch(rng, node)});
    }
    let branches: Vec<_> = (0..rng.usize(1..4)).map(|_| branch(rng, node)).collect();
    json!({keyword: branches})
}

fn branch(rng: &mut Rng, node: &Value) -> Value {
    if rng.u8(..8) == 0 {
        return combinator(rng, node);
    }
    if node["type"] == "array" {
        return json!({"items": branch(rng, &node["items"])});
    }
    let Some((name, field)) = some_field(rng, node) else {
        return json!({"enum": [random::value(rng, node), random::value(rng, node)]});
    };
    match rng.u8(..8) {
        0 => pick(rng, &json!([{"minProperties": 2}, {"maxProperties": 1}])),
        1 | 2 => json!({"properties": {name: branch(rng, field)}}),
        3 => json!({"required": [name], "properties": {name: branch(rng, field)}}),
        _ => json!({"required": [name]}),
    }
}
