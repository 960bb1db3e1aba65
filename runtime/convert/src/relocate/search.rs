//! Follows one part of an object through a plan, as a walk would move it.

use crdsmith_schema::shape::Tagging;
use crdsmith_schema::with::Side;
use serde_json::{Map, Value};

use super::part::{ObjectPart, extended};
use crate::grouping::TOP;
use crate::kept::{Keepable, keepable_name_in};
use crate::link::Hop;
use crate::plan::{EnumPlan, FieldPlan, Loss, LossyPlan, Plan, SharedField};
use crate::wire::FieldKeys;

/// What `part` of `before` becomes in `after`, which is what `hop` makes of it.
pub(super) fn search(
    part: &ObjectPart,
    hop: Hop,
    before: &Value,
    after: &Value,
) -> Vec<ObjectPart> {
    let Ok(plan) = hop.link.plan() else {
        return Vec::new();
    };
    let mut search = Search {
        from: hop.from,
        is_whole: part.is_whole,
        after,
        found: Vec::new(),
    };
    let root = Cursor {
        value: before,
        remaining: &part.path,
        new_path: Vec::new(),
    };
    search.follow(plan, root);
    search.found
}

/// How far the search has come.
#[derive(Clone)]
pub(super) struct Cursor<'a> {
    /// The value at hand, before the conversion.
    pub(super) value: &'a Value,
    /// The way from that to the part.
    pub(super) remaining: &'a [String],
    /// Where that value goes.
    pub(super) new_path: Vec<String>,
}

impl Cursor<'_> {
    /// Goes into a field or a payload, which has these keys before and after the conversion. A key
    /// is `None` where it shares the object around it.
    pub(super) fn enter(mut self, old_key: Option<&str>, new_key: Option<&str>) -> Self {
        if let Some(key) = old_key {
            self.value = &self.value[key];
            self.remaining = &self.remaining[1..];
        }
        self.new_path.extend(new_key.map(str::to_owned));
        self
    }

    /// Goes into a list's item, which stays at its index.
    fn enter_item(self, index: &str) -> Self {
        self.past_index().enter(None, Some(index))
    }

    /// Goes into the item that is the next step, and adds no index to the new path.
    pub(super) fn past_index(mut self) -> Self {
        self.value = child(self.value, &self.remaining[0]);
        self.remaining = &self.remaining[1..];
        self
    }
}

pub(super) struct Search<'a> {
    pub(super) from: Side,
    /// Whether the part that is followed is whole.
    pub(super) is_whole: bool,
    /// The whole object after the conversion.
    after: &'a Value,
    found: Vec<ObjectPart>,
}

impl<'a> Search<'a> {
    pub(super) fn follow(&mut self, plan: &Plan, cursor: Cursor<'_>) {
        match (plan, cursor.remaining.first()) {
            (Plan::Lossy(lossy), _) => self.follow_lossy(lossy, cursor),
            (Plan::Keyed(keyed), _) => self.follow_keyed(keyed, cursor),
            (Plan::Enum(plan), _) => self.follow_enum(plan, cursor),
            (Plan::Same | Plan::Constant(_), _) | (_, None) => self.add_unchanged(cursor),
            (Plan::List(list), Some(index)) => self.follow(&list.item, cursor.enter_item(index)),
            (Plan::Map(plan), Some(key)) => self.follow(plan, cursor.enter(Some(key), Some(key))),
            (Plan::Group(group), Some(_)) => self.follow_in_parent(group, TOP, cursor),
            (Plan::Struct(fields), Some(key)) => self.follow_field(fields, key, cursor),
        }
    }

    fn follow_lossy(&mut self, plan: &LossyPlan, cursor: Cursor<'_>) {
        if self.is_whole
            && let Some(keepable) = &plan.keepables[self.from]
        {
            self.add_annotations(keepable);
        }
        match &plan.loss {
            Loss::Number(_) => self.add_unchanged(cursor),
            Loss::First(first) => self.follow_first(first, cursor),
            Loss::With(_) if cursor.remaining.is_empty() && !self.is_whole => {
                self.add_unchanged(cursor);
            }
            Loss::Set(list) if self.keeps_its_length(&cursor) => self.follow(list, cursor),
            // Items of the set have merged, or a `with` module may have moved anything.
            Loss::With(_) | Loss::Set(_) => self.found.push(ObjectPart::whole(cursor.new_path)),
            Loss::Variants(plan) => self.follow_enum(plan, cursor),
            Loss::Option(option) => self.follow(&option.content, cursor),
        }
    }

