//! Walks a value that the other side may show only in part.
//!
//! If a value was kept here, and converting it gives what the object now has, nobody has edited it
//! and it is restored. Otherwise the value is converted, and kept whole if the way back would not
//! give it again.

use std::collections::HashSet;

use crdsmith_schema::shape::Shape;
use crdsmith_schema::with::{Fault as WithError, Task, With};
use serde_json::Value;

use super::walker::{WalkResult, Walker};
use crate::canonical::{self, same};
use crate::error::ConversionError;
use crate::kept::{Entry, Kept, Lost};
use crate::plan::{Loss, LossyPlan, Plan};
use crate::wire::{Omit, omitting, same_meaning};
use crate::with::means;

impl<'plan> Walker<'plan> {
    pub(super) fn convert_lossy(
        &mut self,
        plan: &'plan LossyPlan,
        value: &mut Value,
    ) -> WalkResult {
        if let Some(kept) = self.restore_whole(plan, value) {
            *value = kept;
            return Ok(());
        }
        let first_loss = self.lost.len();
        if let Some(original) = self.convert_with_loss(plan, value)?
            && let Some(keepable) = &plan.keepables[self.from]
        {
            // The whole has all its parts.
            self.lost.truncate(first_loss);
            let entry = Entry::whole(original);
            self.lost.push(Lost { keepable, entry });
        }
        Ok(())
    }

    /// The value that was kept here, if it still stands for `current`.
    fn restore_whole(&mut self, plan: &'plan LossyPlan, current: &Value) -> Option<Value> {
        let keepable = plan.keepables[self.to].as_ref()?;
        let kept = self.kept.get(&keepable.name, &self.address)?;
        // Null stands for an absent value.
        let is_valid = kept.is_null() || keepable.admits(kept);
        if !is_valid || !self.shows_as(plan, kept, current) {
            return None;
        }
        self.restored.push(&keepable.name);
        Some(kept.clone())
    }

    /// Whether `kept` converts to `current`. If not, someone has edited it since, and that wins.
    fn shows_as(&self, plan: &LossyPlan, kept: &Value, current: &Value) -> bool {
        let mut shown = kept.clone();
        let mut way_here = Walker::new(self.to, self.destination, Kept::default());
        if way_here.convert_with_loss(plan, &mut shown).is_err() {
            return false;
        }
        let shape = plan.shapes[self.from];
        match &plan.loss {
            Loss::With(with) => means(*with, self.from, shape, current, &shown),
            Loss::Set(_) => {
                let bare = |set| omitting(Omit::Defaults, shape, set);
                same_set(&bare(&shown), &bare(current))
            }
            Loss::Option(option) => self.same_option(option, &shown, current),
            Loss::Variants(_) => same_meaning(shape, &shown, current),
        }
    }

    /// Converts `value`. If converting it back would give something else, this gives the original,
    /// to be kept. The function for each sort of loss does the same.
    fn convert_with_loss(
        &mut self,
        plan: &'plan LossyPlan,
        value: &mut Value,
    ) -> WalkResult<Option<Value>> {
        match &plan.loss {
            Loss::With(with) => self.convert_by_module(*with, plan.shapes[self.from], value),
            Loss::Variants(plan) => self.convert_enum(plan, value),
            Loss::Set(list) => self.convert_set(list, value),
            Loss::Option(option) => self.convert_option(option, value),
        }
    }

    fn convert_by_module(
        &self,
        with: With,
        shape: &Shape,
        value: &mut Value,
    ) -> WalkResult<Option<Value>> {
        let shown = match with(self.from, Task::Convert, value) {
            Ok(shown) => shown,
            // Apply only wants to know which fields remain, and a part of this one means nothing
            // over there.
            Err(WithError::Incomplete) => return Ok(Some(value.take())),
            Err(WithError::Failed(cause)) => return Err(ConversionError::new(cause)),
        };
        let back = with(self.to, Task::Convert, &shown);
        let original = std::mem::replace(value, shown);
        let comes_back = back.is_ok_and(|back| means(with, self.from, shape, &original, &back));
        Ok((!comes_back).then_some(original))
    }

    fn convert_set(&mut self, list: &'plan Plan, value: &mut Value) -> WalkResult<Option<Value>> {
        let original = value.clone();
        self.convert(list, value)?;
        let Value::Array(items) = value else {
            return Ok(None);
        };
        let len_before = items.len();
        let mut seen = HashSet::new();
        items.retain(|item| seen.insert(canonical::text(item)));
        Ok((items.len() < len_before).then_some(original))
    }
}

/// As [`same`], but two lists may have their items in any order.
fn same_set(a: &Value, b: &Value) -> bool {
    let texts = |items: &[Value]| items.iter().map(canonical::text).collect::<HashSet<_>>();
    match (a, b) {
        (Value::Array(a), Value::Array(b)) => texts(a) == texts(b),
        _ => same(a, b),
    }
}
