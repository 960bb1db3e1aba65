//! An absent field has one value: in the schema, the decoder, `Default` and `new`.

use std::collections::{BTreeMap, HashSet};

use crdsmith::custom_resource;
use k8s_openapi::ByteString;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::support::{decode, encode, fields_of, schema_of};

#[custom_resource(default = 3)]
#[derive(Default)]
struct Tries(u8);

fn eight() -> i32 {
    8
}

#[custom_resource]
#[derive(Default)]
struct Retention {
    #[cr(default = 7)]
    days: i32,
    #[serde(default = "eight")]
    weeks: i32,
    tries: Tries,
    more_tries: Option<Tries>,
    note: Option<String>,
}

#[custom_resource]
struct Kept {
    #[cr(optional)]
    retention: Retention,
}

#[test]
fn a_derived_default_follows_the_markers() {
    let expected = json!({"days": 7, "weeks": 8, "tries": 3, "moreTries": 3});
    assert_eq!(encode(&Retention::default()), expected);
    assert_eq!(decode::<Retention>(json!({})), Retention::default());
    assert_eq!(encode(&decode::<Kept>(json!({})).retention), expected);
}

#[custom_resource(default)]
#[derive(Default)]
enum Policy {
    Retain,
    #[default]
    Delete,
}

#[custom_resource]
#[derive(Default)]
struct Bare<T> {
    #[cr(default)]
    ready: bool,
    #[cr(default)]
    retention: Retention,
    #[cr(default)]
    any: T,
    policy: Policy,
    maybe: Option<Policy>,
}

#[test]
fn a_bare_default_is_in_the_schema_and_is_always_written() {
    let expected = json!({
        "ready": false,
        "retention": {"days": 7, "weeks": 8, "tries": 3, "moreTries": 3},
        "any": [],
        "policy": "Delete",
        "maybe": "Delete",
    });
    assert_eq!(encode(&decode::<Bare<Vec<i32>>>(json!({}))), expected);
    assert_eq!(encode(&Bare::<Vec<i32>>::default()), expected);
    let fields = fields_of::<Bare<Vec<i32>>>();
    for (name, default) in expected.as_object().unwrap() {
        assert_eq!(fields[name]["default"], *default);
    }
    assert_eq!(schema_of::<Bare<i32>>().get("required"), None);
}

fn letters() -> HashSet<String> {
    "hgfedcba".chars().map(String::from).collect()
}

#[custom_resource]
struct Hashed {
    #[serde(default = "letters")]
    letters: HashSet<String>,
}

#[test]
fn a_set_in_a_default_is_in_order() {
    let sorted = json!(["a", "b", "c", "d", "e", "f", "g", "h"]);
    assert_eq!(fields_of::<Hashed>()["letters"]["default"], sorted);
}

#[custom_resource]
struct Bytes {
    maybe: Option<ByteString>,
    #[cr(optional)]
    empty: ByteString,
}

#[test]
fn a_type_that_decodes_from_nothing_has_no_default_for_that() {
    let absent = decode::<Bytes>(json!({}));
    assert_eq!(absent.maybe, None);
    assert_eq!(encode(&absent), json!({}));
}

fn holes() -> BTreeMap<String, Option<i32>> {
    [("a".to_owned(), None)].into()
}

#[custom_resource]
struct Holes {
    #[serde(default = "holes")]
    holes: BTreeMap<String, Option<i32>>,
}

#[test]
fn a_default_keeps_a_null_that_is_a_value() {
    assert_eq!(fields_of::<Holes>()["holes"]["default"], json!({"a": null}));
}

#[custom_resource]
struct Auth {
    user: Option<String>,
    #[cr(default = 3)]
    tries: i32,
}

#[custom_resource]
struct Flattened {
    #[serde(flatten)]
    auth: Option<Auth>,
}

#[test]
fn a_flattened_option_is_none_just_when_it_has_no_key() {
    assert_eq!(decode::<Flattened>(json!({"other": 1})).auth, None);
    let user = decode::<Flattened>(json!({"user": "a"}));
    assert_eq!(encode(&user), json!({"user": "a", "tries": 3}));
    assert_eq!(fields_of::<Flattened>()["tries"].get("default"), None);
}

#[custom_resource(root, group = "meaning.example.com", version = "v1")]
struct Open {
    metadata: ObjectMeta,
    spec: f32,
    #[serde(default = "eight")]
    weeks: i32,
    #[serde(flatten)]
    rest: BTreeMap<String, Value>,
}

#[test]
fn a_root_with_a_flattened_field_is_the_same_however_serde_is_called() {
    let written = Open::serialize(&Open::new("a", 0.3), serde_json::value::Serializer).unwrap();
    let expected = json!({
        "apiVersion": "meaning.example.com/v1",
        "kind": "Open",
        "metadata": {"name": "a"},
        "spec": 0.3,
        "weeks": 8,
    });
    assert_eq!(written, expected);
    assert!(Open::deserialize(json!({"kind": "Other", "spec": 1})).is_err());
}
