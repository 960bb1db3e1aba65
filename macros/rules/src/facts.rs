//! What a rule needs to know about one node of a schema. Shapes and finished schemas both reduce to this.

/// The type of a schema node, or of a JSON value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// This stage can't see the type. Every rule passes.
    Unknown,
    /// There is no `type`, and any value is kept.
    Any,
    /// `true` or `false`.
    Boolean,
    /// A whole number.
    Integer,
    /// Any number.
    Number,
    /// A string.
    String,
    /// A whole number or a string.
    IntOrString,
    /// A list.
    Array,
    /// An object with named fields, or with none.
    Object,
    /// An object with `additionalProperties`.
    Map,
}

impl Kind {
    /// The kind that a `type` keyword names, if it is valid.
    pub const fn from_type(name: &str) -> Option<Self> {
        Some(match name.as_bytes() {
            b"boolean" => Self::Boolean,
            b"integer" => Self::Integer,
            b"number" => Self::Number,
            b"string" => Self::String,
            b"array" => Self::Array,
            b"object" => Self::Object,
            _ => return None,
        })
    }

    /// The kind in a sentence, such as "a list".
    pub const fn noun(self) -> &'static str {
        match self {
            Self::Unknown | Self::Any => "a value of any type",
            Self::Boolean => "a boolean",
            Self::Integer => "an integer",
            Self::Number => "a number",
            Self::String => "a string",
            Self::IntOrString => "an integer or a string",
            Self::Array => "a list",
            Self::Object => "an object",
            Self::Map => "a map",
        }
    }

    /// Whether a value of any type may be here, as far as this stage knows.
    pub const fn is_open(self) -> bool {
        matches!(self, Self::Unknown | Self::Any)
    }

    /// Whether its `type` is `object`.
    pub const fn is_object(self) -> bool {
        matches!(self, Self::Object | Self::Map)
    }
}

/// A summary of a schema node. Write one as `Facts { required: true, ..Facts::of(kind) }`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Facts {
    /// Its type.
    pub kind: Kind,
    /// Its parent requires it.
    pub required: bool,
    /// It has a `default`.
    pub defaulted: bool,
    /// It may be null.
    pub nullable: bool,
    /// It is replaced as a whole: an object with `map_type = "atomic"`, or a list that is not a `set` or a `map`.
    pub atomic: bool,
    /// It keeps unknown fields.
    pub preserves_unknown: bool,
    /// It declares at least one field.
    pub has_fields: bool,
    /// Its format is `date-time`.
    pub date_time: bool,
}

impl Facts {
    /// A node that this stage can't see.
    pub const UNKNOWN: Self = Self::of(Kind::Unknown);

    /// An optional node with no markers.
    pub const fn of(kind: Kind) -> Self {
        Self {
            kind,
            required: false,
            defaulted: false,
            nullable: false,
            atomic: matches!(kind, Kind::Array),
            preserves_unknown: matches!(kind, Kind::Any),
            has_fields: false,
            date_time: false,
        }
    }
}

/// The constraints on a number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// `minimum`
    pub minimum: Option<f64>,
    /// `maximum`
    pub maximum: Option<f64>,
    /// `exclusive_minimum`
    pub exclusive_minimum: bool,
    /// `exclusive_maximum`
    pub exclusive_maximum: bool,
    /// `multiple_of`
    pub multiple_of: Option<f64>,
}

impl Bounds {
    /// No constraint.
    pub const NONE: Self = Self {
        minimum: None,
        maximum: None,
        exclusive_minimum: false,
        exclusive_maximum: false,
        multiple_of: None,
    };
}

/// The least and the greatest size of a value, by one [`Measure`].
#[derive(Clone, Copy, Debug)]
pub struct Sizes {
    /// The least, if there is a bound.
    pub min: Option<i64>,
    /// The greatest, if there is a bound.
    pub max: Option<i64>,
}

/// What a pair of `min_` and `max_` markers counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// A string's characters.
    Length,
    /// A list's items.
    Items,
    /// An object's fields or a map's entries.
    Properties,
}

impl Measure {
    /// All three.
    pub const ALL: [Self; 3] = [Self::Length, Self::Items, Self::Properties];

    /// What follows `min_` and `max_` in the markers' names.
    pub const fn suffix(self) -> &'static str {
        match self {
            Self::Length => "length",
            Self::Items => "items",
            Self::Properties => "properties",
        }
    }
}
