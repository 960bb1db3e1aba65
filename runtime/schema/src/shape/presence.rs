//! A field's presence, with what its type adds and with the value that its absence stands for.
//!
//! The macro stores what a field declares. Here the field's type completes that: an `Option` may be
//! absent, and a `default` on the type is the field's too.

use crdsmith_rules::markers::Key;
use crdsmith_rules::presence::Absent;
use serde_json::Value;

use super::{Body, Field, Fill, Item, Lit, Shape, find};

/// Newtypes and flattened structs are followed this deep. Only a recursive type, which is an error,
/// goes deeper.
const DEPTH: usize = 32;

/// The presence of a field that has a shape.
pub type Presence = crdsmith_rules::presence::Presence<AbsentValue>;

/// The value that an absent field stands for.
#[derive(Clone, Copy)]
pub enum AbsentValue {
    /// The value of a `default` marker, on the field or on its type.
    Stated(&'static Lit),
    /// The zero of this type. Finding it may mean a walk over the type, so it waits to be asked
    /// for.
    ZeroOf(&'static Shape),
}

impl AbsentValue {
    /// The value on the wire, unless the shape doesn't tell.
    pub const fn lit(self) -> Option<&'static Lit> {
        match self {
            Self::Stated(lit) => Some(lit),
            Self::ZeroOf(shape) => shape.zero(),
        }
    }
}

/// Runs the user's code, which may count on what only the operator has. If it panics, the value is
/// merely unknown.
pub(crate) fn run(fill: Fill) -> Option<serde_json::Result<Value>> {
    std::panic::catch_unwind(fill).ok()
}

impl Field {
    /// Whether its key may be absent, and what the field then is.
    pub const fn presence(&self) -> Presence {
        let zero = AbsentValue::ZeroOf(self.content());
        self.declared().with_type(self.absent_by_type(), zero)
    }

    /// What Rust decodes when the field is absent and the schema has no default for it: the real
    /// `Default` of its type or of its struct, as JSON. Null stands for `None`.
    ///
    /// It is `None` for a field that implies no value, and for the few whose value can't be seen,
    /// such as a generic type's `Default`.
    pub fn implied_value(&self) -> Option<Value> {
        if self.declared().absent != Absent::Implied(()) {
            return None;
        }
        match self.fill {
            Some(fill) => run(fill)?.ok(),
            None if self.is_option() => Some(Value::Null),
            None => self.shape.get().std_default(),
        }
    }

    /// As [`Self::presence`], but for all the keys that the field writes, which is what conversion
    /// pairs. A flattened field has no key of its own, and can be absent if each of its keys can.
    /// And a newtype of an `Option` pairs as any newtype does: no `None` of it is ever kept.
    pub const fn presence_of_keys(&self) -> Presence {
        self.presence_of_keys_within(DEPTH)
    }

    const fn presence_of_keys_within(&self, depth: usize) -> Presence {
        let by_type = match self.absent_by_type() {
            Absent::None if !self.is_option() => Absent::Invalid,
            by_type => by_type,
        };
        let zero = AbsentValue::ZeroOf(self.content());
        let mut presence = self.declared().with_type(by_type, zero);
        if self.is_flattened()
            && matches!(presence.absent, Absent::Invalid)
            && self.content().zero_within(depth).is_some()
        {
            presence.absent = Absent::Implied(zero);
        }
        presence
    }

    /// Looks through `Option`s and newtypes. The outermost default wins, and any default wins over
    /// `None`.
    const fn absent_by_type(&self) -> Absent<AbsentValue> {
        let mut is_option = self.is_option();
        let mut default = find(self.markers, Key::Default);
        let mut shape = self.shape.get();
        let mut depth = DEPTH;
        while default.is_none() && depth > 0 {
            depth -= 1;
            match shape {
                Shape::Option(inner) => {
                    is_option = true;
                    shape = inner.get();
                }
                Shape::Item(item) => {
                    default = find(item.markers, Key::Default);
                    let Body::Newtype(content) = item.body else {
                        break;
                    };
                    if default.is_none() {
                        default = find(content.markers, Key::Default);
                    }
                    is_option |= content.is_option();
                    shape = content.shape.get();
                }
                _ => break,
            }
        }
        match default {
            Some(marker) => Absent::Defaulted(AbsentValue::Stated(&marker.value)),
            None if is_option => Absent::None,
            None if depth == 0 || shape.is_unseen() => Absent::Unknown,
            None => Absent::Invalid,
        }
    }
}

impl Shape {
    /// The `Default` of one of std's types, which is its zero.
    fn std_default(&self) -> Option<Value> {
        match self {
            Self::Item(_) => None,
            Self::Any => Some(Value::Null),
            _ => self.zero().map(Lit::to_json),
        }
    }

    /// The wire's `false`, `0`, `""`, `[]` or `{}`, if that is a value of this type.
    pub const fn zero(&self) -> Option<&'static Lit> {
        self.zero_within(DEPTH)
    }

    const fn zero_within(&self, depth: usize) -> Option<&'static Lit> {
        match self {
            Self::Bool => Some(&Lit::Bool(false)),
            Self::Int { .. } | Self::Float { .. } => Some(&Lit::Int(0)),
            Self::Str => Some(&Lit::Str("")),
            Self::List { len: None, .. } => Some(&Lit::List(&[])),
            Self::Map { .. } => Some(&Lit::Map(&[])),
            Self::Item(Item { body, .. }) if depth > 0 => match body {
                Body::Newtype(content) => content.shape.get().zero_within(depth - 1),
                Body::Struct(fields) if can_be_empty_within(fields, depth - 1) => {
                    Some(&Lit::Map(&[]))
                }
                _ => None,
            },
            _ => None,
        }
    }
}

/// Whether `{}` gives all these fields a value.
pub const fn can_be_empty(fields: &[Field]) -> bool {
    can_be_empty_within(fields, DEPTH)
}

const fn can_be_empty_within(mut fields: &[Field], depth: usize) -> bool {
    while let [field, later @ ..] = fields {
        if let Absent::Invalid = field.presence_of_keys_within(depth).on_the_server() {
            return false;
        }
        fields = later;
    }
    true
}
