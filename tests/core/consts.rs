//! A const expression means what its value does, in every marker that takes one.
#![forbid(unused_braces, unused_parens)]

use std::collections::BTreeMap;

use crdsmith::__private::registry::rbac_markers;
use crdsmith::custom_resource;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use kube::core::ClusterResourceScope;
use kube::{CustomResourceExt, Resource};
use serde_json::json;

use crate::support::{checked, decode, diagnostics, encode, fields_of, root};

const KIB: usize = 1024;
const NAME: &str = "^[a-z]+$";
const KIND: &str = "Policy";
const CLUSTER: &str = "Cluster";
const SHORT: &str = "pol";
const SIZE_PATH: &str = ".spec.size";
const SET: &str = "set";
const RULE: &str = "self % 2 == 0";
const FAST: [&str; 1] = ["Fast"];
const REVIEWS: &[&str] = &["v1", "v1beta1"];

#[custom_resource]
enum Mode {
    Fast,
    Slow,
}

#[custom_resource]
struct Limits {
    mode: Mode,
    bytes: i64,
}

#[custom_resource(root, group = "consts.example.com", version = "v1", kind = "Policy")]
#[cr(scope = "Cluster", short_name = "pol", label("pol" = "Policy"))]
#[cr(
    print_column(name = "Policy", path = ".spec.size", priority = 1),
    selectable_field = ".spec.size"
)]
#[cr(conversion_webhook(service = "pol", namespace = "pol", port = 1025, review_versions = ["v1", "v1beta1"]))]
struct OfLiterals {
    metadata: ObjectMeta,
    spec: Literals,
}

#[custom_resource]
struct Literals {
    #[cr(max_length = 65536, pattern = "^[a-z]+$", description = "A name.")]
    name: String,
    #[cr(minimum = -1024, maximum = 100, default = 50, rule(expr = "self % 2 == 0", message = "pol"))]
    size: i32,
    #[cr(minimum = 4, maximum = 1099511627776, default = 3600)]
    bytes: i64,
    #[cr(maximum = 0.25)]
    share: f64,
    #[cr(default = ["Fast", "Slow"], list_type = "set", max_items = 2)]
    modes: Vec<Mode>,
    #[cr(default = [0, 0], items(maximum = 1024))]
    zeros: Vec<i32>,
    #[cr(default = {"mode": "Slow", "bytes": 2048})]
    limits: Limits,
    #[cr(default = {"mode": "Fast", "bytes": 1})]
    least: Limits,
    #[cr(default = {})]
    labels: Option<BTreeMap<String, String>>,
    #[cr(enum_values = ["Fast"])]
    only: Option<String>,
    #[cr(enum_values = ["pol", "b"], default = "pol")]
    word: String,
}

#[custom_resource(root, group = concat!("consts", ".example.com"), version = Self::VERSION, kind = KIND)]
#[cr(scope = CLUSTER, short_name = SHORT, label(SHORT = KIND))]
#[cr(print_column(name = KIND, path = SIZE_PATH, priority = KIB / KIB), selectable_field = SIZE_PATH)]
#[cr(conversion_webhook(service = SHORT, namespace = SHORT, port = KIB + 1, review_versions = REVIEWS))]
struct OfConsts {
    metadata: ObjectMeta,
    spec: Consts,
}

impl OfConsts {
    const VERSION: &str = "v1";
}

#[custom_resource]
struct Consts {
    #[cr(max_length = 64 * KIB, pattern = NAME, description = concat!("A ", "name."))]
    name: String,
    #[cr(minimum = -(KIB as i32), maximum = Self::MAX, default = Self::MAX / 2)]
    #[cr(rule(expr = (RULE), message = SHORT))]
    size: i32,
    #[cr(minimum = 1 << 2, maximum = (1 << 40), default = 60 * 60)]
    bytes: i64,
    #[cr(maximum = 1.0 / 4.0)]
    share: f64,
    #[cr(default = [Mode::Fast, Mode::Slow], list_type = SET, max_items = if KIB > 1 { 2 } else { 3 })]
    modes: Vec<Mode>,
    #[cr(default = [0; 2], items(maximum = KIB))]
    zeros: Vec<i32>,
    #[cr(default = {"mode": Mode::Slow, "bytes": 2 * KIB})]
    limits: Limits,
    #[cr(default = Limits { mode: Mode::Fast, bytes: 1 })]
    least: Limits,
    #[cr(default = BTreeMap::new())]
    labels: Option<BTreeMap<String, String>>,
    #[cr(enum_values = FAST)]
    only: Option<String>,
    #[cr(enum_values = [SHORT, "b"], default = "pol")]
    word: String,
}

impl Consts {
    const MAX: i32 = 100;
}

