//! The state of one walk, and its way through lists and maps.
//!
//! A kept value inside a container is addressed as the version that carries its annotation sees
//! it. So an item's identity is taken before the item is converted to restore a value, and
//! afterwards to keep one.

use crdsmith_schema::with::Side;
use serde_json::{Map, Value};

use crate::error::ConversionError;
use crate::kept::{Address, Kept, Lost, identities};
use crate::plan::{ListPlan, Plan};

pub(super) type WalkResult<T = ()> = Result<T, ConversionError>;

/// Where a converted object goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Destination {
    /// It stays JSON, as in the webhook.
    Json,
    /// Into a Rust type, which can't tell all JSON values apart.
    RustType,
}

/// One conversion of one object.
pub(crate) struct Walker<'plan> {
    pub(super) from: Side,
    pub(super) to: Side,
    pub(super) destination: Destination,
    pub(super) kept: Kept,
    /// That of the value at hand.
    pub(super) address: Address,
    pub(crate) lost: Vec<Lost<'plan>>,
    /// The keepable's name for each value that was restored.
    pub(crate) restored: Vec<&'plan str>,
}

impl<'plan> Walker<'plan> {
    pub(crate) fn new(from: Side, destination: Destination, kept: Kept) -> Self {
        Self {
            from,
            to: !from,
            destination,
            kept,
            address: Address::default(),
            lost: Vec::new(),
            restored: Vec::new(),
        }
    }

    pub(crate) fn convert(&mut self, plan: &'plan Plan, value: &mut Value) -> WalkResult {
        match (plan, value) {
            (Plan::List(list), Value::Array(items)) => self.convert_list(list, items),
            (Plan::Map(plan), Value::Object(entries)) => self.convert_map(plan, entries),
            (Plan::Struct(fields), Value::Object(object)) => self.convert_fields(fields, object),
            // An enum that could lose something would have a lossy plan.
            (Plan::Enum(plan), value) => self.convert_enum(plan, value).map(drop),
            (Plan::Lossy(lossy), value) => self.convert_lossy(lossy, value),
            (Plan::Same | Plan::List(_) | Plan::Map(_) | Plan::Struct(_), _) => Ok(()),
        }
    }

    fn convert_list(&mut self, list: &'plan ListPlan, items: &mut [Value]) -> WalkResult {
        let may_restore = list.has_keepables && self.kept.is_nested;
        let identities_before = may_restore.then(|| identities(items, &list.keys[self.from]));
        let first_loss = self.lost.len();
        let mut item_of_each_loss = Vec::new();
        for (index, item) in items.iter_mut().enumerate() {
            let identity = identities_before.as_ref().map(|before| &before[index]);
            self.convert_inside(identity, &list.item, item)
                .map_err(|error| error.within(format_args!("[{index}]")))?;
            item_of_each_loss.resize(self.lost.len() - first_loss, index);
        }
        if item_of_each_loss.is_empty() {
            return Ok(());
        }
        let identities_after = identities(items, &list.keys[self.to]);
        for (lost, index) in self.lost[first_loss..].iter_mut().zip(item_of_each_loss) {
            lost.entry.enclose_in(identities_after[index].clone());
        }
        Ok(())
    }

    fn convert_map(&mut self, plan: &'plan Plan, entries: &mut Map<String, Value>) -> WalkResult {
        for (key, value) in entries {
            let first_loss = self.lost.len();
            let step = self.kept.is_nested.then(|| Value::from(key.as_str()));
            self.convert_inside(step.as_ref(), plan, value)
                .map_err(|error| error.within(format_args!("[{key:?}]")))?;
            for lost in &mut self.lost[first_loss..] {
                lost.entry.enclose_in(key.as_str().into());
            }
        }
        Ok(())
    }

    /// Converts what a container holds at `step`, which is left out if nothing there was kept.
    fn convert_inside(
        &mut self,
        step: Option<&Value>,
        plan: &'plan Plan,
        value: &mut Value,
    ) -> WalkResult {
        let Some(step) = step else {
            return self.convert(plan, value);
        };
        let mark = self.address.enter(step);
        self.convert(plan, value)?;
        self.address.leave(mark);
        Ok(())
    }
}
