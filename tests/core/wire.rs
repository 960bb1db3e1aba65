//! "Rust types on the wire": what each type writes and reads, and its schema.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use crdsmith::custom_resource;
use serde_json::{Value, json};

use crate::support::{checked, decode, encode, fields_of, kind, root, schema_of};

#[test]
fn names_are_camel_case_and_docs_are_descriptions() {
    /// The whole.
    ///
    ///   - indented
    #[custom_resource]
    struct Named {
        /** First line.
         * Second line.
         */
        max_retry_count: bool,
        type_: bool,
        r#ref: bool,
        #[doc = concat!("From ", "a macro.")]
        #[serde(rename = "URL")]
        url: bool,
    }
    let schema = schema_of::<Named>();
    assert_eq!(schema["description"], "The whole.\n\n  - indented");
    assert_eq!(
        schema["required"],
        json!(["URL", "maxRetryCount", "ref", "type"])
    );
    assert_eq!(
        schema["properties"]["maxRetryCount"]["description"],
        "First line.\nSecond line."
    );
    assert_eq!(schema["properties"]["URL"]["description"], "From a macro.");
    let json = json!({"maxRetryCount": true, "type": false, "ref": true, "URL": false});
    assert_eq!(encode(&decode::<Named>(json.clone())), json);
}

#[test]
fn none_is_omitted_and_not_nullable_unless_marked() {
    type Maybe = Option<String>;
    #[custom_resource]
    struct Options {
        items: Option<Vec<i32>>,
        aliased: Maybe,
        #[cr(nullable)]
        nullable: Option<bool>,
        #[cr(nullable, required)]
        explicit: Option<bool>,
        holes: Vec<Option<bool>>,
    }
    let schema = schema_of::<Options>();
    assert_eq!(schema["required"], json!(["explicit", "holes"]));
    assert_eq!(schema["properties"]["aliased"], json!({"type": "string"}));
    assert_eq!(schema["properties"]["items"].get("nullable"), None);
    assert_eq!(
        schema["properties"]["nullable"],
        json!({"type": "boolean", "nullable": true})
    );
    assert_eq!(
        schema["properties"]["holes"]["items"],
        json!({"type": "boolean", "nullable": true})
    );
    let empty = Options {
        items: None,
        aliased: None,
        nullable: None,
        explicit: None,
        holes: vec![None],
    };
    assert_eq!(encode(&empty), json!({"explicit": null, "holes": [null]}));
}

/// Declares a struct twice: plain, and with a key that sends it through serde's derives.
macro_rules! on_both_paths {
    ($test:ident, $name:ident { $($fields:tt)* }, $body:block) => {
        #[test]
        fn $test() {
            {
                #[custom_resource]
                struct $name { $($fields)* }
                $body
            }
            {
                #[custom_resource]
                #[serde(expecting = "a struct")]
                struct $name { $($fields)* }
                $body
            }
        }
    };
}

#[custom_resource]
#[derive(Default)]
struct Affinity {
    zone: Option<String>,
}

on_both_paths!(an_optional_field_is_omitted_when_it_is_its_default, Lax {
    #[cr(optional)]
    count: i32,
    #[serde(default)]
    affinity: Affinity,
    #[cr(optional, nullable)]
    names: Vec<String>,
}, {
    let schema = schema_of::<Lax>();
    assert_eq!((schema.get("required"), schema["properties"]["affinity"].get("default")), (None, None));
    assert_eq!(encode(&decode::<Lax>(json!({"names": null}))), json!({}));
    let set = json!({"count": 1, "affinity": {"zone": "a"}, "names": ["b"]});
    assert_eq!(encode(&decode::<Lax>(set.clone())), set);
});

