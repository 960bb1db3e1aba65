//! Takes the kept values off an object, and files them for the walk to ask for.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::entry::{Entry, keepable_name_in};
use crate::canonical;

/// Which of a keepable's values is meant: a map's key or an item's identity for each container on
/// the way. It is held as text, so that it is cheap to extend and to look up.
#[derive(Default, PartialEq, Eq, Hash)]
pub(crate) struct Address(String);

/// An [`Address`] as it was before a step.
pub(crate) struct Mark(usize);

impl Address {
    /// Goes into a container.
    pub(crate) fn enter(&mut self, step: &Value) -> Mark {
        let mark = Mark(self.0.len());
        canonical::append(&mut self.0, step);
        self.0.push(',');
        mark
    }

    /// Undoes the [`Self::enter`] that gave `mark`.
    pub(crate) fn leave(&mut self, mark: Mark) {
        self.0.truncate(mark.0);
    }
}

/// The values that an object brought along.
#[derive(Default)]
pub(crate) struct Kept {
    by_keepable_name: HashMap<String, HashMap<Address, Value>>,
    /// Each map key and item's identity in their addresses.
    steps: HashSet<Value>,
}

impl Kept {
    /// Removes the annotations of both versions, and reads those of `to`. Any that can't be read is
    /// dropped. So are those of `from`: an object has no use for values of its own version, which
    /// could only be stale or forged.
    pub(crate) fn take(object: &mut Value, from: &str, to: &str) -> Self {
        let mut entries = take_entries(object, from, to);
        // This puts a list's items in order, and a whole before its parts.
        entries.sort_by(|(_, a), (_, b)| a.inside.cmp(&b.inside));
        let mut kept = Self::default();
        for (name, entry) in entries {
            kept.add(name, entry);
        }
        kept
    }

    fn add(&mut self, keepable_name: String, entry: Entry) {
        let mut address = Address::default();
        for step in &entry.containers {
            address.enter(step);
            self.steps.insert(step.clone());
        }
        let values = self.by_keepable_name.entry(keepable_name).or_default();
        entry.join(values.entry(address).or_default());
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.by_keepable_name.is_empty()
    }

    /// Whether some value is inside a list or a map. If none is, a walk needs no addresses.
    pub(crate) fn is_nested(&self) -> bool {
        !self.steps.is_empty()
    }

    /// Whether some value is inside an item with this identity.
    pub(crate) fn mentions(&self, identity: &Value) -> bool {
        self.steps.contains(identity)
    }

    /// Forgets the values of every keepable but those with these names.
    pub(crate) fn retain(&mut self, names: &[&str]) {
        self.by_keepable_name
            .retain(|name, _| names.contains(&name.as_str()));
    }

    pub(crate) fn get(&self, keepable_name: &str, address: &Address) -> Option<&Value> {
        self.by_keepable_name.get(keepable_name)?.get(address)
    }

    pub(crate) fn remove(&mut self, keepable_name: &str, address: &Address) -> Option<Value> {
        let values = self.by_keepable_name.get_mut(keepable_name)?;
        values.remove(address)
    }
}

/// Gives the entries of `to`, each with its keepable's name.
fn take_entries(object: &mut Value, from: &str, to: &str) -> Vec<(String, Entry)> {
    let mut entries = Vec::new();
    let Some(Value::Object(metadata)) = object.get_mut("metadata") else {
        return entries;
    };
    let Some(Value::Object(annotations)) = metadata.get_mut("annotations") else {
        return entries;
    };
    let had_annotations = !annotations.is_empty();
    annotations.retain(|key, text| {
        let Some(name) = keepable_name_in(key) else {
            return true;
        };
        let version = name.split('.').next().unwrap_or_default();
        if version == to
            && let Some(entry) = text.as_str().and_then(Entry::parse)
        {
            entries.push((name.to_owned(), entry));
        }
        version != to && version != from
    });
    if had_annotations && annotations.is_empty() {
        metadata.remove("annotations");
    }
    entries
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_the_wanted_version_is_read_and_a_third_is_left_alone() {
        let mut object = json!({"metadata": {"annotations": {
            "format1.kept.crdsmith.io/v1.a": r#"{"value":1}"#,
            "format1.kept.crdsmith.io/v2.a": r#"{"value":2}"#,
            "format1.kept.crdsmith.io/v2.b": "not JSON",
            "format1.kept.crdsmith.io/v3.a": r#"{"value":3}"#,
            "note": "mine",
        }}});
        let kept = Kept::take(&mut object, "v1", "v2");
        let get = |name| kept.get(name, &Address::default());
        assert_eq!(get("v2.a"), Some(&json!(2)));
        assert_eq!(get("v2.b"), None);
        assert_eq!(get("v1.a"), None);
        let left = json!({"format1.kept.crdsmith.io/v3.a": r#"{"value":3}"#, "note": "mine"});
        assert_eq!(object["metadata"]["annotations"], left);
    }

    #[test]
    fn items_are_joined_in_order_under_their_address() {
        let mut object = json!({"metadata": {"annotations": {
            "a.format1.kept.crdsmith.io/v2.a": r#"{"at":["k"],"in":[10],"value":"late"}"#,
            "b.format1.kept.crdsmith.io/v2.a": r#"{"at":["k"],"in":[2],"value":"early"}"#,
        }}});
        let kept = Kept::take(&mut object, "v1", "v2");
        let mut address = Address::default();
        let mark = address.enter(&json!("k"));
        assert_eq!(kept.get("v2.a", &address), Some(&json!(["early", "late"])));
        address.leave(mark);
        assert_eq!(kept.get("v2.a", &address), None);
        assert_eq!(object, json!({"metadata": {}}));
    }
}
