//! What a warning says of every value holds for random ones.
//!
//! The rules are random, and made of the comparisons that samples decide and of some that they
//! don't. The judge is the check of objects, which `objects` and `cel` hold to the server.

use crdsmith_gen::__private::check;
use crdsmith_rules::Problem;
use fastrand::Rng;
use serde_json::{Value, json};

use crate::random::{self, pick};
use crate::server::{self, object_of};

const GROUP: &str = "claims.test";
const OBJECTS: usize = 60;

fn choose<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

fn number(rng: &mut Rng) -> String {
    if rng.u8(..3) == 0 {
        return rng.i8(-3..7).to_string();
    }
    let operands = [
        "self.a",
        "self.b",
        "size(self.text)",
        "size(self.list)",
        "size(self.mode)",
        "self.?c.orValue(2)",
        "self.a % 3",
    ];
    choose(rng, &operands).to_owned()
}

fn test(rng: &mut Rng, depth: usize) -> String {
    let order = choose(rng, &["<", "<=", "==", "!=", ">=", ">"]);
    let equality = choose(rng, &["==", "!="]);
    match rng.u8(..if depth == 0 { 7 } else { 14 }) {
        0..3 => format!("{} {order} {}", number(rng), number(rng)),
        3 => format!("self.text {equality} '{}'", choose(rng, &["", "a", "zz"])),
        4 => format!("self.mode {equality} 'Off'"),
        5 => choose(
            rng,
            &["has(self.c)", "has(self.a)", "self.text.contains('a')"],
        )
        .to_owned(),
        6 => {
            let quantifier = choose(rng, &["all", "exists", "exists_one"]);
            format!("self.list.{quantifier}(x, x {order} {})", number(rng))
        }
        7 => format!("!({})", test(rng, depth - 1)),
        _ => {
            let logic = choose(rng, &["&&", "||"]);
            format!(
                "({} {logic} {})",
                test(rng, depth - 1),
                test(rng, depth - 1)
            )
        }
    }
}

fn schema(rng: &mut Rng) -> Value {
    let mut integer =
        || json!({"type": "integer", "minimum": rng.i8(-3..2), "maximum": rng.i8(2..7)});
    let mut spec = object_of(json!({
        "a": integer(),
        "b": integer(),
        "c": integer(),
        "list": {"type": "array", "items": integer(), "minItems": rng.u8(..2), "maxItems": 3},
        "text": {"type": "string", "minLength": 0, "maxLength": 2},
        "mode": {"type": "string", "enum": ["On", "Off"]},
    }));
    spec["required"] = json!(["a", "b", "list", "text", "mode"]);
    spec
}

fn value(rng: &mut Rng, schema: &Value) -> Value {
    let bound = |keyword: &str| schema[keyword].as_i64().unwrap();
    match schema["type"].as_str().unwrap() {
        "integer" => rng.i64(bound("minimum")..=bound("maximum")).into(),
        "array" => {
            let size = rng.i64(bound("minItems")..=bound("maxItems"));
            (0..size).map(|_| value(rng, &schema["items"])).collect()
        }
        "string" if schema["enum"].is_array() => pick(rng, &schema["enum"]),
        "string" => choose(rng, &["", "a", "b", "zz", "ab"]).into(),
        _ => {
            let lacks_c = rng.bool();
            let fields = schema["properties"].as_object().unwrap().iter();
            let present = fields.filter(|(name, _)| !(lacks_c && *name == "c"));
            present
                .map(|(name, field)| (name, value(rng, field)))
                .collect()
        }
    }
}

#[test]
fn no_value_contradicts_always_or_never() {
    let mut rng = random::rng();
    let mut claims = 0;
    let mut wrong = Vec::new();
    for _ in 0..random::cases() {
        let mut spec = schema(&mut rng);
        spec["x-kubernetes-validations"] = json!([{"rule": test(&mut rng, 2)}]);
        let crd = server::decode(&server::crd(GROUP, object_of(json!({"spec": spec}))));
        for finding in check::crd(&crd) {
            assert!(!finding.is_error(), "{finding}\n{spec}");
            let passes = match finding.problem {
                Problem::RuleAlwaysPasses => true,
                Problem::RuleNeverPasses => false,
                _ => continue,
            };
            claims += 1;
            let mut things = (0..OBJECTS).map(|_| server::thing(GROUP, value(&mut rng, &spec)));
            if let Some(thing) =
                things.find(|thing| check::object(&crd, thing).is_empty() != passes)
            {
                wrong.push(format!("{finding}\n{spec}\n{thing}"));
            }
        }
    }
    assert!(
        claims > random::cases() / 20,
        "only {claims} claims were made"
    );
    server::assert_agreement(wrong, claims);
}
