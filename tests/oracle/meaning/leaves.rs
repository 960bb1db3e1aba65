//! The types that the generator does not take apart, each with its markers and some values.
//!
//! What a sample means is what plain serde decodes it as, here in the test. Samples that decode
//! alike are spellings of one value, and the first of them is the usual one.

use std::fmt::Debug;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::num::{NonZeroI32, NonZeroU8, NonZeroU32};
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::{
    EmptyDirVolumeSource, PersistentVolumeClaimVolumeSource, ResourceRequirements, Toleration,
};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{
    Condition, LabelSelector, MicroTime, ObjectMeta, Time,
};
use k8s_openapi::apimachinery::pkg::runtime::RawExtension;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

use super::debug_text;
use super::guest::Foreign;

/// What a leaf can be used for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trait {
    /// A bool, an integer or a string of std, whose zero has a literal.
    Plain,
    /// It is `Ord` and `Hash`, and a scalar on the wire, so it can be a key or in a set.
    Key,
    /// A struct, which can be flattened or be a variant's content.
    Struct,
    /// Its schema has `enum`, beside which the server takes no null.
    Enumerated,
}

#[derive(Debug)]
pub struct Sample {
    pub wire: Json,
    /// The `Debug` text of its Rust value.
    pub meaning: String,
    /// Whether the leaf's markers or its type rule it out.
    pub is_flawed: bool,
}

#[derive(Debug)]
pub struct Leaf {
    pub rust: &'static str,
    pub markers: &'static str,
    pub samples: Vec<Sample>,
    /// Its `Default`, if it has one that the markers admit.
    pub zero: Option<Sample>,
    /// How often it is picked.
    pub weight: usize,
    traits: &'static [Trait],
    decode: fn(&Json) -> Option<String>,
}

impl Leaf {
    pub fn is(&self, wanted: Trait) -> bool {
        self.traits.contains(&wanted)
    }

    fn sample(&self, wire: Json, is_flawed: bool) -> Sample {
        let meaning = match (self.decode)(&wire) {
            Some(meaning) => meaning,
            None if is_flawed => format!("undecodable({wire})"),
            None => panic!("{wire} is no {}", self.rust),
        };
        Sample {
            wire,
            meaning,
            is_flawed,
        }
    }

    fn with_samples(mut self, list: Json, is_flawed: bool) -> Self {
        for wire in list.as_array().expect("a list") {
            self.samples.push(self.sample(wire.clone(), is_flawed));
        }
        self
    }

    fn takes(self, list: Json) -> Self {
        self.with_samples(list, false)
    }

    fn refuses(self, list: Json) -> Self {
        self.with_samples(list, true)
    }

    fn zero(self, wire: Json) -> Self {
        let zero = Some(self.sample(wire, false));
        Self { zero, ..self }
    }

    fn marked(self, markers: &'static str) -> Self {
        Self { markers, ..self }
    }

    fn weight(self, weight: usize) -> Self {
        Self { weight, ..self }
    }
}

fn decode<T: DeserializeOwned + Debug>(wire: &Json) -> Option<String> {
    let value: T = serde_json::from_str(&wire.to_string()).ok()?;
    Some(debug_text::normalize(&format!("{value:?}")))
}

macro_rules! leaf {
    ($type:ty $(: $($trait:ident),*)?) => {
        Leaf {
            rust: stringify!($type),
            markers: "",
            samples: Vec::new(),
            zero: None,
            weight: 1,
            traits: &[$($(Trait::$trait),*)?],
            decode: decode::<$type>,
        }
    };
}

/// What every case's file starts with, so that the leaves' names and markers compile.
pub const PRELUDE: &str = "
pub use std::{collections::*, net::*, num::*, path::PathBuf, sync::Arc, time::Duration};
pub use crdsmith::custom_resource;
pub use k8s_openapi::{ByteString, api::core::v1::*};
pub use k8s_openapi::apimachinery::pkg::{api::resource::Quantity, apis::meta::v1::*};
pub use k8s_openapi::apimachinery::pkg::{runtime::RawExtension, util::intstr::IntOrString};
pub use serde_json::Value as Json;
pub use crate::guest::{Foreign, parse};
pub const F32_0_7: f32 = 0.7;
pub const F32_0_1: f32 = 0.1;
pub const F64_0_3: f64 = 0.3;
pub const U8_9: u8 = 9;
";

/// A spelling that Rust holds more of than it writes. It may be stored and written back, but to
/// update to it is a change.
pub const FRACTIONAL_TIME: &str = "2025-01-01T00:00:00.5Z";

pub static LEAVES: LazyLock<Vec<Leaf>> = LazyLock::new(|| {
    let groups = [
        plain(),
        bounded(),
        floats(),
        of_std(),
        of_kubernetes(),
        free_form(),
    ];
    groups.into_iter().flatten().collect()
});

