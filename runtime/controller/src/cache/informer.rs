//! Handlers, indexes and transforms on one type's cache.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::entry::{Entry, Notice};
use super::lister::{Index, Lister};
use super::store::Store;
use crate::object::Cacheable;
use crate::support::lock;

/// A handle on a watch and cache of type `K` in an
/// [`InformerFactory`](crate::InformerFactory), whose example runs one.
///
/// Handlers run one at a time on the watch's task, after the cache holds the change. They may read
/// any lister, but must not block or add handlers. To them, an object that stops decoding is
/// deleted, and added once it is mended.
///
/// ```
/// use crdsmith::controller::{Informer, Key};
/// use k8s_openapi::api::core::v1::ConfigMap;
///
/// fn report_changes(maps: &Informer<ConfigMap>) {
///     maps.transform(|map| map.binary_data = None);
///     maps.on_add(|map| println!("{} is new", Key::of(&**map)));
///     maps.on_update(|old, new| {
///         if old.data != new.data {
///             println!("{} has other data", Key::of(&**new));
///         }
///     });
///     maps.on_delete(|map| println!("{} is gone", Key::of(&**map)));
/// }
/// ```
#[derive(Clone)]
pub struct Informer<K>(pub(super) Arc<Store<K>>);

impl<K: Cacheable> Informer<K> {
    /// A reader of the cache.
    #[must_use]
    pub fn lister(&self) -> Lister<K> {
        Lister(self.0.clone())
    }

    /// Indexes present and future objects by the values that `values` gives for each: none, one or
    /// several. The function must depend on the object alone, and read no lister.
    pub fn index<I>(&self, values: impl Fn(&K) -> I + Send + Sync + 'static) -> Index<K>
    where
        I: IntoIterator<Item = String>,
    {
        let indexer = move |object: &K| values(object).into_iter().collect();
        let number = self.0.add_index(Box::new(indexer));
        Index {
            store: self.0.clone(),
            number,
        }
    }

    /// Edits each object before it is cached, usually to drop what nobody reads. Set it before the
    /// factory starts. The namespace, name, UID and resource version always stay.
    ///
    /// The helpers of a [`Context`](crate::Context) can't tell what it dropped, so for this type
    /// they read the object from the server.
    pub fn transform(&self, edit: impl Fn(&mut K) + Send + 'static) -> &Self {
        self.0.feed.is_trimmed.store(true, Ordering::Relaxed);
        lock(&self.0.transforms).push(Box::new(edit));
        self
    }

    /// Calls `handler` for each object in the cache now, and for each that joins it.
    pub fn on_add(&self, handler: impl Fn(&Arc<K>) + Send + 'static) -> &Self {
        self.on_change(move |old, new| {
            if old.is_none()
                && let Some(new) = new
            {
                handler(new);
            }
        })
    }

    /// Calls `handler` with the old and the new state of an object that changes. On a resync they
    /// are the same.
    pub fn on_update(&self, handler: impl Fn(&Arc<K>, &Arc<K>) + Send + 'static) -> &Self {
        self.on_change(move |old, new| {
            if let Some(old) = old
                && let Some(new) = new
            {
                handler(old, new);
            }
        })
    }

    /// Calls `handler` with the last cached state of an object that leaves, even if it left while
    /// the watch was down.
    pub fn on_delete(&self, handler: impl Fn(&Arc<K>) + Send + 'static) -> &Self {
        self.on_change(move |old, new| {
            if let Some(old) = old
                && new.is_none()
            {
                handler(old);
            }
        })
    }

    /// Whether the first list is in the cache.
    #[must_use]
    pub fn has_synced(&self) -> bool {
        self.0.feed.has_synced()
    }

    /// Whether the server has the kind. It is false until the informer has synced, and while an
    /// [`optional`](crate::WatchOptions::optional) kind is absent.
    #[must_use]
    pub fn is_served(&self) -> bool {
        self.has_synced() && !self.0.feed.is_absent()
    }

    /// Calls `handler` with the old and the new state, where one that doesn't decode is `None`.
    fn on_change(
        &self,
        handler: impl Fn(Option<&Arc<K>>, Option<&Arc<K>>) + Send + 'static,
    ) -> &Self {
        self.subscribe(move |notice| {
            if let Notice::Changed { old, new, .. } = notice {
                handler(old.and_then(Entry::decoded), new.and_then(Entry::decoded));
            }
        });
        self
    }

    /// Tells `subscriber` all that the cache knows: undecodable objects and relists too.
    pub(crate) fn subscribe(&self, subscriber: impl Fn(&Notice<'_, K>) + Send + 'static) {
        self.0.subscribe(Box::new(subscriber));
    }
}

impl<K: Cacheable> fmt::Debug for Informer<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Informer<{}>", self.0.feed.kind.resource.kind)
    }
}
