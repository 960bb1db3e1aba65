//! The state of one walk, and its way through lists and maps.
//!
//! A kept value inside a container is addressed as the version that carries its annotation sees
//! it. So an item's identity is taken before the item is converted to restore a value, and
//! afterwards to keep one.

use crdsmith_schema::with::Side;
use serde_json::{Map, Value};

use crate::error::ConversionError;
use crate::kept::{Address, Entry, Keepable, Kept, Lost, identities};
use crate::plan::{KeySource, ListPlan, Plan};
use crate::wire::{Omit, omitting};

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

/// How much a walk had lost and restored at some point.
#[derive(Clone, Copy)]
pub(super) struct Progress {
    lost: usize,
    restored: usize,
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

    pub(super) fn mark(&self) -> Progress {
        Progress {
            lost: self.lost.len(),
            restored: self.restored.len(),
        }
    }

    pub(super) fn has_restored_since(&self, mark: Progress) -> bool {
        self.restored.len() > mark.restored
    }

    /// Forgets a conversion whose result is not used.
    pub(super) fn rewind(&mut self, mark: Progress) {
        self.lost.truncate(mark.lost);
        self.restored.truncate(mark.restored);
    }

    /// Hands over an entry to be kept.
    pub(super) fn keep(&mut self, keepable: &'plan Keepable, entry: Entry) {
        self.lost.push(Lost { keepable, entry });
    }

    pub(crate) fn convert(&mut self, plan: &'plan Plan, value: &mut Value) -> WalkResult {
        match (plan, value) {
            (Plan::List(list), Value::Array(items)) => self.convert_list(list, items),
            (Plan::Map(plan), Value::Object(entries)) => self.convert_map(plan, entries),
            (Plan::Struct(fields), Value::Object(object)) => self.convert_fields(fields, object),
            (Plan::Group(group), Value::Object(object)) => self.convert_group(group, object),
            (Plan::Keyed(keyed), value) => self.convert_keyed(keyed, value),
            // An enum that could lose something would have a lossy plan.
            (Plan::Enum(plan), value) => self.convert_enum(plan, value).map(drop),
            (Plan::Lossy(lossy), value) => self.convert_lossy(lossy, value),
            (Plan::Constant(texts), Value::String(text)) => {
                text.clone_from(&texts[self.to]);
                Ok(())
            }
            (
                Plan::Same
                | Plan::Constant(_)
                | Plan::List(_)
                | Plan::Map(_)
                | Plan::Struct(_)
                | Plan::Group(_),
                _,
            ) => Ok(()),
        }
    }

    fn convert_list(&mut self, list: &'plan ListPlan, items: &mut [Value]) -> WalkResult {
        let may_restore = list.has_keepables && self.kept.is_nested();
        let identities_before = may_restore.then(|| self.known_identities(list, items));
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
        let identities_after = steady_identities(list, self.to, items);
        for (lost, index) in self.lost[first_loss..].iter_mut().zip(item_of_each_loss) {
            lost.entry.enclose_in(identities_after[index].clone());
        }
        Ok(())
    }

    /// The identity under which each item's values were kept. The first release took an item just as
    /// it was written, and borrowed no key through a flattened field.
    fn known_identities(&self, list: &ListPlan, items: &[Value]) -> Vec<Value> {
        let mut known = steady_identities(list, self.from, items);
        let keys = &list.keys[self.from];
        let former_keys = match keys.source {
            KeySource::Declared => return known,
            _ if known.iter().all(|identity| self.kept.mentions(identity)) => return known,
            KeySource::Borrowed => &keys.paths[..],
            KeySource::ThroughFlatten => &[],
        };
        for (identity, former) in known.iter_mut().zip(identities(items, former_keys)) {
            if !self.kept.mentions(identity) {
                *identity = former;
            }
        }
        known
    }

    pub(super) fn convert_map(
        &mut self,
        plan: &'plan Plan,
        entries: &mut Map<String, Value>,
    ) -> WalkResult {
        for (key, value) in entries {
            let first_loss = self.lost.len();
            let step = self.kept.is_nested().then(|| Value::from(key.as_str()));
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
        let converted = self.convert(plan, value);
        self.address.leave(mark);
        converted
    }
}

/// The identities of one side's items, which stay when Rust leaves out the values that are implied.
fn steady_identities(list: &ListPlan, side: Side, items: &[Value]) -> Vec<Value> {
    let keys = &list.keys[side];
    if keys.source == KeySource::Declared {
        return identities(items, &keys.paths);
    }
    let bare = |item| omitting(Omit::Implied, list.item_shapes[side], item);
    let bare_items: Vec<Value> = items.iter().map(bare).collect();
    identities(&bare_items, &keys.paths)
}
