//! The values that expressions compute with, and their equality and order.

use std::cmp::Ordering;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::net::IpAddr;
use std::rc::Rc;

use crdsmith_cel::scalar::Scalar;
use crdsmith_cel::{escape, library, unescape};
use serde_json::Value as Json;

use super::net::{Cidr, Url};
use super::quantity::Quantity;
use super::semver::Semver;
use super::{Fault, Outcome, error, no_overload};

#[derive(Clone, Debug)]
pub(in crate::check::cel) enum Value {
    Scalar(Scalar),
    List(Rc<List>),
    Map(Rc<Map>),
    Optional(Option<Rc<Value>>),
    /// A type, by its name.
    Type(Rc<str>),
    Url(Rc<Url>),
    Quantity(Rc<Quantity>),
    Semver(Rc<Semver>),
    Ip(IpAddr),
    Cidr(Cidr),
    /// A named format.
    Format(Rc<str>),
    /// Data that the schema gives no type, or that does not fit its type. It can only be compared.
    Untyped(Rc<Json>),
}

#[derive(Clone, Debug, Default)]
pub(in crate::check::cel) struct List {
    pub(super) items: Vec<Value>,
    pub(super) kind: ListKind,
    /// For a list from the data, the same without its schema.
    pub(super) plain: Option<Value>,
}

/// Where a list comes from, which decides how it is compared and extended.
#[derive(Clone, Debug, Default)]
pub(super) enum ListKind {
    /// An expression built it.
    #[default]
    Built,
    Atomic,
    /// A set, with its items as they are on the wire.
    Set(HashSet<Json>),
    /// A list with these keys.
    Keyed(Vec<String>),
}

#[derive(Clone, Debug, Default)]
pub(in crate::check::cel) struct Map {
    /// Each entry's key and value.
    pub(super) entries: BTreeMap<Key, (Value, Value)>,
    pub(super) kind: MapKind,
    /// An object's null fields and undeclared fields. They count towards its size, but can't be read.
    pub(super) unseen: BTreeMap<String, Json>,
    /// For a map or an object from the data, the same without its schema.
    pub(super) plain: Option<Value>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum MapKind {
    /// An expression built it.
    #[default]
    Built,
    Map,
    Object,
}

/// A map's key. Numbers that are equal are one key.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Key {
    Bool(bool),
    Whole(i128),
    Fraction(u64),
    Text(Rc<str>),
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
        Self::List(
            List {
                items,
                ..List::default()
            }
            .into(),
        )
    }
}

impl FromIterator<(String, Value)> for Value {
    fn from_iter<I: IntoIterator<Item = (String, Value)>>(entries: I) -> Self {
        let entries = entries
            .into_iter()
            .map(|(key, value)| (Key::Text(key[..].into()), (key.into(), value)));
        Self::Map(
            Map {
                entries: entries.collect(),
                ..Map::default()
            }
            .into(),
        )
    }
}

impl From<Option<Value>> for Value {
    fn from(value: Option<Value>) -> Self {
        Self::Optional(value.map(Rc::new))
    }
}

impl Value {
    pub(in crate::check::cel) fn bool(&self) -> Outcome<bool> {
        if let Self::Scalar(Scalar::Bool(value)) = self {
            Ok(*value)
        } else {
            no_overload()
        }
    }

    pub(super) fn int(&self) -> Outcome<i64> {
        if let Self::Scalar(Scalar::Int(value)) = self {
            Ok(*value)
        } else {
            no_overload()
        }
    }

    pub(in crate::check::cel) fn str(&self) -> Outcome<&str> {
        if let Self::Scalar(Scalar::String(value)) = self {
            Ok(value)
        } else {
            no_overload()
        }
    }

    pub(super) fn items(&self) -> Outcome<&[Self]> {
        if let Self::List(list) = self {
            Ok(&list.items)
        } else {
            no_overload()
        }
    }

    /// The value, once it is taken out of the data.
    pub(super) fn readable(self) -> Outcome {
        if matches!(self, Self::Untyped(_)) {
            error("invalid data for its schema's type")
        } else {
            Ok(self)
        }
    }

    /// The value without its schema, if it is a list, a map or an object from the data.
    pub(super) fn plain(&self) -> Option<Self> {
        match self {
            Self::List(list) => list.plain.clone(),
            Self::Map(map) => map.plain.clone(),
            _ => None,
        }
    }

