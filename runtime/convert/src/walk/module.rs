//! Walks a value that the user's functions convert.

use crdsmith_schema::shape::Shape;
use crdsmith_schema::with::Fault;
use serde_json::Value;

use super::merge::merge;
use super::walker::{WalkResult, Walker};
use crate::canonical::same;
use crate::error::ConversionError;
use crate::kept::Keepable;
use crate::module::Module;

impl<'plan> Walker<'plan> {
    pub(super) fn convert_by_module(
        &self,
        module: &Module,
        shape: &Shape,
        value: &mut Value,
    ) -> WalkResult<Option<Value>> {
        let shown = match (module.convert(self.from, value), &module.fallbacks[self.to]) {
            (Ok(shown), _) => shown,
            // Apply only wants to know which fields remain, and a part of this one means nothing
            // over there.
            (Err(Fault::Incomplete), _) => return Ok(Some(value.take())),
            (Err(Fault::Failed(_)), Some(fallback)) => {
                return Ok(Some(std::mem::replace(value, fallback.clone())));
            }
            (Err(Fault::Failed(cause)), None) => return Err(ConversionError::new(cause)),
        };
        let back = module.convert(self.to, &shown);
        let original = std::mem::replace(value, shown);
        let comes_back = back.is_ok_and(|back| module.means(self.from, shape, &original, &back));
        Ok((!comes_back).then_some(original))
    }

    /// Gives an edited value, which is converted by now, the parts of `kept` that the edit has not
    /// touched.
    pub(super) fn restore_unedited(
        &mut self,
        module: &Module,
        keepable: &'plan Keepable,
        kept: &Value,
        value: &mut Value,
    ) {
        if let Some(merged) = self.merged(module, keepable, kept, value) {
            self.restored.push(&keepable.name);
            *value = merged;
        }
    }

    fn merged(
        &self,
        module: &Module,
        keepable: &Keepable,
        kept: &Value,
        edited: &Value,
    ) -> Option<Value> {
        if !edited.is_object() && !edited.is_array() {
            return None;
        }
        let shown = module.convert(self.to, kept).ok()?;
        let unedited = module.convert(self.from, &shown).ok()?;
        let merged = merge(kept, &unedited, edited, keepable.schema());
        let merged = module.rewrite(self.to, &merged).ok()?;

        // The function may read the parts together, and the edit must still show as it was made.
        let shows = |value| module.convert(self.to, value).ok();
        let shows_alike = same(&shows(&merged)?, &shows(edited)?);
        (shows_alike && keepable.admits(&merged)).then_some(merged)
    }
}
