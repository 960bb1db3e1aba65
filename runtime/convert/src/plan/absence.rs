//! What to do when a field that both sides have is absent.
//!
//! Where Rust fills in a value, the walk converts that in the field's stead, and leaves the result
//! out if absence means it in the other version too. An `Option` has no value to convert. Against a
//! side that is no `Option`, or that flattens it, it gets a lossy plan.
//!
//! A field with a default stays absent. The server fills in every complete object, so one that
//! lacks it is what an apply is pruning, and a field that conversion puts back is never removed.

use crdsmith_rules::presence::{Absent, Written};
use crdsmith_schema::shape::{Field, Lit, Ref, Shape};
use crdsmith_schema::value::{apply_defaults_within, check};
use crdsmith_schema::with::{SIDES, Side};
use serde_json::{Map, Value};

use super::model::{Absence, Blank, Plan, Unset};
use crate::canonical::is_zero;
use crate::pair::Pair;
use crate::wire::{filled_default, same_meaning};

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

fn empty_object() -> Value {
    Value::Object(Map::new())
}

/// Whether the type of a flattened field has a value that writes no key.
fn can_be_keyless(field: &'static Field) -> bool {
    let shape = field.content();
    if shape.zero().is_some() {
        return true;
    }
    let schema = crdsmith_schema::build::of(Ref::new(shape));
    check(&schema, &empty_object()).findings.is_empty()
}

/// A field that both sides have, and what its absence means on each.
pub(super) struct Absences {
    fields: Pair<&'static Field>,
    meanings: Pair<Meaning>,
}

impl Absences {
    /// `is_defaulted` tells whether the server fills in the defaults of a side's object.
    pub(super) fn of(fields: Pair<&'static Field>, is_defaulted: Pair<bool>) -> Self {
        let meanings = Pair::from_fn(|side| match Meaning::of(fields[side]) {
            Meaning::Default(value) if !is_defaulted[side] => Meaning::Implied(value),
            meaning => meaning,
        });
        Self { fields, meanings }
    }

    fn is_none(&self, side: Side) -> bool {
        matches!(self.meanings[side], Meaning::None)
    }

    /// What each side makes of no value, if `None` and `Some` need care. `content` is the plan of
    /// what the field holds.
    pub(super) fn blanks(&self, content: &Plan) -> Option<Pair<Blank>> {
        let is_flattened = self.fields.map(Field::is_flattened);
        let needs_care = match SIDES.map(|side| self.is_none(side)) {
            [false, false] => false,
            [true, true] if is_flattened.spoke && is_flattened.hub && content.is_same() => false,
            [true, true] => {
                let may_vanish = |side| is_flattened[side] && can_be_keyless(self.fields[side]);
                SIDES.into_iter().any(may_vanish)
            }
            _ => true,
        };
        if !needs_care {
            return None;
        }
        Some(Pair::new(self.blank(Side::Spoke)?, self.blank(Side::Hub)?))
    }

    fn blank(&self, side: Side) -> Option<Blank> {
        let field = self.fields[side];
        let unset = match &self.meanings[side] {
            Meaning::Incomplete => return None,
            Meaning::None => Unset::None,
            Meaning::Default(default) => Unset::Default(default.clone()),
            Meaning::Implied(value) if is_zero(value) && omits_its_zero(field) => {
                Unset::Zero(value.clone())
            }
            Meaning::Implied(value) => Unset::Implied(value.clone()),
            Meaning::Keyless if !defaults_of_keys(field.content()).is_empty() => {
                Unset::Implied(empty_object())
            }
            Meaning::Keyless => Unset::Zero(empty_object()),
            Meaning::Unknown => Unset::Zero(zero_of(field)?),
        };
        let is_flattened = field.is_flattened();
        Some(Blank {
            unset,
            is_flattened,
        })
    }

    /// For a field whose plan has these `blanks`. That plan sees `None` as null, and an absent zero
    /// too, which stands for `None`.
    pub(super) fn beside_option(&self, blanks: &Pair<Blank>) -> Pair<Absence> {
        Pair::from_fn(|side| Absence {
            stands_for: match &blanks[side].unset {
                Unset::None | Unset::Zero(_) => Some(Value::Null),
                Unset::Implied(value) => Some(value.clone()),
                Unset::Default(_) => None,
            },
            left_out: None,
            null_is_absent: self.null_is_absent(side),
            stray_defaults: stray_defaults(self.fields[side]),
        })
    }

    /// For any other field, whose values convert by `plan`.
    pub(super) fn beside_value(&self, plan: &Plan, has_with: bool) -> Pair<Absence> {
        let mut absence = Pair::from_fn(|side| Absence {
            stands_for: self.stands_for(side, has_with),
            left_out: self.left_out(side, has_with),
            null_is_absent: self.null_is_absent(side),
            stray_defaults: stray_defaults(self.fields[side]),
        });
        for side in SIDES {
            if plan.is_same()
                && let Some(value) = &absence[side].stands_for
                && let Some(left_out) = &absence[!side].left_out
                && same_meaning(self.fields[!side].content(), value, left_out)
            {
                absence[side].stands_for = None;
            }
        }
        absence
    }

    fn stands_for(&self, side: Side, has_with: bool) -> Option<Value> {
        let other_needs_a_value = matches!(
            self.meanings[!side],
            Meaning::Incomplete | Meaning::Default(_)
        );
        match &self.meanings[side] {
            // A `with` module takes the field's whole type, so `None` is its own business.
            Meaning::None if has_with => Some(Value::Null),
            Meaning::Implied(value) => Some(value.clone()),
            Meaning::Keyless => Some(empty_object()),
            // `gen-crds` warns of this guess.
            Meaning::Unknown if has_with || other_needs_a_value => zero_of(self.fields[side]),
            Meaning::Incomplete | Meaning::Default(_) | Meaning::None | Meaning::Unknown => None,
        }
    }

    /// A default is never left out: the server fills in none after a conversion, and rules and
    /// clients count on it.
    fn left_out(&self, side: Side, has_with: bool) -> Option<Value> {
        match (&self.meanings[side], &self.meanings[!side]) {
            (Meaning::Implied(value), _) => Some(value.clone()),
            (Meaning::Keyless, Meaning::Keyless) => None,
            (Meaning::Keyless, _) => Some(empty_object()),
            (Meaning::Unknown, _) if has_with => zero_of(self.fields[side]),
            _ => None,
        }
    }

    /// Whether a null must not pass to the other side, which may not decode it.
    fn null_is_absent(&self, side: Side) -> bool {
        let is_none_alone = self.is_none(side) && !self.is_none(!side);
        is_none_alone || self.fields[side].declared().null_is_absent
    }
}

fn zero_of(field: &Field) -> Option<Value> {
    field.content().zero().map(Lit::to_json)
}

/// Whether Rust leaves the field out when it has the value that this implies. An `Option` has a
/// `None` of its own, for which no zero can stand.
fn omits_its_zero(field: &Field) -> bool {
    let written = field.declared().written;
    !field.is_option() && matches!(written, Written::UnlessImplied | Written::UnlessSkipped)
}

/// The default of each of a type's keys that has one.
fn defaults_of_keys(shape: &'static Shape) -> Map<String, Value> {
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

fn stray_defaults(field: &'static Field) -> Map<String, Value> {
    if field.is_flattened() && field.is_option() && !leaves_defaults_to_rust(field) {
        return defaults_of_keys(field.content());
    }
    Map::new()
}
