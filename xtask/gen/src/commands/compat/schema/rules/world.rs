//! One object that was valid, as far as the search has chosen it, and what rules find in it.
//!
//! The old schema settles some things: a required field is set, and a new one is not. The rest are
//! unknowns, each with a name. Old and new rules share an unknown wherever they ask the same
//! question, unless a shift lies between them. Where a swap has put in a value, that value is known,
//! and the real evaluator judges it.

use std::collections::HashMap;

use crdsmith_cel::ast::{Expr, Id};
use crdsmith_cel::scalar::Scalar;
use crdsmith_schema::openapi::SchemaExt;
use crdsmith_schema::openapi::implicit::is_implicit;
use serde_json::Value;

use super::filled::{self, Filled};
use super::reads::{self, Path, Read};
use super::rule::{Rule, Stop};
use super::spelling::spelling;
use super::subject::{Subject, Write};
use crate::commands::compat::schema::shift::{Cause, Shift, Step, Swap};
use crate::commands::compat::schema::side::Side;

/// The functions that give no error on values of the types that they were checked for.
const TOTAL: [&str; 12] = [
    "==",
    "!=",
    "<",
    "<=",
    ">",
    ">=",
    "!",
    "in",
    "size",
    "contains",
    "startsWith",
    "endsWith",
];

pub struct World<'a> {
    pub subject: Subject<'a>,
    /// Those of an outer value come first.
    pub shifts: &'a [&'a Shift],
    /// The value that is chosen for each unknown, by its name.
    pub unknowns: HashMap<String, bool>,
}

impl<'a> World<'a> {
    /// A `has(..)`.
    pub fn has(&self, rule: &Rule, id: Id) -> Result<bool, Stop> {
        let Expr::Select { operand, name, .. } = &rule.ast[id].expr else {
            return Err(Stop::Opaque);
        };
        let parent = rule.path(*operand).ok_or(Stop::Opaque)?;
        self.require(rule, &parent)?;
        self.is_set(rule, &parent.field(name))
    }

    /// `field == 'text'`, if the two have those forms. It is false for a text that the old enum
    /// lacked.
    pub fn equals_text(&self, rule: &Rule, left: Id, right: Id) -> Result<bool, Stop> {
        let (field, text) = match (&rule.ast[left].expr, &rule.ast[right].expr) {
            (_, Expr::Literal(Scalar::String(text))) => (left, text),
            (Expr::Literal(Scalar::String(text)), _) => (right, text),
            _ => return Err(Stop::Opaque),
        };
        let read = Read {
            path: rule.path(field).ok_or(Stop::Opaque)?,
            is_whole: true,
        };
        self.require(rule, &read.path)?;
        if self.filled(rule, &read.path)?.is_some() || self.is_blurred(rule, &read) {
            return Err(Stop::Opaque);
        }
        let old = self.old_side(&read.path).ok_or(Stop::Opaque)?;
        let members = old.schema.members();
        if !members.is_empty() && !members.iter().any(|member| member.0 == **text) {
            return Ok(false);
        }
        self.unknown(format!("{} is {text:?}", self.name(&read.path)))
    }

    /// A condition that is not taken apart.
    pub fn atom(&self, rule: &Rule, id: Id) -> Result<bool, Stop> {
        let is_total = self.is_total(rule, id)?;
        let is_mirror = rule.is_mirror(id);
        if is_mirror && self.subject.write == Write::Unchanged {
            return Ok(true);
        }
        let reads = reads::of(&rule.ast, id);
        let mut filled = Vec::new();
        for read in &reads {
            filled.extend(self.filled(rule, &read.path)?);
        }
        if filled.len() == reads.len() {
            match filled::evaluate(self.subject, rule, id, &filled) {
                Err(Stop::Opaque) => {}
                result => return result,
            }
        }

        let mut name = spelling(&rule.ast, id);
        let is_blurred = reads.iter().any(|read| self.is_blurred(rule, read));
        if is_blurred || (rule.is_new && !filled.is_empty()) {
            let stays_equal = is_mirror && filled.is_empty() && self.shifts_both_alike(&reads);
            if stays_equal && self.unknown(name.clone())? {
                return Ok(true);
            }
            name.insert_str(0, "now ");
        }
        if !is_total && self.unknown(format!("{name} fails"))? {
            return Err(Stop::Error);
        }
        self.unknown(name)
    }

    fn unknown(&self, name: String) -> Result<bool, Stop> {
        let chosen = self.unknowns.get(&name).copied();
        chosen.ok_or(Stop::Undecided(name))
    }

    /// In an update that changes nothing, `oldSelf` is `self`.
    fn name(&self, path: &Path) -> String {
        let is_old = path.is_old && self.subject.write == Write::Any;
        format!("{is_old} {:?}", path.steps)
    }

    /// Whether a subexpression can't end in an error, other than the one that this gives for a field
    /// that is not set.
    fn is_total(&self, rule: &Rule, id: Id) -> Result<bool, Stop> {
        if let Some(path) = rule.path(id) {
            self.require(rule, &path)?;
            return Ok(self.has_one_type(&path));
        }
        let expr = &rule.ast[id].expr;
        let mut is_total = match expr {
            Expr::Literal(_) | Expr::List(_) => true,
            Expr::Call(call) if TOTAL.contains(&call.name.as_str()) => true,
            _ => return Ok(false),
        };
        for child in expr.children() {
            is_total &= self.is_total(rule, child)?;
        }
        Ok(is_total)
    }

    /// Whether the checker knows the value's type, so that no function can be given another.
    fn has_one_type(&self, path: &Path) -> bool {
        let mut names = path.steps.iter().flatten();
        let new = names.try_fold(self.subject.new.schema, |node, name| node.child(name));
        new.is_some_and(|new| !new.is_int_or_string() && new.format_name() != "byte")
    }