    /// `key` is the cursor's next step.
    fn follow_field(&mut self, fields: &[FieldPlan], key: &str, cursor: Cursor<'_>) {
        for field in fields {
            match field {
                FieldPlan::OneSided(lost)
                    if lost.keepable.side == self.from && lost.keys.contains(key) =>
                {
                    return self.add_annotations(&lost.keepable);
                }
                FieldPlan::Shared(shared) if shared.keys[self.from].contains(key) => {
                    return self.follow_shared(shared, cursor);
                }
                FieldPlan::OneSided(_) | FieldPlan::Shared(_) => {}
            }
        }
        self.add_unchanged(cursor);
    }

    /// The cursor is at the object that has the field, and its new path at the one that gets it.
    pub(super) fn follow_shared(&mut self, field: &SharedField, cursor: Cursor<'_>) {
        let new_keys = &field.keys[!self.from];
        if let Plan::Lossy(lossy) = &field.value
            && matches!(lossy.loss, Loss::With(_))
            && new_keys.key().is_none()
        {
            return self.add_results(lossy, &cursor.new_path, new_keys);
        }
        let cursor = cursor.enter(field.keys[self.from].key(), new_keys.key());
        self.follow(&field.value, cursor);
    }

    /// All that a `with` module writes under these keys of the object at `path`, and all that it keeps.
    pub(super) fn add_results(&mut self, plan: &LossyPlan, path: &[String], keys: &FieldKeys) {
        if let Some(keepable) = &plan.keepables[self.from] {
            self.add_annotations(keepable);
        }
        let written = self
            .converted_at(path)
            .as_object()
            .into_iter()
            .flat_map(Map::keys);
        let own = written.filter(|key| keys.contains(key));
        let parts = own.map(|key| ObjectPart::whole(extended(path, [key.as_str()])));
        self.found.extend(parts);
    }

    fn follow_enum(&mut self, plan: &EnumPlan, cursor: Cursor<'_>) {
        let old_layout = plan.layouts[self.from];
        let new_layout = plan.layouts[!self.from];
        let Some(key) = cursor.remaining.first() else {
            return self.add_unchanged(cursor);
        };
        let Some(variant) = old_layout.recognize(cursor.value) else {
            return self.add_unchanged(cursor);
        };
        let target = &plan.targets[self.from][variant.index];
        let old_payload_key = old_layout.payload_key(&old_layout.variants[variant.index]);
        let new_payload_key = new_layout.payload_key(&new_layout.variants[target.index]);

        // Whoever chose the variant owns the new tag. With no old tag, any part chose it.
        let is_tag = old_layout.tag_key() == Some(key);
        let chose_variant = is_tag || old_layout.tag_key().is_none();
        if chose_variant && new_layout.tagging != Tagging::Untagged {
            let key = new_layout.tag_key().or(new_payload_key);
            self.add_itself(&extended(&cursor.new_path, key));
        }
        if !is_tag && target.stand_in.is_none() {
            let payload = plan.payload(self.from, variant.index);
            self.follow(payload, cursor.enter(old_payload_key, new_payload_key));
        }
    }

    /// Whether the list at the cursor has as many items after the conversion.
    fn keeps_its_length(&self, cursor: &Cursor<'_>) -> bool {
        let converted = self.converted_at(&cursor.new_path);
        cursor.value.as_array().map(Vec::len) == converted.as_array().map(Vec::len)
    }

    /// What the converted object has at `path`.
    pub(super) fn converted_at(&self, path: &[String]) -> &'a Value {
        path.iter()
            .fold(self.after, |value, step| child(value, step))
    }

    /// The fact that the value at `path` is there, and nothing in it.
    pub(super) fn add_itself(&mut self, path: &[String]) {
        self.found.push(ObjectPart {
            path: path.to_vec(),
            is_whole: false,
        });
    }

    /// Nothing changes from the cursor down.
    pub(super) fn add_unchanged(&mut self, cursor: Cursor<'_>) {
        let mut path = cursor.new_path;
        path.extend_from_slice(cursor.remaining);
        let is_whole = self.is_whole;
        self.found.push(ObjectPart { path, is_whole });
    }

    /// Every annotation that holds a value of this keepable.
    pub(super) fn add_annotations(&mut self, keepable: &Keepable) {
        let Some(annotations) = self.after["metadata"]["annotations"].as_object() else {
            return;
        };
        for key in annotations.keys() {
            if keepable_name_in(key) == Some(&keepable.name) {
                self.found.push(ObjectPart::annotation(key));
            }
        }
    }
}

/// A list's item or an object's value, which is null if there is none.
fn child<'a>(value: &'a Value, step: &str) -> &'a Value {
    match step.parse::<usize>() {
        Ok(index) if value.is_array() => &value[index],
        _ => &value[step],
    }
}
