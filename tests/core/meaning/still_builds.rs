//! Programs that our own rules, our `Default` and our questions to Rust must not break.

use std::collections::BTreeMap;
use std::net::IpAddr;

use crdsmith::custom_resource;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde::{Deserialize, Deserializer, Serializer};
use serde_json::{Value, json};

use crate::support::{checked, decode, diagnostics, encode, kind, root};

/// The first line of each diagnostic, up to its name.
fn headings(printed: &str) -> Vec<&str> {
    let lines = printed.lines().filter(|line| line.starts_with(['w', 'e']));
    lines.filter_map(|line| line.split(':').next()).collect()
}

#[custom_resource(exactly_one_of(all, name))]
struct Choice {
    #[cr(optional)]
    all: bool,
    #[cr(optional)]
    name: String,
}

#[custom_resource(max_length = 8)]
#[derive(Eq, PartialOrd, Ord)]
struct Name(String);

#[custom_resource]
struct Unbounded {
    choices: Vec<Choice>,
    hosts: BTreeMap<Name, IpAddr>,
}

kind!(OfUnbounded, Unbounded);

#[test]
fn what_cannot_be_made_exact_is_only_a_warning() {
    let printed = diagnostics(&[root::<OfUnbounded>()]);
    let expected = ["warning[inexact_rule]", "warning[unchecked_key]"];
    assert_eq!(headings(&printed), expected, "{printed}");
}

#[custom_resource(min_properties = 1)]
struct Selector {
    #[cr(optional)]
    labels: Vec<String>,
}

#[custom_resource]
#[serde(tag = "type", content = "value")]
enum Auth {
    Token(Option<String>),
    User(String),
}

#[custom_resource]
#[serde(untagged)]
enum Target {
    Named {
        #[cr(required, nullable, immutable)]
        name: Option<String>,
        id: i32,
    },
    Auth(Auth),
    Selected(Selector),
}

kind!(OfTarget, Target);

#[test]
fn our_rules_set_no_variant_against_another() {
    checked(&[root::<OfTarget>()]);
}

#[custom_resource]
struct Tls {
    cert: String,
    key: String,
}

#[custom_resource(
    root,
    group = "meaning.example.com",
    version = "v1",
    subresource(status)
)]
struct Flat {
    metadata: ObjectMeta,
    #[serde(flatten)]
    tls: Option<Tls>,
    status: Option<Selector>,
}

#[test]
fn a_root_asks_by_a_rule_for_the_whole_of_a_flattened_option() {
    let (crd, _) = checked(&[root::<Flat>()]);
    let schema = &crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"];
    assert_eq!(
        schema["x-kubernetes-validations"][0]["rule"],
        "has(self.cert) && has(self.key) || !has(self.cert) && !has(self.key)"
    );
}

const LIMIT: f32 = 0.7;

#[custom_resource]
#[derive(Default)]
struct Tree<T> {
    #[cr(maximum = LIMIT, default = 0.5)]
    weight: f32,
    #[cr(default = [])]
    values: Vec<T>,
    #[cr(optional, schema_as = Vec<Value>)]
    children: Vec<Tree<T>>,
}

#[derive(Default)]
struct Forest<T>(Tree<T>);

#[test]
fn a_generic_default_asks_no_more_than_stds() {
    let Forest(tree) = Forest::<std::time::Duration>::default();
    assert_eq!(tree.weight, 0.5);
    kind!(OfTree, Tree<i32>);
    checked(&[root::<OfTree>()]);
}

#[custom_resource]
#[derive(Default)]
struct Port {
    #[serde(default = "Self::usual")]
    number: i32,
    #[cr(default = "8s", schema_as = String)]
    #[serde(deserialize_with = "seconds", serialize_with = "as_seconds")]
    wait: u8,
}

impl Port {
    fn usual() -> i32 {
        let web = Self {
            number: 80,
            ..Self::default()
        };
        web.number
    }
}

fn seconds<'de, D: Deserializer<'de>>(input: D) -> Result<u8, D::Error> {
    let text = <&str>::deserialize(input)?;
    text.trim_end_matches('s')
        .parse()
        .map_err(serde::de::Error::custom)
}

fn as_seconds<S: Serializer>(seconds: &u8, output: S) -> Result<S::Ok, S::Error> {
    output.collect_str(&format_args!("{seconds}s"))
}

#[custom_resource(schemaless, preserve_unknown_fields, default = {})]
struct Filter {
    not: Option<Box<Filter>>,
}

#[custom_resource(default = {})]
#[derive(Default)]
#[serde(default)]
struct Tries {
    #[cr(default = 3)]
    count: i32,
}

#[test]
fn a_default_may_be_made_from_itself() {
    assert_eq!(
        encode(&Port::default()),
        json!({"number": 80, "wait": "8s"})
    );
    assert_eq!(decode::<Filter>(json!(null)).not, None);
    assert_eq!(decode::<Tries>(json!(null)).count, 3);
    kind!(OfPort, Port);
    checked(&[root::<OfPort>()]);
}

#[custom_resource]
struct Regional {
    #[cr(default = 1)]
    replicas: i32,
}

impl Default for Regional {
    fn default() -> Self {
        panic!("only the operator knows its region")
    }
}

#[test]
fn a_default_that_panics_is_merely_unknown() {
    kind!(OfRegional, Regional);
    checked(&[root::<OfRegional>()]);
}

#[custom_resource(default = {"maxSize": 1}, skip_derive(JsonSchema))]
#[derive(schemars::JsonSchema)]
#[serde(expecting = "a size")]
struct Described {
    max_size: i32,
}

#[test]
fn another_derive_still_sees_the_wire_names() {
    let schema = schemars::schema_for!(Described);
    assert_eq!(schema.as_value()["required"], json!(["maxSize"]));
}

#[test]
fn a_generic_type_may_hold_its_namesake() {
    mod v1 {
        #[crdsmith::custom_resource]
        pub struct Ref<T> {
            pub target: T,
        }
    }
    #[custom_resource]
    struct Ref<T> {
        inner: Vec<v1::Ref<T>>,
    }
    kind!(OfRef, Ref<String>);
    checked(&[root::<OfRef>()]);
}
