//! The watches that fill one store, whatever its Rust type: what they select, and how they fare.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use crdsmith_net::Kind;
use tokio::sync::watch;
use tokio::time::Instant;

use super::options::WatchOptions;
use crate::support::lock;

pub(super) struct Feed {
    pub kind: Kind,
    pub options: WatchOptions,
    /// One for each namespace, or one for all.
    pub parts: Vec<Part>,
    /// Whether a transform may have removed something from its objects.
    pub is_trimmed: AtomicBool,
    /// Whether the log has said that it was read too early.
    pub was_read_early: AtomicBool,
}

/// One watch.
pub(super) struct Part {
    pub namespace: Option<String>,
    pub progress: watch::Sender<Progress>,
    pub health: Mutex<Health>,
}

/// How far a watch has come.
#[derive(Clone, Copy, Default)]
pub(super) struct Progress {
    /// The highest resource version in the last list, or in any event since.
    pub revision: u64,
    pub lists_begun: u64,
    /// The number of the last list that was completed, or 0.
    pub list_done: u64,
}

#[derive(Clone, Copy)]
pub(super) struct Health {
    /// When the server last told the watch anything.
    pub heard: Instant,
    pub failures: u64,
    /// The kind is optional, and the server lacks it.
    pub is_absent: bool,
}

impl Progress {
    /// Whether the first list is in the cache.
    pub fn has_synced(&self) -> bool {
        self.list_done > 0
    }
}

impl Feed {
    pub fn new(kind: Kind, options: WatchOptions) -> Self {
        let named = options.namespaces.iter().flatten();
        let mut parts: Vec<Part> = named
            .filter_map(|namespace| kind.scoped(Some(namespace)))
            .map(|namespace| Part::new(Some(namespace.to_owned())))
            .collect();
        if parts.is_empty() {
            parts.push(Part::new(None));
        }
        Self {
            kind,
            options,
            parts,
            is_trimmed: AtomicBool::new(false),
            was_read_early: AtomicBool::new(false),
        }
    }

    /// The number of the part that watches this namespace.
    pub fn part_for(&self, namespace: Option<&str>) -> Option<usize> {
        self.parts.iter().position(|part| part.covers(namespace))
    }

    pub fn has_synced(&self) -> bool {
        let mut parts = self.parts.iter();
        parts.all(|part| part.progress.borrow().has_synced())
    }

    /// Waits until every part has its first list.
    pub async fn synced(&self) {
        for part in &self.parts {
            // The part owns the sender, so this can't fail.
            let _ = part
                .progress
                .subscribe()
                .wait_for(Progress::has_synced)
                .await;
        }
    }

    /// Whether it has its objects, and all of each.
    pub fn is_faithful(&self) -> bool {
        self.has_synced() && !self.is_trimmed.load(Ordering::Relaxed)
    }

    pub fn is_absent(&self) -> bool {
        self.parts.iter().any(|part| lock(&part.health).is_absent)
    }
}

impl Part {
    fn new(namespace: Option<String>) -> Self {
        let health = Health {
            heard: Instant::now(),
            failures: 0,
            is_absent: false,
        };
        Self {
            namespace,
            progress: watch::Sender::default(),
            health: Mutex::new(health),
        }
    }

    pub fn covers(&self, namespace: Option<&str>) -> bool {
        self.namespace.is_none() || self.namespace.as_deref() == namespace
    }

    /// Notes that the watch has begun a list.
    pub fn begin_list(&self) {
        self.progress
            .send_modify(|progress| progress.lists_begun += 1);
    }

    /// Notes that the cache holds an event with this revision.
    pub fn advance_to(&self, seen: Option<u64>) {
        let seen = seen.unwrap_or_default();
        self.progress
            .send_modify(|progress| progress.revision = progress.revision.max(seen));
    }
}
