//! Walks an `Option` that the other side can't simply leave out: it has no `Option`, or flattens it.
//!
//! Two things can go wrong. `None` may show as a value there, such as a default. And `Some` may
//! vanish, because it has no keys to flatten, or is a zero that Rust leaves out. Either is then
//! given to `lossy` to keep. Null stands for no value throughout.

use serde_json::{Map, Value};

use super::walker::{Destination, WalkResult, Walker};
use crate::plan::{Blank, OptionPlan, Plan, Unset};
use crate::wire::{Omit, omitting, same_meaning};

impl<'plan> Walker<'plan> {
    pub(super) fn convert_option(
        &mut self,
        option: &'plan OptionPlan,
        value: &mut Value,
    ) -> WalkResult<Option<Value>> {
        if value.is_null() {
            return Ok(self.convert_no_value(option, value));
        }
        if !option.blanks[self.to].can_hide_a_value() {
            self.convert(&option.content, value)?;
            return Ok(None);
        }
        let original = value.clone();
        let lost_before = self.lost.len();
        self.convert(&option.content, value)?;

        // What was kept inside it brings it back.
        let is_lost = self.lost.len() == lost_before && self.vanishes(option, value);
        let shape = option.shapes[self.from];
        let is_implied = |blank| same_meaning(shape, &original, blank);
        let comes_back = option.blanks[self.from].value().is_some_and(is_implied);
        Ok((is_lost && !comes_back).then_some(original))
    }

    fn convert_no_value(&mut self, option: &'plan OptionPlan, value: &mut Value) -> Option<Value> {
        if let Some(hidden) = hidden_value(&option.blanks[self.from])
            && let Some(restored) = self.restore_into(&option.content, hidden)
        {
            *value = restored;
            return None;
        }
        match &option.blanks[self.to].unset {
            // It would come back as the default.
            Unset::None if option.blanks[self.from].writes_null => Some(Value::Null),
            Unset::None | Unset::Zero(_) => None,
            Unset::Implied(_) => Some(Value::Null),
            Unset::Default(default) => Some(std::mem::replace(value, default.clone())),
        }
    }

    /// Converts a value that may have vanished, if there are kept values for it to hold.
    fn restore_into(&mut self, content: &'plan Plan, mut value: Value) -> Option<Value> {
        if self.kept.is_empty() {
            return None;
        }
        let mark = self.mark();
        let converts = self.convert(content, &mut value).is_ok();
        if converts && self.has_restored_since(mark) {
            return Some(value);
        }
        self.rewind(mark);
        None
    }

    /// Whether the converted `value` will look like no value at all.
    fn vanishes(&self, option: &OptionPlan, value: &Value) -> bool {
        let blank = &option.blanks[self.to];
        let shape = option.shapes[self.to];
        match (self.destination, &blank.unset) {
            (Destination::Json, _) => blank.is_flattened && is_empty_object(value),
            (Destination::RustType, Unset::Zero(zero)) => same_meaning(shape, value, zero),
            (Destination::RustType, _) => is_empty_object(&omitting(Omit::Implied, shape, value)),
        }
    }

    /// Whether two values of the side that the walk starts from are one to it.
    pub(super) fn same_option(&self, option: &OptionPlan, a: &Value, b: &Value) -> bool {
        let blank = &option.blanks[self.from];
        let unset = blank.value().cloned().or_else(|| hidden_value(blank));
        let [a, b] = [a, b].map(|value| match &unset {
            Some(unset) if value.is_null() => unset,
            _ => value,
        });
        same_meaning(option.shapes[self.from], a, b)
    }
}

/// The value that this side writes just as it writes no value.
fn hidden_value(blank: &Blank) -> Option<Value> {
    match &blank.unset {
        Unset::Zero(zero) => Some(zero.clone()),
        Unset::None if blank.is_flattened => Some(Value::Object(Map::new())),
        Unset::None | Unset::Implied(_) | Unset::Default(_) => None,
    }
}

fn is_empty_object(value: &Value) -> bool {
    value.as_object().is_some_and(Map::is_empty)
}
