//! Walks an enum's value: takes it apart by one side's tagging, and assembles it by the other's.
//!
//! A variant with no counterpart of its own would come back as another, and so would one that looks
//! like another once untagged. Converting its value then gives the original too, for `lossy` to keep.

use crdsmith_schema::shape::Tagging;
use serde_json::{Map, Value};

use super::walker::{WalkResult, Walker};
use crate::plan::EnumPlan;
use crate::wire::{EnumLayout, Evidence, Recognized, Tag};

impl<'plan> Walker<'plan> {
    pub(super) fn convert_enum(
        &mut self,
        plan: &'plan EnumPlan,
        value: &mut Value,
    ) -> WalkResult<Option<Value>> {
        if plan.layouts[self.from].tagging == Tagging::External
            && let Value::Object(object) = value
            && object.len() > 1
        {
            return self.convert_several_variants(plan, object);
        }
        self.convert_variant(plan, value)
    }

    /// An apply that changes the variant holds both, until it prunes the old one.
    fn convert_several_variants(
        &mut self,
        plan: &'plan EnumPlan,
        object: &mut Map<String, Value>,
    ) -> WalkResult<Option<Value>> {
        let original = object.clone();
        let mut is_lossy = false;
        for entry in std::mem::take(object) {
            let mut variant = Value::Object(Map::from_iter([entry]));
            is_lossy |= self.convert_variant(plan, &mut variant)?.is_some();
            if let Value::Object(converted) = variant {
                object.extend(converted);
            }
        }
        Ok(is_lossy.then_some(Value::Object(original)))
    }

    fn convert_variant(
        &mut self,
        plan: &'plan EnumPlan,
        value: &mut Value,
    ) -> WalkResult<Option<Value>> {
        let old_layout = plan.layouts[self.from];
        let new_layout = plan.layouts[self.to];
        let Some(Recognized { index, evidence }) = old_layout.recognize(value) else {
            return Ok(None);
        };
        let target = &plan.targets[self.from][index];
        let new_variant = &new_layout.variants[target.index];

        let has_unknown_name = evidence == Evidence::UnknownName;
        let passed_name = if has_unknown_name && new_variant.other {
            name_unknown_to(new_layout, old_layout.name_in(value))
        } else {
            None
        };
        let is_lossy = target.is_lossy || (has_unknown_name && passed_name.is_none());
        let may_be_mistaken = plan.has_lookalikes[self.to];
        let original = (is_lossy || may_be_mistaken).then(|| value.clone());

        for stray in &target.strays {
            stray.remove_from(value);
        }
        let payload = match &target.stand_in {
            Some(stand_in) => Some(stand_in.clone()),
            None => self.convert_payload(plan, index, value.take())?,
        };
        let name = passed_name.as_deref().unwrap_or(new_variant.wire);
        let tag = match evidence {
            Evidence::PayloadWithoutTag => Tag::LeftOut,
            Evidence::Name | Evidence::UnknownName | Evidence::Payload => Tag::Written,
        };
        *value = new_layout.assemble(new_variant, name, tag, payload);
        let is_other = |recognized: Recognized| recognized.index != target.index;
        let is_mistaken = may_be_mistaken && new_layout.recognize(value).is_some_and(is_other);
        Ok(original.filter(|_| is_lossy || is_mistaken))
    }

    /// The converted payload of `value`, which is of the variant with this index.
    fn convert_payload(
        &mut self,
        plan: &'plan EnumPlan,
        index: usize,
        value: Value,
    ) -> WalkResult<Option<Value>> {
        let layout = plan.layouts[self.from];
        let variant = &layout.variants[index];
        let Some(mut payload) = layout.payload_of(variant, value) else {
            return Ok(None);
        };
        self.convert(plan.payload(self.from, index), &mut payload)
            .map_err(|error| error.within_key(layout.payload_key(variant)))?;
        Ok(Some(payload))
    }
}

/// A name passes through only if neither side knows it. Otherwise it would pick a variant there.
fn name_unknown_to(layout: EnumLayout, name: Option<&str>) -> Option<String> {
    let name = name?;
    layout.index_of(name).is_none().then(|| name.to_owned())
}
