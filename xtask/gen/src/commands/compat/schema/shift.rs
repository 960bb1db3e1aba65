//! The ways in which the same manifest becomes another value under the new schema.
//!
//! The server judges an object only after it has dropped nulls and filled in defaults. So a new
//! default, or a `null` that is now kept, changes what every constraint above it sees, though none
//! of them has changed. A new type or format does the same to rules.

use crdsmith_rules::facts::Kind;
use crdsmith_rules::markers::Key;
use crdsmith_schema::openapi::{Schema, SchemaExt};
use serde_json::Value;

use super::side::Side;
use super::site::Site;
use crate::check::cel::parsed_format;
use crate::check::{apply_defaults, prune};
use crate::commands::compat::change::{Change, Finding};

/// One step from a value to a part of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    Field(String),
    /// Any item of a list.
    Items,
    /// Any field that the old object kept without naming it.
    Values,
}

/// One value that is not what it was.
#[derive(Clone)]
pub struct Shift {
    /// Where the value is.
    pub site: Site,
    /// The way to it from the node that is being judged.
    pub steps: Vec<Step>,
    pub effect: Effect,
}

#[derive(Clone, PartialEq)]
pub enum Effect {
    /// Some objects get another value there.
    Swapped(Swap),
    /// Rules see the same JSON as another type.
    Retyped,
    /// Rules used to ignore the order of this list's items.
    Ordered,
}

/// What is at one place of an object. `None` is no value at all.
#[derive(Clone, PartialEq)]
pub struct Swap {
    pub cause: Cause,
    /// What the old schema judged.
    pub before: Option<Value>,
    /// What the new schema judges.
    pub after: Option<Value>,
    /// What the new schema finds in the stored object, which is `oldSelf` to a rule.
    pub stored: Option<Value>,
    /// The old schema had no such field, so no object has a value of its own for it.
    pub is_new_field: bool,
}

/// Which objects a [`Swap`] befalls.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    /// The manifest leaves the value out.
    LeftOut,
    /// The manifest has a `null` there.
    Null,
    /// The stored object lacks the value, and a client writes back what it has read.
    ReadBack,
}

impl Shift {
    /// A shift of the value at `site` itself.
    pub fn at(site: &Site, effect: Effect) -> Self {
        Self {
            site: site.clone(),
            steps: Vec::new(),
            effect,
        }
    }

    pub fn swap(&self) -> Option<&Swap> {
        match &self.effect {
            Effect::Swapped(swap) => Some(swap),
            Effect::Retyped | Effect::Ordered => None,
        }
    }

    /// Whether it leaves no value at the end of `steps`.
    pub fn empties(&self, steps: &[Step]) -> bool {
        self.steps == steps && self.swap().is_some_and(|swap| swap.after.is_none())
    }

    /// Whether `self` and `oldSelf` are still equal after it, if they were.
    pub fn keeps_equality(&self) -> bool {
        match &self.effect {
            Effect::Swapped(swap) => swap.after == swap.stored,
            Effect::Retyped => true,
            Effect::Ordered => false,
        }
    }

    /// The finding for a shift after which `watcher`, such as "the `oneOf` of `.spec`", may refuse.
    pub fn refused_by(&self, watcher: &str, version: &str) -> Finding {
        let (change, key) = match &self.effect {
            Effect::Swapped(swap) if swap.after == Some(Value::Null) => {
                (Change::NullRefused, Key::Nullable)
            }
            Effect::Swapped(_) => (Change::DefaultRefused, Key::Default),
            Effect::Retyped => (Change::RuleAffected, Key::Type),
            Effect::Ordered => (Change::RuleAffected, Key::ListType),
        };
        let what = self.effect.predicate();
        let predicate = format!("{what}, so {watcher} may refuse what was valid");
        self.site.keyword(key).finding(change, version, &predicate)
    }
}

