//! Each form of enum as one structural schema.

use crdsmith::custom_resource;
use serde_json::json;

use crate::support::{checked, decode, encode, fields_of, kind, root, schema_of};

#[test]
fn unit_variants_are_a_flat_string_enum() {
    /// How loud.
    #[custom_resource]
    enum Level {
        /// Only errors.
        Quiet,
        /// Everything,
        /// at length.
        #[serde(rename = "loud")]
        Loud,
    }
    #[custom_resource]
    struct Log {
        /// The field's own.
        level: Option<Level>,
    }
    let description = "How loud.\n\n- `Quiet`: Only errors.\n- `loud`: Everything,\n  at length.";
    assert_eq!(
        schema_of::<Level>(),
        json!({"type": "string", "enum": ["Quiet", "loud"], "description": description})
    );
    assert_eq!(
        fields_of::<Log>()["level"],
        json!({"type": "string", "enum": ["Quiet", "loud"], "description": "The field's own."})
    );
}

#[test]
fn other_admits_any_name() {
    #[custom_resource]
    enum Phase {
        Ready,
        #[serde(other)]
        Unknown,
    }
    assert_eq!(schema_of::<Phase>(), json!({"type": "string"}));
    assert_eq!(decode::<Phase>(json!("New")), Phase::Unknown);
}

#[test]
fn an_external_tag_is_one_camel_case_key() {
    #[custom_resource]
    enum Source {
        /// From a map.
        ConfigMap {
            map_name: String,
        },
        Inline(String),
        Empty {},
    }
    let expected = json!({
        "type": "object",
        "properties": {
            "configMap": {
                "type": "object", "description": "From a map.",
                "properties": {"mapName": {"type": "string"}}, "required": ["mapName"],
            },
            "inline": {"type": "string"},
            "empty": {"type": "object"},
        },
        "oneOf": [{"required": ["configMap"]}, {"required": ["inline"]}, {"required": ["empty"]}],
    });
    assert_eq!(schema_of::<Source>(), expected);
    assert_eq!(
        encode(&Source::ConfigMap {
            map_name: "a".into()
        }),
        json!({"configMap": {"mapName": "a"}})
    );
}

#[test]
fn an_internal_tag_enforces_each_variants_fields() {
    #[custom_resource]
    #[serde(tag = "type")]
    enum Union {
        A { a: String },
        B { b: String },
    }
    let branch = |name, own, other| json!({"properties": {"type": {"enum": [name]}}, "required": [own], "not": {"anyOf": [{"required": [other]}]}});
    let expected = json!({
        "type": "object",
        "properties": {"type": {"type": "string", "enum": ["A", "B"]}, "a": {"type": "string"}, "b": {"type": "string"}},
        "required": ["type"],
        "oneOf": [branch("A", "a", "b"), branch("B", "b", "a")],
    });
    assert_eq!(schema_of::<Union>(), expected);
}

#[test]
fn a_variants_rule_binds_only_that_variant() {
    #[custom_resource(rule(expr = "self.low <= self.high", message = "low is above high"))]
    struct Range {
        low: i32,
        high: i32,
    }
    #[custom_resource]
    #[serde(tag = "type")]
    enum Limit {
        Unlimited,
        Between(Range),
    }
    kind!(Limited, Limit);
    checked(&[root::<Limited>()]);
    let rule = json!([{"rule": "self.type != \"Between\" || (self.low <= self.high)", "message": "low is above high"}]);
    assert_eq!(schema_of::<Limit>()["x-kubernetes-validations"], rule);
}

#[test]
fn an_untagged_integer_or_string_is_int_or_string() {
    #[custom_resource]
    enum Keyword {
        #[serde(rename = "a.b")]
        Auto,
    }
    #[custom_resource]
    #[serde(untagged)]
    enum Count {
        Exact(u8),
        Named(Keyword),
    }
    kind!(Counted, Count);
    checked(&[root::<Counted>()]);
    let expected = json!({
        "x-kubernetes-int-or-string": true, "anyOf": [{"type": "integer"}, {"type": "string"}],
        "minimum": 0, "maximum": 255, "pattern": "^(a\\x2eb)$",
    });
    assert_eq!(schema_of::<Count>(), expected);
}
