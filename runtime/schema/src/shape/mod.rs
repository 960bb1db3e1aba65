//! The static description of a type: the one source of its schema, its checks and its conversion.
//!
//! Shapes are plain data that `const` code can walk. Only expansions and crdsmith's own crates name them, so the
//! layout may change in any release.
#![allow(
    missing_docs,
    reason = "only generated code and crdsmith's own crates see these items"
)]

pub mod follow;
mod impls;
mod marker;
pub mod presence;
pub mod view;

pub use self::marker::{Lit, Marker, allows, find};

use crdsmith_rules::presence::{IS_FLATTENED, IS_OPTION, Presence};
use crdsmith_rules::text::eq;
use schemars::{Schema, SchemaGenerator};

/// A type that has a shape.
#[diagnostic::on_unimplemented(
    note = "add `#[custom_resource]` to `{Self}`, or mark the field `schema_as` or `schemaless`"
)]
pub trait HasShape {
    const SHAPE: Ref;
}

/// A link to a shape. It is a raw pointer because rustc follows references when it evaluates a constant, and would
/// report a recursive type as a cycle before our own check could explain it.
#[derive(Clone, Copy)]
pub struct Ref(*const Shape);

// SAFETY: a `Ref` is made only from a `&'static Shape`, and shapes are immutable.
unsafe impl Send for Ref {}
// SAFETY: as above.
unsafe impl Sync for Ref {}

impl Ref {
    pub const SCHEMALESS: Self = Self::new(&Shape::Schemaless);
    pub const UNKNOWN: Self = Self::new(&Shape::Unknown);

    pub const fn new(shape: &'static Shape) -> Self {
        Self(shape)
    }

    pub const fn get(self) -> &'static Shape {
        // SAFETY: made from a `&'static Shape` in `new`.
        unsafe { &*self.0 }
    }
}

pub enum Shape {
    Bool,
    /// An integer, with its Rust type's name and range.
    Int {
        name: &'static str,
        min: i128,
        max: i128,
    },
    /// `f64`, or `f32` when not `double`.
    Float {
        double: bool,
    },
    Str,
    Char,
    /// `serde_json::Value`.
    Any,
    Option(Ref),
    /// A list; a set when `unique`; an array when it has a `len`.
    List {
        item: Ref,
        unique: bool,
        len: Option<usize>,
    },
    Map {
        key: Ref,
        value: Ref,
    },
    /// A type under `#[custom_resource]`.
    Item(Item),
    /// A type that only its `JsonSchema` describes, k8s-openapi's included. Opaque to `const` code.
    /// The path is given for k8s-openapi's types, and is empty for others.
    Foreign(fn(&mut SchemaGenerator) -> Schema, &'static str),
    /// The place where `schemaless` cut the link: the schema is only what the markers say.
    Schemaless,
    /// A type that the check at hand can't see, such as a type parameter.
    Unknown,
    /// A type that no CRD can hold. Any use of it is a compile error.
    Unsupported(Unsupported),
}

impl Shape {
    pub const fn list(item: Ref) -> Self {
        Self::List {
            item,
            unique: false,
            len: None,
        }
    }

    pub const fn map(value: Ref) -> Self {
        Self::Map {
            key: String::SHAPE,
            value,
        }
    }

    /// Whether nothing can be told of it here, or its error is reported elsewhere. Checks on it pass.
    pub const fn is_unseen(&self) -> bool {
        matches!(
            self,
            Self::Unknown
                | Self::Unsupported(_)
                | Self::Item(Item {
                    body: Body::Broken,
                    ..
                })
        )
    }

