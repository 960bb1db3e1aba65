//! The bounds of a number.
//!
//! They would be plain markers but for their exclusive flags. The tighter bound holds, and a flag
//! goes with the bound that it stands beside.

use crdsmith_rules::markers::Key;

use super::application::Application;

/// One end of a node's range, and what the list of markers says of it.
struct End<'a> {
    bound: &'a mut Option<f64>,
    exclusive: &'a mut Option<bool>,
    /// Whether a new bound admits more than an old one.
    is_looser: fn(new: f64, old: f64) -> bool,
    states_bound: bool,
    states_flag: bool,
}

/// `minimum` or `exclusive_minimum`.
pub fn lower(application: &mut Application<'_>) {
    let end = End {
        states_bound: application.sibling(Key::Minimum).is_some(),
        states_flag: application.sibling(Key::ExclusiveMinimum).is_some(),
        is_looser: |new, old| new < old,
        bound: &mut application.schema.minimum,
        exclusive: &mut application.schema.exclusive_minimum,
    };
    if end.tighten(application.marker.value.number()) {
        application.claim_keyword();
    }
}

/// `maximum` or `exclusive_maximum`.
pub fn upper(application: &mut Application<'_>) {
    let end = End {
        states_bound: application.sibling(Key::Maximum).is_some(),
        states_flag: application.sibling(Key::ExclusiveMaximum).is_some(),
        is_looser: |new, old| new > old,
        bound: &mut application.schema.maximum,
        exclusive: &mut application.schema.exclusive_maximum,
    };
    if end.tighten(application.marker.value.number()) {
        application.claim_keyword();
    }
}

impl End<'_> {
    /// Applies a new bound, or with `None` the flag. It gives `false` if the type's is tighter.
    fn tighten(self, new: Option<f64>) -> bool {
        let flag = self.states_flag.then_some(true);
        let Some(new) = new else {
            // A bound beside the flag sets them both.
            if !self.states_bound {
                *self.exclusive = flag;
            }
            return true;
        };
        match *self.bound {
            Some(old) if (self.is_looser)(new, old) => return false,
            Some(old) if new == old => *self.exclusive = self.exclusive.or(flag),
            _ => {
                *self.bound = Some(new);
                *self.exclusive = flag;
            }
        }
        true
    }
}