    /// Gives the error of reading a value that is not set.
    fn require(&self, rule: &Rule, path: &Path) -> Result<(), Stop> {
        for count in 1..=path.steps.len() {
            if !self.is_set(rule, &path.prefix(count))? {
                return Err(Stop::Error);
            }
        }
        Ok(())
    }

    /// Whether a field is set, given that its parent is.
    fn is_set(&self, rule: &Rule, path: &Path) -> Result<bool, Stop> {
        if let Some(filled) = self.filled(rule, path)? {
            let mut below = path.steps[filled.path.steps.len()..].iter().flatten();
            let value = filled.value.and_then(|it| below.try_fold(it, Value::get));
            return Ok(value.is_some_and(|value| !value.is_null()));
        }
        let read = Read {
            path: path.clone(),
            is_whole: false,
        };
        if self.is_blurred(rule, &read) {
            return self.unknown(format!("now has {}", self.name(path)));
        }
        match self.was_set(path) {
            Some(was_set) => Ok(was_set),
            None => self.unknown(format!("has {}", self.name(path))),
        }
    }

    /// Whether a field that no swap has befallen is set in all that was valid, or in none of it.
    fn was_set(&self, path: &Path) -> Option<bool> {
        let (name, parent_steps) = path.steps.split_last()?;
        let name = name.as_ref()?;
        // A resource has these fields, and its metadata has its own, whatever the schema says.
        let mut names = path.steps.iter().flatten();
        let is_supplied = names.any(|name| is_implicit(name));
        let parent = self.old_side(&path.prefix(parent_steps.len()))?;
        let Some(declared) = parent.schema.field(name) else {
            let is_resource = self.subject.is_root || self.is_in_embedded(path);
            let could_be_set = parent.others().is_some() || (is_supplied && is_resource);
            return (!could_be_set).then_some(false);
        };
        // Had it been left out, this swap would have befallen it.
        let was_given = self.shifts.iter().any(|shift| {
            let is_here = shift.steps.len() == path.steps.len() && path.passes_through(shift);
            is_here && shift.swap().is_some_and(|it| it.cause == Cause::LeftOut)
        });
        let was_there = was_given
            || parent.schema.required().contains(name)
            || declared.default_value().is_some();
        (was_there && !declared.is_nullable()).then_some(true)
    }

    fn is_in_embedded(&self, path: &Path) -> bool {
        let mut owners = (0..path.steps.len()).filter_map(|it| self.old_side(&path.prefix(it)));
        owners.any(|owner| owner.schema.is_embedded())
    }

    fn old_side(&self, path: &Path) -> Option<Side<'a>> {
        let mut steps = path.steps.iter();
        steps.try_fold(self.subject.old, |side, step| side.child(step.as_ref()?))
    }

    /// What a swap has put at `path`, or at a part of the way there, in this object.
    fn filled(&self, rule: &Rule, path: &Path) -> Result<Option<Filled<'a>>, Stop> {
        for (index, shift) in self.shifts.iter().enumerate() {
            let Some(swap) = shift.swap().filter(|_| path.passes_through(shift)) else {
                continue;
            };
            let parent = path.prefix(shift.steps.len().saturating_sub(1));
            match self.require(rule, &parent) {
                Err(Stop::Error) => continue,
                other => other?,
            }
            let swapped = path.prefix(shift.steps.len());
            let befalls_all = swap.is_new_field && swap.cause == Cause::LeftOut;
            if befalls_all || self.unknown(format!("swap {index} of {}", self.name(&swapped)))? {
                return Ok(Some(Filled {
                    value: seen_by(rule, path, swap),
                    path: swapped,
                }));
            }
        }
        Ok(None)
    }

    /// Whether a new rule may find something else than an old one, in a way that isn't followed.
    fn is_blurred(&self, rule: &Rule, read: &Read) -> bool {
        let is_followed = |shift: &Shift| shift.swap().is_some() && read.path.passes_through(shift);
        let mut shifts = self.shifts.iter();
        rule.is_new && shifts.any(|shift| read.sees(shift) && !is_followed(shift))
    }

    /// Whether each shift that `reads` see does the same to `self` and to `oldSelf`.
    fn shifts_both_alike(&self, reads: &[Read]) -> bool {
        let is_seen = |shift: &&&Shift| reads.iter().any(|read| read.sees(shift));
        let mut seen = self.shifts.iter().filter(is_seen);
        seen.all(|shift| shift.keeps_equality() && !self.is_beside_a_null(shift))
    }

    /// The server's `==` counts a null field and compares none, so it takes `{a: null}` for `{b: 1}`.
    /// A default for `b` then tells the two apart.
    fn is_beside_a_null(&self, shift: &Shift) -> bool {
        let Some((_, to_parent)) = shift.steps.split_last().filter(|_| shift.swap().is_some())
        else {
            return false;
        };
        let mut steps = to_parent.iter();
        let parent = steps.try_fold(self.subject.old, |side, step| match step {
            Step::Field(name) => side.child(name),
            Step::Items => Some(side.items()),
            Step::Values => side.others(),
        });
        parent.is_some_and(|parent| parent.schema.fields().any(|(_, it)| it.is_nullable()))
    }
}

/// The value of a swap that `rule` finds by `path`.
fn seen_by<'a>(rule: &Rule, path: &Path, swap: &'a Swap) -> Option<&'a Value> {
    if !rule.is_new {
        swap.before.as_ref()
    } else if path.is_old {
        swap.stored.as_ref()
    } else {
        swap.after.as_ref()
    }
}
