//! The oracle's own model of a Rust type, and of a value of it.
//!
//! A type owns the types inside it, so a case is one tree. Newtypes and pointers leave no trace in
//! a value. Nothing here knows of schemas.

use std::collections::BTreeMap;

use super::leaves::{Leaf, Sample, Trait};

#[derive(Clone, Debug)]
pub enum Type {
    Leaf(&'static Leaf),
    Option(Box<Type>),
    /// `Box` or `Arc`, by name.
    Pointer(&'static str, Box<Type>),
    List(Box<List>),
    Map(Box<Map>),
    Newtype(Box<Newtype>),
    Struct(Box<Struct>),
    Enum(Box<Enum>),
}

#[derive(Clone, Debug)]
pub enum Value {
    Leaf(&'static Sample),
    None,
    Some(Box<Value>),
    List(Vec<Value>),
    Map(BTreeMap<String, Value>),
    /// One for each field, in order.
    Struct(Vec<Value>),
    /// By its position, with its content.
    Variant(usize, Option<Box<Value>>),
}

#[derive(Clone, Debug)]
pub struct List {
    pub item: Type,
    pub kind: ListKind,
    pub size: Size,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ListKind {
    Vec,
    /// An array of two.
    Array,
    /// `BTreeSet` or `HashSet`, by name.
    Set(&'static str),
    /// A `Vec` with `list_type = "set"`.
    MarkedSet,
    /// A `Vec` with `list_type = "map"`, whose items have key fields.
    Keyed,
}

#[derive(Clone, Debug)]
pub struct Map {
    /// `BTreeMap` or `HashMap`.
    pub rust: &'static str,
    pub value: Type,
    pub size: Size,
}

/// The marked bounds on a list or a map.
#[derive(Clone, Copy, Debug, Default)]
pub struct Size {
    pub min: Option<usize>,
    pub max: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Version {
    Hub,
    Spoke,
}

/// What each declared type has.
#[derive(Clone, Debug)]
pub struct Head {
    pub name: String,
    /// Where it is declared. A spoke may use the hub's type.
    pub version: Version,
    pub is_immutable: bool,
    /// Whether it derives `Ord` and `Hash`, to be in a set.
    pub is_ordered: bool,
    pub default_impl: DefaultImpl,
    /// Its own `default = ..`.
    pub default_marker: Option<Value>,
    /// The fields or variants that only the hub has, as `hub_only` names them.
    pub hub_only: Vec<String>,
    /// The hub's struct that has its fields, if the hub lacks this one.
    pub within: Option<String>,
}

#[derive(Clone, Debug)]
pub enum DefaultImpl {
    None,
    /// With the value that it should give.
    Derived(Value),
    Written(Value),
}

#[derive(Clone, Debug)]
pub struct Newtype {
    pub head: Head,
    pub content: Type,
}

#[derive(Clone, Debug)]
pub struct Struct {
    pub head: Head,
    pub form: StructForm,
    pub fields: Vec<Field>,
    pub one_of: Option<OneOf>,
    /// Whether it has `#[serde(default)]`.
    pub has_serde_default: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StructForm {
    Plain,
    /// The fields of the variant whose name it has.
    InVariant,
    /// A root of this group, embedded in the case.
    Root(String),
    /// The field at this position has the type `T`.
    Generic(usize),
}

#[derive(Clone, Debug)]
pub struct OneOf {
    pub kind: OneOfKind,
    /// By their Rust names.
    pub members: Vec<String>,
}

#[derive(Clone, Copy, Debug)]
pub enum OneOfKind {
    AtMost,
    Exactly,
    AtLeast,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub rust: String,
    pub wire: String,
    pub ty: Type,
    pub presence: Presence,
    pub is_immutable: bool,
    /// Whether it is a key of the list that holds its struct.
    pub is_key: bool,
    pub is_spoke_only: bool,
    /// The Rust name of the hub's field whose struct has it, if it has moved into that.
    pub hub_parent: Option<String>,
}

#[derive(Clone, Debug)]
pub enum Presence {
    /// No marker: required, unless it is an `Option`.
    Plain,
    Flattened,
    Nullable,
    RequiredNullable,
    Optional,
    SerdeDefault,
    /// `default`, with no value.
    Bare,
    /// `default = ..`
    Marker(Value),
    /// `#[serde(default = "function")]`
    Function(Value),
    /// No marker, but its type has this default.
    OfType(Value),
    /// No marker, but its struct has `#[serde(default)]`, which gives this.
    OfStruct(Value),
}

#[derive(Clone, Debug)]
pub struct Enum {
    pub head: Head,
    pub tagging: Tagging,
    pub variants: Vec<Variant>,
    /// Whether the last variant is `#[serde(other)]`.
    pub has_other: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Tagging {
    /// Unit variants alone, as a string.
    Name,
    External,
    Internal {
        tag: String,
    },
    Adjacent {
        tag: String,
        content: String,
    },
    Untagged,
}

#[derive(Clone, Debug)]
pub struct Variant {
    pub name: String,
    pub content: Option<Type>,
}

impl Type {
    pub fn head(&self) -> Option<&Head> {
        match self {
            Self::Newtype(item) => Some(&item.head),
            Self::Struct(item) => Some(&item.head),
            Self::Enum(item) => Some(&item.head),
            _ => None,
        }
    }

    pub fn head_mut(&mut self) -> Option<&mut Head> {
        match self {
            Self::Newtype(item) => Some(&mut item.head),
            Self::Struct(item) => Some(&mut item.head),
            Self::Enum(item) => Some(&mut item.head),
            _ => None,
        }
    }

    /// The types directly inside it.
    pub fn parts(&self) -> Vec<&Type> {
        match self {
            Self::Leaf(_) => Vec::new(),
            Self::Option(inner) | Self::Pointer(_, inner) => vec![inner],
            Self::List(list) => vec![&list.item],
            Self::Map(map) => vec![&map.value],
            Self::Newtype(item) => vec![&item.content],
            Self::Struct(item) => item.fields.iter().map(|field| &field.ty).collect(),
            Self::Enum(item) => item
                .variants
                .iter()
                .flat_map(|variant| &variant.content)
                .collect(),
        }
    }

    /// The type that its values are of, below any pointers and newtypes.
    pub fn bare(&self) -> &Type {
        match self {
            Self::Pointer(_, inner) => inner.bare(),
            Self::Newtype(item) => item.content.bare(),
            other => other,
        }
    }

    pub fn is_option(&self) -> bool {
        matches!(self, Self::Option(_))
    }

    pub fn without_option(&self) -> &Type {
        match self {
            Self::Option(inner) => inner,
            other => other,
        }
    }

    /// The struct that it is, or is an `Option` of.
    pub fn as_struct(&self) -> Option<&Struct> {
        match self.without_option() {
            Self::Struct(item) => Some(item),
            _ => None,
        }
    }

    pub fn is_leaf_with(&self, wanted: Trait) -> bool {
        matches!(self, Self::Leaf(leaf) if leaf.is(wanted))
    }

    /// The server refuses null wherever the schema has an `enum`.
    pub fn takes_null(&self) -> bool {
        match self.bare() {
            Self::Enum(item) => item.tagging != Tagging::Name,
            other => !other.is_leaf_with(Trait::Enumerated),
        }
    }

    /// Whether rules can't read it: a `serde_json::Value`, or a list or map of those.
    pub fn is_untyped(&self) -> bool {
        match self {
            Self::Leaf(leaf) => leaf.rust == "Json",
            Self::Struct(_) | Self::Enum(_) => false,
            wrapper => wrapper.parts()[0].is_untyped(),
        }
    }

    /// How many `Arc`s are around the foreign leaf, if it is that leaf in std's containers.
    pub fn arcs_around_foreign(&self) -> Option<usize> {
        match self {
            Self::Leaf(leaf) => (leaf.rust == "Foreign").then_some(0),
            Self::Pointer("Arc", inner) => Some(inner.arcs_around_foreign()? + 1),
            Self::Newtype(_) | Self::Struct(_) | Self::Enum(_) => None,
            container => container.parts()[0].arcs_around_foreign(),
        }
    }

    pub fn has_form(&self, form: &StructForm) -> bool {
        matches!(self, Self::Struct(item) if item.form == *form)
    }

    /// Whether it flattens a map, which takes every key that is left.
    pub fn is_open(&self) -> bool {
        let is_map = |field: &Field| field.is_flattened() && matches!(field.ty, Self::Map(_));
        matches!(self, Self::Struct(item) if item.fields.iter().any(is_map))
    }

    /// Whether the type itself is marked `immutable`, perhaps behind a wrapper.
    pub fn is_immutable(&self) -> bool {
        match self {
            Self::Option(inner) | Self::Pointer(_, inner) => inner.is_immutable(),
            Self::Newtype(item) => item.head.is_immutable || item.content.is_immutable(),
            other => other.head().is_some_and(|head| head.is_immutable),
        }
    }

    pub fn holds_immutable(&self) -> bool {
        let is_marked = |field: &Field| field.is_immutable;
        let has_marked_field =
            matches!(self, Self::Struct(item) if item.fields.iter().any(is_marked));
        has_marked_field
            || self.is_immutable()
            || self.parts().into_iter().any(Type::holds_immutable)
    }

    /// Whether each of its values has some key on the wire that the user must write.
    pub fn has_required_key(&self) -> bool {
        match self.bare() {
            Self::Struct(item) => item.fields.iter().any(Field::has_required_key),
            Self::Enum(_) => true,
            Self::Leaf(leaf) => leaf.zero.is_none(),
            _ => false,
        }
    }
}

impl Struct {
    pub fn field(&self, rust: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.rust == rust)
    }
}

impl Field {
    pub fn plain(name: Name, ty: Type) -> Self {
        Self {
            rust: name.rust,
            wire: name.wire,
            ty,
            presence: Presence::Plain,
            is_immutable: false,
            is_key: false,
            is_spoke_only: false,
            hub_parent: None,
        }
    }

    /// Its struct, if the hub has the fields of that without it.
    pub fn holder(&self) -> Option<&Struct> {
        self.ty
            .as_struct()
            .filter(|item| item.head.within.is_some())
    }

    pub fn is_flattened(&self) -> bool {
        matches!(self.presence, Presence::Flattened)
    }

    fn has_required_key(&self) -> bool {
        match self.presence {
            Presence::Plain => !self.ty.is_option(),
            Presence::Flattened => self.ty.has_required_key(),
            _ => false,
        }
    }
}

/// A field's names.
pub struct Name {
    pub rust: String,
    pub wire: String,
}

impl Size {
    pub fn admits(self, count: usize) -> bool {
        self.min.is_none_or(|min| count >= min) && self.max.is_none_or(|max| count <= max)
    }
}

impl Enum {
    pub fn content(&self, index: usize) -> &Type {
        self.variants[index]
            .content
            .as_ref()
            .expect("a variant with content")
    }
}

/// Stops where a walk finds that a value is not of its type, which is a slip in the oracle.
#[track_caller]
pub fn mismatch(ty: &Type, value: &Value) -> ! {
    panic!("{value:?} is no value of {ty:?}")
}
