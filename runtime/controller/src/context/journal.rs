//! What a pass has written, and what the next pass over its key must know of that.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use serde_json::Value;
use tokio::time::{Instant, timeout_at};

use crate::cache::Expectation;

/// How long after a pass the next may be held for the caches. Only a broken watch takes this long.
const PATIENCE: Duration = Duration::from_secs(30);

/// Carried from one pass over a key to the next.
#[derive(Default)]
pub(crate) struct Memory {
    expected: Vec<Expectation>,
    deadline: Option<Instant>,
    /// The versions that our own status writes made, until the watch reports them.
    pub(super) echoes: Vec<String>,
    /// Fingerprints of updates that are known to change nothing.
    pub(super) idle_updates: HashSet<u64>,
}

impl Memory {
    /// Whether our own status write made `version`. It says so once.
    pub fn take_echo(&mut self, version: &str) -> bool {
        let found = self.echoes.iter().position(|echo| echo == version);
        found.map(|at| self.echoes.swap_remove(at)).is_some()
    }

    /// The object is gone, and its children with it.
    pub fn forget_children(&mut self) {
        self.idle_updates = HashSet::new();
    }

    /// Drops what is met or overdue, and tells whether anything is left.
    pub fn tidy(&mut self) -> bool {
        if self
            .deadline
            .is_some_and(|deadline| deadline <= Instant::now())
        {
            self.give_up();
        }
        self.expected.retain(|expectation| !expectation.is_met());
        self.expected.shrink_to_fit();
        !(self.expected.is_empty() && self.echoes.is_empty() && self.idle_updates.is_empty())
    }

    /// A pass that runs on a stale object may skip a status write that is due, so the late echo has to wake another.
    fn give_up(&mut self) {
        (self.expected, self.echoes, self.deadline) = (Vec::new(), Vec::new(), None);
    }
}

#[derive(Default)]
pub(super) struct Journal {
    pub memory: Memory,
    /// The last pass's idle updates. Those that this pass meets again are kept.
    pub earlier_idle_updates: HashSet<u64>,
    /// The server's last answer about each object whose status or finalizers the pass wrote, by UID.
    pub latest: HashMap<String, Value>,
}

impl Journal {
    pub async fn begin(mut memory: Memory) -> Self {
        let expected = std::mem::take(&mut memory.expected);
        let caught_up = async {
            for expectation in &expected {
                expectation.met().await;
            }
        };
        if let Some(deadline) = memory.deadline
            && timeout_at(deadline, caught_up).await.is_err()
        {
            tracing::warn!(
                "going on although the caches don't show the last pass's writes after {PATIENCE:?}"
            );
            memory.give_up();
        }
        Self {
            earlier_idle_updates: std::mem::take(&mut memory.idle_updates),
            memory,
            latest: HashMap::new(),
        }
    }

    pub fn expect(&mut self, expectations: Vec<Expectation>) {
        self.memory.expected.extend(expectations);
    }

    pub fn end(mut self) -> Memory {
        // A pass that failed early has learnt nothing new about its children.
        if self.memory.idle_updates.is_empty() {
            self.memory.idle_updates = self.earlier_idle_updates;
        }
        Memory {
            deadline: Some(Instant::now() + PATIENCE),
            ..self.memory
        }
    }
}
