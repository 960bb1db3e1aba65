//! The Rust items that stand for a CRD, before they have names.
//!
//! A [`Group`] lists its items, which refer to each other by index. What an item says is its
//! [`Definition`], and where it stands is in its [`Use`]s, so that equal nodes can share one item.

use crdsmith_rules::markers::{Key, Position, TABLE};
use serde_json::Value;

/// An index into [`Group::items`].
pub type Id = usize;

/// The kinds of one API group. Their versions share the types that they have in common.
pub struct Group {
    /// Such as `cert-manager.io`.
    pub name: String,
    /// The versions' names, newest first. Each becomes a module.
    pub versions: Vec<String>,
    /// The structs and enums of all versions.
    pub items: Vec<Item>,
}

/// A struct or an enum, and where it is used.
pub struct Item {
    /// What it says.
    pub definition: Definition,
    /// The index in [`Group::versions`] of the module that defines it.
    pub home: usize,
    /// The nodes that it stands for. The first is in its home.
    pub uses: Vec<Use>,
    /// The name of the Kubernetes type that it is a copy of.
    pub resembles: Option<&'static str>,
    /// For a root, the markers that describe its kind and version.
    pub root: Option<Vec<Marker>>,
}

/// All that decides an item's schema, but for its description.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Definition {
    /// Its fields or its values.
    pub body: Body,
    /// The markers on the type itself.
    pub markers: Vec<Marker>,
}

/// What stands between an item's braces.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Body {
    /// With `keeps_others`, a flattened map holds the fields that the schema doesn't name.
    Struct {
        fields: Vec<Field>,
        keeps_others: bool,
    },
    /// The values of an enum.
    Enum(Vec<String>),
}

impl Body {
    /// A struct's fields. An enum has none.
    pub fn fields(&self) -> &[Field] {
        match self {
            Self::Struct { fields, .. } => fields,
            Self::Enum(_) => &[],
        }
    }
}

/// A field of a struct.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Field {
    /// Its name in the schema.
    pub wire_name: String,
    /// Its type and its markers.
    pub slot: Slot,
}

/// One node that an item stands for.
pub struct Use {
    /// An index into [`Group::versions`].
    pub version: usize,
    /// The kind, then each field on the way. One that holds a list or a map is in the singular.
    pub trail: Vec<String>,
    /// The node's description.
    pub description: String,
    /// Whether it is a list's item, a map's value or a root, which no field's doc comment
    /// describes.
    pub is_bare: bool,
}

/// A field, or the items or values inside one.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Slot {
    /// Its type, but for the `Option`.
    pub shape: Shape,
    /// Whether an `Option` is around that.
    pub is_option: bool,
    /// The node's description.
    pub description: String,
    /// What its type leaves unsaid.
    pub markers: Vec<Marker>,
}

/// A Rust type.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Shape {
    /// A type from elsewhere, by its path.
    Extern(&'static str),
    /// One of the group's own.
    Item(Id),
    /// A `Vec`.
    List(Box<Slot>),
    /// A `BTreeMap` with text keys.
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

    /// Its `default` marker.
    pub fn default(&self) -> Option<&Marker> {
        let mut markers = self.markers.iter();
        markers.find(|marker| marker.key == Key::Default)
    }
}

/// A marker, or a part of one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Marker {
    /// Its row in the marker table.
    pub key: Key,
    /// What follows its name.
    pub value: Argument,
}

/// What follows a marker's name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Argument {
    /// Nothing.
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
    /// `name`
    pub fn flag(key: Key) -> Self {
        let value = Argument::Flag;
        Self { key, value }
    }

    /// `name = value`
    pub fn json(key: Key, value: impl Into<Value>) -> Self {
        let value = Argument::Json(value.into());
        Self { key, value }
    }

    /// `name = "text"`, unless the text is absent or empty.
    pub fn text(key: Key, text: Option<&str>) -> Option<Self> {
        let text = text.filter(|text| !text.is_empty())?;
        Some(Self::json(key, text))
    }

    /// `name("key" = "text")`
    pub fn pair(key: Key, name: &str, text: &str) -> Self {
        let value = Argument::Pair(name.to_owned(), text.to_owned());
        Self { key, value }
    }

    /// `name(parts)`
    pub fn group(key: Key, parts: Vec<Self>) -> Self {
        let value = Argument::Group(parts);
        Self { key, value }
    }

    /// The parts of the marker `group` that state `object`: one for each of their keywords that it
    /// sets, in the order of the marker table.
    pub fn parts(group: Key, object: &Value) -> Vec<Self> {
        let rows = TABLE.iter();
        rows.filter(|spec| spec.position == Position::In(group))
            .filter_map(|spec| Self::part(spec.key, object.get(spec.keyword?)?))
            .collect()
    }

    fn part(key: Key, value: &Value) -> Option<Self> {
        match value {
            Value::Bool(is_set) => is_set.then(|| Self::flag(key)),
            Value::String(text) => Self::text(key, Some(text)),
            other => Some(Self::json(key, other.clone())),
        }
    }
}
