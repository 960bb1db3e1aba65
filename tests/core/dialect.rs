//! kube-derive's dialect beside our own, and `schema_with`. `tests/commands/port` holds the dialect
//! to kube-derive itself.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use crdsmith::{DeepClone, custom_resource};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ObjectMeta, Time};
use schemars::{Schema, SchemaGenerator, json_schema};
use serde_json::{Value, json};

use crate::support::{decode, diagnostics, encode, fields_of, root, schema_of};

#[custom_resource]
struct Ours {
    max_age: Option<u32>,
    theirs: Option<Box<Theirs>>,
}

#[custom_resource(kube_derive)]
#[derive(Clone, Debug, PartialEq)]
struct Theirs {
    max_age: Option<u32>,
    leaf: Option<Leaf>,
}

#[custom_resource]
struct Leaf {
    max_age: Option<u32>,
}

#[test]
fn each_type_has_its_own_dialect_whatever_holds_it() {
    let ours =
        json!({"type": "integer", "format": "int64", "minimum": 0, "maximum": 4294967295_u32});
    let theirs = json!({"type": "integer", "format": "uint32", "minimum": 0, "nullable": true});
    let leaf = json!({"type": "object", "nullable": true, "properties": {"maxAge": ours}});
    let expected = json!({
        "maxAge": ours,
        "theirs": {"type": "object", "properties": {"max_age": theirs, "leaf": leaf}},
    });
    assert_eq!(fields_of::<Ours>(), expected);

    let value: Ours = decode(json!({"theirs": {"leaf": {}}}));
    assert_eq!(
        encode(&value),
        json!({"theirs": {"max_age": null, "leaf": {}}})
    );
}

#[custom_resource(kube_derive)]
#[serde(tag = "type")]
enum Source {
    Disk { size_gb: u8 },
    Memory,
}

#[test]
fn an_enum_with_a_tag_on_which_kube_panics_has_our_schema() {
    let schema = schema_of::<Source>();
    assert_eq!(
        schema["properties"]["type"]["enum"],
        json!(["Disk", "Memory"])
    );
    assert_eq!(schema["properties"]["size_gb"]["type"], "integer");
    assert_eq!(schema["oneOf"].as_array().unwrap().len(), 2);
}

#[custom_resource(kube_derive)]
struct Frozen {
    #[cr(immutable)]
    at: Time,
    name: Arc<String>,
    #[serde(skip)]
    seen: Option<Instant>,
}

#[test]
fn immutable_is_still_exact_and_a_copy_still_deep() {
    let rule = &fields_of::<Frozen>()["at"]["x-kubernetes-validations"][0]["rule"];
    assert_ne!(rule.as_str().unwrap(), "self == oldSelf");

    let mut frozen: Frozen = decode(json!({"at": "2020-01-01T00:00:00Z", "name": "a"}));
    frozen.seen = Some(Instant::now());
    let copy = frozen.deep_clone();
    assert_eq!(copy.seen, frozen.seen);
    assert!(!Arc::ptr_eq(&copy.name, &frozen.name));
}

#[custom_resource(kube_derive, root, group = "wrong.example.com", version = "v1")]
#[cr(print_column(name = "Size", path = ".sise"))]
struct Slipped {
    metadata: ObjectMeta,
    #[cr(max_length = 3)]
    size: i32,
    #[cr(allow(inapplicable_constraint), max_length = 3)]
    allowed: i32,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    names: Vec<String>,
    #[cr(enum_values = ["a"])]
    choice: Option<String>,
    free: BTreeMap<String, Value>,
    #[cr(values(schemaless, preserve_unknown_fields))]
    mended: BTreeMap<String, Value>,
}

#[test]
fn a_lint_is_a_warning_and_what_the_schema_loses_is_one_too() {
    insta::assert_snapshot!(diagnostics(&[root::<Slipped>()]));
}

fn duration(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"type": "string", "pattern": "^[0-9]+s$"})
}

fn tuple(generator: &mut SchemaGenerator) -> Schema {
    generator.subschema_for::<(u8, u8)>()
}

#[custom_resource(schema_with = Self::schema)]
struct Pause(String);

impl Pause {
    fn schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({"description": "A pause.", "allOf": [duration(generator)]})
    }
}

#[custom_resource]
struct Described {
    /// How long.
    #[cr(schema_with = duration, max_length = 9)]
    timeout: Option<String>,
    #[cr(items(schema_with = duration))]
    steps: Vec<String>,
    pause: Pause,
}

#[test]
fn schema_with_gives_the_schema_of_a_field_an_item_or_a_type() {
    let pattern = "^[0-9]+s$";
    let expected = json!({
        "type": "object",
        "properties": {
            "timeout": {"type": "string", "pattern": pattern, "maxLength": 9, "description": "How long."},
            "steps": {"type": "array", "items": {"type": "string", "pattern": pattern}},
            "pause": {"type": "string", "pattern": pattern, "description": "A pause."},
        },
        "required": ["pause", "steps"],
    });
    assert_eq!(schema_of::<Described>(), expected);
}

#[custom_resource(root, group = "wrong.example.com", version = "v1")]
struct Misdescribed {
    metadata: ObjectMeta,
    #[cr(schema_with = tuple)]
    pair: Vec<u8>,
}

#[test]
fn what_schema_with_gives_is_checked_on_its_line() {
    let printed = diagnostics(&[root::<Misdescribed>()]);
    assert!(
        printed.contains("a part of it is a tuple") && printed.contains("pair: Vec<u8>"),
        "{printed}"
    );
}

#[custom_resource(root, group = "described.example.com", version = "v1", schema_with = whole)]
struct Whole {
    metadata: ObjectMeta,
    timeout: String,
}

fn whole(generator: &mut SchemaGenerator) -> Schema {
    json_schema!({"type": "object", "properties": {"timeout": duration(generator)}})
}

#[test]
fn on_a_root_schema_with_gives_all_but_its_kind() {
    let fields = fields_of::<Whole>();
    let names = Vec::from_iter(fields.as_object().unwrap().keys());
    assert_eq!(names, ["apiVersion", "kind", "timeout"]);
    assert_eq!(fields["timeout"]["pattern"], "^[0-9]+s$");
    assert_eq!(diagnostics(&[root::<Whole>()]), "");
}
