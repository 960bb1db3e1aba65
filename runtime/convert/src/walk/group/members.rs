//! Converts one member of a group.

use serde_json::{Map, Value};

use super::sources::{Source, State};
use crate::error::ConversionError;
use crate::kept::Lost;
use crate::plan::{GroupPlan, JointPlan, MemberKind, MemberPlan, MovedField, OneSidedField};
use crate::walk::walker::{WalkResult, Walker};
use crate::wire::same_meaning;

/// How firmly a value asks for the parent that it goes in.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Demand {
    /// It stands for no value, and goes in only if the parent is there anyway.
    #[default]
    Filler,
    /// It was kept, and makes a parent that needs nothing else.
    Kept,
    Set,
}

/// What was in one of a member's slots.
pub(super) struct Taken {
    pub(super) value: Option<Value>,
    /// That of its parent.
    pub(super) state: State,
}

#[derive(Default)]
pub(super) struct Outcome<'plan> {
    /// One for each of the other side's slots.
    pub(super) values: Vec<Option<Value>>,
    pub(super) demand: Demand,
    /// Whether each of this side's slots had a value.
    pub(super) had_values: Vec<bool>,
    /// It is not what this side shows for a parent that is `None`.
    pub(super) is_edit: bool,
    /// What it has to keep, unless its results are left out.
    pub(super) lost: Vec<Lost<'plan>>,
}

impl<'plan> Walker<'plan> {
    /// `may_restore` tells whether one of the other side's parents may get its kept values.
    pub(super) fn convert_member(
        &mut self,
        plan: &GroupPlan,
        member: &'plan MemberPlan,
        sources: &mut [Source],
        may_restore: impl Fn(usize) -> bool,
    ) -> WalkResult<Outcome<'plan>> {
        let mut taken = Vec::with_capacity(1);
        for slot in &member.slots[self.from] {
            let source = &mut sources[slot.parent];
            let value = slot.keys.take(&mut source.entries);
            let state = source.state;
            taken.push(Taken { value, state });
        }
        if let (MemberKind::OneSided(returning), [slot]) =
            (&member.kind, &member.slots[self.to][..])
        {
            return Ok(self.bring_back(returning, may_restore(slot.parent)));
        }
        self.convert_taken(member, taken)
            .map_err(|error| self.placed(error, plan, member))
    }

    /// `taken` has one for each of this side's slots.
    pub(super) fn convert_taken(
        &mut self,
        member: &'plan MemberPlan,
        mut taken: Vec<Taken>,
    ) -> WalkResult<Outcome<'plan>> {
        let has_value = |taken: &Taken| taken.value.as_ref().is_some_and(|value| !value.is_null());
        let had_values = taken.iter().map(has_value).collect();
        let first_loss = self.lost.len();
        let outcome = match &member.kind {
            MemberKind::Joint(joint) => self.convert_joint(joint, taken)?,
            MemberKind::Shared(moved) => self.convert_moved(moved, taken.remove(0))?,
            MemberKind::OneSided(leaving) => {
                if let Some(value) = taken.pop().and_then(|taken| taken.value) {
                    self.keep_field(leaving, value);
                }
                Outcome::default()
            }
        };
        Ok(Outcome {
            had_values,
            lost: self.lost.split_off(first_loss),
            ..outcome
        })
    }

    fn convert_moved(
        &mut self,
        moved: &'plan MovedField,
        taken: Taken,
    ) -> WalkResult<Outcome<'plan>> {
        let field = &moved.field;
        let absence = &field.absence[self.from];
        let source = taken.value.filter(|value| !absence.takes(value));
        let is_no_value = source
            .as_ref()
            .or(absence.stands_for.as_ref())
            .is_some_and(Value::is_null);
        let is_blank = |value: &Value| {
            let blank = moved.blanks[self.from].as_ref();
            blank.is_some_and(|blank| same_meaning(field.shapes[self.from], blank, value))
        };
        let is_edit = source
            .as_ref()
            .is_some_and(|value| !value.is_null() && !is_blank(value));

        let mark = self.mark();
        let mut demand = Demand::Set;
        let value = match (source, taken.state) {
            (Some(value), _) => self.convert_present(field, value)?,
            (None, State::Incomplete) => None,
            (None, State::None) if !moved.has_none[self.from] => {
                demand = Demand::Filler;
                moved.blanks[self.to].clone()
            }
            (None, _) => self.convert_absent(field)?,
        };
        if is_no_value && !moved.has_with && !self.has_restored_since(mark) {
            demand = Demand::Filler;
        }
        Ok(Outcome {
            values: vec![value],
            demand,
            is_edit,
            ..Outcome::default()
        })
    }

    fn convert_joint(
        &mut self,
        joint: &'plan JointPlan,
        taken: Vec<Taken>,
    ) -> WalkResult<Outcome<'plan>> {
        let is_unsaid = taken.iter().all(|taken| taken.state == State::Incomplete);
        let names = joint.names[self.from].iter().cloned();
        let fields: Map<String, Value> = names
            .zip(taken)
            .filter_map(|(name, taken)| Some((name, taken.value?)))
            .collect();
        let is_edit = !fields.is_empty();
        let first_loss = self.lost.len();
        let mut value = Value::Object(fields);
        if !is_unsaid {
            self.convert_lossy(&joint.value, &mut value)?;
        }
        // It is incomplete, and has nothing to keep.
        if value.is_null() && !is_edit {
            self.lost.truncate(first_loss);
        }
        let names = joint.names[self.to].iter();
        Ok(Outcome {
            values: names
                .map(|name| value.get_mut(name).map(Value::take))
                .collect(),
            demand: Demand::Set,
            is_edit,
            ..Outcome::default()
        })
    }

    fn bring_back(&mut self, field: &'plan OneSidedField, may_restore: bool) -> Outcome<'plan> {
        let restored = may_restore.then(|| self.restore_field(field)).flatten();
        Outcome {
            demand: if restored.is_some() {
                Demand::Kept
            } else {
                Demand::Filler
            },
            is_edit: restored.is_some(),
            values: vec![restored.or_else(|| field.default.clone())],
            ..Outcome::default()
        }
    }

    /// Puts the way to the member's first field before an error's path.
    fn placed(
        &self,
        mut error: ConversionError,
        plan: &GroupPlan,
        member: &MemberPlan,
    ) -> ConversionError {
        if let Some(slot) = member.slots[self.from].first() {
            error = error.within_key(slot.keys.key());
            for key in plan.path_to(self.from, slot.parent).into_iter().rev() {
                error = error.within_key(Some(key));
            }
        }
        error
    }
}
