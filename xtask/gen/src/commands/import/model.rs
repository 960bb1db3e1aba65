//! The Rust items that stand for a CRD, before they have names.

use crdsmith_rules::markers::Key;
use serde_json::Value;

/// A position in [`Group::items`].
pub type Id = usize;

/// The kinds of one API group. Their versions share the types that they have in common.
#[derive(Default)]
pub struct Group {
    pub name: String,
    /// The versions' names, newest first. Each becomes a module.
    pub versions: Vec<String>,
    pub items: Vec<Item>,
}

/// A struct or an enum, and where it is used.
pub struct Item {
    pub definition: Definition,
    /// The position in [`Group::versions`] of the module that defines it.
    pub home: usize,
    pub uses: Vec<Use>,
    /// The name of the Kubernetes type that it is a copy of.
    pub resembles: Option<&'static str>,
    /// For a root, the markers that describe its kind and version.
    pub root: Option<Vec<Marker>>,
}

/// All that decides an item's schema, but for its description. Nodes with equal definitions share an item.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Definition {
    pub body: Body,
    pub markers: Vec<Marker>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Body {
    /// Fields by wire name. With `rest`, a flattened map holds the others.
    Struct {
        fields: Vec<(String, Slot)>,
        rest: bool,
    },
    Enum(Vec<String>),
}

impl Body {
    pub fn fields(&self) -> &[(String, Slot)] {
        if let Self::Struct { fields, .. } = self {
            fields
        } else {
            &[]
        }
    }
}

pub struct Use {
    pub version: usize,
    /// The kind, then each field on the way. A field that holds a list or a map is in the singular.
    pub trail: Vec<String>,
    pub description: String,
    /// Whether it is a list's item, a map's value or a root. Those have no field to carry a doc comment.
    pub is_bare: bool,
}

/// A field, or the items or values inside one.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Slot {
    pub shape: Shape,
    pub is_option: bool,
    pub description: String,
    pub markers: Vec<Marker>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Shape {
    /// A type from elsewhere, by its path.
    Extern(&'static str),
    Item(Id),
    List(Box<Slot>),
    Map(Box<Slot>),
}

impl Slot {
    /// The shape inside all lists and maps.
    pub fn leaf(&self) -> &Shape {
        match &self.shape {
            Shape::List(inner) | Shape::Map(inner) => inner.leaf(),
            leaf => leaf,
        }
    }

    pub fn has(&self, key: Key) -> bool {
        self.markers.iter().any(|marker| marker.key == key)
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Marker {
    pub key: Key,
    pub value: Argument,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Argument {
    Flag,
    /// `= ..`
    Json(Value),
    /// `= Mode::Fast`
    Path(String),
    /// `(a, b)`
    Names(Vec<&'static str>),
    /// `("key" = "value")`
    Pair(String, String),
    /// `(a = .., b)`
    Group(Vec<Marker>),
}

impl Marker {
    pub fn flag(key: Key) -> Self {
        Self {
            key,
            value: Argument::Flag,
        }
    }

    pub fn json(key: Key, value: impl Into<Value>) -> Self {
        Self {
            key,
            value: Argument::Json(value.into()),
        }
    }

    pub fn group(key: Key, parts: Vec<Self>) -> Self {
        Self {
            key,
            value: Argument::Group(parts),
        }
    }

    /// A marker for each of `keys` that `object` has a value for.
    pub fn parts(object: &Value, keys: &[(&str, Key)]) -> Vec<Self> {
        let part = |(name, key): &(&str, Key)| match object.get(name)? {
            Value::Bool(set) => set.then(|| Self::flag(*key)),
            value => (value != "").then(|| Self::json(*key, value.clone())),
        };
        keys.iter().filter_map(part).collect()
    }
}