    /// The value once the server has resolved it as a variable or a path. That unpacks an optional's content to a Go
    /// value and packs it again, which loses its schema and leaves most library types unreadable.
    pub(super) fn resolved(self) -> Self {
        let Self::Optional(Some(content)) = self else {
            return self;
        };
        let repacked = match &*content {
            Self::Url(_) | Self::Quantity(_) | Self::Semver(_) | Self::Ip(_) | Self::Cidr(_) => {
                Self::Untyped(Rc::default())
            }
            Self::Optional(Some(_)) => return Self::clone(&content).resolved(),
            Self::Optional(None) => Self::Scalar(Scalar::Null),
            Self::Type(name) => name[..].into(),
            other => other.plain().unwrap_or_else(|| other.clone()),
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
            Self::Url(_) => library::URL,
            Self::Quantity(_) => library::QUANTITY,
            Self::Semver(_) => library::SEMVER,
            Self::Ip(_) => library::IP,
            Self::Cidr(_) => library::CIDR,
            Self::Format(_) => library::FORMAT,
            Self::Untyped(_) => "unknown",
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
                return Err(Fault::Unsupported(format!(
                    "a {} is used as a map's key",
                    self.type_name()
                )));
            }
        })
    }

    /// The values of a loop's variables in each round.
    pub(super) fn rounds(&self, two_variables: bool) -> Outcome<Vec<(Self, Self)>> {
        match self {
            Self::List(list) if two_variables => Ok((0..)
                .map(|at: i64| at.into())
                .zip(list.items.clone())
                .collect()),
            Self::List(list) => Ok(list
                .items
                .iter()
                .map(|item| (item.clone(), false.into()))
                .collect()),
            Self::Map(map) => Ok(map.entries.values().cloned().collect()),
            _ => no_overload(),
        }
    }

    /// The value as the server looks it up in a set. A string that became a time or bytes is never found there.
    pub(super) fn wire(&self) -> Outcome<Json> {
        Ok(match self {
            Self::Scalar(Scalar::Null) => Json::Array(Vec::new()),
            Self::Scalar(Scalar::Bool(value)) => (*value).into(),
            Self::Scalar(Scalar::Int(value)) => (*value).into(),
            Self::Scalar(Scalar::Double(value)) => (*value).into(),
            Self::Scalar(Scalar::String(text)) => (**text).into(),
            Self::Scalar(Scalar::Bytes(_)) | Self::List(_) | Self::Map(_) => return unhashable(),
            _ => Json::Array(vec![format!("{self:?}").into()]),
        })
    }

    pub(super) fn equals(&self, other: &Self) -> Outcome<bool> {
        Ok(match (self, other) {
            (Self::Scalar(a), Self::Scalar(b)) => order(a, b).map_or(a == b, Ordering::is_eq),
            (Self::Scalar(_), _) | (_, Self::Scalar(Scalar::Null)) => false,
            (Self::List(a), Self::List(b)) => return a.equals(b),
            (Self::Map(a), Self::Map(b)) => return a.equals(b),
            (Self::Optional(Some(a)), Self::Optional(Some(b))) => return a.equals(b),
            (Self::Optional(a), Self::Optional(b)) => a.is_none() && b.is_none(),
            (Self::Type(a), Self::Type(b)) | (Self::Format(a), Self::Format(b)) => a == b,
            (Self::Url(a), Self::Url(b)) => a == b,
            (Self::Quantity(a), Self::Quantity(b)) => return a.equals(b),
            (Self::Semver(a), Self::Semver(b)) => a.compare(b).is_eq(),
            (Self::Ip(a), Self::Ip(b)) => a == b,
            (Self::Cidr(a), Self::Cidr(b)) => a == b,
            (Self::Untyped(a), Self::Untyped(b)) => a == b,
            (Self::List(list), _) if matches!(list.kind, ListKind::Built) => false,
            (Self::Map(map), _) if map.kind == MapKind::Built => false,
            (Self::Optional(_) | Self::Type(_) | Self::Untyped(_), _) => false,
            _ => return no_overload(),
        })
    }

    pub(super) fn compare(&self, other: &Self) -> Outcome<Ordering> {
        let (Self::Scalar(a), Self::Scalar(b)) = (self, other) else {
            return no_overload();
        };
        order(a, b).map_or_else(no_overload, Ok)
    }
}

