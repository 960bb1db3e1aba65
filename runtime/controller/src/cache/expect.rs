//! Tells when a cache has caught up with a write.
//!
//! A watch that is sure to report the write has caught up once it reaches the write's revision.
//! Any other might never hear of it, so the most that can be asked is that the cache no longer
//! shows the object as it was before. A list that was begun after the write settles either case.

use std::sync::Arc;

use kube::core::ObjectMeta;

use super::any_store::AnyStore;
use super::feed::{Part, Progress};
use crate::object::{Key, revision};

/// What a write did. It comes with the object's metadata.
#[derive(Clone, Copy)]
pub(crate) enum Write {
    /// The metadata is from the server's answer.
    Stored,
    /// The metadata is from before the write, which may have ended the object.
    Superseded,
    /// The metadata is of the object whose deletion was asked for.
    Deleted,
}

/// A write that one cache will show.
pub(crate) struct Expectation {
    store: Arc<dyn AnyStore>,
    /// The number of the watch that would report it.
    part: usize,
    /// Any list that is begun after this many holds the write.
    lists_begun: u64,
    sign: Sign,
}

/// How the write shows in a cache that hasn't listed since.
enum Sign {
    /// The watch comes this far.
    Reaches { revision: u64 },
    /// The cache holds no version of the object up to this one.
    Passes { key: Key, last_stale: u64 },
    /// The object with this UID is gone or going.
    Drops { key: Key, uid: Option<String> },
}

impl Expectation {
    /// `None` when the store doesn't watch the object's namespace, or a resource version is needed
    /// and is no number.
    pub(super) fn new(store: &Arc<dyn AnyStore>, write: Write, meta: &ObjectMeta) -> Option<Self> {
        let feed = store.feed();
        let part = feed.part_for(meta.namespace.as_deref())?;
        let sign = match write {
            Write::Stored if feed.options.surely_selects(meta) => Sign::Reaches {
                revision: revision(meta)?,
            },
            Write::Stored => Sign::Passes {
                key: Key::from_meta(meta),
                last_stale: revision(meta)?.saturating_sub(1),
            },
            Write::Superseded => Sign::Passes {
                key: Key::from_meta(meta),
                last_stale: revision(meta)?,
            },
            Write::Deleted => Sign::Drops {
                key: Key::from_meta(meta),
                uid: meta.uid.clone(),
            },
        };
        let lists_begun = feed.parts[part].progress.borrow().lists_begun;
        Some(Self {
            store: store.clone(),
            part,
            lists_begun,
            sign,
        })
    }

    fn part(&self) -> &Part {
        &self.store.feed().parts[self.part]
    }

    /// Whether the cache shows the write now.
    pub fn is_met(&self) -> bool {
        let progress: Progress = *self.part().progress.borrow();
        if progress.list_done > self.lists_begun {
            return true;
        }
        match &self.sign {
            Sign::Reaches { revision } => progress.revision >= *revision,
            Sign::Passes { key, last_stale } => {
                let is_stale =
                    |meta: &ObjectMeta| revision(meta).is_some_and(|held| held <= *last_stale);
                !self.store.holds(key, &is_stale)
            }
            Sign::Drops { key, uid } => {
                let is_alive =
                    |meta: &ObjectMeta| meta.uid == *uid && meta.deletion_timestamp.is_none();
                !self.store.holds(key, &is_alive)
            }
        }
    }

    /// Waits until the cache shows the write.
    pub async fn met(&self) {
        let mut progress = self.part().progress.subscribe();
        while !self.is_met() {
            if progress.changed().await.is_err() {
                return;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use k8s_openapi::api::core::v1::Namespace;

    use super::*;
    use crate::cache::options::WatchOptions;
    use crate::cache::store::Store;
    use crate::cache::store::tests::{empty, entry, list, part};

    /// A cache that holds `a` at revision 1.
    fn store(options: WatchOptions) -> Arc<Store<Namespace>> {
        let store = Arc::new(empty(options));
        list(&store, &[entry("a", "1", 1)]);
        store
    }

    fn expect(store: &Arc<Store<Namespace>>, write: Write, revision: u64) -> Expectation {
        let store: Arc<dyn AnyStore> = store.clone();
        Expectation::new(&store, write, entry("a", "1", revision).metadata()).unwrap()
    }

    #[test]
    fn a_watch_that_selects_the_object_must_reach_the_write() {
        let store = store(WatchOptions::default());
        let expectation = expect(&store, Write::Stored, 5);
        store.insert(part(&store), entry("b", "2", 4));
        assert!(!expectation.is_met());
        store.insert(part(&store), entry("a", "1", 5));
        assert!(expectation.is_met());
    }

    #[test]
    fn any_other_must_only_lose_the_old_state() {
        let store = store(WatchOptions::default().fields("status.phase=Active"));
        let expectation = expect(&store, Write::Stored, 5);
        store.insert(part(&store), entry("b", "2", 9));
        assert!(!expectation.is_met());
        store.remove(part(&store), entry("a", "1", 5));
        assert!(expectation.is_met());
    }

    #[test]
    fn a_deletion_is_met_by_a_successor_of_the_same_name() {
        let store = store(WatchOptions::default());
        let expectation = expect(&store, Write::Deleted, 1);
        assert!(!expectation.is_met());
        store.insert(part(&store), entry("a", "2", 2));
        assert!(expectation.is_met());
    }

    #[test]
    fn only_a_list_that_was_begun_after_the_write_settles_it() {
        let store = store(WatchOptions::default());
        part(&store).begin_list();
        let expectation = expect(&store, Write::Stored, 5);
        store.finish_list(part(&store), Default::default());
        assert!(!expectation.is_met());
        list(&store, &[]);
        assert!(expectation.is_met());
    }
}
