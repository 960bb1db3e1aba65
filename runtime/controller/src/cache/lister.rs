//! Reading a cache.
//!
//! Each call holds the store's read lock just while it collects its answer, so the answer is of one
//! moment, and no caller can hold up the watch.

use std::fmt;
use std::sync::{Arc, RwLockReadGuard};

use kube::core::PartialObjectMeta;

use super::entry::Entry;
use super::store::{Contents, Store};
use super::unsynced::before_reading;
use crate::object::{Cacheable, Key};

/// Reads one type's cache. Lists are sorted by namespace, then name, and leave out undecodable
/// objects. A pass that reads it before its first list waits for that; other code must
/// [`wait_for_sync`](crate::InformerFactory::wait_for_sync).
///
/// Every reader shares the objects, so they come as `Arc<K>`: change a `deep_clone` of one. The
/// example of [`InformerFactory`](crate::InformerFactory) runs a lister.
///
/// ```
/// use std::sync::Arc;
///
/// use crdsmith::controller::{Key, Lister};
/// use k8s_openapi::api::core::v1::ConfigMap;
///
/// /// A namespace's own settings, or else the cluster's.
/// fn settings(maps: &Lister<ConfigMap>, namespace: &str) -> Option<Arc<ConfigMap>> {
///     let local = maps.get(&Key::namespaced(namespace, "settings"));
///     local.or_else(|| maps.get(&Key::namespaced("kube-public", "settings")))
/// }
/// ```
#[derive(Clone)]
pub struct Lister<K>(pub(super) Arc<Store<K>>);

impl<K: Cacheable> Lister<K> {
    /// The object with this key.
    #[must_use]
    pub fn get(&self, key: &Key) -> Option<Arc<K>> {
        synced(&self.0).entries.get(key)?.decoded().cloned()
    }

    /// Every object.
    #[must_use]
    pub fn list(&self) -> Vec<Arc<K>> {
        let contents = synced(&self.0);
        decoded(contents.entries.values())
    }

    /// The objects in one namespace, found without looking at the others.
    #[must_use]
    pub fn in_namespace(&self, namespace: &str) -> Vec<Arc<K>> {
        let contents = synced(&self.0);
        decoded(contents.within(Some(namespace)))
    }

    /// The key of every object, undecodable ones included.
    #[must_use]
    pub fn keys(&self) -> Vec<Key> {
        synced(&self.0).entries.keys().cloned().collect()
    }

    /// The metadata of the objects that exist but don't decode as `K`.
    #[must_use]
    pub fn undecodable(&self) -> Vec<Arc<PartialObjectMeta<K>>> {
        let contents = synced(&self.0);
        let entries = contents.entries.values();
        entries.filter_map(Entry::undecodable).cloned().collect()
    }

    pub(crate) fn entry(&self, key: &Key) -> Option<Entry<K>> {
        synced(&self.0).entries.get(key).cloned()
    }
}

/// Finds cached objects by the values that [`Informer::index`](crate::Informer::index) derives from
/// them. The example of [`InformerFactory`](crate::InformerFactory) runs one.
///
/// ```
/// use crdsmith::controller::{Index, Informer};
/// use k8s_openapi::api::core::v1::Pod;
///
/// fn index_by_node(pods: &Informer<Pod>) -> Index<Pod> {
///     pods.index(|pod| pod.spec.as_ref()?.node_name.clone())
/// }
///
/// fn busiest_node(by_node: &Index<Pod>) -> Option<String> {
///     by_node.values().into_iter().max_by_key(|node| by_node.get(node).len())
/// }
/// ```
#[derive(Clone)]
pub struct Index<K> {
    pub(super) store: Arc<Store<K>>,
    /// Which of the store's indexes it is.
    pub(super) number: usize,
}

impl<K: Cacheable> Index<K> {
    /// The objects that have `value`, sorted by namespace, then name.
    #[must_use]
    pub fn get(&self, value: &str) -> Vec<Arc<K>> {
        let contents = synced(&self.store);
        let keys = contents.indexes[self.number].keys(value);
        decoded(keys.filter_map(|key| contents.entries.get(key)))
    }

    /// Every value that some object has, sorted.
    #[must_use]
    pub fn values(&self) -> Vec<String> {
        let mut values = synced(&self.store).indexes[self.number].values();
        values.sort_unstable();
        values
    }
}

fn synced<K: Cacheable>(store: &Store<K>) -> RwLockReadGuard<'_, Contents<K>> {
    before_reading(&store.feed);
    store.read()
}

fn decoded<'a, K: Cacheable>(entries: impl Iterator<Item = &'a Entry<K>>) -> Vec<Arc<K>> {
    entries.filter_map(Entry::decoded).cloned().collect()
}

impl<K: Cacheable> fmt::Debug for Lister<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Lister<{}>", self.0.feed.kind.resource.kind)
    }
}

impl<K: Cacheable> fmt::Debug for Index<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Index<{}>", self.store.feed.kind.resource.kind)
    }
}
