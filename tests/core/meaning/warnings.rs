//! What can't be made to mean what it says draws a warning on its line.

use std::collections::BTreeMap;
use std::net::{IpAddr, SocketAddr};
use std::sync::atomic::{AtomicI32, Ordering};

use crdsmith::custom_resource;
use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::{EmptyDirVolumeSource, PersistentVolumeClaimVolumeSource};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::apimachinery::pkg::runtime::RawExtension;
use serde_json::Value;

use crate::support::{checked, diagnostics, kind, root};

#[custom_resource]
struct Written {
    /// +kubebuilder:validation:Minimum=1
    copies: i32,
    #[serde(default)]
    ready: bool,
    #[cr(schema_as = String)]
    port: u16,
    #[cr(schema_as = i64)]
    level: u8,
    store: Store,
    hosts: BTreeMap<IpAddr, String>,
}

#[custom_resource]
#[allow(clippy::upper_case_acronyms)]
enum Store {
    S3 {},
    GCS {},
}

kind!(OfWritten, Written);

#[test]
fn slips_in_the_source() {
    insta::assert_snapshot!(diagnostics(&[root::<OfWritten>()]));
}

fn next() -> i32 {
    static COUNT: AtomicI32 = AtomicI32::new(0);
    COUNT.fetch_add(1, Ordering::Relaxed)
}

#[custom_resource]
#[serde(default)]
struct Defaults {
    #[cr(default = 7)]
    days: i32,
    #[serde(default = "next")]
    id: i32,
    name: Option<String>,
    mode: Mode,
}

impl Default for Defaults {
    fn default() -> Self {
        Self {
            days: 14,
            id: 0,
            name: Some("a".into()),
            mode: Mode::Slow,
        }
    }
}

#[custom_resource(default = "Fast")]
#[derive(Default)]
enum Mode {
    Fast,
    #[default]
    Slow,
}

#[custom_resource]
struct Absences {
    defaults: Defaults,
    #[cr(optional, minimum = 1)]
    replicas: i32,
    #[cr(optional)]
    switch: Switch,
    #[cr(nullable)]
    mode: Option<Mode>,
}

#[custom_resource]
struct Switch {
    #[cr(optional)]
    on: bool,
}

impl Default for Switch {
    fn default() -> Self {
        Self { on: true }
    }
}

kind!(OfDefaults, Absences);

#[test]
fn defaults_that_fight_rust() {
    insta::assert_snapshot!(diagnostics(&[root::<OfDefaults>()]));
}

#[custom_resource]
struct Undecodable {
    #[cr(default = "9999-12-31T23:59:59Z")]
    until: Time,
}

kind!(OfUndecodable, Undecodable);

#[test]
fn a_default_that_rust_cannot_decode_is_an_error() {
    let printed = diagnostics(&[root::<OfUndecodable>()]);
    let expected = "error[invalid_default]: Rust can't decode this default";
    assert!(printed.starts_with(expected), "{printed}");
}

#[custom_resource]
struct Inexact {
    #[cr(immutable)]
    config: RawExtension,
    #[cr(immutable)]
    ratio: f32,
    #[cr(immutable)]
    secret: Secret,
    #[cr(immutable)]
    listen: SocketAddr,
    #[cr(immutable)]
    sizes: Vec<Quantity>,
    volume: Option<Claim>,
    source: Source,
    #[cr(optional)]
    retention: Retention,
    #[serde(flatten)]
    owner: Option<Owner>,
}

#[custom_resource]
#[serde(tag = "type")]
enum Retention {
    Weeks {
        #[cr(immutable)]
        weeks: i32,
    },
    Forever,
}

impl Default for Retention {
    fn default() -> Self {
        Self::Weeks { weeks: 4 }
    }
}

#[custom_resource(immutable)]
enum Owner {
    User(Option<String>),
    Group(String),
}

#[custom_resource]
#[serde(tag = "type")]
enum Source {
    Volume {
        #[cr(default = {"class": "fast"})]
        claim: Claim,
    },
    Memory,
}

