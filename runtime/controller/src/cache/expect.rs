//! Tells when a cache has caught up with a write.

use std::sync::Arc;

use kube::core::ObjectMeta;

use super::factory::AnyStore;
use super::store::Progress;
use crate::object::{Key, revision};

/// What a write did. It comes with the object's metadata.
#[derive(Clone, Copy)]
pub(crate) enum Write {
    /// The metadata is from the server's answer.
    Stored,
    /// The metadata is from before the write, which may have ended the object.
    Superseded,
    Deleted,
}

/// A write that one cache will show.
pub(crate) struct Expectation {
    store: Arc<dyn AnyStore>,
    /// Any list that is begun after this one holds the write.
    list: u64,
    sign: Sign,
}

enum Sign {
    /// The watch comes this far.
    Reaches(u64),
    /// The cache holds no version of the object up to this one.
    Passes(Key, u64),
    /// The object with this UID is gone or going.
    Drops(Key, Option<String>),
}

impl Expectation {
    pub(super) fn new(store: &Arc<dyn AnyStore>, write: Write, meta: &ObjectMeta) -> Option<Self> {
        let sign = match write {
            Write::Stored if store.options().surely_selects(meta) => Sign::Reaches(revision(meta)?),
            Write::Stored => Sign::Passes(Key::from_meta(meta), revision(meta)?.saturating_sub(1)),
            Write::Superseded => Sign::Passes(Key::from_meta(meta), revision(meta)?),
            Write::Deleted => Sign::Drops(Key::from_meta(meta), meta.uid.clone()),
        };
        let list = store.progress().borrow().lists_begun;
        Some(Self {
            store: store.clone(),
            list,
            sign,
        })
    }

    pub fn is_met(&self) -> bool {
        let progress: Progress = *self.store.progress().borrow();
        progress.list_done > self.list
            || match &self.sign {
                Sign::Reaches(version) => progress.revision >= *version,
                Sign::Passes(key, version) => !self.store.holds(key, &|meta| {
                    revision(meta).is_some_and(|held| held <= *version)
                }),
                Sign::Drops(key, uid) => !self.store.holds(key, &|meta| {
                    meta.uid == *uid && meta.deletion_timestamp.is_none()
                }),
            }
    }

    pub async fn met(&self) {
        let mut progress = self.store.progress().subscribe();
        while !self.is_met() && progress.changed().await.is_ok() {}
    }
}
