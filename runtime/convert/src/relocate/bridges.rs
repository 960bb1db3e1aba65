//! Follows a part between a list and one value, or between a list and a map.

use serde_json::Value;

use super::part::extended;
use super::search::{Cursor, Search};
use crate::plan::{FirstPlan, KeyedPlan};

impl Search<'_> {
    pub(super) fn follow_first(&mut self, plan: &FirstPlan, mut cursor: Cursor<'_>) {
        if self.from != plan.list {
            cursor.new_path.push("0".to_owned());
            self.add_itself(&cursor.new_path);
            return self.follow(&plan.item, cursor);
        }
        let index = cursor.remaining.first();
        if index.is_some() || self.is_whole {
            self.add_annotations(&plan.others);
        }
        match index.map(String::as_str) {
            None => self.add_unchanged(cursor),
            Some("0") => self.follow(&plan.item, cursor.past_index()),
            Some(_) => {}
        }
    }

    pub(super) fn follow_keyed(&mut self, plan: &KeyedPlan, cursor: Cursor<'_>) {
        if !cursor.remaining.is_empty() && self.from == plan.list {
            return self.follow_item(plan, cursor.past_index());
        }
        if let Some(key) = cursor.remaining.first() {
            return self.follow_entry(plan, key, cursor);
        }
        if self.is_whole && self.from == plan.list {
            self.add_annotations(&plan.order);
        }
        self.add_unchanged(cursor);
    }

    /// The cursor is at an item, and its new path at the map.
    fn follow_item(&mut self, plan: &KeyedPlan, cursor: Cursor<'_>) {
        let Some(key) = cursor.value[plan.key].as_str() else {
            return;
        };
        let cursor = cursor.enter(None, Some(key));
        match (cursor.remaining.first(), plan.value_key) {
            (Some(field), _) if field == plan.key => {}
            (Some(_), value_key) => self.follow(&plan.value, cursor.enter(value_key, None)),
            // Whoever has only the item doesn't have its value.
            (None, Some(_)) if !self.is_whole => {}
            (None, _) => self.add_unchanged(cursor),
        }
    }

    /// The cursor is at the map, and `key` is its next step.
    fn follow_entry(&mut self, plan: &KeyedPlan, key: &str, cursor: Cursor<'_>) {
        let items = self.converted_at(&cursor.new_path).as_array();
        let has_key = |item: &Value| item[plan.key] == key;
        let Some(index) = items.and_then(|items| items.iter().position(has_key)) else {
            return;
        };
        let cursor = cursor.enter(Some(key), Some(&index.to_string()));
        self.add_itself(&cursor.new_path);
        self.add_itself(&extended(&cursor.new_path, [plan.key]));
        self.follow(&plan.value, cursor.enter(None, plan.value_key));
    }
}
