//! What the helpers, the probes and the metrics ask of all of a factory's caches together.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use crdsmith_net::Kind;
use kube::core::ObjectMeta;

use super::any_store::{AnyStore, downcast};
use super::entry::Entry;
use super::expect::{Expectation, Write};
use crate::object::{Cacheable, Key};
use crate::support::lock;

/// A factory's stores, at one moment.
pub(crate) struct Survey(Vec<Arc<dyn AnyStore>>);

/// What the caches know of one object.
pub(crate) enum Lookup<K> {
    Held(Arc<K>),
    /// They would most likely have it, if it existed.
    Missing,
    /// Only the server can tell.
    Unknown,
}

/// How the caches of one resource fare.
#[derive(Default)]
pub(crate) struct Vitals {
    pub undecodable: usize,
    /// How long the quietest watch has heard nothing.
    pub age: Duration,
    pub failures: u64,
}

impl Survey {
    pub(super) fn of(stores: Vec<Arc<dyn AnyStore>>) -> Self {
        Self(stores)
    }

    pub(super) fn unsynced_store(self) -> Option<Arc<dyn AnyStore>> {
        self.0.into_iter().find(|store| !store.feed().has_synced())
    }

    /// The resources whose first list isn't in yet.
    pub fn unsynced(&self) -> Vec<String> {
        let feeds = self.0.iter().map(|store| store.feed());
        let unsynced = feeds.filter(|feed| !feed.has_synced());
        unsynced.map(|feed| feed.kind.resource_name()).collect()
    }

    /// Whether a `K` may come from a cache that has dropped a part of it.
    pub fn trims<K: Cacheable>(&self) -> bool {
        let mut stores = self.0.iter().filter_map(downcast::<K>);
        stores.any(|store| store.feed.is_trimmed.load(Ordering::Relaxed))
    }

    /// Looks for the whole of an object.
    pub fn lookup<K: Cacheable>(&self, kind: &Kind, key: &Key) -> Lookup<K> {
        let mut found = Lookup::Unknown;
        for store in self
            .faithful(kind, key.namespace())
            .filter_map(downcast::<K>)
        {
            if store.feed.kind != *kind {
                continue;
            }
            match store.read().entries.get(key) {
                Some(Entry::Decoded(object)) => return Lookup::Held(object.clone()),
                Some(Entry::Undecodable { .. }) => return Lookup::Unknown,
                None => found = Lookup::Missing,
            }
        }
        found
    }

    /// The metadata of each object in `namespace`, or in all, that `is_wanted`. `None` if no cache
    /// can tell.
    pub fn select(
        &self,
        kind: &Kind,
        namespace: Option<&str>,
        is_wanted: impl Fn(&ObjectMeta) -> bool,
    ) -> Option<Vec<ObjectMeta>> {
        let mut stores = self.faithful(kind, namespace).peekable();
        stores.peek()?;
        let mut selected = BTreeMap::new();
        for store in stores {
            store.visit(namespace, &mut |meta| {
                if is_wanted(meta) {
                    selected.insert(Key::from_meta(meta), meta.clone());
                }
            });
        }
        Some(selected.into_values().collect())
    }

    /// What each cache of the resource will show of a write.
    pub fn expect(&self, kind: &Kind, write: Write, meta: &ObjectMeta) -> Vec<Expectation> {
        self.of_resource(kind)
            .filter_map(|store| Expectation::new(store, write, meta))
            .collect()
    }

    /// By the name of the resource.
    pub fn vitals(&self) -> BTreeMap<String, Vitals> {
        let mut by_resource = BTreeMap::<_, Vitals>::new();
        for store in &self.0 {
            let feed = store.feed();
            let vitals = by_resource.entry(feed.kind.resource_name()).or_default();
            vitals.undecodable = vitals.undecodable.max(store.count_undecodable());
            for part in &feed.parts {
                let health = *lock(&part.health);
                vitals.age = vitals.age.max(health.heard.elapsed());
                vitals.failures += health.failures;
            }
        }
        by_resource
    }

    /// The stores of the resource, whatever Rust type or version they hold.
    fn of_resource(&self, kind: &Kind) -> impl Iterator<Item = &Arc<dyn AnyStore>> {
        self.0.iter().filter(|store| {
            let held = &store.feed().kind.resource;
            held.plural == kind.resource.plural && held.group == kind.resource.group
        })
    }

    /// Those of them that have whole objects, and watch `namespace` if one is named.
    fn faithful(
        &self,
        kind: &Kind,
        namespace: Option<&str>,
    ) -> impl Iterator<Item = &Arc<dyn AnyStore>> {
        self.of_resource(kind).filter(move |store| {
            let feed = store.feed();
            feed.is_faithful() && (namespace.is_none() || feed.part_for(namespace).is_some())
        })
    }
}