// The plain path passes these in three tuples.
on_both_paths!(every_field_of_a_wide_struct_keeps_its_place, Wide {
    f0: i32,
    f1: Option<Affinity>,
    #[cr(default = 7)] f2: i32,
    f3: Option<String>,
    f4: i32,
    f5: Option<Affinity>,
    #[cr(default = 7)] f6: i32,
    f7: Option<String>,
    f8: i32,
    f9: Option<Affinity>,
    #[cr(default = 7)] f10: i32,
    f11: Option<String>,
    f12: i32,
    f13: Option<Affinity>,
    #[cr(default = 7)] f14: i32,
    f15: Option<String>,
    f16: i32,
    f17: Option<Affinity>,
    #[cr(default = 7)] f18: i32,
    f19: Option<String>,
    f20: i32,
    f21: Option<Affinity>,
    #[cr(default = 7)] f22: i32,
    f23: Option<String>,
    f24: i32,
}, {
    let value_of = |index: usize| match index % 4 {
        1 => json!({"zone": index.to_string()}),
        3 => json!(index.to_string()),
        _ => json!(index),
    };
    let full = serde_json::Map::from_iter((0..25).map(|index| (format!("f{index}"), value_of(index))));
    let wide = decode::<Wide>(full.clone().into());
    assert_eq!((wide.f0, wide.f10, wide.f12, wide.f22, wide.f24), (0, 10, 12, 22, 24));
    assert_eq!(encode(&wide), json!(full));

    for index in 0..25 {
        let key = format!("f{index}");
        let mut expected = full.clone();
        expected.remove(&key);
        let decoded = serde_json::from_value::<Wide>(expected.clone().into());
        if index % 4 == 0 {
            assert_eq!(decoded.unwrap_err().to_string(), format!("missing field `{key}`"));
            continue;
        }
        if index % 4 == 2 {
            expected.insert(key, json!(7));
        }
        assert_eq!(encode(&decoded.unwrap()), json!(expected));
    }
    let twice = serde_json::from_str::<Wide>(r#"{"f24": 1, "f24": 2}"#).unwrap_err();
    assert!(twice.to_string().starts_with("duplicate field `f24`"), "{twice}");
});

#[test]
fn fields_beyond_the_sixty_fourth_are_read_as_the_others_are() {
    macro_rules! declare {
        ($($filler:ident)*) => {
            #[custom_resource]
            struct Wider {
                $($filler: Option<bool>,)*
                required: i32,
                #[cr(default = 7)]
                defaulted: i32,
                #[cr(optional)]
                optional: i32,
            }
        };
    }
    declare!(
        f0 f1 f2 f3 f4 f5 f6 f7 f8 f9 f10 f11 f12 f13 f14 f15 f16 f17 f18 f19 f20 f21 f22 f23 f24
        f25 f26 f27 f28 f29 f30 f31 f32 f33 f34 f35 f36 f37 f38 f39 f40 f41 f42 f43 f44 f45 f46
        f47 f48 f49 f50 f51 f52 f53 f54 f55 f56 f57 f58 f59 f60 f61 f62 f63
    );
    let last_three = |json: &str| {
        let wider = serde_json::from_str::<Wider>(json).map_err(|error| error.to_string())?;
        Ok::<_, String>((wider.required, wider.defaulted, wider.optional))
    };

    let all = r#"{"required": 1, "defaulted": 2, "optional": 3}"#;
    assert_eq!(last_three(all), Ok((1, 2, 3)));
    assert_eq!(last_three(r#"{"required": 1}"#), Ok((1, 7, 0)));
    let missing = last_three("{}").unwrap_err();
    assert!(missing.starts_with("missing field `required`"), "{missing}");
    let twice = last_three(r#"{"optional": 1, "optional": 2}"#).unwrap_err();
    assert!(twice.starts_with("duplicate field `optional`"), "{twice}");
}

#[custom_resource(default = "Fast")]
#[derive(Default)]
enum Speed {
    #[default]
    Slow,
    Fast,
}

fn seven() -> i32 {
    7
}

const PORT: u16 = 80;

on_both_paths!(a_default_is_applied_and_never_omitted, Defaults {
    #[cr(optional, default = true)]
    on: bool,
    #[cr(default = 5, required)]
    interval: i32,
    #[cr(default = Speed::Slow)]
    variant: Speed,
    #[cr(default = PORT)]
    port: Option<u16>,
    #[cr(default = {"zone": "a"})]
    affinity: Affinity,
    #[serde(default = "seven")]
    days: i32,
    of_type: Speed,
    #[cr(optional)]
    optional_of_type: Speed,
}, {
    let defaults = json!({
        "on": true, "interval": 5, "variant": "Slow", "port": 80, "affinity": {"zone": "a"}, "days": 7,
        "ofType": "Fast", "optionalOfType": "Fast",
    });
    assert_eq!(encode(&decode::<Defaults>(json!({}))), defaults);
    for (name, field) in fields_of::<Defaults>().as_object().unwrap() {
        assert_eq!(field["default"], defaults[name], "{name}");
    }
    assert_eq!(schema_of::<Defaults>()["required"], json!(["interval"]));
    let zeros = json!({
        "on": false, "interval": 0, "variant": "Slow", "port": 0, "affinity": {}, "days": 0,
        "ofType": "Slow", "optionalOfType": "Slow",
    });
    assert_eq!(encode(&decode::<Defaults>(zeros.clone())), zeros);
});

#[test]
fn a_structs_own_serde_default_fills_each_field() {
    #[custom_resource]
    #[serde(default)]
    struct Limits {
        retries: i32,
        name: Option<String>,
    }
    impl Default for Limits {
        fn default() -> Self {
            Self {
                retries: 3,
                name: None,
            }
        }
    }
    assert_eq!(schema_of::<Limits>().get("required"), None);
    assert_eq!(encode(&decode::<Limits>(json!({}))), json!({}));
    assert_eq!(
        encode(&Limits {
            retries: 0,
            name: None
        }),
        json!({"retries": 0})
    );
}

#[test]
fn numbers_bring_their_formats_and_ranges() {
    #[custom_resource]
    struct Numbers {
        a: i32,
        b: i64,
        c: f64,
        d: u32,
        e: u64,
        f: i8,
        #[cr(format = "")]
        g: i32,
        #[cr(minimum = 1)]
        h: u16,
    }
    let expected = json!({
        "a": {"type": "integer", "format": "int32"},
        "b": {"type": "integer", "format": "int64"},
        "c": {"type": "number", "format": "double"},
        "d": {"type": "integer", "format": "int64", "minimum": 0, "maximum": 4_294_967_295_u32},
        "e": {"type": "integer", "format": "int64", "minimum": 0},
        "f": {"type": "integer", "format": "int32", "minimum": -128, "maximum": 127},
        "g": {"type": "integer"},
        "h": {"type": "integer", "format": "int32", "minimum": 1, "maximum": 65535},
    });
    assert_eq!(fields_of::<Numbers>(), expected);
}

#[test]
fn containers_are_as_expected() {
    #[custom_resource]
    struct Containers {
        tags: BTreeSet<String>,
        pair: [bool; 2],
        map: HashMap<String, Arc<bool>>,
        boxed: Box<bool>,
        value: Value,
    }
    let expected = json!({
        "tags": {"type": "array", "items": {"type": "string"}, "x-kubernetes-list-type": "set"},
        "pair": {"type": "array", "items": {"type": "boolean"}, "minItems": 2, "maxItems": 2},
        "map": {"type": "object", "additionalProperties": {"type": "boolean"}},
        "boxed": {"type": "boolean"},
        "value": {"x-kubernetes-preserve-unknown-fields": true},
    });
    assert_eq!(fields_of::<Containers>(), expected);
}

#[test]
fn flattened_fields_join_their_parent() {
    #[custom_resource(rule(expr = "self.port > 0"))]
    struct Address {
        port: i32,
    }
    #[custom_resource(rule(expr = "self.foo != ''"))]
    struct Open {
        foo: String,
        #[serde(flatten)]
        address: Address,
        #[serde(flatten)]
        rest: BTreeMap<String, Value>,
    }
    kind!(Flat, Open);
    checked(&[root::<Flat>()]);
    let expected = json!({
        "type": "object",
        "properties": {"foo": {"type": "string"}, "port": {"type": "integer", "format": "int32"}},
        "required": ["foo", "port"],
        "x-kubernetes-preserve-unknown-fields": true,
        "x-kubernetes-validations": [{"rule": "self.port > 0"}, {"rule": "self.foo != ''"}],
    });
    assert_eq!(schema_of::<Open>(), expected);
    let json = json!({"foo": "a", "port": 1, "more": [1]});
    assert_eq!(encode(&decode::<Open>(json.clone())), json);
}

#[test]
fn a_generic_struct_works_at_each_instantiation() {
    #[custom_resource]
    struct Pair<T, const N: usize = 2> {
        first: T,
        #[cr(optional, max_items = N)]
        rest: Vec<T>,
    }
    assert_eq!(
        fields_of::<Pair<bool, 3>>()["rest"],
        json!({"type": "array", "items": {"type": "boolean"}, "maxItems": 3})
    );
    assert_eq!(schema_of::<Pair<String>>()["required"], json!(["first"]));
    assert_eq!(schema_of::<Pair<Option<String>>>().get("required"), None);
    assert_eq!(
        encode(&Pair::<Option<String>> {
            first: None,
            rest: Vec::new()
        }),
        json!({})
    );
    kind!(Nested, Pair<Pair<std::net::Ipv4Addr>>);
    let (crd, _) = checked(&[root::<Nested>()]);
    let spec = &crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"];
    assert_eq!(
        spec["properties"]["first"]["properties"]["first"],
        schema_of::<std::net::Ipv4Addr>()
    );
}

#[test]
fn schemaless_cuts_a_cycle() {
    #[custom_resource]
    struct Node {
        #[cr(items(schemaless, preserve_unknown_fields))]
        children: Vec<Node>,
        #[cr(schemaless, preserve_unknown_fields, type = "object")]
        next: Option<Box<Self>>,
    }
    kind!(Tree, Node);
    checked(&[root::<Tree>()]);
    let schema = schema_of::<Node>();
    assert_eq!(
        schema["properties"]["children"],
        json!({"type": "array", "items": {"x-kubernetes-preserve-unknown-fields": true}})
    );
    assert_eq!(schema["required"], json!(["children"]));
    let json = json!({"children": [{"children": []}], "next": {"children": []}});
    assert_eq!(encode(&decode::<Node>(json.clone())), json);
}

#[test]
fn schema_as_describes_what_serde_hides() {
    mod seconds {
        use std::time::Duration;

        use serde::{Deserialize, Deserializer, Serializer};

        pub fn serialize<S: Serializer>(
            value: &Duration,
            serializer: S,
        ) -> Result<S::Ok, S::Error> {
            serializer.serialize_u64(value.as_secs())
        }

        pub fn deserialize<'de, D: Deserializer<'de>>(
            deserializer: D,
        ) -> Result<Duration, D::Error> {
            u64::deserialize(deserializer).map(Duration::from_secs)
        }
    }
    #[custom_resource(schema_as = String, min_length = 1)]
    #[serde(from = "String", into = "String")]
    struct Words(Vec<String>);
    impl From<String> for Words {
        fn from(text: String) -> Self {
            Self(text.split(' ').map(str::to_owned).collect())
        }
    }
    impl From<Words> for String {
        fn from(words: Words) -> Self {
            words.0.join(" ")
        }
    }
    #[custom_resource]
    struct Hidden {
        #[serde(with = "seconds")]
        #[cr(schema_as = i64, default = 30)]
        timeout: std::time::Duration,
        words: Words,
        #[serde(skip)]
        seen: Option<std::time::Instant>,
    }
    let expected = json!({"timeout": {"type": "integer", "format": "int64", "default": 30}, "words": {"type": "string", "minLength": 1}});
    assert_eq!(fields_of::<Hidden>(), expected);
    assert_eq!(
        encode(&decode::<Hidden>(json!({"words": "a b"}))),
        json!({"timeout": 30, "words": "a b"})
    );
}

#[test]
fn cfg_on_a_field_or_a_variant_is_followed() {
    #[custom_resource]
    struct Gated {
        #[cfg(any())]
        absent: NoSuchType,
        #[cfg(test)]
        #[cfg_attr(test, cr(max_length = 3), serde(rename = "here"))]
        #[cfg_attr(any(), cr(max_length = 4))]
        present: String,
    }
    #[custom_resource]
    enum Choice {
        #[cfg(any())]
        Absent(NoSuchType),
        Present,
    }
    assert_eq!(
        fields_of::<Gated>(),
        json!({"here": {"type": "string", "maxLength": 3}})
    );
    assert_eq!(
        schema_of::<Choice>(),
        json!({"type": "string", "enum": ["Present"]})
    );
}

#[test]
fn json_schema_is_the_same_schema() {
    let schema = schemars::SchemaGenerator::default().subschema_for::<Affinity>();
    assert_eq!(schema.to_value(), schema_of::<Affinity>());
}