/// The leaf of this type that has no markers.
pub fn named(rust: &str) -> &'static Leaf {
    let found = LEAVES
        .iter()
        .find(|leaf| leaf.rust == rust && leaf.markers.is_empty());
    found.expect("a leaf of that name")
}

/// What this JSON is in Rust, for each leaf that has it as a sample.
pub fn meanings(wire: &Json) -> impl Iterator<Item = &'static String> {
    let samples = LEAVES.iter().flat_map(|leaf| &leaf.samples);
    samples
        .filter(move |sample| sample.wire == *wire)
        .map(|sample| &sample.meaning)
}

fn plain() -> Vec<Leaf> {
    vec![
        leaf!(bool: Plain, Key)
            .zero(json!(false))
            .takes(json!([true, false]))
            .weight(5),
        leaf!(String: Plain, Key)
            .zero(json!(""))
            .takes(json!(["ant", "bee", "é'\"", ""]))
            .weight(6),
        leaf!(i32: Plain, Key)
            .zero(json!(0))
            .takes(json!([17, -42, 0, i32::MAX]))
            .weight(5),
        leaf!(i64: Plain, Key).zero(json!(0)).takes(json!([
            23,
            0,
            i64::MAX,
            i64::MAX - 1,
            i64::MIN
        ])),
        leaf!(u8: Plain, Key)
            .zero(json!(0))
            .takes(json!([255, 31, 0]))
            .refuses(json!([256, -1])),
        leaf!(i16: Plain, Key)
            .zero(json!(0))
            .takes(json!([-32768, 0, 77]))
            .refuses(json!([32768])),
        leaf!(u32: Plain, Key)
            .zero(json!(0))
            .takes(json!([u32::MAX, 0]))
            .refuses(json!([-1, 1_u64 << 32])),
        leaf!(u64: Plain, Key)
            .zero(json!(0))
            .takes(json!([i64::MAX, 0, 64]))
            .refuses(json!([-1])),
    ]
}