impl Effect {
    fn predicate(&self) -> String {
        let swap = match self {
            Self::Swapped(swap) => swap,
            Self::Retyped => return "has another type in rules".to_owned(),
            Self::Ordered => return "is now compared in order".to_owned(),
        };
        let is_by_storage = swap.cause == Cause::ReadBack || swap.before == swap.after;
        match &swap.after {
            _ if is_by_storage => "has another default in the storage version".to_owned(),
            Some(Value::Null) => "now keeps a `null`".to_owned(),
            Some(default) => format!("now defaults to {default}"),
            None => "loses its default".to_owned(),
        }
    }
}

/// Makes `shifts` those of the node from which `step` leads to theirs.
pub fn lifted(mut shifts: Vec<Shift>, step: &Step) -> Vec<Shift> {
    for shift in &mut shifts {
        shift.steps.insert(0, step.clone());
    }
    shifts
}

/// How rules see the same value differently, if they do.
pub fn retyping(old: &Schema, new: &Schema) -> Option<Effect> {
    let is_unordered = |list: &Schema| matches!(list.list_type(), "set" | "map");
    if is_unordered(old) && !is_unordered(new) {
        return Some(Effect::Ordered);
    }
    let keeps_its_kind = match (old.value_kind(), new.value_kind()) {
        (Kind::Integer | Kind::String, Kind::IntOrString) => true,
        (before, after) => before == after,
    };
    let is_same = keeps_its_kind && parsed_format(old) == parsed_format(new);
    (!is_same).then_some(Effect::Retyped)
}

/// What becomes of a value that is left out. `before` is `None` for a new field.
///
/// A default that only gains one inside it is no swap here: the inner field has its own.
pub fn of_absence(before: Option<Side>, after: Side) -> Vec<Swap> {
    let writes_alike = before.and_then(Side::default_on_write) == after.default_on_write();
    let reads_alike = before.and_then(Side::default_on_read) == after.default_on_read();
    if writes_alike && reads_alike {
        return Vec::new();
    }
    let was_written = before.and_then(written);
    let left_out = Swap {
        cause: Cause::LeftOut,
        before: was_written.clone(),
        after: written(after),
        stored: was_written.or_else(|| read(after)),
        is_new_field: before.is_none(),
    };
    let read_back = Swap {
        cause: Cause::ReadBack,
        before: before.and_then(read).or_else(|| left_out.before.clone()),
        after: read(after).or_else(|| left_out.after.clone()),
        stored: read(after),
        is_new_field: before.is_none(),
    };

    let mut swaps = Vec::new();
    let says_more = read_back.before != left_out.before || read_back.after != left_out.after;
    if says_more && read_back.before != read_back.after {
        swaps.push(read_back);
    }
    if left_out.before != left_out.after || left_out.before != left_out.stored {
        swaps.push(left_out);
    }
    swaps
}

/// What becomes of a `null` that used to be dropped or defaulted.
pub fn of_null(before: Side, after: Side) -> Option<Swap> {
    if before.schema.is_nullable() {
        return None;
    }
    let is_kept = after.schema.is_nullable();
    let defaults_alike = before.schema.default_value() == after.schema.default_value();
    let is_as_left_out = before.schema.default_value() == before.default_on_write()
        && after.schema.default_value() == after.default_on_write();
    if !is_kept && (defaults_alike || is_as_left_out) {
        return None;
    }
    let was = full_default(before.schema);
    let is = if is_kept {
        Some(Value::Null)
    } else {
        full_default(after.schema)
    };
    Some(Swap {
        cause: Cause::Null,
        before: was.clone(),
        after: is,
        stored: was,
        is_new_field: false,
    })
}

/// A node's default, with those of its parts filled in.
fn full_default(schema: &Schema) -> Option<Value> {
    let mut value = schema.default_value()?.clone();
    apply_defaults(schema, &mut value);
    Some(value)
}

fn written(side: Side) -> Option<Value> {
    side.default_on_write()?;
    full_default(side.schema)
}

/// The stored version's default, as the request's version makes it.
fn read(side: Side) -> Option<Value> {
    side.default_on_read()?;
    let mut value = full_default(side.stored)?;
    prune(side.schema, &mut value, false);
    apply_defaults(side.schema, &mut value);
    Some(value)
}
