//! What a pass has written, and what the next pass over its key must know of that.
//!
//! A [`Journal`] lasts for one pass, and leaves a [`Memory`] that the queue keeps until the next.
//! That holds three things: the writes that the caches have yet to show; *echoes*, the watch events
//! that our own status writes will cause; and *idle updates*, the patches and applies that turned
//! out to change nothing.

use std::any::TypeId;
use std::collections::{HashMap, HashSet};
use std::mem;
use std::time::Duration;

use crdsmith_net::{Kind, Stored};
use tokio::time::{Instant, timeout_at};

use crate::cache::Expectation;
use crate::log::LOG_TARGET;
use crate::object::Key;

/// How long after a pass the next may be held for the caches. Only a broken watch takes this long.
const PATIENCE: Duration = Duration::from_secs(30);

/// Carried from one pass over a key to the next.
#[derive(Default)]
pub(crate) struct Memory {
    expected: Vec<Expectation>,
    /// When to stop waiting for the caches and the echoes.
    deadline: Option<Instant>,
    /// The versions that our own status writes made, until the watch reports them.
    echoes: Vec<String>,
    /// Fingerprints of updates that are known to change nothing.
    idle_updates: HashSet<u64>,
}

impl Memory {
    /// Whether our own status write made `version`. It says so once.
    pub fn take_echo(&mut self, version: &str) -> bool {
        let Some(index) = self.echoes.iter().position(|echo| echo == version) else {
            return false;
        };
        self.echoes.swap_remove(index);
        true
    }

    /// The object is gone, and its children with it.
    pub fn forget_children(&mut self) {
        self.idle_updates = HashSet::new();
    }

    /// Drops what is met or overdue.
    pub fn tidy(&mut self) {
        if let Some(deadline) = self.deadline
            && deadline <= Instant::now()
        {
            self.give_up();
        }
        self.expected.retain(|expectation| !expectation.is_met());
        self.expected.shrink_to_fit();
    }

    /// Whether it has nothing to tell the next pass.
    pub fn is_empty(&self) -> bool {
        self.expected.is_empty() && self.echoes.is_empty() && self.idle_updates.is_empty()
    }

    /// Stops waiting for the watch.
    fn give_up(&mut self) {
        self.expected = Vec::new();
        // A pass that runs on a stale object may skip a status write that is due, so the late echo
        // has to wake another.
        self.echoes = Vec::new();
        self.deadline = None;
    }
}

/// What one pass has done so far.
#[derive(Default)]
pub(super) struct Journal {
    memory: Memory,
    /// The last pass's idle updates. Those that this pass meets again are kept.
    earlier_idle_updates: HashSet<u64>,
    /// The server's last answer about each object whose status or finalizers the pass wrote, by
    /// Rust type and UID.
    pub answers: HashMap<(TypeId, Option<String>), Stored>,
    /// The objects that it has asked for, by the name of their resource.
    asked: HashSet<(String, Key)>,
}

impl Journal {
    /// Waits until the caches show the last pass's writes, or until its deadline.
    pub async fn begin(mut memory: Memory) -> Self {
        let expected = mem::take(&mut memory.expected);
        let caught_up = async {
            for expectation in &expected {
                expectation.met().await;
            }
        };
        if let Some(deadline) = memory.deadline
            && timeout_at(deadline, caught_up).await.is_err()
        {
            tracing::warn!(
                target: LOG_TARGET,
                "going on although the caches don't show the last pass's writes after {PATIENCE:?}"
            );
            memory.give_up();
        }
        Self {
            earlier_idle_updates: mem::take(&mut memory.idle_updates),
            memory,
            ..Self::default()
        }
    }

    pub fn expect(&mut self, expectations: Vec<Expectation>) {
        self.memory.expected.extend(expectations);
    }

    /// Notes that our own status write made `version`.
    pub fn expect_echo(&mut self, version: String) {
        self.memory.echoes.push(version);
    }

    /// Notes that the update with this fingerprint changes nothing.
    pub fn mark_idle(&mut self, fingerprint: u64) {
        self.memory.idle_updates.insert(fingerprint);
    }

    /// Whether the update is known to change nothing. Asking keeps that known for the next pass.
    pub fn recall_idle(&mut self, fingerprint: u64) -> bool {
        if self.earlier_idle_updates.contains(&fingerprint) {
            self.mark_idle(fingerprint);
        }
        self.memory.idle_updates.contains(&fingerprint)
    }

    /// Notes that the pass wants this object to exist, so that no pruning takes it.
    pub fn ask_for(&mut self, kind: &Kind, key: &Key) {
        self.asked.insert((kind.resource_name(), key.clone()));
    }

    pub fn has_asked_for(&self, kind: &Kind, key: Key) -> bool {
        self.asked.contains(&(kind.resource_name(), key))
    }

    pub fn end(mut self) -> Memory {
        // A pass that failed early has learnt nothing new about its children.
        if self.memory.idle_updates.is_empty() {
            self.memory.idle_updates = self.earlier_idle_updates;
        }
        self.memory.deadline = Some(Instant::now() + PATIENCE);
        self.memory
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_echo_is_taken_once_and_not_after_the_deadline() {
        let mut journal = Journal::default();
        journal.expect_echo("7".into());
        journal.expect_echo("8".into());
        let mut memory = journal.end();
        memory.tidy();
        assert!(memory.take_echo("7"));
        assert!(!memory.take_echo("7"));

        memory.deadline = Some(Instant::now());
        memory.tidy();
        assert!(!memory.take_echo("8"));
        assert!(memory.is_empty());
    }

    #[tokio::test]
    async fn idle_updates_last_while_passes_meet_them() {
        let mut first = Journal::default();
        first.mark_idle(1);
        first.mark_idle(2);
        let failed_early = Journal::begin(first.end()).await;

        let mut third = Journal::begin(failed_early.end()).await;
        assert!(third.recall_idle(1));

        let mut fourth = Journal::begin(third.end()).await;
        assert!(fourth.recall_idle(1));
        assert!(!fourth.recall_idle(2));
    }
}
