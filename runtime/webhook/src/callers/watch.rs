//! Follows callers by name.
//!
//! Each has a watch of its own, because selecting by name lets a role grant just that one.

use crdsmith_net::{Connection, Event, Stored, follow, has_code};
use crdsmith_schema::admission::Hook;
use futures::future::join_all;
use kube::api::ListParams;
use tokio::sync::mpsc::UnboundedSender;

use super::caller::{Caller, Id, Wanted};
use crate::log::LOG_TARGET;

/// A new state of one caller.
pub(crate) struct Sighting {
    pub id: Id,
    /// `None` when it is not installed.
    pub caller: Option<Caller>,
}

/// Sends each new state of these callers, starting with the present one.
pub(crate) async fn watch(
    connection: &Connection,
    wanted: &Wanted,
    sightings: &UnboundedSender<Sighting>,
) {
    let watches = wanted
        .iter()
        .map(|(id, hooks)| watch_one(connection, id, hooks, sightings));
    join_all(watches).await;
}

async fn watch_one(
    connection: &Connection,
    id: &Id,
    hooks: &[&'static Hook],
    sightings: &UnboundedSender<Sighting>,
) {
    let mut watcher = Watcher {
        id,
        hooks,
        sightings,
        listed: None,
        has_reported: false,
        is_shut_out: false,
    };
    let by_name = ListParams::default().fields(&format!("metadata.name={}", id.name()));
    let hear = |event| watcher.hear(event);
    follow(connection, &id.kind(), None, &by_name, hear).await;
}

struct Watcher<'a> {
    id: &'a Id,
    hooks: &'a [&'static Hook],
    sightings: &'a UnboundedSender<Sighting>,
    /// Only the end of a list shows that it found nothing.
    listed: Option<Stored>,
    has_reported: bool,
    /// Whether it has had no rights on a configuration so far, and has said so.
    is_shut_out: bool,
}

impl Watcher<'_> {
    fn hear(&mut self, event: Event) {
        match event {
            Event::ListBegun => self.listed = None,
            Event::Listed(stored) => self.listed = Some(stored),
            Event::ListDone => {
                let listed = self.listed.take();
                self.report(listed.as_ref());
            }
            Event::Changed(stored) => self.report(Some(&stored)),
            Event::Deleted(_) => self.report(None),
            Event::Quiet => {}
            Event::Failed(error) => self.fail(&error),
        }
    }

    fn report(&mut self, stored: Option<&Stored>) {
        let id = self.id.clone();
        if stored.is_none() && matches!(id, Id::Configuration(..)) {
            tracing::info!(target: LOG_TARGET, "{id} is not installed, so its hooks are not called");
        }
        let caller = stored.map(|stored| Caller::read(&id, self.hooks, stored));
        self.is_shut_out = false;
        self.send(Sighting { id, caller });
    }

    /// Manifests from before an operator had hooks give it no configuration, and no rights on one.
    /// It must still get ready under those, and convert.
    fn fail(&mut self, error: &kube::Error) {
        let id = self.id.clone();
        let lacks_rights = matches!(id, Id::Configuration(..)) && has_code(error, 403);
        if lacks_rights && self.is_shut_out {
            return;
        }
        tracing::warn!(target: LOG_TARGET, "the webhook can't watch {id}: {error}");
        if lacks_rights && !self.has_reported {
            self.is_shut_out = true;
            self.send(Sighting { id, caller: None });
        }
    }

    fn send(&mut self, sighting: Sighting) {
        self.has_reported = true;
        // The keeper ends together with the watches.
        let _ = self.sightings.send(sighting);
    }
}
