//! A root's `apiVersion` and `kind`: written always, and checked when they are there.
//!
//! serde's derives know only the fields that the struct has. So a root that uses them goes through
//! a JSON object, to which [`wrap`] adds the two and from which [`unwrap`] takes them.

use std::fmt;

use crdsmith_schema::registry::Names;
use serde::de::{DeserializeSeed, Deserializer, Error, Unexpected, Visitor};
use serde::ser::{self, Serializer};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// Reads one of the two, and fails unless it is the root's own.
#[derive(Clone, Copy)]
pub enum Expect {
    /// The root's group and version.
    ApiVersion(&'static Names),
    /// The root's kind.
    Kind(&'static Names),
}

impl<'de> DeserializeSeed<'de> for Expect {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for Expect {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ApiVersion(names) => {
                write!(f, "apiVersion \"{}/{}\"", names.group, names.version)
            }
            Self::Kind(names) => write!(f, "kind \"{}\"", names.kind),
        }
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<(), E> {
        let fits = match self {
            Self::ApiVersion(names) => text.split_once('/') == Some((names.group, names.version)),
            Self::Kind(names) => text == names.kind,
        };
        if fits {
            Ok(())
        } else {
            Err(E::invalid_value(Unexpected::Str(text), &self))
        }
    }
}

/// Writes a root whose own fields serde's derive has turned into `body`.
pub fn wrap<S: Serializer>(
    names: &Names,
    body: serde_json::Result<Value>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let mut object = match body.map_err(ser::Error::custom)? {
        Value::Object(fields) => fields,
        _ => Map::new(),
    };
    object.insert("apiVersion".into(), names.api_version().into());
    object.insert("kind".into(), names.kind.into());
    object.serialize(serializer)
}

/// Writes the two, and then the fields of `body` as they come.
pub fn prepend<S: Serializer>(
    names: &Names,
    body: impl Serialize,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Whole<T> {
        api_version: String,
        kind: &'static str,
        #[serde(flatten)]
        body: T,
    }

    let whole = Whole {
        api_version: names.api_version(),
        kind: names.kind,
        body,
    };
    whole.serialize(serializer)
}

/// Reads a root, leaving its own fields to serde's derive, which is `body`.
pub fn unwrap<'de, T, D: Deserializer<'de>>(
    names: &'static Names,
    deserializer: D,
    body: fn(Value) -> serde_json::Result<T>,
) -> Result<T, D::Error> {
    let mut object = Map::deserialize(deserializer)?;
    let type_meta = [
        ("apiVersion", Expect::ApiVersion(names)),
        ("kind", Expect::Kind(names)),
    ];
    for (key, expect) in type_meta {
        if let Some(value) = object.remove(key) {
            expect.deserialize(value).map_err(Error::custom)?;
        }
    }
    body(Value::Object(object)).map_err(Error::custom)
}
