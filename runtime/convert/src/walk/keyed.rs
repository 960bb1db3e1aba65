//! Walks a map that is a list on the other side, whose items hold their keys.
//!
//! What is kept inside a value goes by the map's key, in both directions.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value};

use super::walker::{WalkResult, Walker};
use crate::kept::Entry;
use crate::plan::KeyedPlan;

impl<'plan> Walker<'plan> {
    /// Gives the original list if the map has no place for one of its items.
    pub(super) fn convert_keyed(
        &mut self,
        plan: &'plan KeyedPlan,
        value: &mut Value,
    ) -> WalkResult<Option<Value>> {
        match value {
            Value::Array(items) if self.from == plan.list => {
                let original =
                    (!has_place_for_all(plan, items)).then(|| Value::Array(items.clone()));
                let entries = self.as_map(plan, std::mem::take(items))?;
                *value = Value::Object(entries);
                Ok(original)
            }
            Value::Object(entries) if self.to == plan.list => {
                self.convert_map(&plan.value, entries)?;
                *value = Value::Array(self.as_list(plan, std::mem::take(entries)));
                Ok(None)
            }
            _ => Ok(None),
        }
    }

    /// Of several items with one key, the first shows.
    fn as_map(
        &mut self,
        plan: &'plan KeyedPlan,
        items: Vec<Value>,
    ) -> WalkResult<Map<String, Value>> {
        let mut entries = Map::new();
        let mut order = Vec::new();
        for (key, value) in items.into_iter().filter_map(|item| as_entry(plan, item)) {
            if !entries.contains_key(&key) {
                order.push(key.clone());
                entries.insert(key, value);
            }
        }
        self.convert_map(&plan.value, &mut entries)?;
        if !order.is_sorted() {
            self.keep(&plan.order, Entry::whole(order.into()));
        }
        Ok(entries)
    }

    /// The keys come in their kept order, and then any others sorted.
    fn as_list(&mut self, plan: &'plan KeyedPlan, entries: Map<String, Value>) -> Vec<Value> {
        let kept = self.kept.remove(&plan.order.name, &self.address);
        let order = kept
            .as_ref()
            .and_then(Value::as_array)
            .into_iter()
            .flatten();
        let positions: HashMap<&str, usize> = order.filter_map(Value::as_str).zip(0..).collect();
        if !positions.is_empty() {
            self.restored.push(&plan.order.name);
        }
        let position = |key: &str| positions.get(key).copied().unwrap_or(usize::MAX);
        let mut entries: Vec<(String, Value)> = entries.into_iter().collect();
        entries.sort_by(|(a, _), (b, _)| (position(a), a).cmp(&(position(b), b)));
        entries
            .into_iter()
            .map(|(key, value)| as_item(plan, key, value))
            .collect()
    }
}

fn has_place_for_all(plan: &KeyedPlan, items: &[Value]) -> bool {
    let mut keys = HashSet::new();
    items.iter().all(|item| {
        let has_value =
            plan.implied.is_some() || plan.value_key.is_none_or(|key| item.get(key).is_some());
        has_value && item[plan.key].as_str().is_some_and(|key| keys.insert(key))
    })
}

/// `None` for an incomplete item.
fn as_entry(plan: &KeyedPlan, mut item: Value) -> Option<(String, Value)> {
    let fields = item.as_object_mut()?;
    let Value::String(key) = fields.remove(plan.key)? else {
        return None;
    };
    let value = match plan.value_key {
        Some(value_key) => fields.remove(value_key).or_else(|| plan.implied.clone())?,
        None => item,
    };
    Some((key, value))
}

fn as_item(plan: &KeyedPlan, key: String, value: Value) -> Value {
    let mut fields = match (plan.value_key, value) {
        (Some(_), Value::Null) => Map::new(),
        (Some(value_key), value) => Map::from_iter([(value_key.to_owned(), value)]),
        (None, Value::Object(fields)) => fields,
        (None, _) => Map::new(),
    };
    fields.insert(plan.key.to_owned(), key.into());
    Value::Object(fields)
}
