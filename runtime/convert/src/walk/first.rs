//! Walks one value that is the first item of a list on the other side.
//!
//! The other items are kept apart, so that they outlast an edit of the first. They go when it is
//! cleared. Null stands for no value throughout.

use std::collections::HashSet;

use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::shape::Shape;
use crdsmith_schema::value::check;
use crdsmith_schema::with::Side;
use serde_json::{Value, json};

use super::walker::{Destination, WalkResult, Walker};
use crate::canonical::{digest, same, text};
use crate::kept::{Entry, identities, list_keys, merges_by_item};
use crate::plan::FirstPlan;
use crate::wire::same_meaning;

impl<'plan> Walker<'plan> {
    /// `shape` is the other side's.
    pub(super) fn convert_first(
        &mut self,
        plan: &'plan FirstPlan,
        shape: &Shape,
        value: &mut Value,
    ) -> WalkResult<Option<Value>> {
        if has_no_item(plan, self.from, value) {
            let shown = &plan.for_none[self.to];
            let comes_back =
                has_no_item(plan, self.to, shown) && same(value, &plan.for_none[self.from]);
            let original = std::mem::replace(value, shown.clone());
            return Ok((!comes_back).then_some(original));
        }
        if self.to == plan.list {
            self.convert(&plan.item, value)?;
            *value = Value::Array(self.with_others(plan, value.take()));
            return Ok(None);
        }
        let Value::Array(items) = value else {
            return Ok(None);
        };
        let items = std::mem::take(items);
        *value = items[0].clone();
        self.convert(&plan.item, value)
            .map_err(|error| error.within("[0]"))?;
        if self.first_vanishes(plan, shape, value) {
            return Ok(Some(Value::Array(items)));
        }
        self.keep_others(plan, items);
        Ok(None)
    }

    /// Whether the converted first item will look like no value at all.
    fn first_vanishes(&self, plan: &FirstPlan, shape: &Shape, value: &Value) -> bool {
        let is_zero = plan
            .zero
            .as_ref()
            .is_some_and(|zero| same_meaning(shape, zero, value));
        let has_no_keys = plan.is_flattened && *value == json!({});
        has_no_keys || (is_zero && self.destination == Destination::RustType)
    }

    /// Whether two values of the side that the walk starts from are one to it.
    pub(super) fn same_first(&self, plan: &FirstPlan, shape: &Shape, a: &Value, b: &Value) -> bool {
        let no_keys = plan.is_flattened.then(|| json!({}));
        let hidden = plan.zero.as_ref().or(no_keys.as_ref());
        let hidden = hidden.filter(|_| self.from != plan.list);
        let [a, b] = [a, b].map(|value| hidden.filter(|_| value.is_null()).unwrap_or(value));
        same_meaning(shape, a, b)
    }

    /// Where items have owners of their own, each gets an annotation with its position. So does the
    /// first: an apply that prunes it takes for removed any item whose annotation then goes.
    fn keep_others(&mut self, plan: &'plan FirstPlan, mut items: Vec<Value>) {
        let schema = plan.others.schema();
        if merges_by_item(schema) {
            let names = identities(&items, &list_keys(schema));
            let placed = items.into_iter().enumerate().map(|placed| json!(placed));
            let by_name = names.iter().map(digest).zip(placed).collect();
            Entry::whole(by_name).split(None, &mut |entry| self.keep(&plan.others, entry));
        } else if items.len() > 1 {
            items.remove(0);
            self.keep(&plan.others, Entry::whole(Value::Array(items)));
        }
    }

    /// The list of `first` and each kept item that may stand beside it.
    fn with_others(&mut self, plan: &'plan FirstPlan, first: Value) -> Vec<Value> {
        let schema = plan.others.schema();
        let kept = self.kept.remove(&plan.others.name, &self.address);
        let Some(kept) = kept else {
            return vec![first];
        };
        // The first may have been edited into another's twin.
        let mut names = HashSet::<_>::from_iter(unique_name(&first, schema));
        let mut items = vec![first];
        for other in in_order(kept) {
            let is_new = |name| names.insert(name);
            if can_follow(&items, &other, schema) && unique_name(&other, schema).is_none_or(is_new)
            {
                items.push(other);
            }
        }
        if items.len() > 1 {
            self.restored.push(&plan.others.name);
        }
        items
    }
}

fn has_no_item(plan: &FirstPlan, side: Side, value: &Value) -> bool {
    value.is_null() || (side == plan.list && value.as_array().is_some_and(Vec::is_empty))
}

/// The items after the first, from either form of what was kept.
fn in_order(kept: Value) -> Vec<Value> {
    let by_name = match kept {
        Value::Array(items) => return items,
        Value::Object(by_name) => by_name,
        _ => return Vec::new(),
    };
    let mut placed: Vec<(usize, Value)> = by_name
        .into_values()
        .filter_map(|placed| serde_json::from_value(placed).ok())
        .collect();
    placed.retain(|(position, _)| *position > 0);
    placed.sort_by_key(|(position, _)| *position);
    placed.into_iter().map(|(_, item)| item).collect()
}

/// Whether the list with this schema has room for the item, and admits it.
fn can_follow(items: &[Value], item: &Value, list: Option<&Schema>) -> bool {
    let Some(list) = list else { return true };
    let has_room = list.max_items.is_none_or(|max| (items.len() as i64) < max);
    let is_valid = |schema| check(schema, item).findings.is_empty();
    has_room && list.items().is_none_or(is_valid)
}

/// What no two items of a set or a keyed list may share.
fn unique_name(item: &Value, list: Option<&Schema>) -> Option<String> {
    let name = match list.map(Schema::list_map_keys).unwrap_or_default() {
        [] => item.clone(),
        keys => keys.iter().map(|key| item[key].clone()).collect(),
    };
    merges_by_item(list).then(|| text(&name))
}
