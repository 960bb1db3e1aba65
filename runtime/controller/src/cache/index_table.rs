//! One index over a store's objects.
//!
//! It doesn't remember which values an object had: it asks the user's function again about the old
//! state. That is why the function must depend on the object alone.

use std::collections::{BTreeSet, HashMap};

use super::entry::Entry;
use crate::object::{Cacheable, Key};
use crate::support::contain;

/// Gives the values under which an object is found.
pub(super) type Indexer<K> = Box<dyn Fn(&K) -> Vec<String> + Send + Sync>;

pub(super) struct IndexTable<K> {
    indexer: Indexer<K>,
    /// No set is empty.
    keys_by_value: HashMap<String, BTreeSet<Key>>,
}

impl<K: Cacheable> IndexTable<K> {
    pub fn new(indexer: Indexer<K>) -> Self {
        Self {
            indexer,
            keys_by_value: HashMap::new(),
        }
    }

    /// The keys of the objects that have `value`, sorted.
    pub fn keys(&self, value: &str) -> impl Iterator<Item = &Key> {
        self.keys_by_value.get(value).into_iter().flatten()
    }

    /// Every value that some object has, in no order.
    pub fn values(&self) -> Vec<String> {
        self.keys_by_value.keys().cloned().collect()
    }

    /// Moves `key` from the values of `old` to those of `new`.
    pub fn update(&mut self, key: &Key, old: Option<&Entry<K>>, new: Option<&Entry<K>>) {
        for value in self.values_of(old) {
            let Some(keys) = self.keys_by_value.get_mut(&value) else {
                continue;
            };
            keys.remove(key);
            if keys.is_empty() {
                self.keys_by_value.remove(&value);
            }
        }
        for value in self.values_of(new) {
            let keys = self.keys_by_value.entry(value).or_default();
            keys.insert(key.clone());
        }
    }

    fn values_of(&self, entry: Option<&Entry<K>>) -> Vec<String> {
        let Some(object) = entry.and_then(Entry::decoded) else {
            return Vec::new();
        };
        contain("an index function", || (self.indexer)(object)).unwrap_or_default()
    }
}
