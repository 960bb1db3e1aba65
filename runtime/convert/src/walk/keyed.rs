//! Walks a map that is a list on the other side, whose items hold their keys.
//!
//! What is kept inside a value goes by the map's key, in both directions. The list's order is kept
//! as its keys. An item that repeats a key has no place in the map, and stands whole among those.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::{Map, Value, json};

use super::walker::{WalkResult, Walker};
use crate::canonical::digest_without_zeros;
use crate::kept::Entry;
use crate::plan::KeyedPlan;

impl<'plan> Walker<'plan> {
    pub(super) fn convert_keyed(
        &mut self,
        plan: &'plan KeyedPlan,
        value: &mut Value,
    ) -> WalkResult {
        match value {
            Value::Array(items) if self.from == plan.list => {
                if let Some(order) = order_of(plan, items) {
                    self.keep(&plan.order, Entry::whole(order));
                }
                let mut entries = as_map(plan, std::mem::take(items));
                self.convert_map(&plan.value, &mut entries)?;
                *value = Value::Object(entries);
            }
            Value::Object(entries) if self.to == plan.list => {
                self.convert_map(&plan.value, entries)?;
                *value = self.list_of(plan, std::mem::take(entries));
            }
            _ => {}
        }
        Ok(())
    }

    fn list_of(&mut self, plan: &'plan KeyedPlan, entries: Map<String, Value>) -> Value {
        let by_key = |(key, value): (String, Value)| (key.clone(), as_item(plan, key, value));
        let items: BTreeMap<String, Value> = entries.into_iter().map(by_key).collect();
        let Some(Value::Array(mut order)) = self.kept.remove(&plan.order.name, &self.address)
        else {
            return items.into_values().collect();
        };
        self.restored.push(&plan.order.name);
        if !order.iter().all(Value::is_string) {
            let with_repeats = in_order(items.clone(), &order);
            if plan.order.admits(&with_repeats) {
                return with_repeats;
            }
            order.retain(Value::is_string);
        }
        in_order(items, &order)
    }
}

/// `None` if the keys are sorted and none is repeated.
fn order_of(plan: &KeyedPlan, items: &[Value]) -> Option<Value> {
    let keyed = || {
        items
            .iter()
            .filter_map(|item| Some((item[plan.key].as_str()?, item)))
    };
    if keyed().is_sorted_by(|(a, _), (b, _)| a < b) {
        return None;
    }
    let mut firsts: HashMap<&str, &Value> = HashMap::new();
    let mut order = Vec::new();
    for (key, item) in keyed() {
        if let Some(first) = firsts.get(key) {
            order.push(json!({ "repeats": digest_without_zeros(first), "item": item }));
        } else {
            firsts.insert(key, item);
            order.push(json!(key));
        }
    }
    Some(Value::Array(order))
}

/// Any new keys come last. An item that repeats a key goes once the first with that key is edited.
fn in_order(mut by_key: BTreeMap<String, Value>, order: &[Value]) -> Value {
    let has_repeats = !order.iter().all(Value::is_string);
    let firsts = by_key.values().filter(|_| has_repeats);
    let unedited: HashSet<String> = firsts.map(digest_without_zeros).collect();
    let mut items = Vec::new();
    for place in order {
        if let Value::String(key) = place {
            items.extend(by_key.remove(key));
        } else if place["repeats"]
            .as_str()
            .is_some_and(|first| unedited.contains(first))
        {
            items.push(place["item"].clone());
        }
    }
    items.extend(by_key.into_values());
    Value::Array(items)
}

/// Of several items with one key, the first shows.
fn as_map(plan: &KeyedPlan, items: Vec<Value>) -> Map<String, Value> {
    let mut entries = Map::new();
    for (key, value) in items.into_iter().filter_map(|item| as_entry(plan, item)) {
        entries.entry(key).or_insert(value);
    }
    entries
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
