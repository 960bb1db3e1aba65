//! Walks the fields of an object: moves the shared ones, and keeps or restores the others.

use serde_json::{Map, Value};

use super::walker::{Destination, WalkResult, Walker};
use crate::canonical::same;
use crate::kept::Entry;
use crate::plan::{FieldPlan, NullResult, OneSidedField, Plan, SharedField};
use crate::wire::same_meaning;

impl<'plan> Walker<'plan> {
    /// Everything leaves before anything arrives, since two fields may swap names.
    pub(super) fn convert_fields(
        &mut self,
        fields: &'plan [FieldPlan],
        object: &mut Map<String, Value>,
    ) -> WalkResult {
        let mut arriving = Vec::new();
        for field in fields {
            match field {
                FieldPlan::Shared(shared) => {
                    if let Some(value) = self.convert_shared(shared, object)? {
                        arriving.push((&shared.keys[self.to], value));
                    }
                }
                FieldPlan::OneSided(leaving) if leaving.keepable.side == self.from => {
                    if let Some(value) = leaving.keys.take(object) {
                        self.keep_field(leaving, value);
                    }
                }
                FieldPlan::OneSided(returning) => {
                    let restored = self.restore_field(returning);
                    if let Some(value) = restored.or_else(|| returning.default.clone()) {
                        arriving.push((&returning.keys, value));
                    }
                }
            }
        }
        for (keys, value) in arriving {
            keys.put(object, value);
        }
        Ok(())
    }

    /// Gives the value to put under the other side's keys. `None` if there is none, or it is there.
    fn convert_shared(
        &mut self,
        field: &'plan SharedField,
        object: &mut Map<String, Value>,
    ) -> WalkResult<Option<Value>> {
        let key = field.keys[self.from].key();
        // A lossy value may turn out absent, so it can't stay where it is.
        let can_stay = !matches!(field.value, Plan::Lossy(_)) && field.keys.spoke == field.keys.hub;
        if can_stay
            && let Some(value) = key.and_then(|key| object.get_mut(key))
            && !value.is_null()
        {
            self.convert(&field.value, value)
                .map_err(|error| error.within_key(key))?;
            return Ok(None);
        }

        let absence = &field.absence[self.from];
        let converted = match field.keys[self.from].take(object) {
            Some(value) if !absence.takes(&value) => self.convert_present(field, value),
            _ => self.convert_absent(field),
        };
        converted.map_err(|error| error.within_key(key))
    }

    pub(super) fn convert_present(
        &mut self,
        field: &'plan SharedField,
        mut value: Value,
    ) -> WalkResult<Option<Value>> {
        let was_null = value.is_null();
        self.convert(&field.value, &mut value)?;
        let is_written = match field.absence[self.to].null_result {
            NullResult::AsItCame => was_null || !value.is_null(),
            NullResult::Written => true,
            NullResult::LeftOut => !value.is_null(),
        };
        Ok(is_written.then_some(value))
    }

    pub(super) fn convert_absent(
        &mut self,
        field: &'plan SharedField,
    ) -> WalkResult<Option<Value>> {
        let absence = &field.absence[self.from];
        let is_from_rust = self.destination == Destination::RustType;
        let omitted = absence.omitted_default.as_ref().filter(|_| is_from_rust);
        let Some(mut value) = absence.stands_for.as_ref().or(omitted).cloned() else {
            return Ok(None);
        };
        let left_out = field.absence[self.to].left_out.as_ref();
        let mark = self.mark();
        if let Err(error) = self.convert(&field.value, &mut value) {
            // A `with` module further in may refuse a part of a `Default` that nobody wrote. That
            // must not make the object unreadable.
            if left_out.is_none() || matches!(field.value, Plan::Lossy(_)) {
                return Err(error);
            }
            self.rewind(mark);
            return Ok(None);
        }
        if value.is_null() {
            let is_written = field.absence[self.to].null_result == NullResult::Written;
            return Ok(is_written.then_some(value));
        }
        let shape = field.shapes[self.to];
        let is_implied = left_out.is_some_and(|left_out| same_meaning(shape, left_out, &value));
        Ok((!is_implied).then_some(value))
    }

    pub(super) fn keep_field(&mut self, field: &'plan OneSidedField, value: Value) {
        if let Some(default) = &field.default
            && same(default, &value)
        {
            return;
        }
        let keepable = &field.keepable;
        let mut keep = |entry| self.keep(keepable, entry);
        Entry::whole(value).split(keepable.schema(), &mut keep);
    }

    pub(super) fn restore_field(&mut self, field: &'plan OneSidedField) -> Option<Value> {
        let value = self.kept.remove(&field.keepable.name, &self.address)?;
        if !field.keepable.admits(&value) {
            return None;
        }
        self.restored.push(&field.keepable.name);
        Some(value)
    }
}
