//! The values that expressions compute with.
//!
//! The server treats a list or a map from the data otherwise than one that an expression built, so
//! each knows where it comes from.

use std::collections::{BTreeMap, HashSet};
use std::net::IpAddr;
use std::rc::Rc;

use serde_json::Value as Json;

use super::error::{Outcome, RuntimeError, invalid_data, no_overload};
use super::opaque::{Cidr, Quantity, Semver, Url};
use crdsmith_cel::scalar::Scalar;
use crdsmith_cel::types::{CIDR, FORMAT, IP, QUANTITY, SEMVER, URL};
use crdsmith_cel::{escape, unescape};

/// A value of any type. It is cheap to clone.
#[derive(Clone, Debug)]
pub enum Value {
    /// A value with no parts.
    Scalar(Scalar),
    /// A list.
    List(Rc<List>),
    /// A map or an object.
    Map(Rc<Map>),
    /// A value that may be absent.
    Optional(Option<Rc<Value>>),
    /// A type, by its name.
    Type(Rc<str>),
    /// What `url(..)` gives.
    Url(Rc<Url>),
    /// What `quantity(..)` gives.
    Quantity(Rc<Quantity>),
    /// What `semver(..)` gives.
    Semver(Rc<Semver>),
    /// What `ip(..)` gives.
    Ip(IpAddr),
    /// What `cidr(..)` gives.
    Cidr(Cidr),
    /// A named format.
    Format(Rc<str>),
    /// Data that the schema gives no type. It can only be compared.
    Untyped(Rc<Value>),
    /// Data that does not fit its type. It can't even be compared.
    Mistyped,
}

/// A list.
#[derive(Clone, Debug, Default)]
pub struct List {
    /// Its items.
    pub items: Vec<Value>,
    /// Where it comes from.
    pub kind: ListKind,
    /// For a list from the data, the same without its schema.
    pub schemaless: Option<Value>,
}

/// Where a list comes from, which decides how it is compared and extended.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum ListKind {
    /// An expression built it.
    #[default]
    Built,
    /// A list in the data that is neither of the following.
    Atomic,
    /// A set, with its items as they are on the wire.
    Set(HashSet<Json>),
    /// A list with these keys.
    Keyed(Vec<String>),
}

/// A map or an object.
#[derive(Clone, Debug, Default)]
pub struct Map {
    pub(super) entries: BTreeMap<Key, Entry>,
    pub(super) kind: MapKind,
    /// An object's null and undeclared fields. They count towards its size, but can't be read.
    pub unseen: BTreeMap<String, Json>,
    /// For a map or an object from the data, the same without its schema.
    pub schemaless: Option<Value>,
}

/// Where a map comes from, which decides how its keys are looked up.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum MapKind {
    /// An expression built it.
    #[default]
    Built,
    /// A map in the data.
    Map,
    /// An object in the data. Rules spell its keys [escaped](escape).
    Object,
}

/// What an entry is looked up by. Numbers that are equal are one key.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Key {
    Bool(bool),
    Whole(i128),
    /// The bits of a double.
    Fraction(u64),
    Text(Rc<str>),
}

/// An entry of a map, as a loop sees it.
#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub key: Value,
    pub value: Value,
}

macro_rules! from_scalar {
    ($($from:ty => $variant:ident),*) => {$(
        impl From<$from> for Value {
            fn from(value: $from) -> Self {
                Self::Scalar(Scalar::$variant(value.into()))
            }
        }
    )*};
}
from_scalar!(bool => Bool, i64 => Int, f64 => Double, &str => String, String => String);

impl From<Vec<Value>> for Value {
    fn from(items: Vec<Value>) -> Self {
        let list = List {
            items,
            ..List::default()
        };
        Self::List(Rc::new(list))
    }
}

impl FromIterator<(String, Value)> for Value {
    fn from_iter<I: IntoIterator<Item = (String, Value)>>(entries: I) -> Self {
        let mut map = Map::default();
        for (name, value) in entries {
            map.insert_named(&name, value);
        }
        Self::Map(Rc::new(map))
    }
}

impl From<Option<Value>> for Value {
    fn from(value: Option<Value>) -> Self {
        Self::Optional(value.map(Rc::new))
    }
}

impl Value {
    /// The bool that it is.
    ///
    /// # Errors
    /// If it has another type.
    pub fn bool(&self) -> Result<bool, RuntimeError> {
        match self {
            Self::Scalar(Scalar::Bool(value)) => Ok(*value),
            _ => Err(no_overload()),
        }
    }

    /// The string that it is.
    ///
    /// # Errors
    /// If it has another type.
    pub fn str(&self) -> Result<&str, RuntimeError> {
        match self {
            Self::Scalar(Scalar::String(value)) => Ok(value),
            _ => Err(no_overload()),
        }
    }

    pub(super) fn int(&self) -> Outcome<i64> {
        match self {
            Self::Scalar(Scalar::Int(value)) => Ok(*value),
            _ => Err(no_overload()),
        }
    }

    pub(super) fn scalar(&self) -> Outcome<&Scalar> {
        match self {
            Self::Scalar(scalar) => Ok(scalar),
            _ => Err(no_overload()),
        }
    }

    pub(super) fn items(&self) -> Outcome<&[Self]> {
        match self {
            Self::List(list) => Ok(&list.items),
            _ => Err(no_overload()),
        }
    }

    /// A map's entries, or a list's items with their indices for keys.
    pub(super) fn entries(&self) -> Outcome<Vec<Entry>> {
        if let Self::Map(map) = self {
            return Ok(map.entries.values().cloned().collect());
        }
        let numbered = self.items()?.iter().zip(0_i64..);
        let entries = numbered.map(|(item, index)| Entry {
            key: index.into(),
            value: item.clone(),
        });
        Ok(entries.collect())
    }

