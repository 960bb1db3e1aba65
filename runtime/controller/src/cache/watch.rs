//! Feeds a store from kube's watcher.
//!
//! The watcher lists, and then watches from where the list ended. A list is gathered aside and
//! given to the store whole, so that readers never see half of one. After a failure the same
//! watcher goes on, unless it can't resume: then a new one starts with a new list.

use std::pin::pin;
use std::time::Duration;

use futures::StreamExt;
use kube::runtime::watcher::{self, Event, watcher};
use kube::{Api, Client};
use tokio::time::{Instant, sleep};

use super::entry::Entry;
use super::options::WatchOptions;
use super::received::Received;
use super::store::{Entries, Store};
use crate::error::Error;
use crate::log::LOG_TARGET;
use crate::object::{Key, Object, scoped};
use crate::support::Backoff;

/// Short, because nothing is reconciled rightly until the watch is back.
const BACKOFF: Backoff = Backoff {
    first: Duration::from_millis(200),
    longest: Duration::from_secs(5),
};

/// After this long without a failure, the next one starts a new row.
const RECOVERED_AFTER: Duration = BACKOFF.longest.saturating_mul(4);

/// Keeps `store` up to date, for ever.
pub(super) async fn run<K: Object>(client: Client, store: &Store<K>) {
    tokio::join!(follow(client, store), resync(store));
}

async fn resync<K: Object>(store: &Store<K>) {
    let period = store.options.resync;
    if period.is_zero() {
        return;
    }
    loop {
        sleep(period).await;
        store.resync();
    }
}

async fn follow<K: Object>(client: Client, store: &Store<K>) {
    let api: Api<Received<K>> = match scoped::<K>(store.options.namespace.as_deref()) {
        Some(namespace) => Api::namespaced_with(client, namespace, &()),
        None => Api::all(client),
    };
    let config = watcher_config(&store.options);
    let mut failures = Failures::none();
    loop {
        let mut events = pin!(watcher(api.clone(), config.clone()));
        let mut listed = Entries::new();
        while let Some(event) = events.next().await {
            match event {
                Ok(event) => take_in(store, &mut listed, event),
                Err(error) => {
                    let needs_a_new_list = cannot_resume(&error);
                    log_failure::<K>(error);
                    failures.back_off().await;
                    if needs_a_new_list {
                        break;
                    }
                }
            }
        }
    }
}

fn watcher_config(options: &WatchOptions) -> watcher::Config {
    let has_labels = !options.labels.selects_all();
    watcher::Config {
        label_selector: has_labels.then(|| options.labels.to_string()),
        field_selector: options.fields.clone(),
        ..watcher::Config::default()
    }
}

/// A watch's recent failures.
struct Failures {
    in_a_row: u32,
    last: Instant,
}

impl Failures {
    fn none() -> Self {
        Self {
            in_a_row: 0,
            last: Instant::now(),
        }
    }

    /// Waits for as long as one more failure calls for, and counts it.
    async fn back_off(&mut self) {
        if self.last.elapsed() > RECOVERED_AFTER {
            self.in_a_row = 0;
        }
        sleep(BACKOFF.delay(self.in_a_row)).await;
        self.in_a_row = self.in_a_row.saturating_add(1);
        self.last = Instant::now();
    }
}

/// kube's watcher lists again only after a 410 in the stream. It would ask for ever for a version
/// that is refused outright, or that is ahead of a restored etcd (504).
fn cannot_resume(error: &watcher::Error) -> bool {
    match error {
        watcher::Error::WatchStartFailed(kube::Error::Api(status))
        | watcher::Error::WatchError(status) => matches!(status.code, 410 | 504),
        _ => false,
    }
}

/// Passes an event on to the store, or to `listed` while a list is under way.
fn take_in<K: Object>(store: &Store<K>, listed: &mut Entries<K>, event: Event<Received<K>>) {
    match event {
        Event::Init => {
            listed.clear();
            store.begin_list();
        }
        Event::InitApply(received) => {
            let key = Key::of(&received);
            let entry = received.into_entry(store);
            // Sharing what hasn't changed keeps a relist from doubling the cache.
            if let Some(cached) = same_version_in(store, &key, &entry) {
                listed.insert(key, cached);
            } else {
                log_if_undecodable(&entry);
                listed.insert(key, entry);
            }
        }
        Event::InitDone => store.finish_list(std::mem::take(listed)),
        Event::Apply(received) => {
            let entry = received.into_entry(store);
            log_if_undecodable(&entry);
            store.insert(entry);
        }
        Event::Delete(received) => store.remove(received.into_entry(store)),
    }
}

fn same_version_in<K: Object>(store: &Store<K>, key: &Key, entry: &Entry<K>) -> Option<Entry<K>> {
    let contents = store.read();
    let cached = contents.entries.get(key)?;
    cached.is_same_version(entry).then(|| cached.clone())
}

fn log_failure<K: Object>(error: watcher::Error) {
    tracing::warn!(
        target: LOG_TARGET,
        kind = %K::kind(&()),
        "the watch will try again: {}",
        Error::from(error)
    );
}

fn log_if_undecodable<K: Object>(entry: &Entry<K>) {
    if let Entry::Undecodable { object, error } = entry {
        tracing::error!(
            target: LOG_TARGET,
            kind = %K::kind(&()),
            key = %Key::of(&**object),
            "skipped an undecodable object: {error}"
        );
    }
}
