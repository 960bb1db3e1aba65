//! A kind with three versions, which between them use every way to differ.

pub mod v1 {
    use std::collections::{BTreeMap, BTreeSet};

    use crdsmith::custom_resource;
    use k8s_openapi::apimachinery::pkg::apis::meta::v1::{
        Condition, LabelSelector, ObjectMeta, Time,
    };

    #[custom_resource(
        root,
        group = "convert.example.com",
        version = "v1",
        storage_version,
        subresource(status)
    )]
    pub struct Gate {
        pub metadata: ObjectMeta,
        pub spec: GateSpec,
        pub status: Option<GateStatus>,
    }

    #[custom_resource(allow(unbounded_kept))]
    pub struct GateSpec {
        pub host_name: String,
        #[cr(max_length = 20, pattern = "^[a-z-]+$")]
        pub secret_name: Option<String>,
        #[cr(default = 3)]
        pub retries: i32,
        #[cr(optional)]
        pub rules: Vec<String>,
        #[cr(minimum = 0, maximum = 86400)]
        pub timeout_seconds: Option<i32>,
        pub mode: Option<Mode>,
        #[cr(optional)]
        pub modes: BTreeSet<Mode>,
        #[cr(optional, list_type = "map", list_map_key = "name")]
        pub routes: Vec<Route>,
        #[cr(optional)]
        pub steps: Vec<Route>,
        #[cr(optional)]
        pub pools: BTreeMap<String, Pool>,
        pub store: Option<Store>,
        pub probe: Option<Probe>,
        pub peer: Option<Peer>,
        pub tls: Option<Tls>,
        pub window: Option<Range<Mode>>,
        pub selector: Option<LabelSelector>,
        pub paused: Option<bool>,
        pub priority: Option<i32>,
        #[cr(optional)]
        pub tags: Vec<String>,
        pub extra: Option<Extra>,
        pub limits: Option<Limits>,
        pub a_field_whose_name_is_far_too_long_for_the_key_of_any_annotation_to_hold: Option<bool>,
    }

    #[custom_resource]
    pub struct GateStatus {
        pub phase: Option<String>,
        pub last_seen: Option<Time>,
        #[cr(optional, list_type = "map", list_map_key = "type")]
        pub conditions: Vec<Condition>,
    }

    #[custom_resource]
    #[derive(Eq, PartialOrd, Ord)]
    pub enum Mode {
        Full,
        Incremental,
        Snapshot,
    }

    #[custom_resource]
    pub struct Route {
        pub name: String,
        pub path: Option<String>,
        pub weight: Option<i32>,
    }

    #[custom_resource]
    pub struct Pool(pub Vec<Route>);

    #[custom_resource]
    #[serde(tag = "type")]
    pub enum Store {
        Memory,
        Bucket {
            bucket: String,
            #[cr(max_length = 5)]
            region: Option<String>,
        },
        Disk {
            path: String,
        },
    }

    #[custom_resource]
    #[serde(tag = "kind", content = "with")]
    pub enum Probe {
        Http(Route),
        Grpc(Route),
    }

    #[custom_resource]
    #[serde(untagged)]
    pub enum Peer {
        Named { peer_name: String },
        Numbered { number: i32, zone: Option<String> },
    }

    #[custom_resource]
    pub struct Tls {
        pub issuer: Option<String>,
        pub min_version: Option<String>,
    }

    #[custom_resource(allow(unbounded_kept))]
    pub struct Limits {
        pub cpu: Option<i32>,
        #[cr(optional)]
        pub by_zone: BTreeMap<String, i32>,
        #[cr(optional)]
        pub hosts: BTreeSet<String>,
        #[cr(optional, list_type = "map", list_map_key = "name")]
        pub exempt: Vec<Route>,
    }

    #[custom_resource]
    pub struct Range<T> {
        pub from: T,
        pub to: Option<T>,
    }

    #[custom_resource]
    pub struct Extra {
        pub level: Option<i32>,
        #[serde(flatten)]
        pub rest: BTreeMap<String, serde_json::Value>,
    }
}

