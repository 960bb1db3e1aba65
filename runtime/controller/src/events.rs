//! Sends Events in the background.
//!
//! Passes put reports in a bounded queue through a [`Recorder`], and never wait. One [`Publisher`]
//! sends them in order, and turns a warning that repeats into a higher count on its first Event.
//!
//! kube's recorder won't do: it folds Events that differ only in their note into the first, and
//! loses the new note.

use std::collections::HashMap;
use std::time::Duration;

use k8s_openapi::api::core::v1::ObjectReference;
use k8s_openapi::api::events::v1::Event;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use k8s_openapi::jiff::Timestamp;
use kube::api::{Patch, PatchParams, PostParams};
use kube::core::ObjectMeta;
use kube::{Api, Client, ResourceExt};
use serde_json::json;
use tokio::sync::mpsc;
use tokio::time::{Instant, timeout};
use tokio_util::sync::CancellationToken;

use crate::error::Result;
use crate::log::LOG_TARGET;
use crate::support::shorten;

const QUEUE_LIMIT: usize = 1000;
const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);
/// How long a warning is remembered, so that a repeat adds to its count.
const SERIES_WINDOW: Duration = Duration::from_mins(30);
/// How many warnings are remembered.
const SERIES_LIMIT: usize = 1000;
/// The server's limit on a note.
const NOTE_LIMIT: usize = 1024;
/// The server's limit on a reason, and on the name of the reporting instance.
const WORD_LIMIT: usize = 128;
/// How much of an object's name goes into an Event's, which leaves room for the time.
const STEM_LIMIT: usize = 200;

/// An Event's `type`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum EventType {
    Normal,
    Warning,
}

impl EventType {
    fn as_str(self) -> &'static str {
        match self {
            Self::Normal => "Normal",
            Self::Warning => "Warning",
        }
    }
}

/// One thing to tell about an object.
pub(crate) struct Report {
    pub regarding: ObjectReference,
    pub type_: EventType,
    pub reason: String,
    pub note: String,
    pub time: Timestamp,
}

/// Makes the two ends of an operator's queue. `instance` tells its replicas apart.
pub(crate) fn channel(client: Client, operator: &str, instance: &str) -> (Recorder, Publisher) {
    let (sender, queue) = mpsc::channel(QUEUE_LIMIT);
    let publisher = Publisher {
        queue,
        client,
        operator: operator.into(),
        instance: shorten(instance.into(), WORD_LIMIT),
        warnings: HashMap::new(),
    };
    (Recorder(sender), publisher)
}

/// The end of the queue that passes hold.
#[derive(Clone)]
pub(crate) struct Recorder(mpsc::Sender<Report>);

impl Recorder {
    /// Queues `report`, or drops it if there is no room.
    pub fn record(&self, mut report: Report) {
        report.note = shorten(report.note, NOTE_LIMIT);
        if let Err(error) = self.0.try_send(report) {
            tracing::warn!(
                target: LOG_TARGET,
                reason = error.into_inner().reason,
                "dropped an Event, as the queue is full or closed"
            );
        }
    }
}

/// The end of the queue that talks to the server.
pub(crate) struct Publisher {
    queue: mpsc::Receiver<Report>,
    client: Client,
    operator: String,
    instance: String,
    /// The recent warnings.
    warnings: HashMap<SeriesId, Series>,
}

/// What makes a warning a repeat of another.
#[derive(PartialEq, Eq, Hash)]
struct SeriesId {
    object_uid: Option<String>,
    reason: String,
    note: String,
}

/// A warning and its repeats.
struct Series {
    event_name: String,
    count: i32,
    last_seen: Instant,
}

impl Publisher {
    /// Publishes until `flush` is cancelled and the queue is empty.
    pub async fn run(mut self, flush: CancellationToken) {
        loop {
            let next = tokio::select! {
                biased;
                next = self.queue.recv() => next,
                () = flush.cancelled() => None,
            };
            let Some(report) = next else { return };
            if let Err(error) = self.publish_in_time(&report).await {
                tracing::warn!(
                    target: LOG_TARGET,
                    reason = report.reason,
                    object = report.regarding.name,
                    "lost an Event: {error}"
                );
            }
        }
    }

    async fn publish_in_time(&mut self, report: &Report) -> Result<()> {
        Ok(timeout(REQUEST_TIMEOUT, self.publish(report)).await??)
    }

    async fn publish(&mut self, report: &Report) -> kube::Result<()> {
        // The server wants Events about cluster-scoped objects in `default`.
        let namespace = report.regarding.namespace.as_deref().unwrap_or("default");
        let api = Api::<Event>::namespaced(self.client.clone(), namespace);
        let is_warning = report.type_ == EventType::Warning;
        let id = SeriesId {
            object_uid: report.regarding.uid.clone(),
            reason: report.reason.clone(),
            note: report.note.clone(),
        };

        self.warnings
            .retain(|_, series| series.last_seen.elapsed() < SERIES_WINDOW);
        if is_warning && let Some(series) = self.warnings.get_mut(&id) {
            match series.repeat(&api, report.time).await {
                // The Event has expired, so start again.
                Err(kube::Error::Api(status)) if status.is_not_found() => {}
                other => return other,
            }
        }

        let event = self.event(report);
        let created = api.create(&PostParams::default(), &event).await?;
        if is_warning && self.warnings.len() < SERIES_LIMIT {
            let series = Series {
                event_name: created.name_any(),
                count: 1,
                last_seen: Instant::now(),
            };
            self.warnings.insert(id, series);
        }
        Ok(())
    }

    fn event(&self, report: &Report) -> Event {
        let object_name = report.regarding.name.as_deref().unwrap_or_default();
        Event {
            metadata: ObjectMeta {
                name: Some(event_name(object_name, report.time)),
                ..ObjectMeta::default()
            },
            event_time: Some(MicroTime(report.time)),
            type_: Some(report.type_.as_str().into()),
            action: Some("Reconcile".into()),
            reason: Some(shorten(report.reason.clone(), WORD_LIMIT)),
            note: Some(report.note.clone()),
            regarding: Some(report.regarding.clone()),
            reporting_controller: Some(self.operator.clone()),
            reporting_instance: Some(self.instance.clone()),
            ..Event::default()
        }
    }
}

impl Series {
    /// Raises the count, here and on the Event.
    async fn repeat(&mut self, api: &Api<Event>, time: Timestamp) -> kube::Result<()> {
        self.count = self.count.saturating_add(1);
        self.last_seen = Instant::now();
        let patch = Patch::Merge(json!({
            "series": { "count": self.count, "lastObservedTime": MicroTime(time) },
        }));
        api.patch(&self.event_name, &PatchParams::default(), &patch)
            .await?;
        Ok(())
    }
}

/// An Event's name is a DNS name, which not every object's is.
fn event_name(object_name: &str, time: Timestamp) -> String {
    let is_separator = |c: char| !c.is_ascii_lowercase() && !c.is_ascii_digit();
    let mut stem = String::new();
    for word in object_name.split(is_separator) {
        if !word.is_empty() {
            stem.push_str(word);
            stem.push('-');
        }
    }
    stem.truncate(STEM_LIMIT);
    format!("{stem}{:x}", time.as_nanosecond())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_objects_name_gives_a_dns_name() {
        let time = Timestamp::from_nanosecond(0xbeef).unwrap();
        assert_eq!(event_name("web", time), "web-beef");
        assert_eq!(event_name("system::node.1", time), "system-node-1-beef");
        assert_eq!(event_name("ÄÖ", time), "beef");
        assert_eq!(event_name(&"a".repeat(253), time), "a".repeat(200) + "beef");
    }
}