    /// The value, once it is taken out of the data.
    pub(super) fn readable(self) -> Outcome<Self> {
        match self {
            Self::Untyped(_) | Self::Mistyped => Err(invalid_data()),
            _ => Ok(self),
        }
    }

    /// What the server makes of a value that it can't read back as data.
    pub(super) fn unreadable() -> Self {
        Self::Untyped(Rc::new(Self::Scalar(Scalar::Null)))
    }

    /// Whether it is a list, a map or an object from the data.
    pub(super) fn has_schema(&self) -> bool {
        match self {
            Self::List(list) => list.kind != ListKind::Built,
            Self::Map(map) => map.kind != MapKind::Built,
            _ => false,
        }
    }

    /// The value without its schema, if it is a list, a map or an object from the data.
    pub fn schemaless(&self) -> Option<Self> {
        match self {
            Self::List(list) => list.schemaless.clone(),
            Self::Map(map) => map.schemaless.clone(),
            _ => None,
        }
    }

    /// The value once the server has resolved it as a variable or a path. That unpacks an
    /// optional's content to a Go value and packs it again, which loses its schema and leaves most
    /// library types unreadable.
    pub(super) fn resolved(self) -> Self {
        let Self::Optional(Some(content)) = self else {
            return self;
        };
        let repacked = match &*content {
            Self::Url(_) | Self::Quantity(_) | Self::Semver(_) | Self::Ip(_) | Self::Cidr(_) => {
                Self::unreadable()
            }
            Self::Optional(Some(_)) => return Self::clone(&content).resolved(),
            Self::Optional(None) => Self::Scalar(Scalar::Null),
            Self::Type(name) => name[..].into(),
            other => other.schemaless().unwrap_or_else(|| other.clone()),
        };
        Some(repacked).into()
    }

    /// The characters, bytes, items or entries.
    pub(super) fn size(&self) -> Option<usize> {
        match self {
            Self::Scalar(Scalar::String(text)) => Some(text.chars().count()),
            Self::Scalar(Scalar::Bytes(bytes)) => Some(bytes.len()),
            Self::List(list) => Some(list.items.len()),
            Self::Map(map) => Some(map.len()),
            _ => None,
        }
    }

    pub(super) fn type_name(&self) -> &'static str {
        match self {
            Self::Scalar(Scalar::Null) => "null_type",
            Self::Scalar(Scalar::Bool(_)) => "bool",
            Self::Scalar(Scalar::Int(_)) => "int",
            Self::Scalar(Scalar::Uint(_)) => "uint",
            Self::Scalar(Scalar::Double(_)) => "double",
            Self::Scalar(Scalar::String(_)) => "string",
            Self::Scalar(Scalar::Bytes(_)) => "bytes",
            Self::Scalar(Scalar::Timestamp(_)) => "google.protobuf.Timestamp",
            Self::Scalar(Scalar::Duration(_)) => "google.protobuf.Duration",
            Self::List(_) => "list",
            Self::Map(_) => "map",
            Self::Optional(_) => "optional_type",
            Self::Type(_) => "type",
            Self::Url(_) => URL,
            Self::Quantity(_) => QUANTITY,
            Self::Semver(_) => SEMVER,
            Self::Ip(_) => IP,
            Self::Cidr(_) => CIDR,
            Self::Format(_) => FORMAT,
            Self::Untyped(_) | Self::Mistyped => "unknown",
        }
    }

    pub(super) fn key(&self) -> Outcome<Key> {
        Ok(match self {
            Self::Scalar(Scalar::Bool(value)) => Key::Bool(*value),
            Self::Scalar(Scalar::Int(value)) => Key::Whole((*value).into()),
            Self::Scalar(Scalar::Uint(value)) => Key::Whole((*value).into()),
            Self::Scalar(Scalar::Double(value)) if *value as i128 as f64 == *value => {
                Key::Whole(*value as i128)
            }
            Self::Scalar(Scalar::Double(value)) => Key::Fraction(value.to_bits()),
            Self::Scalar(Scalar::String(text)) => Key::Text(Rc::clone(text)),
            _ => {
                let reason = format!("a {} is used as a map's key", self.type_name());
                return Err(RuntimeError::Unsupported(reason));
            }
        })
    }
}

impl Map {
    /// An empty one.
    pub fn new(kind: MapKind) -> Self {
        Self {
            kind,
            ..Self::default()
        }
    }

    /// Sets a field by its wire name, or a map's value by its key.
    pub fn insert_named(&mut self, name: &str, value: Value) {
        let spelling = if self.kind == MapKind::Object {
            escape(name)
        } else {
            None
        };
        let key = spelling.as_deref().unwrap_or(name).into();
        self.entries
            .insert(Key::Text(name.into()), Entry { key, value });
    }

    /// A field by its wire name, or a map's value by its key.
    pub fn named(&self, name: &str) -> Option<&Value> {
        self.entries
            .get(&Key::Text(name.into()))
            .map(|entry| &entry.value)
    }

    /// The value that a rule reaches by `key`.
    pub(super) fn get(&self, key: &Value) -> Outcome<Option<&Value>> {
        Ok(match self.kind {
            MapKind::Built => {
                let entry = key.key().ok().and_then(|key| self.entries.get(&key));
                entry.map(|entry| &entry.value)
            }
            MapKind::Map => self.named(key.str()?),
            MapKind::Object => {
                let name = key.str()?;
                self.named(unescape(name).as_deref().unwrap_or(name))
            }
        })
    }

    pub(super) fn len(&self) -> usize {
        self.entries.len() + self.unseen.len()
    }
}
