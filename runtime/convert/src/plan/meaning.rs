//! What the absence of one field means in its own version, to Rust and to the server.

use crdsmith_rules::markers::Key;
use crdsmith_rules::presence::Absent;
use crdsmith_schema::shape::view::View;
use crdsmith_schema::shape::{Field, Lit, Ref, Shape};
use crdsmith_schema::value::{apply_defaults_within, check};
use serde_json::{Map, Value};

use crate::wire::{default_of, filled_default, may_be_omitted};

/// What a field's absence means in one version.
pub(crate) enum Meaning {
    /// Nothing: the object is incomplete.
    Incomplete,
    None,
    /// Rust fills in this value, and the server does not.
    Implied(Value),
    /// The server fills in this value.
    Default(Value),
    /// It is flattened, and each of its own fields may be absent.
    Keyless,
    /// Rust fills in a value that can't be seen.
    Unknown,
}

impl Meaning {
    /// `is_defaulted` tells whether the server fills in the defaults of the field's object.
    pub(super) fn in_object(field: &'static Field, is_defaulted: bool) -> Self {
        match Self::of(field) {
            Self::Default(value) if !is_defaulted => Self::Implied(value),
            meaning => meaning,
        }
    }

    /// What Rust means by leaving out a field that has a default, as it does an `optional` one whose
    /// type has that.
    pub(super) fn omitted_default(&self, field: &Field) -> Option<Value> {
        let Self::Default(default) = self else {
            return None;
        };
        let is_omitted = may_be_omitted(field) && !field.is_option();
        is_omitted.then(|| field.implied_value().unwrap_or_else(|| default.clone()))
    }

    /// What Rust takes the absent field for, with null for `None`.
    pub(super) fn value(&self, field: &Field) -> Option<Value> {
        match self {
            Self::Incomplete => None,
            Self::None => Some(Value::Null),
            Self::Implied(value) | Self::Default(value) => Some(value.clone()),
            Self::Keyless => Some(empty_object()),
            Self::Unknown => zero_of(field),
        }
    }

    pub(crate) fn of(field: &'static Field) -> Self {
        if field.is_flattened() && !field.is_option() {
            return if can_be_keyless(field) {
                Self::Keyless
            } else {
                Self::Incomplete
            };
        }
        match field.presence_of_keys().on_the_server() {
            Absent::Invalid => Self::Incomplete,
            Absent::Defaulted(_) => filled_default(field).map_or(Self::None, Self::Default),
            // A struct's own default may have `Some` here.
            Absent::None => match field.implied_value() {
                Some(value) if !value.is_null() => Self::Implied(value),
                _ => Self::None,
            },
            Absent::Implied(_) | Absent::Unknown => {
                field.implied_value().map_or(Self::Unknown, Self::Implied)
            }
        }
    }
}

pub(super) fn empty_object() -> Value {
    Value::Object(Map::new())
}

/// Whether the type of a flattened field has a value that writes no key.
pub(super) fn can_be_keyless(field: &'static Field) -> bool {
    let shape = field.content();
    if shape.zero().is_some() {
        return true;
    }
    let schema = crdsmith_schema::build::of(Ref::new(shape));
    check(&schema, &empty_object()).findings.is_empty()
}

pub(super) fn zero_of(field: &Field) -> Option<Value> {
    field.content().zero().map(Lit::to_json)
}

/// Whether Rust leaves the field out when it has the value that this implies. An `Option` has a
/// `None` of its own, for which no zero can stand.
pub(super) fn omits_its_zero(field: &Field) -> bool {
    !field.is_option() && may_be_omitted(field)
}

/// Whether it is an `Option` whose `None` is a null, since its absence is its default.
pub(super) fn writes_null(field: &'static Field) -> bool {
    field.is_option() && default_of(field).is_some() && View::of_field(field).has(Key::Nullable)
}

/// The default of each of a type's keys that has one.
pub(super) fn defaults_of_keys(shape: &'static Shape) -> Map<String, Value> {
    let schema = crdsmith_schema::build::of(Ref::new(shape));
    let mut filled = empty_object();
    apply_defaults_within(&schema, &mut filled, usize::MAX);
    match filled {
        Value::Object(defaults) => defaults,
        _ => Map::new(),
    }
}

/// Whether the schema leaves the defaults of a flattened field's keys to Rust. It must for an
/// `Option` that they would make a `Some`.
pub(super) fn leaves_defaults_to_rust(field: &'static Field) -> bool {
    field.is_option() && can_be_keyless(field)
}

pub(super) fn stray_defaults(field: &'static Field) -> Map<String, Value> {
    if field.is_flattened() && field.is_option() && !leaves_defaults_to_rust(field) {
        return defaults_of_keys(field.content());
    }
    Map::new()
}
