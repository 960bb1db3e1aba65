//! Fills a store from its watches.
//!
//! A list is gathered aside and given to the store whole, so that readers never see half of one.

use std::mem;

use crdsmith_net::{Connection, Event, Stored, follow, has_code};
use futures::future::join_all;
use tokio::time::{Instant, sleep};

use super::entry::Entry;
use super::feed::Part;
use super::received::entry_for;
use super::store::{Entries, Store};
use crate::error::Error;
use crate::log::LOG_TARGET;
use crate::object::{Cacheable, Key};
use crate::support::lock;

/// Keeps `store` up to date, for ever.
pub(super) async fn run<K: Cacheable>(connection: &Connection, store: &Store<K>) {
    let feed = &store.feed;
    let selectors = feed.options.selectors();
    let watches = feed.parts.iter().map(|part| {
        let mut intake = Intake {
            store,
            part,
            listed: Entries::new(),
        };
        let hear = move |event| intake.take(event);
        follow(
            connection,
            &feed.kind,
            part.namespace.as_deref(),
            &selectors,
            hear,
        )
    });
    tokio::join!(join_all(watches), resync(store));
}

async fn resync<K: Cacheable>(store: &Store<K>) {
    let period = store.feed.options.resync;
    if period.is_zero() {
        return;
    }
    loop {
        sleep(period).await;
        store.resync();
    }
}

/// Passes one watch's events on to the store.
struct Intake<'a, K> {
    store: &'a Store<K>,
    part: &'a Part,
    /// What the list that is under way has found.
    listed: Entries<K>,
}

impl<K: Cacheable> Intake<'_, K> {
    fn take(&mut self, event: Event) {
        match event {
            Event::ListBegun => return self.begin_list(),
            Event::Failed(error) => return self.fail(error),
            Event::Listed(stored) => self.gather(&stored),
            Event::ListDone => {
                lock(&self.part.health).is_absent = false;
                let listed = mem::take(&mut self.listed);
                self.store.finish_list(self.part, listed);
            }
            Event::Changed(stored) => {
                let entry = entry_for(self.store, &stored);
                self.log_if_undecodable(&entry);
                self.store.insert(self.part, entry);
            }
            Event::Deleted(stored) => self.store.remove(self.part, entry_for(self.store, &stored)),
            Event::Quiet => {}
        }
        lock(&self.part.health).heard = Instant::now();
    }

    fn begin_list(&mut self) {
        self.listed.clear();
        self.part.begin_list();
    }

    fn gather(&mut self, stored: &Stored) {
        let entry = entry_for(self.store, stored);
        let key = Key::from_meta(entry.metadata());
        let cached = self.store.read().entries.get(&key).cloned();
        // Sharing what hasn't changed keeps a relist from doubling the cache.
        if let Some(same) = cached.filter(|cached| cached.is_same_version(&entry)) {
            self.listed.insert(key, same);
        } else {
            self.log_if_undecodable(&entry);
            self.listed.insert(key, entry);
        }
    }

    fn fail(&self, error: kube::Error) {
        if self.store.feed.options.is_optional && has_code(&error, 404) {
            return self.do_without();
        }
        lock(&self.part.health).failures += 1;
        tracing::warn!(
            target: LOG_TARGET,
            kind = %self.kind(),
            "the watch will try again: {}",
            Error::from(error)
        );
    }

    /// The server lacks the kind, which counts as a list of no objects.
    fn do_without(&self) {
        let mut health = lock(&self.part.health);
        health.heard = Instant::now();
        let was_absent = mem::replace(&mut health.is_absent, true);
        drop(health);
        if !was_absent {
            tracing::info!(
                target: LOG_TARGET,
                kind = %self.kind(),
                "the server has no such kind, so the watch begins when it has"
            );
            self.store.finish_list(self.part, Entries::new());
        }
    }

    fn log_if_undecodable(&self, entry: &Entry<K>) {
        if let Entry::Undecodable { object, error } = entry {
            tracing::error!(
                target: LOG_TARGET,
                kind = %self.kind(),
                key = %Key::from_meta(&object.metadata),
                "skipped an undecodable object: {error}"
            );
        }
    }

    fn kind(&self) -> &str {
        &self.store.feed.kind.resource.kind
    }
}