#[test]
fn consts_give_the_crd_that_their_values_give() {
    let (_, of_consts) = checked(&[root::<OfConsts>()]);
    let (_, of_literals) = checked(&[root::<OfLiterals>()]);
    assert_eq!(of_consts, of_literals);
}

#[test]
fn an_absent_field_decodes_as_its_const() {
    let stored = json!({"name": "a", "share": 0.0});
    let of_consts = decode::<Consts>(stored.clone());
    assert_eq!(of_consts.modes, [Mode::Fast, Mode::Slow]);
    assert_eq!(encode(&of_consts), encode(&decode::<Literals>(stored)));
}

#[test]
fn kube_sees_the_names_and_the_scope_that_consts_give() {
    fn plural<K: Resource<DynamicType = (), Scope = ClusterResourceScope>>() -> String {
        K::plural(&()).into_owned()
    }
    assert_eq!(plural::<OfConsts>(), "policies");
    assert_eq!(OfConsts::kind(&()), "Policy");
    assert_eq!(OfConsts::shortnames(), ["pol"]);
}

trait Flavour {
    const PATTERN: &str;
    const LIST_TYPE: &str;
}

struct Lower;

impl Flavour for Lower {
    const PATTERN: &str = NAME;
    const LIST_TYPE: &str = SET;
}

#[custom_resource]
struct Names<F: Flavour, const N: usize> {
    #[cr(max_items = 2 * N, list_type = F::LIST_TYPE, items(pattern = F::PATTERN), default = [Self::FIRST])]
    names: Vec<String>,
    #[serde(skip)]
    flavour: std::marker::PhantomData<F>,
}

impl<F: Flavour, const N: usize> Names<F, N> {
    const FIRST: &str = "a";
}

#[test]
fn a_const_may_depend_on_a_parameter() {
    let expected = json!({
        "type": "array",
        "maxItems": 6,
        "x-kubernetes-list-type": "set",
        "items": {"type": "string", "pattern": NAME},
        "default": ["a"],
    });
    assert_eq!(fields_of::<Names<Lower, 3>>()["names"], expected);
}

macro_rules! ported {
    ($name:ident, $length:expr, $pattern:expr) => {
        #[crdsmith::kube_derive::custom_resource]
        struct $name {
            #[cr(max_length = $length, pattern = $pattern)]
            name: String,
        }
    };
}
ported!(PortedConsts, 2 * KIB, NAME);
ported!(PortedLiterals, 2048, "^[a-z]+$");

#[test]
fn a_macro_may_pass_a_const_on_in_kube_derives_dialect() {
    let fields = fields_of::<PortedConsts>();
    assert_eq!(fields["name"]["maxLength"], 2048);
    assert_eq!(fields, fields_of::<PortedLiterals>());
}

const CORE: &str = "core";

#[crdsmith::rbac(group = CORE, resources = [SET], resource_names = [KIND], namespace = SHORT, verbs(get))]
#[test]
fn a_rule_for_a_role_takes_consts() {
    let mut markers = rbac_markers();
    let marker = markers
        .find(|marker| marker.module == module_path!())
        .unwrap();
    assert_eq!(marker.namespace, Some("pol"));
    assert_eq!(marker.resource_names, ["Policy"]);
    let crdsmith_schema::rbac::Subject::Resources { group, resources } = marker.subject else {
        panic!("another subject");
    };
    assert_eq!(group, "");
    assert_eq!(resources, ["set"]);
}

const UNCLOSED: &str = "^(a";
const MISSPELT_RULE: &str = "self.nam != ''";
const MISSPELT_PATH: &str = ".spec.nam";

#[custom_resource(root, group = "wrong.example.com", version = "v1")]
#[cr(print_column(name = "Name", path = MISSPELT_PATH))]
#[cr(label("team" = UNCLOSED))]
struct WrongRoot {
    metadata: ObjectMeta,
    spec: Ruled,
}

#[custom_resource]
#[cr(rule(expr = MISSPELT_RULE))]
struct Ruled {
    name: String,
}

#[custom_resource(root, group = "wrong.example.com", version = "v1")]
struct WrongValues {
    metadata: ObjectMeta,
    #[cr(pattern = UNCLOSED)]
    name: String,
    #[cr(default = [Mode::Fast])]
    sizes: Vec<i32>,
    #[cr(maximum = 9, default = 2 * KIB)]
    size: i32,
}

#[custom_resource(root, group = "wrong.example.com", version = "v1")]
struct WrongList {
    metadata: ObjectMeta,
    #[cr(enum_values = KIB)]
    choice: i32,
}

#[test]
fn what_no_compiler_sees_of_a_const_is_found_on_its_line() {
    let roots = [
        root::<WrongRoot>(),
        root::<WrongValues>(),
        root::<WrongList>(),
    ];
    insta::assert_snapshot!(diagnostics(&roots));
}
