//! Walks a value that the other side may show only in part.
//!
//! If a value was kept here, and converting it gives what the object now has, nobody has edited it
//! and it is restored. Otherwise the value is converted, and kept whole if the way back would not
//! give it again.

use std::collections::HashSet;

use crdsmith_schema::with::{Fault as WithError, Task, With};
use serde_json::{Map, Value};

use super::walker::{Destination, WalkResult, Walker};
use crate::canonical::{self, same};
use crate::error::ConversionError;
use crate::kept::{Entry, Kept, Lost};
use crate::plan::{Loss, LossyPlan, OptionClash, OptionPlan, Plan};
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
        if let Some(original) = self.convert_with_loss(&plan.loss, value)?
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
        let kept = self.kept.get(keepable, &self.address)?;
        // Null stands for an absent value.
        let is_valid = kept.is_null() || keepable.admits(kept);
        if !is_valid || !self.shows_as(&plan.loss, kept, current) {
            return None;
        }
        self.restored.push(&keepable.name);
        Some(kept.clone())
    }

    /// Whether `kept` converts to `current`. If not, someone has edited it since, and that wins.
    fn shows_as(&self, loss: &Loss, kept: &Value, current: &Value) -> bool {
        let mut shown = kept.clone();
        let mut way_here = Walker::new(self.to, self.destination, Kept::default());
        if way_here.convert_with_loss(loss, &mut shown).is_err() {
            return false;
        }
        match loss {
            Loss::With(with) => means(*with, self.from, current, &shown),
            Loss::Set(_) => same_set(&shown, current),
            Loss::Option(option) if current.is_null() => reads_as_absent(&option.clash, &shown),
            Loss::Option(_) | Loss::Variants(_) => same(&shown, current),
        }
    }

    /// Converts `value`. If converting it back would give something else, this gives the original,
    /// to be kept. The function for each sort of loss does the same.
    fn convert_with_loss(
        &mut self,
        loss: &'plan Loss,
        value: &mut Value,
    ) -> WalkResult<Option<Value>> {
        match loss {
            Loss::With(with) => self.convert_by_module(*with, value),
            Loss::Variants(plan) => self.convert_enum(plan, value),
            Loss::Set(list) => self.convert_set(list, value),
            Loss::Option(option) => self.convert_option(option, value),
        }
    }

    fn convert_by_module(&self, with: With, value: &mut Value) -> WalkResult<Option<Value>> {
        let shown = match with(self.from, Task::Convert, value) {
            Ok(shown) => shown,
            // Apply only wants to know which fields remain, and a part of this one means nothing
            // over there.
            Err(WithError::Incomplete) => return Ok(Some(value.take())),
            Err(WithError::Failed(cause)) => return Err(ConversionError::new(cause)),
        };
        let back = with(self.to, Task::Convert, &shown);
        let original = std::mem::replace(value, shown);
        let comes_back = back.is_ok_and(|back| means(with, self.from, &original, &back));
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

    fn convert_option(
        &mut self,
        option: &'plan OptionPlan,
        value: &mut Value,
    ) -> WalkResult<Option<Value>> {
        let leaves_option = option.side == self.from;
        match &option.clash {
            OptionClash::NoneAsDefault(default) => {
                if value.is_null() {
                    return Ok(leaves_option.then(|| std::mem::replace(value, default.clone())));
                }
            }
            OptionClash::ZeroAsNone(zero) => {
                if value.is_null() {
                    return Ok(None);
                }
                // JSON still shows the zero. Only the Rust type would drop it.
                let is_dropped = leaves_option && self.destination == Destination::RustType;
                if is_dropped && same(value, zero) {
                    return Ok(Some(value.clone()));
                }
            }
            OptionClash::EmptyAsNone => {
                if leaves_option && is_empty_object(value) {
                    return Ok(Some(value.clone()));
                }
                if !leaves_option && value.is_null() {
                    self.restore_into_absent(&option.content, value)?;
                    return Ok(None);
                }
            }
        }
        self.convert(&option.content, value)?;
        Ok(None)
    }

    /// A flattened field with no keys becomes `Some` only if it has kept values to hold.
    fn restore_into_absent(&mut self, content: &'plan Plan, value: &mut Value) -> WalkResult {
        let restored_before = self.restored.len();
        let mut object = Value::Object(Map::new());
        self.convert(content, &mut object)?;
        if self.restored.len() > restored_before {
            *value = object;
        }
        Ok(())
    }
}

/// Whether the side with no `Option` may write `shown` by leaving the field out.
fn reads_as_absent(clash: &OptionClash, shown: &Value) -> bool {
    match clash {
        OptionClash::NoneAsDefault(_) => shown.is_null(),
        OptionClash::ZeroAsNone(zero) => same(shown, zero),
        OptionClash::EmptyAsNone => shown.is_null() || is_empty_object(shown),
    }
}

fn is_empty_object(value: &Value) -> bool {
    value.as_object().is_some_and(Map::is_empty)
}

/// As [`same`], but two lists may have their items in any order.
fn same_set(a: &Value, b: &Value) -> bool {
    let texts = |items: &[Value]| items.iter().map(canonical::text).collect::<HashSet<_>>();
    match (a, b) {
        (Value::Array(a), Value::Array(b)) => texts(a) == texts(b),
        _ => same(a, b),
    }
}