fn bounded() -> Vec<Leaf> {
    vec![
        leaf!(i32: Key)
            .marked("minimum = 1, maximum = U8_9")
            .takes(json!([1, 9]))
            .refuses(json!([0, 10])),
        leaf!(i64: Plain, Key)
            .marked("minimum = -6, exclusive_minimum, multiple_of = 3")
            .zero(json!(0))
            .takes(json!([-3, 0, 33]))
            .refuses(json!([-6, 4])),
        leaf!(String: Key)
            .marked("min_length = 1, max_length = 3")
            .takes(json!(["a", "ééé"]))
            .refuses(json!(["", "abcd"])),
        leaf!(String: Plain, Key)
            .marked(r#"pattern = "^[a-z]*$", max_length = 8"#)
            .zero(json!(""))
            .takes(json!(["cat", "dog", ""]))
            .refuses(json!(["Cat", "abcdefghi"])),
        leaf!(String: Key, Enumerated)
            .marked(r#"enum_values = ["on", "off"]"#)
            .takes(json!(["on", "off"]))
            .refuses(json!(["On", ""])),
    ]
}

fn floats() -> Vec<Leaf> {
    vec![
        leaf!(f32)
            .zero(json!(0.0))
            .takes(json!([0.3, 2.0, 2, 0.12345679, 0.123456789, 0.0, 0])),
        leaf!(f64)
            .zero(json!(0.0))
            .takes(json!([0.1, 2.0, 2, 0.30000000000000004, 1e21, 0.0, 0])),
        leaf!(f32)
            .marked("maximum = 0.3")
            .zero(json!(0.0))
            .takes(json!([0.3, -1.5]))
            .refuses(json!([0.31]))
            .weight(2),
        leaf!(f32)
            .marked("minimum = F32_0_1, maximum = F32_0_7")
            .takes(json!([0.1, 0.7]))
            .refuses(json!([0.09, 0.71])),
        leaf!(f64)
            .marked("maximum = F64_0_3, exclusive_maximum")
            .takes(json!([0.29, -2.5]))
            .refuses(json!([0.3])),
    ]
}

fn of_std() -> Vec<Leaf> {
    vec![
        leaf!(char: Key)
            .takes(json!(["x", "é", "🦀"]))
            .refuses(json!(["", "xy"])),
        leaf!(IpAddr: Key)
            .takes(json!(["10.0.0.1", "::1", "0:0::1"]))
            .refuses(json!(["banana", "10.0.0.256", "010.0.0.1", ""])),
        leaf!(Ipv4Addr: Key)
            .takes(json!(["10.0.0.1", "0.0.0.0"]))
            .refuses(json!(["::1", "::ffff:10.0.0.1", "010.0.0.1", "10.0.1"])),
        leaf!(Ipv6Addr: Key)
            .takes(json!(["fe80::a", "FE80:0::A", "::ffff:10.0.0.1"]))
            .refuses(json!(["10.0.0.1", "fe80::1%eth0", ":::"])),
        leaf!(SocketAddr: Key)
            .takes(json!(["10.0.0.1:80", "[::1]:443", "[0::1]:443"]))
            .refuses(json!(["10.0.0.1", "host:80", "10.0.0.1:65536", "::1:80"])),
        leaf!(NonZeroU8: Key)
            .takes(json!([1, 255]))
            .refuses(json!([0, 256])),
        leaf!(NonZeroU32: Key)
            .takes(json!([1, u32::MAX]))
            .refuses(json!([0, 1_u64 << 32])),
        leaf!(NonZeroI32: Key)
            .takes(json!([-1, 12]))
            .refuses(json!([0])),
        leaf!(PathBuf: Key)
            .zero(json!(""))
            .takes(json!(["/etc/a", "b", ""])),
        leaf!(Duration)
            .zero(json!({"secs": 0, "nanos": 0}))
            .takes(json!([{"secs": 90, "nanos": 0}, {"secs": 1, "nanos": 999_999_999}]))
            .refuses(
                json!([{"secs": -1, "nanos": 0}, {"secs": 1}, {"secs": 1, "nanos": 1_u64 << 32}]),
            ),
        leaf!(Foreign: Key).takes(json!(["elk", "fox"])),
    ]
}

fn of_kubernetes() -> Vec<Leaf> {
    let condition = |status, time| {
        json!({
            "type": "Ready",
            "status": status,
            "reason": "Done",
            "message": "",
            "lastTransitionTime": time,
        })
    };
    vec![
        leaf!(Time)
            .takes(json!(["2024-05-01T10:00:00Z", "2024-05-01T12:00:00+02:00"]))
            .takes(json!(["2025-01-01T00:00:00Z", FRACTIONAL_TIME]))
            .refuses(json!(["yesterday", "2024-05-01"]))
            .weight(2),
        leaf!(MicroTime)
            .takes(json!([
                "2024-05-01T10:00:00.000000Z",
                "2024-05-01T12:00:00+02:00"
            ]))
            .takes(json!([
                "2024-05-01T10:00:00.250000Z",
                "2024-05-01T10:00:00.25Z"
            ]))
            .refuses(json!(["noon"])),
        leaf!(Quantity)
            .takes(json!(["1024", 1024, "1Ki", "500m"]))
            .refuses(json!(["lots", true]))
            .weight(3),
        leaf!(IntOrString)
            .zero(json!(0))
            .takes(json!([80, "80", "25%", 0]))
            .refuses(json!([1.5, true]))
            .weight(2),
        leaf!(ByteString)
            .takes(json!(["YQ==", "YWJj"]))
            .refuses(json!(["a!", "YQ"])),
        leaf!(EmptyDirVolumeSource: Struct)
            .zero(json!({}))
            .takes(json!([{"medium": "Memory"}, {"sizeLimit": "2048"}, {"sizeLimit": 2048}])),
        leaf!(PersistentVolumeClaimVolumeSource: Struct)
            .takes(json!([{"claimName": "data"}, {"claimName": "logs", "readOnly": false}])),
        leaf!(Toleration: Struct)
            .zero(json!({}))
            .takes(json!([{"key": "gpu"}]))
            .takes(json!([{"operator": "Exists", "tolerationSeconds": 30}])),
        leaf!(LabelSelector: Struct).zero(json!({})).takes(json!([
            {"matchLabels": {"app": "web"}},
            {"matchExpressions": [{"key": "tier", "operator": "In", "values": ["a", "b"]}]},
        ])),
        leaf!(ResourceRequirements: Struct)
            .zero(json!({}))
            .takes(json!([{"limits": {"cpu": "2"}}, {"limits": {"cpu": 2}}]))
            .takes(json!([{"requests": {"memory": "1Gi"}}])),
        leaf!(Condition).takes(json!([
            condition("True", "2024-05-01T10:00:00Z"),
            condition("True", "2024-05-01T11:00:00+01:00"),
            condition("False", "2024-05-01T10:00:00Z"),
        ])),
        leaf!(ObjectMeta)
            .zero(json!({}))
            .takes(json!([{"name": "inner", "labels": {"app": "web"}}]))
            .takes(json!([{"annotations": {"note": "kept"}}])),
    ]
}

fn free_form() -> Vec<Leaf> {
    vec![
        leaf!(RawExtension)
            .takes(json!([{"readOnly": true}, {"admin": true}, {"admin": {"of": ["all"]}}]))
            .weight(2),
        leaf!(Json).takes(json!([{"depth": 11}, {"width": 11}, "text", 12, [1, "two"]])),
    ]
}