#[custom_resource]
struct Claim {
    #[cr(immutable)]
    class: String,
}

#[custom_resource]
struct Secret {
    key: ByteString,
}

kind!(OfInexact, Inexact);

#[test]
fn what_cel_cannot_judge() {
    insta::assert_snapshot!(diagnostics(&[root::<OfInexact>()]));
}

#[custom_resource]
struct Mixed {
    #[serde(flatten)]
    whole: Whole,
    #[serde(flatten)]
    kind: Kind,
    #[serde(flatten)]
    rest: BTreeMap<String, Value>,
}

#[custom_resource(map_type = "atomic")]
#[cr(rule(expr = "self.a == 0 || self == oldSelf"))]
struct Whole {
    a: i32,
}

#[custom_resource]
#[serde(tag = "type")]
enum Kind {
    One,
}

kind!(OfMixed, Mixed);

#[custom_resource]
struct Faint {
    #[serde(flatten)]
    tls: Option<Tls>,
    #[serde(flatten)]
    proxy: Option<Proxy>,
}

#[custom_resource]
struct Tls {
    #[cr(optional)]
    insecure: bool,
}

#[custom_resource]
struct Proxy {
    #[serde(flatten)]
    login: Login,
}

#[custom_resource]
struct Login {
    user: Option<String>,
}

kind!(OfFaint, Faint);

#[test]
fn a_flattened_option_whose_none_and_some_look_alike() {
    insta::assert_snapshot!(diagnostics(&[root::<OfFaint>()]));
}

#[test]
fn flattened_fields_that_bind_their_neighbours() {
    insta::assert_snapshot!(diagnostics(&[root::<OfMixed>()]));
}

#[custom_resource]
struct Unions {
    target: Target,
    volume: Volume,
    name: Name,
    holes: Holes,
}

#[custom_resource]
#[serde(untagged)]
enum Target {
    All {
        hosts: Vec<String>,
    },
    Filtered {
        hosts: Vec<String>,
        not: Vec<String>,
    },
}

#[custom_resource]
#[serde(untagged)]
enum Volume {
    Empty(EmptyDirVolumeSource),
    Claim(PersistentVolumeClaimVolumeSource),
}

#[custom_resource]
#[serde(untagged)]
enum Name {
    Any(String),
    Address(IpAddr),
}

#[custom_resource]
#[serde(tag = "type")]
enum Holes {
    Sparse { v: Vec<Option<i32>> },
    Dense { v: Vec<i32> },
}

kind!(OfUnions, Unions);

#[test]
fn variants_that_are_taken_for_others() {
    insta::assert_snapshot!(diagnostics(&[root::<OfUnions>()]));
}

#[custom_resource(allow(serde_default))]
struct Sound {
    #[serde(default)]
    ready: bool,
    #[cr(immutable, allow(inexact_rule))]
    ratio: f32,
    #[cr(allow(ambiguous_variant))]
    target: Target,
    #[cr(immutable)]
    volume: Option<Claim>,
    #[cr(optional, min_length = 1)]
    name: String,
    longest_first: LongestFirst,
    closed: Closed,
    known_first: KnownFirst,
}

#[custom_resource]
#[serde(untagged)]
enum LongestFirst {
    Filtered {
        hosts: Vec<String>,
        not: Vec<String>,
    },
    All {
        hosts: Vec<String>,
    },
}

#[custom_resource]
#[serde(untagged, deny_unknown_fields)]
enum Closed {
    All {
        hosts: Vec<String>,
    },
    Filtered {
        hosts: Vec<String>,
        not: Vec<String>,
    },
}

#[custom_resource]
#[serde(untagged)]
enum KnownFirst {
    Address(IpAddr),
    Any(String),
}

kind!(OfSound, Sound);

#[test]
fn what_is_mended_or_allowed_draws_none() {
    checked(&[root::<OfSound>()]);
}
