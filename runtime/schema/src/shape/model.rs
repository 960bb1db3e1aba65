//! The data that a shape is made of.
//!
//! These types hold one another, so they share a file. Their methods are in `parts`, `marker` and
//! `presence`.

use crdsmith_rules::Problem;
use crdsmith_rules::markers::Key;
use serde_json::Value;

use super::foreign::Describe;
use super::site::Site;
use crate::with::With;

/// A link to a shape. It is a raw pointer because rustc follows references when it evaluates a
/// constant, and would report a recursive type as a cycle before our own check could explain it.
#[derive(Clone, Copy)]
pub struct Ref {
    shape: *const Shape,
    /// If not, the search for a cycle needn't follow it.
    pub(crate) may_hold_item: bool,
}

// SAFETY: a `Ref` is made only from a `&'static Shape`, and shapes are immutable.
unsafe impl Send for Ref {}
// SAFETY: as above.
unsafe impl Sync for Ref {}

impl Ref {
    /// The link to [`Shape::Schemaless`].
    pub const SCHEMALESS: Self = Self::new(&Shape::Schemaless);
    /// The link to [`Shape::Unknown`].
    pub const UNKNOWN: Self = Self::new(&Shape::Unknown);

    /// Links to `shape`.
    pub const fn new(shape: &'static Shape) -> Self {
        Self {
            shape,
            may_hold_item: true,
        }
    }

    /// The same for the shape of a type that is no item. Unlike an item's, it can be read at once.
    pub(crate) const fn to_builtin(shape: &'static Shape) -> Self {
        let may_hold_item = match shape {
            Shape::Option(inner)
            | Shape::List { item: inner, .. }
            | Shape::Map { value: inner, .. } => inner.may_hold_item,
            _ => false,
        };
        Self {
            shape,
            may_hold_item,
        }
    }

    /// This link, unless there is a `better` one. It follows neither, as that may be a cycle.
    pub const fn unless(self, better: Option<Self>) -> Self {
        match better {
            Some(better) => better,
            None => self,
        }
    }

    /// Follows the link.
    pub const fn get(self) -> &'static Shape {
        // SAFETY: made from a `&'static Shape`.
        unsafe { &*self.shape }
    }
}

