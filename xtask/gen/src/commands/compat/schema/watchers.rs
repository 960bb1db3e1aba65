//! Finds the keywords of a node that may refuse an object once a value below it is swapped.
//!
//! A swap can sway a constraint towards passing, towards refusing, both ways or not at all. A field
//! that appears sways `required` one way and `maxProperties` the other. `allOf` and `anyOf` pass
//! the sway of their branches on, `not` turns it round, and in a `oneOf` either way may refuse.

use std::ops::BitOr;

use crdsmith_rules::markers::Key;
use crdsmith_schema::openapi::{Schema, SchemaExt};
use serde_json::Value;

use super::shift::{Step, Swap};
use super::trial::passes;

/// The keywords of `node` that may refuse what they accepted, after a swap at the end of `steps`.
/// `may_exceed` says that an object can have more fields than its `maxProperties`.
pub fn refusing(node: &Schema, may_exceed: bool, steps: &[Step], swap: &Swap) -> Vec<&'static str> {
    if swap.before == swap.after {
        return Vec::new();
    }
    let is_own_field = matches!(steps, [Step::Field(_) | Step::Values]);
    let gains_a_field = is_own_field && swap.before.is_none();
    let loses_a_field = is_own_field && swap.after.is_none();
    let can_fall_short = |min: i64| (node.required().len() as i64) < min;

    let mut keys = Vec::new();
    if !node.members().is_empty() {
        keys.push(Key::EnumValues);
    }
    if gains_a_field && may_exceed {
        keys.push(Key::MaxProperties);
    }
    if loses_a_field && node.min_properties.is_some_and(can_fall_short) {
        keys.push(Key::MinProperties);
    }
    keys.extend(identity(node, steps, swap));
    for (key, sway) in combinators(node, steps, swap) {
        if sway.to_refuse {
            keys.push(key);
        }
    }
    let mut keywords: Vec<_> = keys.into_iter().map(Key::keyword).collect();
    if loses_a_field && requires(node, &steps[0]) {
        keywords.push("required");
    }
    keywords
}

/// The keyword by which two items of a list, which differed, may now count as the same.
fn identity(list: &Schema, steps: &[Step], swap: &Swap) -> Option<Key> {
    // Only a value that another item could have had of its own makes two alike.
    let could_be_given = swap.after.as_ref().is_some_and(|after| !after.is_null());
    if !could_be_given || swap.is_new_field {
        return None;
    }
    match (list.list_type(), steps) {
        ("set", _) => Some(Key::ListType),
        ("map", [Step::Items]) => Some(Key::ListMapKey),
        ("map", [Step::Items, Step::Field(name)]) if list.list_map_keys().contains(name) => {
            Some(Key::ListMapKey)
        }
        _ => None,
    }
}

/// How a swap may change a verdict.
#[derive(Clone, Copy, Default)]
struct Sway {
    to_pass: bool,
    to_refuse: bool,
}

impl Sway {
    const BOTH: Self = Self {
        to_pass: true,
        to_refuse: true,
    };

    /// The sway of a test that depends on the swapped value alone.
    fn of(swap: &Swap, test: impl Fn(Option<&Value>) -> bool) -> Self {
        let passed = test(swap.before.as_ref());
        let passes = test(swap.after.as_ref());
        Self {
            to_pass: !passed && passes,
            to_refuse: passed && !passes,
        }
    }

    fn reversed(self) -> Self {
        Self {
            to_pass: self.to_refuse,
            to_refuse: self.to_pass,
        }
    }
}

impl BitOr for Sway {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            to_pass: self.to_pass || other.to_pass,
            to_refuse: self.to_refuse || other.to_refuse,
        }
    }
}

/// The sway of each combinator of `node`.
fn combinators(node: &Schema, steps: &[Step], swap: &Swap) -> [(Key, Sway); 4] {
    let of_all = |branches: &Option<Vec<Schema>>| {
        let sways = branches.iter().flatten().map(|it| branch(it, steps, swap));
        sways.fold(Sway::default(), Sway::bitor)
    };
    let one_of = of_all(&node.one_of);
    let negated = node.not.as_ref().map(|not| branch(not, steps, swap));
    [
        (Key::AllOf, of_all(&node.all_of)),
        (Key::AnyOf, of_all(&node.any_of)),
        (Key::OneOf, one_of | one_of.reversed()),
        (Key::Not, negated.unwrap_or_default().reversed()),
    ]
}

/// The sway of a combinator's branch, or of a part of one.
fn branch(node: &Schema, steps: &[Step], swap: &Swap) -> Sway {
    let Some((step, rest)) = steps.split_first() else {
        return Sway::of(swap, |value| passes(node, value));
    };
    let mut sway = Sway::default();
    if let [Step::Field(name)] = steps {
        let test = |value: Option<&Value>| match node.child(name) {
            _ if value.is_none() => !requires(node, step),
            Some(field) => passes(field, value),
            None => !node.forbids_other_fields(),
        };
        // The branch refuses either way, whatever else it says.
        if !test(swap.before.as_ref()) && !test(swap.after.as_ref()) {
            return sway;
        }
        sway = Sway::of(swap, test);
    } else {
        for part in parts(node, step) {
            sway = sway | branch(part, rest, swap);
        }
    }
    if rest.is_empty() {
        let presence = Sway::of(swap, |value| value.is_some());
        if node.min_properties.is_some() || (*step == Step::Values && requires(node, step)) {
            sway = sway | presence;
        }
        if node.max_properties.is_some() || node.forbids_other_fields() {
            sway = sway | presence.reversed();
        }
    }
    if !node.members().is_empty() {
        return Sway::BOTH;
    }
    let nested = combinators(node, steps, swap).map(|(_, sway)| sway);
    nested.into_iter().fold(sway, Sway::bitor)
}

/// The schemas in `node` that may apply to the value at `step`.
fn parts<'a>(node: &'a Schema, step: &Step) -> Vec<&'a Schema> {
    match step {
        Step::Field(name) => Vec::from_iter(node.child(name)),
        Step::Items => Vec::from_iter(node.items()),
        Step::Values => {
            let fields = node.fields().map(|(_, field)| field);
            fields.chain(node.values()).collect()
        }
    }
}

fn requires(node: &Schema, step: &Step) -> bool {
    match step {
        Step::Field(name) => node.required().contains(name),
        Step::Items => false,
        Step::Values => node.required().iter().any(|it| node.field(it).is_none()),
    }
}
