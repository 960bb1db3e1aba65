//! Reading a cache.

use std::fmt;
use std::sync::Arc;

use kube::core::PartialObjectMeta;

use super::store::{Entry, Store};
use crate::object::{Key, Object};

/// Reads one type's cache. Lists are sorted by namespace, then name, and leave out undecodable objects.
///
/// Every reader shares the objects, so they come as `Arc<K>`: change a `deep_clone` of one.
#[derive(Clone)]
pub struct Lister<K>(pub(super) Arc<Store<K>>);

impl<K: Object> Lister<K> {
    /// The object with this key.
    #[must_use]
    pub fn get(&self, key: &Key) -> Option<Arc<K>> {
        self.0.read().entries.get(key)?.decoded().cloned()
    }

    /// Every object.
    #[must_use]
    pub fn list(&self) -> Vec<Arc<K>> {
        self.0
            .read()
            .entries
            .values()
            .filter_map(Entry::decoded)
            .cloned()
            .collect()
    }

    /// The objects in one namespace, found without looking at the others.
    #[must_use]
    pub fn in_namespace(&self, namespace: &str) -> Vec<Arc<K>> {
        let contents = self.0.read();
        let from = contents.entries.range(Key::namespaced(namespace, "")..);
        let within = from.take_while(|(key, _)| key.namespace() == Some(namespace));
        within
            .filter_map(|(_, entry)| entry.decoded())
            .cloned()
            .collect()
    }

    /// The key of every object, undecodable ones included.
    #[must_use]
    pub fn keys(&self) -> Vec<Key> {
        self.0.read().entries.keys().cloned().collect()
    }

    /// The metadata of the objects that exist but don't decode as `K`.
    #[must_use]
    pub fn undecodable(&self) -> Vec<Arc<PartialObjectMeta<K>>> {
        let undecodable = |entry: &Entry<K>| match entry {
            Entry::Undecodable(object, _) => Some(object.clone()),
            Entry::Decoded(_) => None,
        };
        self.0
            .read()
            .entries
            .values()
            .filter_map(undecodable)
            .collect()
    }

    pub(crate) fn entry(&self, key: &Key) -> Option<Entry<K>> {
        self.0.read().entries.get(key).cloned()
    }
}

/// Finds cached objects by the values that [`Informer::index`](super::Informer::index) derives from them.
#[derive(Clone)]
pub struct Index<K> {
    pub(super) store: Arc<Store<K>>,
    pub(super) position: usize,
}

impl<K: Object> Index<K> {
    /// The objects that have `value`, sorted by namespace, then name.
    #[must_use]
    pub fn get(&self, value: &str) -> Vec<Arc<K>> {
        let contents = self.store.read();
        let keys = contents.indexes[self.position]
            .keys
            .get(value)
            .into_iter()
            .flatten();
        keys.filter_map(|key| contents.entries.get(key)?.decoded())
            .cloned()
            .collect()
    }

    /// Every value that some object has, sorted.
    #[must_use]
    pub fn values(&self) -> Vec<String> {
        let mut values: Vec<_> = self.store.read().indexes[self.position]
            .keys
            .keys()
            .cloned()
            .collect();
        values.sort_unstable();
        values
    }
}

impl<K: Object> fmt::Debug for Lister<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Lister<{}>", K::kind(&()))
    }
}

impl<K: Object> fmt::Debug for Index<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Index<{}>", K::kind(&()))
    }
}
