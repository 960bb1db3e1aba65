//! Random objects that mostly decode. They needn't be valid: both sides must refuse the same.

use fastrand::Rng;
use serde_json::{Map, Value, json};

/// An object for the first version of this CRD. Its `apiVersion` may be another's.
pub fn object(crd: &Value, rng: &mut Rng) -> Value {
    let versions = crd["spec"]["versions"].as_array().unwrap();
    let first = versions
        .iter()
        .min_by_key(|version| version["name"].as_str());
    let mut object = value(&first.unwrap()["schema"]["openAPIV3Schema"], rng);
    object["apiVersion"] = json!("port.example.com/v1");
    object["kind"] = crd["spec"]["names"]["kind"].clone();
    object["metadata"] = json!({"name": "one"});
    object
}

fn value(schema: &Value, rng: &mut Rng) -> Value {
    if schema["nullable"] == true && rng.u8(..6) == 0 {
        return Value::Null;
    }
    if let Some(members) = schema["enum"].as_array() {
        return rng.choice(members).unwrap().clone();
    }
    let length = schema["minItems"].as_u64().unwrap_or_else(|| rng.u64(..3));
    match schema["type"].as_str() {
        Some("boolean") => json!(rng.bool()),
        Some("integer") => json!(rng.choice([1, 3, 7, 100]).unwrap()),
        Some("number") => json!(rng.choice([0.1, 2.0, 1e-7]).unwrap()),
        Some("array") => (0..length).map(|_| value(&schema["items"], rng)).collect(),
        Some("object") => Value::Object(fields(schema, rng)),
        _ => json!(match schema["format"].as_str() {
            Some("date-time") => "2020-02-02T02:02:02Z",
            Some("ip" | "ipv4") => "10.0.0.1",
            _ if schema["maxLength"] == 1 => "c",
            _ => "10.0.0.1:80",
        }),
    }
}

fn fields(schema: &Value, rng: &mut Rng) -> Map<String, Value> {
    let requires = |node: &Value, name: &str| {
        let required = node["required"].as_array();
        required.is_some_and(|names| names.iter().any(|it| it == name))
    };
    let branches = schema["oneOf"].as_array().or(schema["anyOf"].as_array());
    let chosen = branches.and_then(|branches| rng.choice(branches));

    let mut fields = Map::new();
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        let is_needed = requires(schema, name) || chosen.is_some_and(|it| requires(it, name));
        let is_anothers = branches.is_some_and(|all| all.iter().any(|it| requires(it, name)));
        if is_needed || (!is_anothers && rng.u8(..3) > 0) {
            fields.insert(name.clone(), value(field, rng));
        }
    }
    let others = &schema["additionalProperties"];
    let keeps_others = schema["x-kubernetes-preserve-unknown-fields"] == true || *others == true;
    if (keeps_others || others.is_object()) && rng.bool() {
        fields.insert("Port".to_owned(), value(others, rng));
    }
    fields
}
