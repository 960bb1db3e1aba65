//! The static description of a type: the one source of its schema, its checks and its conversion.
//!
//! Shapes are plain data that `const` code can walk. Expansions build them through the constructors here, so the
//! layout may change in any release.
#![allow(missing_docs, reason = "only generated code and crdsmith's own crates see these items")]

use crdsmith_rules::markers::Key;
use schemars::{Schema, SchemaGenerator};
use serde_json::Value;

/// A type that has a shape.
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
    Int { name: &'static str, min: i128, max: i128 },
    /// `f64`, or `f32` when not `double`.
    Float { double: bool },
    Str,
    Char,
    /// `serde_json::Value`.
    Any,
    Option(Ref),
    /// A list; a set when `unique`; an array when it has a `len`.
    List { item: Ref, unique: bool, len: Option<usize> },
    Map { key: Ref, value: Ref },
    /// A type under `#[custom_resource]`.
    Item(Item),
    /// A type that only its `JsonSchema` describes, k8s-openapi's included. Opaque to `const` code.
    Foreign(fn(&mut SchemaGenerator) -> Schema),
    /// A type that no CRD can hold. Any use of it is a compile error.
    Unsupported(Unsupported),
}

#[derive(Clone, Copy)]
pub enum Unsupported {
    Tuple,
    /// A lock, a cell or an atomic.
    SharedState(&'static str),
    /// 128-bit integers and `()`.
    NoSchema(&'static str),
}

/// A place in the user's source. Lines and columns count from 1; `width` is in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Site {
    pub line: u32,
    pub column: u16,
    pub width: u16,
}

pub struct Item {
    pub name: &'static str,
    /// `module_path!()`: with `name`, it tells one item from another.
    pub module: &'static str,
    pub file: &'static str,
    pub site: Site,
    pub doc: &'static str,
    /// Type markers, and root markers on a root, in source order.
    pub markers: &'static [Marker],
    pub body: Body,
}

pub enum Body {
    Struct(&'static [Field]),
    /// A newtype or a `transparent` struct.
    Newtype(&'static Field),
    Enum(Tagging, &'static [Variant]),
    /// The item has a compile error. Checks that reach it pass, so that one mistake gives one error.
    Broken,
}

#[derive(Clone, Copy)]
pub enum Tagging {
    External,
    Internal { tag: &'static str },
    Adjacent { tag: &'static str, content: &'static str },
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
    /// The shape of the field's type, or of its `schema_as`. Under `schemaless` the link is cut: it is `Any`.
    pub shape: Ref,
    pub markers: &'static [Marker],
    pub flags: u8,
}

impl Field {
    /// The Rust type is an `Option`.
    pub const OPTION: u8 = 1;
    /// It decodes when absent, through `optional` or serde's `default`.
    pub const OMITTABLE: u8 = 2;
    pub const FLATTEN: u8 = 4;
}

/// One marker, as written. `site` is its value's place, or its name's for a flag or a group.
pub struct Marker {
    pub key: Key,
    pub value: Lit,
    pub site: Site,
}

/// A marker's value.
pub enum Lit {
    /// No value, as in `optional`.
    Flag,
    Null,
    Bool(bool),
    Int(i128),
    Float(f64),
    /// A string, or a bare Rust name.
    Str(&'static str),
    List(&'static [Lit]),
    Map(&'static [(&'static str, Lit)]),
    /// The markers in parentheses, as in `rule(..)` or `items(..)`.
    Group(&'static [Marker]),
    /// A variant or a const, known only once it is serialized.
    Computed(fn() -> Value),
}
