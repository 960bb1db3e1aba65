//! Every type that may be a field. `api/kubernetes_types.rs` has the rest of k8s-openapi's.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, LinkedList, VecDeque};
use std::rc::Rc;
use std::sync::Arc;
use std::{net, num, path, time};

use crdsmith::custom_resource;
use k8s_openapi::api::core::v1::ContainerPort;
use k8s_openapi::api::rbac::v1::Subject;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::JSON;
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{
    Condition, LabelSelector, MicroTime, ObjectMeta, Time,
};
use k8s_openapi::apimachinery::pkg::runtime::RawExtension;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Number, Value};

#[custom_resource(root, group = "released.example.com", version = "v1")]
struct Field {
    metadata: ObjectMeta,
    scalars: Scalars,
    containers: Containers,
    // Their descriptions are k8s-openapi's.
    #[cr(max_desc_len = 0)]
    kubernetes: Kubernetes,
    foreign: Foreign,
}

#[custom_resource]
struct Scalars {
    bool: bool,
    char: char,
    string: String,
    f32: f32,
    f64: f64,
    i8: i8,
    i16: i16,
    i32: i32,
    i64: i64,
    isize: isize,
    u8: u8,
    u16: u16,
    u32: u32,
    u64: u64,
    usize: usize,
    value: Value,
    object: Map<String, Value>,
    type_: Newtype,
}

#[custom_resource]
struct Newtype(String);

#[custom_resource]
struct Generic<T> {
    inner: T,
}

type Maybe = Option<bool>;

#[custom_resource]
struct Containers {
    option: Option<bool>,
    alias: Maybe,
    vec: Vec<bool>,
    deque: VecDeque<bool>,
    linked: LinkedList<bool>,
    array: [bool; 2],
    sorted_set: BTreeSet<String>,
    hash_set: HashSet<String>,
    sorted_map: BTreeMap<String, bool>,
    hash_map: HashMap<String, bool>,
    boxed: Box<i32>,
    boxed_str: Box<str>,
    boxed_slice: Box<[bool]>,
    arc: Arc<i32>,
    arc_str: Arc<str>,
    arc_slice: Arc<[bool]>,
    rc: Rc<i32>,
    rc_str: Rc<str>,
    rc_slice: Rc<[bool]>,
    generic: Generic<i32>,
}

#[custom_resource]
struct Kubernetes {
    bytes: k8s_openapi::ByteString,
    conditions: Vec<Condition>,
    int_or_string: IntOrString,
    json: JSON,
    metadata: ObjectMeta,
    micro_time: MicroTime,
    port: ContainerPort,
    quantity: Quantity,
    raw: RawExtension,
    selector: LabelSelector,
    subject: Subject,
    time: Time,
}

/// Types that come by their `JsonSchema`.
#[custom_resource]
struct Foreign {
    own: OnlySchema,
    owns: Vec<OnlySchema>,
    cow: Cow<'static, str>,
    duration: time::Duration,
    ip: net::IpAddr,
    ipv4: net::Ipv4Addr,
    ipv6: net::Ipv6Addr,
    non_zero: num::NonZeroU32,
    number: Number,
    path: path::PathBuf,
    socket: net::SocketAddr,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
struct OnlySchema {
    name: String,
}
