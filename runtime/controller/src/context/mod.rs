//! What a pass talks to the cluster through.

mod children;
mod finalizers;
mod journal;
mod merge_patch;
mod requests;
mod status;

use std::fmt;
use std::sync::{Arc, Mutex};

use kube::Client;
use kube::core::Status;

pub use self::children::Operation;
use self::journal::Journal;
pub(super) use self::journal::Memory;
use super::cache::InformerFactory;
use super::error::Error;
use super::events::{Recorder, Report};
use super::object::{Key, Object};
use super::support::lock;

/// How often a helper reads again and retries after a conflict, before it leaves that to the next pass.
const ATTEMPTS: usize = 8;

/// What every pass of one operator shares.
pub(super) struct Services {
    /// The operator's name, which is also its field manager.
    pub name: String,
    pub client: Client,
    pub informers: InformerFactory,
    pub events: Recorder,
}

/// One pass's way to the cluster.
///
/// It remembers what the pass writes, and the next pass over the same key waits until the caches show those writes.
/// So a reconciler that writes through it never mistakes a child that it has just made for a missing one.
#[derive(Clone)]
pub struct Context {
    services: Arc<Services>,
    journal: Arc<Mutex<Journal>>,
}

impl Context {
    /// Waits for the caches to show what `memory` expects, then starts a pass.
    pub(super) async fn begin(services: Arc<Services>, memory: Memory) -> Self {
        Self {
            services,
            journal: Arc::new(Mutex::new(Journal::begin(memory).await)),
        }
    }

    /// Ends the pass, and returns what the next one must know.
    pub(super) fn end(self) -> Memory {
        std::mem::take(&mut *lock(&self.journal)).end()
    }

    /// The plain client, for what the other methods don't cover. The next pass doesn't wait for writes made with it.
    #[must_use]
    pub fn client(&self) -> &Client {
        &self.services.client
    }

    /// The manager's caches.
    #[must_use]
    pub fn informers(&self) -> &InformerFactory {
        &self.services.informers
    }

    /// Records a `Normal` Event about `object`. `reason` is one CamelCase word, and `note` is cut at 1 KiB.
    ///
    /// Events are sent in the background, so this neither waits nor fails. One that the server refuses is logged.
    pub fn event<K: Object>(&self, object: &K, reason: impl Into<String>, note: impl Into<String>) {
        self.report(object, false, reason.into(), note.into());
    }

    /// Records a `Warning`, as [`event`](Self::event) does. A repeat raises the first one's count.
    pub fn warning<K: Object>(
        &self,
        object: &K,
        reason: impl Into<String>,
        note: impl Into<String>,
    ) {
        self.report(object, true, reason.into(), note.into());
    }

    fn report<K: Object>(&self, object: &K, warning: bool, reason: String, note: String) {
        self.services.events.record(Report {
            regarding: object.object_ref(&()),
            warning,
            reason,
            note,
        });
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context")
            .field("operator", &self.services.name)
            .finish_non_exhaustive()
    }
}

/// The pass lost a race, which is routine: it is retried, and logged quietly, like any other conflict.
fn overtaken<K: Object>(key: &Key, what: &str) -> Error {
    let message = format!("{} {key} {what}", K::kind(&()));
    kube::Error::Api(Status::failure(&message, "Conflict").with_code(409).boxed()).into()
}
