//! Walks the fields of an object: moves the shared ones, and keeps or restores the others.

use serde_json::{Map, Value};

use super::walker::{WalkResult, Walker};
use crate::canonical::same;
use crate::kept::{Entry, Lost};
use crate::plan::{FieldPlan, OneSidedField, Plan, SharedField};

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
                    self.keep_field(leaving, object);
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
        if can_stay && let Some(value) = key.and_then(|key| object.get_mut(key)) {
            self.convert(&field.value, value)
                .map_err(|error| error.within_key(key))?;
            return Ok(None);
        }

        let present = field.keys[self.from].take(object);
        let was_absent = present.is_none();
        let was_null = matches!(present, Some(Value::Null));
        let Some(mut value) = present.or_else(|| field.when_absent[self.from].clone()) else {
            return Ok(None);
        };
        self.convert(&field.value, &mut value)
            .map_err(|error| error.within_key(key))?;

        if was_absent
            && let Some(left_out) = &field.left_out[self.to]
            && same(left_out, &value)
        {
            return Ok(None);
        }
        // Null stands for an absent value, unless the client wrote it.
        if value.is_null() && !was_null {
            return Ok(None);
        }
        Ok(Some(value))
    }

    fn keep_field(&mut self, field: &'plan OneSidedField, object: &mut Map<String, Value>) {
        let Some(value) = field.keys.take(object) else {
            return;
        };
        if let Some(default) = &field.default
            && same(default, &value)
        {
            return;
        }
        let keepable = &field.keepable;
        let mut keep = |entry| self.lost.push(Lost { keepable, entry });
        Entry::whole(value).split(keepable.schema(), &mut keep);
    }

    fn restore_field(&mut self, field: &'plan OneSidedField) -> Option<Value> {
        let value = self.kept.remove(&field.keepable, &self.address)?;
        if !field.keepable.admits(&value) {
            return None;
        }
        self.restored.push(&field.keepable.name);
        Some(value)
    }
}
