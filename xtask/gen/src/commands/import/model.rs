//! The Rust items that stand for a CRD, before they have names.
//!
//! A [`Group`] lists its items, which refer to each other by index. What an item says is its
//! [`Definition`], and where it stands is in its [`Use`]s, so that equal nodes can share one item.

use crdsmith_rules::markers::Key;

use crate::io::rust::marker::Marker;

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

    /// The same, to change.
    pub fn fields_mut(&mut self) -> &mut [Field] {
        match self {
            Self::Struct { fields, .. } => fields,
            Self::Enum(_) => &mut [],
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

    /// The slot that has the [`leaf`](Self::leaf).
    pub fn innermost_mut(&mut self) -> &mut Self {
        match self.shape {
            Shape::List(ref mut inner) | Shape::Map(ref mut inner) => inner.innermost_mut(),
            _ => self,
        }
    }

    /// Its `default` marker.
    pub fn default(&self) -> Option<&Marker> {
        let mut markers = self.markers.iter();
        markers.find(|marker| marker.key == Key::Default)
    }
}
