//! What to do when a field that both sides have is absent.
//!
//! Where Rust fills in a value, the walk converts that in the field's stead, and leaves the result
//! out if absence means it in the other version too. An `Option` has no value to convert. Against a
//! side that is no `Option`, or that flattens it, it gets a lossy plan.
//!
//! A field with a default stays absent. The server fills in every complete object, so one that
//! lacks it is what an apply is pruning, and a field that conversion puts back is never removed.

use crdsmith_schema::shape::Field;
use crdsmith_schema::with::{SIDES, Side};
use serde_json::Value;

use super::meaning::{
    Meaning, can_be_keyless, defaults_of_keys, empty_object, omits_its_zero, stray_defaults,
    writes_null, zero_of,
};
use super::model::{Absence, Blank, NullResult, Plan, Unset};
use crate::canonical::is_zero;
use crate::pair::Pair;
use crate::wire::{may_be_omitted, same_meaning};

/// A field that both sides have, and what its absence means on each.
pub(super) struct Absences {
    fields: Pair<&'static Field>,
    meanings: Pair<Meaning>,
    /// The value of `or`, for each side that needs it.
    stand_ins: Pair<Option<Value>>,
}

impl Absences {
    /// `is_defaulted` tells whether the server fills in the defaults of a side's object.
    pub(super) fn of(
        fields: Pair<&'static Field>,
        is_defaulted: Pair<bool>,
        stand_ins: Pair<Option<Value>>,
    ) -> Self {
        Self {
            fields,
            meanings: Pair::from_fn(|side| Meaning::in_object(fields[side], is_defaulted[side])),
            stand_ins,
        }
    }

    /// What a side has when the other has no value, if the server or Rust would write that.
    pub(super) fn filler(&self, side: Side) -> Option<Value> {
        match &self.meanings[side] {
            Meaning::Default(default) => Some(default.clone()),
            Meaning::Implied(value) if !may_be_omitted(self.fields[side]) => Some(value.clone()),
            _ => self.stand_ins[side].clone(),
        }
    }

    pub(super) fn is_none(&self, side: Side) -> bool {
        matches!(self.meanings[side], Meaning::None)
    }

    /// What each side makes of no value, if `None` and `Some` need care. `content` is the plan of
    /// what the field holds.
    pub(super) fn blanks(&self, content: &Plan) -> Option<Pair<Blank>> {
        let is_flattened = self.fields.map(Field::is_flattened);
        let needs_care = match SIDES.map(|side| self.is_none(side)) {
            [false, false] => writes_null(self.fields.spoke) != writes_null(self.fields.hub),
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
        self.blank_beside(side, self.is_none(!side))
    }

    /// `has_none` tells whether the other side has a way to give no value.
    pub(super) fn blank_beside(&self, side: Side, has_none: bool) -> Option<Blank> {
        let field = self.fields[side];
        // Only a `None` that is absent can stand for a zero.
        let as_zero = if has_none {
            Unset::Zero
        } else {
            Unset::Implied
        };
        let unset = match &self.meanings[side] {
            Meaning::Incomplete => Unset::Default(self.stand_ins[side].clone()?),
            Meaning::None => Unset::None,
            Meaning::Default(default) => Unset::Default(default.clone()),
            Meaning::Implied(value) if is_zero(value) && omits_its_zero(field) => {
                as_zero(value.clone())
            }
            Meaning::Implied(value) => Unset::Implied(value.clone()),
            Meaning::Keyless if !defaults_of_keys(field.content()).is_empty() => {
                Unset::Implied(empty_object())
            }
            Meaning::Keyless => as_zero(empty_object()),
            Meaning::Unknown => as_zero(zero_of(field)?),
        };
        Some(Blank {
            unset,
            is_flattened: field.is_flattened(),
            writes_null: writes_null(field),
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
            omitted_default: self.meanings[side].omitted_default(self.fields[side]),
            left_out: None,
            null_result: match blanks[side].unset {
                _ if blanks[side].writes_null => NullResult::Written,
                Unset::None => NullResult::AsItCame,
                _ => NullResult::LeftOut,
            },
            null_is_absent: self.null_is_absent(side),
            stray_defaults: stray_defaults(self.fields[side]),
        })
    }

    /// For any other field, whose values convert by `plan`.
    pub(super) fn beside_value(&self, plan: &Plan, has_with: bool) -> Pair<Absence> {
        let mut absence = Pair::from_fn(|side| Absence {
            stands_for: self.stands_for(side, has_with),
            omitted_default: self.meanings[side].omitted_default(self.fields[side]),
            left_out: self.left_out(side, has_with),
            null_result: if has_with && writes_null(self.fields[side]) {
                NullResult::Written
            } else {
                NullResult::AsItCame
            },
            null_is_absent: self.null_is_absent(side),
            stray_defaults: stray_defaults(self.fields[side]),
        });
        if !plan.is_same() {
            return absence;
        }
        for side in SIDES {
            let shape = self.fields[!side].content();
            if let Some(left_out) = absence[!side].left_out.clone() {
                absence[side]
                    .stands_for
                    .take_if(|value| same_meaning(shape, value, &left_out));
            }
            if let Meaning::Implied(filled) | Meaning::Default(filled) = &self.meanings[!side] {
                absence[side]
                    .omitted_default
                    .take_if(|value| same_meaning(shape, value, filled));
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
