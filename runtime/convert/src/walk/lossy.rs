//! Walks a value that the other side may show only in part.
//!
//! If a value was kept here, and converting it gives what the object now has, nobody has edited it
//! and it is restored. Otherwise the value is converted, and kept whole if the way back would not
//! give it again.

use std::collections::HashSet;

use serde_json::Value;

use super::number::convert_number;
use super::walker::{Destination, WalkResult, Walker};
use crate::canonical::{self, same};
use crate::kept::{Entry, Keepable, Kept};
use crate::plan::{Loss, LossyPlan, Plan};
use crate::wire::{Omit, omitting, same_meaning};

impl<'plan> Walker<'plan> {
    pub(super) fn convert_lossy(
        &mut self,
        plan: &'plan LossyPlan,
        value: &mut Value,
    ) -> WalkResult {
        let mut kept = self.kept_whole(plan);
        if let Some((keepable, kept)) = kept.take_if(|(_, kept)| self.shows_as(plan, kept, value)) {
            self.restored.push(&keepable.name);
            *value = kept;
            return Ok(());
        }
        let first_loss = self.lost.len();
        if let Some(original) = self.convert_with_loss(plan, value)?
            && let Some(keepable) = &plan.keepables[self.from]
        {
            // The whole has all its parts.
            self.lost.truncate(first_loss);
            self.keep(keepable, Entry::whole(original));
        }
        if let (Loss::With(module), Some((keepable, kept))) = (&plan.loss, kept) {
            self.restore_unedited(module, keepable, &kept, value);
        }
        Ok(())
    }

    /// The value that was kept here, if it is a valid one.
    fn kept_whole(&self, plan: &'plan LossyPlan) -> Option<(&'plan Keepable, Value)> {
        let keepable = plan.keepables[self.to].as_ref()?;
        let kept = self.kept.get(&keepable.name, &self.address)?;
        // Null stands for an absent value.
        let is_valid = kept.is_null() || keepable.admits(kept) || self.is_rusts_own(keepable, kept);
        is_valid.then(|| (keepable, kept.clone()))
    }

    /// Whether it is a `u64` that no server could store, on its way to a Rust type that has room.
    fn is_rusts_own(&self, keepable: &Keepable, kept: &Value) -> bool {
        let is_huge = kept.is_u64() && !kept.is_i64();
        self.destination == Destination::RustType && is_huge && keepable.admits(&i64::MAX.into())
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
            Loss::With(module) => module.means(self.from, shape, current, &shown),
            Loss::First(first) => self.same_first(first, shape, &shown, current),
            Loss::Set(_) => {
                let bare = |set| omitting(Omit::Defaults, shape, set);
                same_set(&bare(&shown), &bare(current))
            }
            Loss::Option(option) => self.same_option(option, &shown, current),
            Loss::Variants(_) | Loss::Number(_) => same_meaning(shape, &shown, current),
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
            Loss::With(module) => self.convert_by_module(module, plan.shapes[self.from], value),
            Loss::Number(ranges) => Ok(convert_number(ranges[self.from], ranges[self.to], value)),
            Loss::First(first) => self.convert_first(first, plan.shapes[self.to], value),
            Loss::Variants(plan) => self.convert_enum(plan, value),
            Loss::Set(list) => self.convert_set(list, value),
            Loss::Option(option) => self.convert_option(option, value),
        }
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