pub mod v1alpha1 {
    use std::collections::{BTreeMap, BTreeSet};

    use crdsmith::custom_resource;
    use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, LabelSelector, ObjectMeta};

    use super::v1;

    #[custom_resource(
        root,
        group = "convert.example.com",
        version = "v1alpha1",
        subresource(status)
    )]
    #[cr(convert(hub = v1::Gate))]
    pub struct Gate {
        pub metadata: ObjectMeta,
        pub spec: GateSpec,
        pub status: Option<GateStatus>,
    }

    #[custom_resource]
    #[cr(convert(hub = v1::GateSpec, hub_only(secret_name, retries, rules, limits)))]
    #[cr(convert(hub_only(
        a_field_whose_name_is_far_too_long_for_the_key_of_any_annotation_to_hold
    )))]
    pub struct GateSpec {
        #[cr(convert(rename = host_name))]
        pub host: String,
        #[cr(convert(spoke_only))]
        pub legacy: Option<String>,
        #[cr(minimum = 0, maximum = 1440, convert(rename = timeout_seconds, with = minutes))]
        pub timeout_minutes: Option<i32>,
        pub mode: Option<Mode>,
        #[cr(optional)]
        pub modes: BTreeSet<Mode>,
        #[cr(optional, list_type = "map", list_map_key = "id")]
        pub routes: Vec<Route>,
        #[cr(optional)]
        pub steps: Vec<Route>,
        #[cr(optional)]
        pub pools: BTreeMap<String, Pool>,
        pub store: Option<Store>,
        pub probe: Option<Probe>,
        pub peer: Option<Peer>,
        pub tls: Option<Tls>,
        pub window: Option<v1::Range<Mode>>,
        pub selector: Option<LabelSelector>,
        #[cr(optional)]
        pub paused: bool,
        #[cr(default = 5)]
        pub priority: i32,
        pub tags: Vec<String>,
        pub extra: Option<Extra>,
    }

    mod minutes {
        pub fn to_hub(minutes: &Option<i32>) -> Result<Option<i32>, &'static str> {
            assert_ne!(*minutes, Some(-1), "a test asks for a panic");
            minutes
                .map(|minutes| minutes.checked_mul(60).ok_or("too many minutes"))
                .transpose()
        }

        pub fn from_hub(seconds: Option<i32>) -> Result<Option<i32>, crdsmith::ConversionError> {
            Ok(seconds.map(|seconds| seconds / 60))
        }
    }

    #[custom_resource]
    #[cr(convert(hub = v1::GateStatus, hub_only(last_seen)))]
    pub struct GateStatus {
        #[cr(convert(rename = phase))]
        pub state: Option<String>,
        #[cr(optional, list_type = "map", list_map_key = "type")]
        pub conditions: Vec<Condition>,
    }

    #[custom_resource]
    #[cr(convert(hub = v1::Mode, hub_only(Snapshot = Full)))]
    #[derive(Eq, PartialOrd, Ord)]
    pub enum Mode {
        Full,
        #[cr(convert(rename = Incremental))]
        Delta,
        #[cr(convert(rename = Full))]
        Tape,
    }

    #[custom_resource]
    #[cr(convert(hub = v1::Route, hub_only(weight)))]
    pub struct Route {
        #[cr(convert(rename = name))]
        pub id: String,
        pub path: Option<String>,
    }

    #[custom_resource]
    #[cr(convert(hub = v1::Pool))]
    pub struct Pool(pub Vec<Route>);

    #[custom_resource]
    #[cr(convert(hub = v1::Store, hub_only(Disk = Memory)))]
    pub enum Store {
        Memory {},
        #[cr(convert(rename = Bucket, hub_only(region)))]
        S3 {
            #[cr(convert(rename = bucket))]
            name: String,
        },
    }

    #[custom_resource]
    #[cr(convert(hub = v1::Probe))]
    #[serde(tag = "protocol")]
    pub enum Probe {
        Http(Route),
        Grpc(Route),
    }

    #[custom_resource]
    #[cr(convert(hub = v1::Peer))]
    #[serde(untagged)]
    pub enum Peer {
        Named {
            #[cr(convert(rename = peer_name))]
            name: String,
        },
        #[cr(convert(hub_only(zone)))]
        Numbered { number: i32 },
    }

    #[custom_resource]
    #[cr(convert(hub = v1::Tls, hub_only(min_version)))]
    pub struct Tls {
        pub issuer: Option<String>,
    }

    #[custom_resource]
    #[cr(convert(hub = v1::Extra, hub_only(level)))]
    pub struct Extra {
        #[serde(flatten)]
        pub rest: BTreeMap<String, serde_json::Value>,
    }
}

