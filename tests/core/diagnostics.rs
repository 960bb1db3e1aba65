//! What only `gen-crds` can see, with the Rust line that it shows.

use std::collections::BTreeMap;

use crdsmith::custom_resource;
use k8s_openapi::api::core::v1::{LocalObjectReference, ResourceRequirements};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use crate::support::{diagnostics, root};

#[custom_resource(root, group = "wrong.example.com", version = "v1")]
struct Costly {
    metadata: ObjectMeta,
    #[cr(rule(expr = "self.all(x, x.matches('^a+$'))"))]
    names: Vec<String>,
    #[cr(rule(expr = "has(self.limit)"))]
    resources: ResourceRequirements,
    #[cr(list_type = "map", list_map_key = "name")]
    groups: Vec<Group>,
}

#[custom_resource]
struct Group {
    name: String,
    #[cr(immutable)]
    members: Vec<String>,
}

#[test]
fn rules_are_compiled_and_costed_on_the_whole_schema() {
    insta::assert_snapshot!(diagnostics(&[root::<Costly>()]));
}

#[custom_resource(root, group = "wrong.example.com", version = "v1")]
struct Foreign {
    metadata: ObjectMeta,
    #[cr(min_length = 1)]
    issuer: LocalObjectReference,
    #[cr(pattern = "^[a-z]+$", default = "A")]
    name: String,
    first: Reused,
    second: Reused,
}

#[custom_resource]
struct Reused {
    #[cr(default = {"nam": "a"})]
    secret: LocalObjectReference,
}

#[test]
fn findings_point_at_their_marker_once() {
    insta::assert_snapshot!(diagnostics(&[root::<Foreign>()]));
}

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
struct Chain {
    next: Option<Box<Chain>>,
}

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
struct Between {
    back: Vec<Unbuildable>,
}

#[custom_resource]
struct Short<T> {
    #[cr(max_length = 3)]
    value: T,
}

#[custom_resource]
#[serde(tag = "type")]
enum Ruled {
    First {
        #[cr(rule(expr = "self > 0"))]
        size: i32,
    },
    Second {
        size: i32,
    },
}

#[custom_resource(root, group = "wrong.example.com", version = "v1")]
struct Unbuildable {
    metadata: ObjectMeta,
    chain: Chain,
    through: Between,
    by_port: BTreeMap<u16, Chain>,
    short: Short<i32>,
    ruled: Ruled,
    #[cr(one_of = [{"requierd": ["a"]}])]
    misspelt: BTreeMap<String, bool>,
}

#[test]
fn what_const_code_cannot_see_is_found_while_building() {
    insta::assert_snapshot!(diagnostics(&[root::<Unbuildable>()]));
}

#[custom_resource(
    root,
    group = "wrong.example.com",
    kind = "Pot",
    version = "v1",
    storage_version,
    short_name = "pt"
)]
#[cr(label("a" = "1"))]
struct First {
    metadata: ObjectMeta,
}

#[custom_resource(root, group = "wrong.example.com", kind = "Pot", version = "v1")]
struct Twin {
    metadata: ObjectMeta,
}

#[custom_resource(
    root,
    group = "wrong.example.com",
    kind = "Pot",
    version = "v2",
    storage_version,
    scope = "Cluster"
)]
#[cr(label("a" = "2"))]
struct Rival {
    metadata: ObjectMeta,
}

#[custom_resource(root, group = "wrong.example.com", kind = "Pot", version = "v3")]
struct Grown {
    metadata: ObjectMeta,
    size: i32,
}

#[custom_resource(root, group = "wrong.example.com", version = "v1", short_name = "pt")]
struct Pet {
    metadata: ObjectMeta,
}

#[test]
fn a_conflict_between_roots_names_both() {
    let first = root::<First>();
    let cases = [
        [first, root::<Twin>()],
        [first, root::<Rival>()],
        [first, root::<Grown>()],
        [root::<Twin>(), root::<Grown>()],
        [first, root::<Pet>()],
    ];
    insta::assert_snapshot!(cases.map(|roots| diagnostics(&roots)).concat());
}
