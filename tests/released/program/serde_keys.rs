//! Every key of serde's that the schema follows, and each way to write an enum.

use std::collections::BTreeMap;

use crdsmith::custom_resource;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde_json::Value;

#[custom_resource(root, group = "released.example.com", version = "v1")]
struct Mesh {
    metadata: ObjectMeta,
    keys: Keys,
    open: Open,
    external: External,
    internal: Internal,
    adjacent: Adjacent,
    untagged: Untagged,
    unit: Unit,
}

#[custom_resource]
#[serde(
    rename_all = "kebab-case",
    deny_unknown_fields,
    expecting = "keys",
    bound = ""
)]
struct Keys {
    #[serde(rename = "other")]
    renamed: bool,
    #[serde(default)]
    zero_value: i32,
    #[serde(default = "three")]
    by_function: i32,
    #[serde(skip)]
    skipped: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    left_out: Vec<String>,
    #[serde(with = "text")]
    #[cr(schema_as = String)]
    with_module: i32,
    #[serde(
        serialize_with = "text::serialize",
        deserialize_with = "text::deserialize"
    )]
    #[cr(schema_as = String)]
    with_functions: i32,
    transparent: Transparent,
    through: Through,
    checked: Checked,
}

fn three() -> i32 {
    3
}

mod text {
    use serde::{Deserialize, Deserializer, Serializer, de};

    pub fn serialize<S: Serializer>(number: &i32, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(number)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<i32, D::Error> {
        String::deserialize(deserializer)?
            .parse()
            .map_err(de::Error::custom)
    }
}

#[custom_resource]
#[serde(transparent, crate = "crdsmith::serde")]
struct Transparent {
    inner: String,
}

#[custom_resource(schema_as = i32)]
#[serde(from = "i32", into = "i32")]
struct Through(i32);

impl From<i32> for Through {
    fn from(number: i32) -> Self {
        Self(number)
    }
}

impl From<Through> for i32 {
    fn from(through: Through) -> Self {
        through.0
    }
}

#[custom_resource(schema_as = i32)]
#[serde(try_from = "i32")]
struct Checked(u8);

impl TryFrom<i32> for Checked {
    type Error = std::num::TryFromIntError;

    fn try_from(number: i32) -> Result<Self, Self::Error> {
        number.try_into().map(Self)
    }
}

#[custom_resource]
struct Open {
    #[serde(flatten)]
    part: Part,
    #[serde(flatten)]
    rest: BTreeMap<String, Value>,
}

#[custom_resource]
struct Part {
    host_name: String,
}

#[custom_resource]
#[serde(rename_all_fields = "kebab-case")]
enum External {
    NewType(Part),
    Named { port_number: i32 },
}

#[custom_resource]
#[serde(tag = "type")]
enum Internal {
    Unit,
    Named { port: i32 },
}

#[custom_resource]
#[serde(tag = "type", content = "with")]
enum Adjacent {
    Unit,
    NewType(Part),
}

#[custom_resource]
#[serde(untagged)]
enum Untagged {
    Number(i32),
    Text(String),
}

#[custom_resource]
enum Unit {
    /// The first.
    First,
    #[serde(other)]
    Unknown,
}
