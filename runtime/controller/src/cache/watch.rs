//! Feeds a store from kube's watcher.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use kube::core::{DynamicResourceScope, ObjectMeta, PartialObjectMeta, PartialObjectMetaExt};
use kube::runtime::watcher::{self, Event, watcher};
use kube::{Api, Client, Resource};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use tokio::time::{Instant, sleep};

use super::store::{Entry, Store, same};
use crate::error::Error;
use crate::object::{Key, Object, scoped};
use crate::support::{Backoff, contain, lock};

/// Short, because nothing is reconciled rightly until the watch is back.
const RETRY: Backoff = Backoff {
    first: Duration::from_millis(200),
    longest: Duration::from_secs(5),
};

/// Keeps `store` up to date, for ever.
pub(super) async fn run<K: Object>(client: Client, store: &Store<K>) {
    tokio::join!(follow(client, store), resync(store));
}

async fn resync<K: Object>(store: &Store<K>) {
    while !store.options.resync.is_zero() {
        sleep(store.options.resync).await;
        store.resync();
    }
}

async fn follow<K: Object>(client: Client, store: &Store<K>) {
    let options = &store.options;
    let api: Api<Received<K>> = match scoped::<K>(options.namespace.as_deref()) {
        Some(namespace) => Api::namespaced_with(client, namespace, &()),
        None => Api::all(client),
    };
    let config = watcher::Config {
        label_selector: (!options.labels.selects_all()).then(|| options.labels.to_string()),
        field_selector: options.fields.clone(),
        ..watcher::Config::default()
    };
    let (mut failures, mut last_failure) = (0, Instant::now());
    loop {
        let mut events = pin!(watcher(api.clone(), config.clone()));
        let mut listed = BTreeMap::new();
        while let Some(event) = events.next().await {
            match event {
                Ok(event) => take(store, &mut listed, event),
                Err(error) => {
                    let lost = lost_its_place(&error);
                    tracing::warn!(kind = %K::kind(&()), "the watch will try again: {}", Error::from(error));
                    if last_failure.elapsed() > RETRY.longest * 4 {
                        failures = 0;
                    }
                    sleep(RETRY.delay(failures)).await;
                    (failures, last_failure) = (failures.saturating_add(1), Instant::now());
                    if lost {
                        break;
                    }
                }
            }
        }
    }
}

/// kube's watcher lists again only after a 410 in the stream. It would ask for ever for a version that is refused
/// outright, or that is ahead of a restored etcd (504).
fn lost_its_place(error: &watcher::Error) -> bool {
    match error {
        watcher::Error::WatchStartFailed(kube::Error::Api(status))
        | watcher::Error::WatchError(status) => {
            matches!(status.code, 410 | 504)
        }
        _ => false,
    }
}

fn take<K: Object>(
    store: &Store<K>,
    listed: &mut BTreeMap<Key, Entry<K>>,
    event: Event<Received<K>>,
) {
    match event {
        Event::Init => {
            listed.clear();
            store
                .progress
                .send_modify(|progress| progress.lists_begun += 1);
        }
        Event::InitApply(received) => {
            let key = Key::of(&received);
            let entry = received.into_entry(store);
            // Sharing what hasn't changed keeps a relist from doubling the cache.
            let cached = store
                .read()
                .entries
                .get(&key)
                .filter(|cached| same(cached, &entry))
                .cloned();
            listed.insert(key, cached.unwrap_or_else(|| reported(entry)));
        }
        Event::InitDone => store.replace(std::mem::take(listed)),
        Event::Apply(received) => store.apply(reported(received.into_entry(store)), false),
        Event::Delete(received) => store.apply(received.into_entry(store), true),
    }
}

fn reported<K: Object>(entry: Entry<K>) -> Entry<K> {
    if let Entry::Undecodable(object, error) = &entry {
        tracing::error!(kind = %K::kind(&()), key = %Key::of(&**object), "skipped an undecodable object: {error}");
    }
    entry
}

/// A `K` whose failure to decode doesn't fail the list or the watch around it. Unlike kube's `DeserializeGuard`, it
/// keeps a metadata-only `K` metadata-only, and copies nothing.
#[derive(Clone, Debug)]
struct Received<K>(Result<K, (PartialObjectMeta<K>, String)>);

impl<K: Object> Received<K> {
    fn into_entry(mut self, store: &Store<K>) -> Entry<K> {
        if !store.options.managed_fields {
            self.meta_mut().managed_fields = None;
        }
        match self.0 {
            Ok(mut object) => {
                let identity = |meta: &ObjectMeta| {
                    (
                        meta.namespace.clone(),
                        meta.name.clone(),
                        meta.uid.clone(),
                        meta.resource_version.clone(),
                    )
                };
                for transform in lock(&store.transforms).iter() {
                    let kept = identity(object.meta());
                    contain("an informer's transform", || transform(&mut object));
                    let meta = object.meta_mut();
                    (meta.namespace, meta.name, meta.uid, meta.resource_version) = kept;
                }
                Entry::Decoded(Arc::new(object))
            }
            Err((object, error)) => Entry::Undecodable(Arc::new(object), error.into()),
        }
    }
}

impl<'de, K: Object> Deserialize<'de> for Received<K> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        Ok(Self(match K::deserialize(&value) {
            Ok(object) => Ok(object),
            Err(error) => {
                let meta = ObjectMeta::deserialize(&value["metadata"]).map_err(D::Error::custom)?;
                Err((meta.into_response_partial(), error.to_string()))
            }
        }))
    }
}

impl<K: Object> Resource for Received<K> {
    type DynamicType = ();
    type Scope = DynamicResourceScope;

    fn kind(of: &()) -> Cow<'_, str> {
        K::kind(of)
    }

    fn group(of: &()) -> Cow<'_, str> {
        K::group(of)
    }

    fn version(of: &()) -> Cow<'_, str> {
        K::version(of)
    }

    fn plural(of: &()) -> Cow<'_, str> {
        K::plural(of)
    }

    fn metadata_api() -> bool {
        K::metadata_api()
    }

    fn meta(&self) -> &ObjectMeta {
        self.0
            .as_ref()
            .map_or_else(|(object, _)| &object.metadata, K::meta)
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        self.0
            .as_mut()
            .map_or_else(|(object, _)| &mut object.metadata, K::meta_mut)
    }
}
