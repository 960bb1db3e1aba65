//! Sends Events in the background.
//!
//! kube's recorder won't do: it folds Events that differ only in their note into the first, and loses the new note.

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

use crate::error::Error;
use crate::support::shorten;

const QUEUE_LIMIT: usize = 1000;
const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);
/// How long a warning is remembered, so that a repeat adds to its count.
const SERIES_WINDOW: Duration = Duration::from_mins(30);
// The server's limits.
const NOTE_LIMIT: usize = 1024;
const WORD_LIMIT: usize = 128;

/// One thing to tell about an object.
pub(crate) struct Report {
    pub regarding: ObjectReference,
    pub warning: bool,
    pub reason: String,
    pub note: String,
}

/// The end of the queue that passes hold.
#[derive(Clone)]
pub(crate) struct Recorder(mpsc::Sender<(Report, Timestamp)>);

impl Recorder {
    pub fn record(&self, mut report: Report) {
        report.note = shorten(report.note, NOTE_LIMIT);
        if let Err(error) = self.0.try_send((report, Timestamp::now())) {
            tracing::warn!(
                reason = error.into_inner().0.reason,
                "dropped an Event, as the queue is full or closed"
            );
        }
    }
}

/// The end of the queue that talks to the server.
pub(crate) struct Publisher {
    queue: mpsc::Receiver<(Report, Timestamp)>,
    client: Client,
    operator: String,
    instance: String,
    /// Recent warnings, by the object's UID, the reason and the note.
    warnings: HashMap<(Option<String>, String, String), Series>,
}

struct Series {
    name: String,
    count: i32,
    last: Instant,
}

pub(crate) fn channel(client: Client, operator: &str, instance: &str) -> (Recorder, Publisher) {
    let (sender, queue) = mpsc::channel(QUEUE_LIMIT);
    let instance = shorten(instance.into(), WORD_LIMIT);
    (
        Recorder(sender),
        Publisher {
            queue,
            client,
            operator: operator.into(),
            instance,
            warnings: HashMap::new(),
        },
    )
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
            let Some((report, at)) = next else { return };
            let sent = timeout(REQUEST_TIMEOUT, self.publish(&report, at)).await;
            if let Err(error) = sent.map_err(Error::from).and_then(|sent| Ok(sent?)) {
                tracing::warn!(
                    reason = report.reason,
                    object = report.regarding.name,
                    "lost an Event: {error}"
                );
            }
        }
    }

    async fn publish(&mut self, report: &Report, at: Timestamp) -> kube::Result<()> {
        // The server wants Events about cluster-scoped objects in `default`.
        let namespace = report.regarding.namespace.as_deref().unwrap_or("default");
        let api = Api::<Event>::namespaced(self.client.clone(), namespace);
        let id = (
            report.regarding.uid.clone(),
            report.reason.clone(),
            report.note.clone(),
        );
        self.warnings
            .retain(|_, series| series.last.elapsed() < SERIES_WINDOW);
        if let Some(series) = self.warnings.get_mut(&id).filter(|_| report.warning) {
            (series.count, series.last) = (series.count.saturating_add(1), Instant::now());
            let patch =
                json!({ "series": { "count": series.count, "lastObservedTime": MicroTime(at) } });
            match api
                .patch(&series.name, &PatchParams::default(), &Patch::Merge(patch))
                .await
            {
                // It has expired, so start again.
                Err(kube::Error::Api(status)) if status.is_not_found() => {}
                other => return other.map(drop),
            }
        }
        let created = api
            .create(&PostParams::default(), &self.event(report, at))
            .await?;
        if report.warning && self.warnings.len() < QUEUE_LIMIT {
            self.warnings.insert(
                id,
                Series {
                    name: created.name_any(),
                    count: 1,
                    last: Instant::now(),
                },
            );
        }
        Ok(())
    }

    fn event(&self, report: &Report, at: Timestamp) -> Event {
        // An Event's name is a DNS name, which not every object's is.
        let object = report.regarding.name.as_deref().unwrap_or_default();
        let words = object.split(|c: char| !c.is_ascii_lowercase() && !c.is_ascii_digit());
        let mut name: String = words
            .filter(|word| !word.is_empty())
            .flat_map(|word| [word, "-"])
            .collect();
        name.truncate(200);
        Event {
            metadata: ObjectMeta {
                name: Some(format!("{name}{:x}", at.as_nanosecond())),
                ..ObjectMeta::default()
            },
            event_time: Some(MicroTime(at)),
            type_: Some(if report.warning { "Warning" } else { "Normal" }.into()),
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