fn unhashable<T>() -> Outcome<T> {
    error("the server can't compare or extend a set of objects, lists or bytes")
}

fn order(a: &Scalar, b: &Scalar) -> Option<Ordering> {
    let whole = |value: &Scalar| match value {
        Scalar::Int(value) => Some(i128::from(*value)),
        Scalar::Uint(value) => Some(i128::from(*value)),
        _ => None,
    };
    match (a, b) {
        (Scalar::Bool(a), Scalar::Bool(b)) => Some(a.cmp(b)),
        (Scalar::String(a), Scalar::String(b)) => Some(a.cmp(b)),
        (Scalar::Bytes(a), Scalar::Bytes(b)) => Some(a.cmp(b)),
        (Scalar::Timestamp(a), Scalar::Timestamp(b)) => Some(a.nanos.cmp(&b.nanos)),
        (Scalar::Duration(a), Scalar::Duration(b)) => Some(a.cmp(b)),
        (Scalar::Double(a), Scalar::Double(b)) => a.partial_cmp(b),
        (Scalar::Double(a), _) => a.partial_cmp(&(whole(b)? as f64)),
        (_, Scalar::Double(b)) => (whole(a)? as f64).partial_cmp(b),
        _ => Some(whole(a)?.cmp(&whole(b)?)),
    }
}

/// Whether `test` holds for each item, or the first error before one for which it does not.
pub(super) fn every<T>(
    items: impl IntoIterator<Item = T>,
    test: impl FnMut(T) -> Outcome<bool>,
) -> Outcome<bool> {
    items
        .into_iter()
        .map(test)
        .find(|outcome| !matches!(outcome, Ok(true)))
        .unwrap_or(Ok(true))
}

impl List {
    fn equals(&self, other: &Self) -> Outcome<bool> {
        if self.items.len() != other.items.len() {
            return Ok(false);
        }
        match &self.kind {
            ListKind::Built | ListKind::Atomic => {
                every(self.items.iter().zip(&other.items), |(a, b)| a.equals(b))
            }
            ListKind::Set(members) => {
                every(&other.items, |item| Ok(members.contains(&item.wire()?)))
            }
            ListKind::Keyed(keys) => {
                let positions = self.positions(keys);
                every(&other.items, |item| {
                    positions
                        .get(&item_key(item, keys))
                        .map_or(Ok(false), |at| self.items[*at].equals(item))
                })
            }
        }
    }

    pub(super) fn positions(&self, keys: &[String]) -> HashMap<Vec<Option<Rc<str>>>, usize> {
        self.items
            .iter()
            .enumerate()
            .map(|(at, item)| (item_key(item, keys), at))
            .collect()
    }
}

/// The keys of a keyed list's item. The server looks them up by their escaped names, so it misses one like `namespace`.
pub(super) fn item_key(item: &Value, keys: &[String]) -> Vec<Option<Rc<str>>> {
    let part = |key: &String| {
        let Value::Map(map) = item else { return None };
        let (_, Value::Scalar(value)) = map
            .entries
            .get(&Key::Text(escape(key).as_ref().unwrap_or(key)[..].into()))?
        else {
            return None;
        };
        value.text()
    };
    keys.iter().map(part).collect()
}

impl Map {
    fn len(&self) -> usize {
        self.entries.len() + self.unseen.len()
    }

    pub(super) fn get(&self, key: &Value) -> Outcome<Option<&Value>> {
        let key = match self.kind {
            MapKind::Built => key.key().ok(),
            MapKind::Map => Some(Key::Text(key.str()?.into())),
            MapKind::Object => {
                let name = key.str()?;
                Some(Key::Text(unescape(name).as_deref().unwrap_or(name).into()))
            }
        };
        Ok(key
            .and_then(|key| self.entries.get(&key))
            .map(|(_, value)| value))
    }

    fn equals(&self, other: &Self) -> Outcome<bool> {
        // The server lets an undeclared field pass if the other object lacks it.
        let unseen_agree = self
            .unseen
            .iter()
            .all(|(name, value)| match other.unseen.get(name) {
                Some(theirs) => theirs == value,
                None => !other.entries.contains_key(&Key::Text(name[..].into())),
            });
        if self.len() != other.len() || !unseen_agree {
            return Ok(false);
        }
        every(&self.entries, |(key, (_, value))| {
            other
                .entries
                .get(key)
                .map_or(Ok(false), |(_, to)| value.equals(to))
        })
    }
}
