//! What to do when a field that both sides have is absent.
//!
//! Mostly it stays absent. But absence may mean `None` on one side, and a zero or a default on the
//! other. The walk then converts a value in its stead, so that the meaning stays.

use crdsmith_rules::presence::Absent;
use crdsmith_schema::shape::presence::AbsentValue;
use crdsmith_schema::shape::{Field, Lit};
use crdsmith_schema::with::{SIDES, Side};
use serde_json::Value;

use super::model::OptionClash;
use crate::pair::Pair;

pub(super) struct Absence {
    /// As in `SharedField`.
    pub(super) when_absent: Pair<Option<Value>>,
    /// As in `SharedField`.
    pub(super) left_out: Pair<Option<Value>>,
    /// The side that alone has an `Option`, if the other can't tell two of its values apart.
    pub(super) option_clash: Option<(Side, OptionClash)>,
}

impl Absence {
    /// `has_with` says that a `with` module converts the field. That takes the field's whole type,
    /// so it is called on an absent field too, and `None` is its own business.
    pub(super) fn between(fields: Pair<&'static Field>, has_with: bool) -> Self {
        Self::decide(&fields.map(Meaning::of), has_with)
    }

    fn decide(meanings: &Pair<Meaning>, has_with: bool) -> Self {
        let mut when_absent =
            Pair::from_fn(|side| meanings[side].when_absent(&meanings[!side], has_with));
        let left_out = Pair::from_fn(|side| meanings[side].left_out(&meanings[!side], has_with));
        let mut option_clash = None;
        for side in SIDES {
            if !has_with && let Some(clash) = meanings[side].option_clash(&meanings[!side]) {
                // An absent field must reach the lossy plan: to keep `None`, or to restore `Some`.
                let absent_side = match clash {
                    OptionClash::NoneAsDefault(_) => side,
                    OptionClash::ZeroAsNone(_) | OptionClash::EmptyAsNone => !side,
                };
                when_absent[absent_side] = Some(Value::Null);
                option_clash = Some((side, clash));
            }
        }
        Self {
            when_absent,
            left_out,
            option_clash,
        }
    }
}

/// What the server fills the field with.
pub(super) fn default_of(field: &Field) -> Option<Value> {
    field.presence().default()?.lit().map(Lit::to_json)
}

/// What a field's absence means in one version.
struct Meaning {
    absent: Absent<AbsentValue>,
    /// The `false`, `0`, `""`, `[]` or `{}` of its type, if that has one.
    zero: Option<Value>,
    is_flattened: bool,
}

impl Meaning {
    fn of(field: &'static Field) -> Self {
        Self {
            absent: field.presence_of_keys().on_the_server(),
            zero: field.content().zero().map(Lit::to_json),
            is_flattened: field.is_flattened(),
        }
    }

    fn is_none(&self) -> bool {
        matches!(self.absent, Absent::None)
    }

    /// Rust fills in the zero, and the server leaves the field out.
    fn is_zero(&self) -> bool {
        matches!(self.absent, Absent::Implied(_) | Absent::Unknown)
    }

    /// A stored object always has the field.
    fn needs_a_value(&self) -> bool {
        matches!(self.absent, Absent::Invalid | Absent::Defaulted(_))
    }

    /// What to convert when the field is absent here.
    fn when_absent(&self, other: &Self, has_with: bool) -> Option<Value> {
        if self.is_none() && has_with {
            return Some(Value::Null);
        }
        // A flattened field may have no keys of its own, and still have values to restore.
        if self.is_flattened || (self.is_zero() && (has_with || other.needs_a_value())) {
            return self.zero.clone();
        }
        None
    }

    /// The result that is not written here, when the other side had nothing either.
    fn left_out(&self, other: &Self, has_with: bool) -> Option<Value> {
        if self.is_zero() && (has_with || other.is_flattened) {
            return self.zero.clone();
        }
        None
    }

    /// If the field is an `Option` here, which two of its values the other side takes for one.
    fn option_clash(&self, other: &Self) -> Option<OptionClash> {
        if !self.is_none() || self.is_flattened {
            return None;
        }
        if other.is_flattened && other.zero.is_some() {
            return Some(OptionClash::EmptyAsNone);
        }
        if let Absent::Defaulted(AbsentValue::Stated(default)) = other.absent {
            return Some(OptionClash::NoneAsDefault(default.to_json()));
        }
        if other.is_zero() {
            return other.zero.clone().map(OptionClash::ZeroAsNone);
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use crdsmith_schema::shape::Shape;
    use serde_json::json;

    use super::*;

    const OPTIONAL: Absent<AbsentValue> = Absent::Implied(AbsentValue::ZeroOf(&Shape::Bool));
    const DEFAULTED: Absent<AbsentValue> = Absent::Defaulted(AbsentValue::Stated(&Lit::Bool(true)));

    /// For a field that is a `bool`.
    fn decide(spoke: Absent<AbsentValue>, hub: Absent<AbsentValue>, has_with: bool) -> Absence {
        let meanings = Pair::new(spoke, hub).map(|absent| Meaning {
            absent,
            zero: Some(json!(false)),
            is_flattened: false,
        });
        Absence::decide(&meanings, has_with)
    }

    #[test]
    fn a_zero_is_spelt_out_only_for_a_side_that_needs_a_value() {
        for needy in [Absent::Invalid, DEFAULTED] {
            let absence = decide(OPTIONAL, needy, false);
            assert_eq!(absence.when_absent.spoke, Some(json!(false)));
            assert_eq!(absence.when_absent.hub, None);
        }
        assert_eq!(decide(OPTIONAL, OPTIONAL, false).when_absent.spoke, None);
    }

    #[test]
    fn none_is_kept_against_a_default() {
        let absence = decide(Absent::None, DEFAULTED, false);
        assert!(matches!(
            absence.option_clash,
            Some((Side::Spoke, OptionClash::NoneAsDefault(Value::Bool(true))))
        ));
        assert_eq!(absence.when_absent.spoke, Some(Value::Null));
    }

    #[test]
    fn some_zero_is_restored_when_the_optional_side_is_absent() {
        let absence = decide(OPTIONAL, Absent::None, false);
        assert!(matches!(
            absence.option_clash,
            Some((Side::Hub, OptionClash::ZeroAsNone(Value::Bool(false))))
        ));
        assert_eq!(absence.when_absent.spoke, Some(Value::Null));
        assert_eq!(absence.when_absent.hub, None);
    }

    #[test]
    fn a_with_module_sees_what_rust_would() {
        let absence = decide(OPTIONAL, Absent::None, true);
        assert!(absence.option_clash.is_none());
        assert_eq!(absence.when_absent.spoke, Some(json!(false)));
        assert_eq!(absence.when_absent.hub, Some(Value::Null));
        assert_eq!(absence.left_out.spoke, Some(json!(false)));
    }
}
