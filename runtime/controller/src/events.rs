//! Sends Events in the background.
//!
//! Passes put reports in a bounded queue through a [`Recorder`], and never wait. One [`Publisher`]
//! sends them in order, and turns a warning that repeats into a higher count on its first Event.
//!
//! kube's recorder won't do: it folds Events that differ only in their note into the first, and
//! loses the new note.

use std::collections::HashMap;
use std::time::Duration;

use crdsmith_net::{Connection, Kind, has_code};
use k8s_openapi::api::core::v1::ObjectReference;
use k8s_openapi::api::events::v1::Event;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use k8s_openapi::jiff::Timestamp;
use kube::ResourceExt;
use kube::api::{Patch, PatchParams, PostParams};
use kube::core::ObjectMeta;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, timeout};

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

enum Message {
    Report(Box<Report>),
    /// It is answered once all that came before it is sent.
    Flush(oneshot::Sender<()>),
}

/// Makes the two ends of an operator's queue. `instance` tells its replicas apart.
pub(crate) fn channel(
    connection: Connection,
    operator: &str,
    instance: &str,
) -> (Recorder, Publisher) {
    let (sender, queue) = mpsc::channel(QUEUE_LIMIT);
    let publisher = Publisher {
        queue,
        connection,
        operator: operator.into(),
        instance: shorten(instance.into(), WORD_LIMIT),
        warnings: HashMap::new(),
    };
    (Recorder(sender), publisher)
}

/// The end of the queue that passes hold.
#[derive(Clone)]
pub(crate) struct Recorder(mpsc::Sender<Message>);

impl Recorder {
    /// Queues `report`, or drops it if there is no room.
    pub fn record(&self, mut report: Report) {
        report.note = shorten(report.note, NOTE_LIMIT);
        match self.0.try_reserve() {
            Ok(room) => room.send(Message::Report(Box::new(report))),
            Err(_) => tracing::warn!(
                target: LOG_TARGET,
                reason = report.reason,
                "dropped an Event, as the queue is full or closed"
            ),
        }
    }

    /// Waits until what is queued has been sent, or the publisher has gone.
    pub async fn flush(&self) {
        let (sender, flushed) = oneshot::channel();
        let _ = self.0.send(Message::Flush(sender)).await;
        let _ = flushed.await;
    }
}

/// The end of the queue that talks to the server.
pub(crate) struct Publisher {
    queue: mpsc::Receiver<Message>,
    connection: Connection,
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
    /// Publishes for as long as there is a recorder.
    pub async fn run(mut self) {
        while let Some(message) = self.queue.recv().await {
            let report = match message {
                Message::Report(report) => report,
                Message::Flush(flushed) => {
                    let _ = flushed.send(());
                    continue;
                }
            };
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
        let kind = Kind::of::<Event>().metadata_only();
        let requests = kind.requests(Some(namespace));
        let is_warning = report.type_ == EventType::Warning;
        let id = SeriesId {
            object_uid: report.regarding.uid.clone(),
            reason: report.reason.clone(),
            note: report.note.clone(),
        };

        self.warnings
            .retain(|_, series| series.last_seen.elapsed() < SERIES_WINDOW);
        if is_warning && let Some(series) = self.warnings.get_mut(&id) {
            let patch = series.repeat(report.time);
            let request = requests.patch(&series.event_name, &PatchParams::default(), &patch);
            match self.connection.send(&kind, request).await {
                // The Event has expired, so start again.
                Err(error) if has_code(&error, 404) => {}
                other => return other.map(drop),
            }
        }

        let event = self.event(report);
        let body = serde_json::to_vec(&event).map_err(kube::Error::SerdeError)?;
        let request = requests.create(&PostParams::default(), body);
        self.connection.send(&kind, request).await?;
        if is_warning && self.warnings.len() < SERIES_LIMIT {
            let series = Series {
                event_name: event.name_any(),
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
    /// Raises the count, and gives the patch that does so on the Event.
    fn repeat(&mut self, time: Timestamp) -> Patch<Value> {
        self.count = self.count.saturating_add(1);
        self.last_seen = Instant::now();
        Patch::Merge(json!({
            "series": { "count": self.count, "lastObservedTime": MicroTime(time) },
        }))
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