/// What a Rust type is on the wire.
pub enum Shape {
    /// `bool`.
    Bool,
    /// An integer.
    Int {
        /// The Rust type's name.
        name: &'static str,
        /// Its least value.
        min: i128,
        /// Its greatest value.
        max: i128,
    },
    /// A floating-point number.
    Float {
        /// It is `f64`, and not `f32`.
        double: bool,
    },
    /// A string.
    Str,
    /// A string of one character.
    Char,
    /// `serde_json::Value`.
    Any,
    /// An `Option` of this type.
    Option(Ref),
    /// A list, a set or an array.
    List {
        /// The type of its items.
        item: Ref,
        /// It is a set.
        unique: bool,
        /// The length of an array.
        len: Option<usize>,
    },
    /// A map.
    Map {
        /// The type of its keys.
        key: Ref,
        /// The type of its values.
        value: Ref,
    },
    /// A type under `#[custom_resource]`.
    Item(Item),
    /// A type that only its `JsonSchema` describes, k8s-openapi's included. It is opaque to `const`
    /// code. The path is given for k8s-openapi's types, and is empty for others.
    Foreign(Describe, &'static str),
    /// Where `schemaless` cut the link: the schema is only what the markers say.
    Schemaless,
    /// A type that the check at hand can't see, such as a type parameter.
    Unknown,
    /// A type that no CRD can hold. Any use of it is a compile error.
    Unsupported(Unsupported),
}

/// Why no CRD can hold a type.
#[derive(Clone, Copy)]
pub enum Unsupported {
    /// A tuple.
    Tuple,
    /// A lock, a cell or an atomic, by its name.
    SharedState(&'static str),
    /// A 128-bit integer or `()`, by its name.
    NoSchema(&'static str),
}

/// A struct or an enum under `#[custom_resource]`.
pub struct Item {
    /// Its name in Rust.
    pub name: &'static str,
    /// `module_path!()`: with `name`, it tells one item from another.
    pub module: &'static str,
    /// The source file, which every [`Site`] inside the item is in.
    pub file: &'static str,
    /// Where it is declared.
    pub site: Site,
    /// The doc comment as rustc has it, with a space at the start of each line.
    pub doc: &'static str,
    /// Type markers, and root markers on a root, in source order.
    pub markers: &'static [Marker],
    /// It has parameters, so several shapes may share this declaration.
    pub generic: bool,
    /// It has `#[serde(deny_unknown_fields)]`.
    pub deny_unknown_fields: bool,
    /// Where its `#[serde(untagged)]` stands.
    pub untagged: Option<Site>,
    /// Its `Default`, if it has one that may disagree with its `default` markers.
    pub rust_default: Option<Fill>,
    /// The slips that the macro saw in it, and that no `allow` lifts.
    pub warnings: &'static [Warning],
    /// Its fields or variants.
    pub body: Body,
}

/// Gives a value that only the user's Rust can make, as it is on the wire.
pub type Fill = fn() -> serde_json::Result<Value>;

/// A finding of the macro that waits for `gen-crds`, since `-D warnings` would make it an error.
pub struct Warning {
    /// What kind of slip it is.
    pub problem: Problem,
    /// Where it is.
    pub site: Site,
    /// Where the field is declared that it is about, if that field's type may make it moot.
    pub field: Option<Site>,
    /// What is wrong.
    pub message: &'static str,
    /// The cure.
    pub help: &'static str,
}

/// What an item holds.
pub enum Body {
    /// Named fields.
    Struct(&'static [Field]),
    /// The content of a newtype or a `transparent` struct.
    Newtype(&'static Field),
    /// Variants, and how the wire tells them apart.
    Enum(Tagging, &'static [Variant]),
    /// The item has a compile error. Checks that reach it pass, so one mistake gives one error.
    Broken,
}

/// How serde writes an enum.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tagging {
    /// The variant's name is the one key of an object, or stands alone as a string.
    External,
    /// The variant's name stands among its fields.
    Internal {
        /// The key of the name.
        tag: &'static str,
    },
    /// The variant's name stands beside its content.
    Adjacent {
        /// The key of the name.
        tag: &'static str,
        /// The key of the content.
        content: &'static str,
    },
    /// The name is not written.
    Untagged,
}

/// One of an enum's variants.
pub struct Variant {
    /// Its name in Rust.
    pub rust: &'static str,
    /// Its name in JSON.
    pub wire: &'static str,
    /// Its doc comment, in the form of [`Item::doc`].
    pub doc: &'static str,
    /// Where it is declared.
    pub site: Site,
    /// Its markers, in source order.
    pub markers: &'static [Marker],
    /// `#[serde(other)]`: it stands for every name that the enum lacks.
    pub other: bool,
    /// What it holds.
    pub payload: Payload,
}

/// What a variant holds.
pub enum Payload {
    /// Nothing.
    Unit,
    /// One value without a name.
    Newtype(&'static Field),
    /// Named fields.
    Struct(&'static [Field]),
}

/// A field that is on the wire; one under `#[serde(skip)]` is left out.
pub struct Field {
    /// Its name in Rust, or its index if it has none.
    pub rust: &'static str,
    /// Its name in JSON.
    pub wire: &'static str,
    /// Its doc comment, in the form of [`Item::doc`].
    pub doc: &'static str,
    /// What [`Self::site`] holds. An expansion has many, and a bare number compiles faster.
    pub at: u64,
    /// The shape of the field's type, or of its `schema_as`. Under `schemaless` the link is cut.
    pub shape: Ref,
    /// Its markers, in source order.
    pub markers: &'static [Marker],
    /// Its presence as the macro decided it, with the bits `IS_OPTION` and `IS_FLATTENED`.
    pub packed: u8,
    /// What Rust fills in when it is absent, or why it can't: a `default` may not decode. It is left
    /// out where the shape tells as much.
    pub fill: Option<Fill>,
}

/// One marker, as written.
pub struct Marker {
    /// Its row in the marker table.
    pub key: Key,
    /// What follows its name.
    pub value: Lit,
    /// What [`Self::site`] holds.
    pub at: u64,
}

/// A marker's value as a literal that a constant can hold: JSON, and the few forms beyond it.
pub enum Lit {
    /// No value, as in `optional`.
    Flag,
    /// JSON's `null`.
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// An integer literal.
    Int(i128),
    /// A literal with a fraction or an exponent, or any numeric const.
    Float(f64),
    /// A string, or a bare Rust name.
    Str(&'static str),
    /// A JSON array, or the names in parentheses, as in `exactly_one_of(a, b)`.
    List(&'static [Lit]),
    /// A JSON object, or the pairs in parentheses, as in `label("key" = "value")`.
    Map(&'static [(&'static str, Lit)]),
    /// The markers in parentheses, as in `rule(..)` or `items(..)`.
    Group(&'static [Marker]),
    /// A variant or a const, known only once it is serialized.
    Computed(fn() -> Value),
    /// The type that `convert(hub = ..)` names, that `schema_as` hides, or that `schema_with`
    /// describes.
    Shape(Ref),
    /// The module that `convert(with = ..)` names.
    With(With),
}