pub mod v1beta1 {
    use std::collections::{BTreeMap, BTreeSet};

    use crdsmith::custom_resource;
    use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

    use super::v1;

    #[custom_resource(
        root,
        group = "convert.example.com",
        version = "v1beta1",
        subresource(status)
    )]
    #[cr(convert(hub = v1::Gate))]
    pub struct Gate {
        pub metadata: ObjectMeta,
        pub spec: GateSpec,
        pub status: Option<v1::GateStatus>,
    }

    #[custom_resource]
    #[cr(convert(hub = v1::GateSpec, hub_only(steps, store, probe, peer, selector, paused, priority, tags, extra)))]
    #[cr(convert(hub_only(
        a_field_whose_name_is_far_too_long_for_the_key_of_any_annotation_to_hold,
        mode,
        limits
    )))]
    pub struct GateSpec {
        #[serde(rename = "fqdn")]
        pub host_name: String,
        #[cr(max_length = 20, pattern = "^[a-z-]+$")]
        pub secret_name: Option<Name>,
        #[cr(default = 3)]
        pub retries: i32,
        #[cr(optional)]
        pub rules: Vec<String>,
        #[cr(pattern = "^[1-9][0-9]{0,2}[sm]$", convert(rename = timeout_seconds, with = duration))]
        pub timeout: Option<String>,
        #[cr(optional)]
        pub modes: BTreeSet<v1::Mode>,
        #[cr(optional)]
        pub routes: Vec<Route>,
        #[cr(optional)]
        pub pools: BTreeMap<String, v1::Pool>,
        #[serde(flatten)]
        pub tls: Option<Tls>,
        pub window: Option<Span<v1::Mode>>,
    }

    mod duration {
        pub fn to_hub(text: &Option<String>) -> Result<Option<i32>, std::num::ParseIntError> {
            let seconds = |text: &String| match text.strip_suffix('m') {
                Some(minutes) => minutes.parse::<i32>().map(|minutes| minutes * 60),
                None => text.trim_end_matches('s').parse(),
            };
            text.as_ref().map(seconds).transpose()
        }

        pub fn from_hub(seconds: &Option<i32>) -> Result<Option<String>, std::convert::Infallible> {
            Ok(seconds.map(|seconds| format!("{seconds}s")))
        }
    }

    #[custom_resource]
    pub struct Name(pub String);

    #[custom_resource]
    #[cr(convert(hub = v1::Route, hub_only(path, weight)))]
    pub struct Route {
        pub name: String,
        #[cr(default = 80, convert(spoke_only))]
        pub port: i32,
    }

    #[custom_resource]
    #[cr(convert(hub = v1::Tls))]
    pub struct Tls {
        #[cr(convert(rename = issuer))]
        pub tls_issuer: Option<String>,
        pub min_version: Option<String>,
    }

    #[custom_resource]
    #[cr(convert(hub = v1::Range<T>))]
    pub struct Span<T> {
        #[cr(convert(rename = from))]
        pub start: T,
        #[cr(convert(rename = to))]
        pub end: Option<T>,
    }
}