    pub const fn item(&self) -> Option<&Item> {
        if let Self::Item(item) = self {
            Some(item)
        } else {
            None
        }
    }
}

#[derive(Clone, Copy)]
pub enum Unsupported {
    Tuple,
    /// A lock, a cell or an atomic.
    SharedState(&'static str),
    /// 128-bit integers and `()`.
    NoSchema(&'static str),
}

/// A place in the user's source, packed into one literal to keep expansions small.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Site(pub u64);

impl Site {
    /// Counts from 1.
    pub const fn line(self) -> usize {
        (self.0 >> 32) as usize
    }

    /// Counts characters from 1.
    pub const fn column(self) -> usize {
        (self.0 >> 16) as u16 as usize
    }

    /// In characters.
    pub const fn width(self) -> usize {
        self.0 as u16 as usize
    }
}

pub struct Item {
    pub name: &'static str,
    /// `module_path!()`: with `name`, it tells one item from another.
    pub module: &'static str,
    pub file: &'static str,
    pub site: Site,
    /// The doc comment as rustc has it, with a space at the start of each line.
    pub doc: &'static str,
    /// Type markers, and root markers on a root, in source order.
    pub markers: &'static [Marker],
    pub generic: bool,
    pub deny_unknown_fields: bool,
    pub body: Body,
}

impl Item {
    /// Whether both are one declaration. Two instantiations of a generic type are.
    pub const fn is(&self, other: &Self) -> bool {
        self.site.0 == other.site.0 && eq(self.name, other.name) && eq(self.module, other.module)
    }

    /// The fields of a struct, the content of a newtype, or the fields of one of an enum's variants.
    pub const fn fields(&self, variant: usize) -> &'static [Field] {
        match self.body {
            Body::Struct(fields) => fields,
            Body::Newtype(field) => std::slice::from_ref(field),
            Body::Enum(_, variants) => variants[variant].fields(),
            Body::Broken => &[],
        }
    }

    /// The bound on the `variant` of [`Self::fields`].
    pub const fn variant_count(&self) -> usize {
        if let Body::Enum(_, variants) = self.body {
            variants.len()
        } else {
            1
        }
    }
}

pub enum Body {
    Struct(&'static [Field]),
    /// A newtype or a `transparent` struct.
    Newtype(&'static Field),
    Enum(Tagging, &'static [Variant]),
    /// The item has a compile error. Checks that reach it pass, so that one mistake gives one error.
    Broken,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tagging {
    External,
    Internal {
        tag: &'static str,
    },
    Adjacent {
        tag: &'static str,
        content: &'static str,
    },
    Untagged,
}

pub struct Variant {
    pub rust: &'static str,
    pub wire: &'static str,
    pub doc: &'static str,
    pub site: Site,
    pub markers: &'static [Marker],
    /// `#[serde(other)]`: it stands for every name that the enum lacks.
    pub other: bool,
    pub payload: Payload,
}

impl Variant {
    pub const fn fields(&self) -> &'static [Field] {
        match self.payload {
            Payload::Unit => &[],
            Payload::Newtype(field) => std::slice::from_ref(field),
            Payload::Struct(fields) => fields,
        }
    }
}

pub enum Payload {
    Unit,
    Newtype(&'static Field),
    Struct(&'static [Field]),
}

/// A field that is on the wire; one under `#[serde(skip)]` is left out.
pub struct Field {
    pub rust: &'static str,
    pub wire: &'static str,
    pub doc: &'static str,
    pub site: Site,
    /// The shape of the field's type, or of its `schema_as`. Under `schemaless` the link is cut.
    pub shape: Ref,
    pub markers: &'static [Marker],
    /// Its presence as the macro decided it, with the bits `IS_OPTION` and `IS_FLATTENED`.
    pub packed: u8,
}

impl Field {
    /// What its markers and serde keys say of its presence. [`Self::presence`] adds what its type says.
    pub const fn declared(&self) -> Presence<()> {
        Presence::unpack(self.packed)
    }

    /// Whether the Rust type is an `Option`, which `shape` doesn't show if it was replaced or is foreign.
    pub const fn is_option(&self) -> bool {
        self.packed & IS_OPTION != 0 || matches!(self.shape.get(), Shape::Option(_))
    }

    /// Whether it has `#[serde(flatten)]`.
    pub const fn is_flattened(&self) -> bool {
        self.packed & IS_FLATTENED != 0
    }

    /// Its type, without an outer `Option`.
    pub const fn content(&self) -> &'static Shape {
        match self.shape.get() {
            Shape::Option(inner) => inner.get(),
            shape => shape,
        }
    }
}
