//! One kind with a field for each row of "Rust types on the wire", and random values of it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crdsmith::custom_resource;
use k8s_openapi::ByteString;
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, LabelSelector, ObjectMeta, Time};
use k8s_openapi::apimachinery::pkg::runtime::RawExtension;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};

use crate::foreign::{Blank, Level, Shape, Theirs};
use crate::random::{Random, any, pick, random};

#[custom_resource(root, group = "rows.example.com", version = "v1", subresource(status))]
pub struct Table {
    pub metadata: ObjectMeta,
    pub spec: Rows,
    pub status: Option<Status>,
}

#[custom_resource]
pub struct Status {
    #[cr(optional)]
    pub conditions: Vec<Condition>,
}

/// Declares a struct, and [`Random`] for it.
macro_rules! random_struct {
    ($(#[$attribute:meta])* $name:ident { $($(#[$($marker:tt)*])* $field:ident: $ty:ty),* $(,)? }) => {
        #[custom_resource]
        $(#[$attribute])*
        pub struct $name {
            $($(#[$($marker)*])* pub $field: $ty,)*
        }

        random!(rng: $name => Self { $($field: any(rng)),* };);
    };
}
pub(crate) use random_struct;

type Alias = Option<String>;

random_struct!(Rows {
    type_: String,
    aliased: Alias,
    #[cr(nullable, required)]
    nullable: Option<i32>,
    #[cr(optional)]
    optional: Vec<String>,
    #[cr(default = true)]
    defaulted: bool,
    numbers: Numbers,
    containers: Containers,
    value: Value,
    unit: Unit,
    external: External,
    internal: Internal,
    adjacent: Adjacent,
    untagged: Untagged,
    scalar: Scalar,
    newtype: Newtype,
    generic: Generic<Option<Unit>>,
    flattened: Flattened,
    recursive: Recursive,
    kubernetes: Kubernetes,
    foreign: Option<Theirs>,
});

random_struct!(Numbers {
    a: i32,
    b: i64,
    c: f64,
    d: u32,
    e: u64,
    f: i8,
    g: u8
});

random_struct!(Containers {
    list: Vec<Option<bool>>,
    array: [u8; 2],
    set: BTreeSet<String>,
    map: BTreeMap<String, Box<u8>>,
    shared: Arc<char>,
});

random_struct!(Flattened {
    own: bool,
    #[serde(flatten)]
    inner: Inner,
    #[serde(flatten)]
    rest: BTreeMap<String, Value>,
});

random_struct!(Inner { inner_name: String });

random_struct!(Kubernetes {
    port: IntOrString,
    quantity: Option<Quantity>,
    time: Option<Time>,
    bytes: ByteString,
    raw: Option<RawExtension>,
    selector: Option<LabelSelector>,
    meta: Option<ObjectMeta>,
});

#[custom_resource]
pub enum Unit {
    On,
    Off,
}

#[custom_resource]
pub enum External {
    WithFields { some_field: u8 },
    Content(Option<String>),
    Empty {},
}

#[custom_resource]
#[serde(tag = "type")]
pub enum Internal {
    Unit,
    Small { size: u8, name: Option<String> },
    Large { size: u32, flag: bool },
    Content(Inner),
}

#[custom_resource]
#[serde(tag = "t", content = "c", rename_all = "kebab-case")]
pub enum Adjacent {
    NoContent,
    Named(Inner),
    Listed { items: Vec<u8> },
}

#[custom_resource]
#[serde(untagged)]
pub enum Untagged {
    Both { host: String, port: u8 },
    Path { path: String },
}

#[custom_resource]
#[serde(untagged)]
pub enum Scalar {
    Count(u8),
    Word(Unit),
}

#[custom_resource]
pub struct Newtype(pub Vec<i8>);

#[custom_resource]
pub struct Generic<T> {
    pub one: T,
    pub many: Vec<T>,
}

#[custom_resource]
pub struct Recursive {
    #[cr(optional, items(schemaless, preserve_unknown_fields))]
    pub children: Vec<Recursive>,
}

impl<T: Random> Random for Generic<T> {
    fn random(rng: &mut fastrand::Rng) -> Self {
        Self {
            one: any(rng),
            many: any(rng),
        }
    }
}

random! { rng:
    Unit => pick(rng, &[Self::On, Self::Off]);
    External => match rng.u8(..3) {
        0 => Self::WithFields { some_field: any(rng) },
        1 => Self::Content(any(rng)),
        _ => Self::Empty {},
    };
    Internal => match rng.u8(..4) {
        0 => Self::Unit,
        1 => Self::Small { size: any(rng), name: any(rng) },
        2 => Self::Large { size: any(rng), flag: any(rng) },
        _ => Self::Content(any(rng)),
    };
    Adjacent => match rng.u8(..3) {
        0 => Self::NoContent,
        1 => Self::Named(any(rng)),
        _ => Self::Listed { items: any(rng) },
    };
    Untagged => if rng.bool() { Self::Both { host: any(rng), port: any(rng) } } else { Self::Path { path: any(rng) } };
    Scalar => if rng.bool() { Self::Count(any(rng)) } else { Self::Word(any(rng)) };
    Newtype => Self(any(rng));
    Recursive => Self { children: (0..rng.usize(..2)).map(|_| any(rng)).collect() };
    [u8; 2] => [any(rng), any(rng)];
    IntOrString => if rng.bool() { Self::Int(any(rng)) } else { Self::String(any(rng)) };
    Quantity => Self(pick(rng, &["1", "100m", "1.5Gi", "1e3"]).into());
    Time => Self(Timestamp::from_second(rng.i64(0..2_000_000_000)).unwrap());
    // The server refuses an empty string of this format.
    ByteString => Self(<[u8; 2]>::random(rng).into());
    RawExtension => Self(json!({"any": any::<Value>(rng)}));
    LabelSelector => Self { match_labels: any(rng), match_expressions: None };
    ObjectMeta => Self { name: any(rng), labels: any(rng), finalizers: any(rng), ..Self::default() };
    Theirs => Self {
        small: any(rng),
        maybe: pick(rng, &[None, Some(Level::Low), Some(Level::High)]),
        set: any(rng),
        nested: Blank { note: any(rng) },
        shape: if rng.bool() { Shape::Dot } else { Shape::Circle { radius: any(rng) } },
        address: std::net::Ipv4Addr::LOCALHOST.into(),
    };
}
