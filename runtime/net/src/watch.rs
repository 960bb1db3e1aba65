//! Lists a kind, and then watches it from where the list ended, for ever.
//!
//! kube's watcher won't do. It decodes each event whole, so one odd object stops it for good, and
//! it says nothing of a watch that has gone silent. Here each watch asks the server to end it well
//! within the connection's patience, so that a longer silence can only be a stall.

use std::io::{self, ErrorKind};
use std::pin::pin;
use std::time::Duration;

use crdsmith_schema::value::Raw;
use futures::AsyncBufReadExt;
use kube::api::{ListParams, WatchParams};
use kube::core::Status;
use serde::Deserialize;
use tokio::time::{Instant, sleep, sleep_until};

use crate::backoff::Backoff;
use crate::connection::{Connection, has_code};
use crate::kind::Kind;
use crate::pages::Pages;
use crate::stored::Stored;

/// Short, because nothing is done rightly until the watch is back.
const BACKOFF: Backoff = Backoff {
    first: Duration::from_millis(200),
    longest: Duration::from_secs(5),
};
/// After this long without a failure, the next one starts a new row.
const RECOVERED_AFTER: Duration = BACKOFF.longest.saturating_mul(4);
/// A server that ends each watch at once is not asked more often.
const SHORTEST_WATCH: Duration = Duration::from_secs(1);
/// The most that kube lets a watch ask for.
const LONGEST_WATCH_SECONDS: u64 = 290;

/// What [`follow`] tells.
#[derive(Debug)]
pub enum Event {
    /// A list begins. Whatever an unfinished one has given is void.
    ListBegun,
    /// The list has this object.
    Listed(Stored),
    /// The list is whole.
    ListDone,
    /// An object is new, or has changed.
    Changed(Stored),
    /// An object is gone, or is no longer selected.
    Deleted(Stored),
    /// The server is there, and has nothing to tell.
    Quiet,
    /// A request failed, and will be tried again.
    Failed(kube::Error),
}

/// One line of a watch, but for its object.
#[derive(Deserialize)]
struct Line {
    #[serde(rename = "type")]
    type_: String,
}

/// Tells `hear` of what `selectors` select in `namespace`, or in all. It never returns.
pub async fn follow(
    connection: &Connection,
    kind: &Kind,
    namespace: Option<&str>,
    selectors: &ListParams,
    hear: impl FnMut(Event),
) {
    let mut follower = Follower {
        connection,
        kind,
        namespace,
        selectors,
        hear,
        version: None,
    };
    let mut failures = Failures::none();
    loop {
        let result = match follower.version.clone() {
            Some(version) => follower.watch(&version).await,
            None => follower.list().await,
        };
        let Err(error) = result else { continue };
        if cannot_resume(&error) {
            follower.version = None;
        }
        (follower.hear)(Event::Failed(error));
        failures.back_off().await;
    }
}

struct Follower<'a, H> {
    connection: &'a Connection,
    kind: &'a Kind,
    namespace: Option<&'a str>,
    selectors: &'a ListParams,
    hear: H,
    /// Where the next watch begins. `None` when a list must come first.
    version: Option<String>,
}

impl<H: FnMut(Event)> Follower<'_, H> {
    async fn list(&mut self) -> kube::Result<()> {
        (self.hear)(Event::ListBegun);
        let mut pages = Pages::new(self.connection, self.kind, self.namespace, self.selectors);
        let mut version = None;
        while let Some(page) = pages.next().await? {
            for object in page.items {
                (self.hear)(Event::Listed(object));
            }
            version = page.metadata.resource_version;
        }
        let version = version.filter(|version| !version.is_empty());
        let unwatchable = || kube::Error::Service("its list has no resource version".into());
        self.version = Some(version.ok_or_else(unwatchable)?);
        (self.hear)(Event::ListDone);
        Ok(())
    }

    /// Runs one watch to its end.
    async fn watch(&mut self, version: &str) -> kube::Result<()> {
        let begun = Instant::now();
        let request = self.watch_request(version)?;
        let mut lines = pin!(self.connection.client().request_stream(request).await?);
        (self.hear)(Event::Quiet);
        loop {
            let mut line = String::new();
            let read = lines.read_line(&mut line).await;
            if read.map_err(kube::Error::ReadEvents)? == 0 {
                break;
            }
            self.take_in(&line)?;
        }
        sleep_until(begun + SHORTEST_WATCH).await;
        Ok(())
    }

    fn watch_request(&self, version: &str) -> kube::Result<http::Request<Vec<u8>>> {
        let length = self.connection.patience() / 3 * 2;
        let seconds = length.as_secs().clamp(1, LONGEST_WATCH_SECONDS);
        let params = WatchParams {
            label_selector: self.selectors.label_selector.clone(),
            field_selector: self.selectors.field_selector.clone(),
            timeout: seconds.try_into().ok(),
            ..WatchParams::default()
        };
        let requests = self.kind.requests(self.namespace);
        let request = if self.kind.is_metadata_only {
            requests.watch_metadata(&params, version)
        } else {
            requests.watch(&params, version)
        };
        request.map_err(kube::Error::BuildRequest)
    }

    fn take_in(&mut self, line: &str) -> kube::Result<()> {
        if !line.ends_with('\n') {
            let cut_off = io::Error::from(ErrorKind::UnexpectedEof);
            return Err(kube::Error::ReadEvents(cut_off));
        }
        let Line { type_ } = serde_json::from_str(line).map_err(kube::Error::SerdeError)?;
        let object = Raw::of_checked(line).get("object");
        let missing = || kube::Error::SerdeError(serde::de::Error::missing_field("object"));
        let object = Stored::of_checked(object.ok_or_else(missing)?.text());
        if type_ == "ERROR" {
            let status: Status = object.decode().map_err(kube::Error::SerdeError)?;
            return Err(kube::Error::Api(status.boxed()));
        }
        if let Some(version) = object.version() {
            self.version = Some(version);
        }
        (self.hear)(match type_.as_str() {
            "ADDED" | "MODIFIED" => Event::Changed(object),
            "DELETED" => Event::Deleted(object),
            _ => Event::Quiet,
        });
        Ok(())
    }
}

/// The kind has gone (404), the version is too old (410) or is ahead of a restored etcd (504), or
/// the same garbled line would come again.
fn cannot_resume(error: &kube::Error) -> bool {
    let is_refused = [404, 410, 504].iter().any(|code| has_code(error, *code));
    is_refused || matches!(error, kube::Error::SerdeError(_))
}

/// A watch's recent failures.
struct Failures {
    in_a_row: u32,
    last: Instant,
}

impl Failures {
    fn none() -> Self {
        Self {
            in_a_row: 0,
            last: Instant::now(),
        }
    }

    /// Waits for as long as one more failure calls for, and counts it.
    async fn back_off(&mut self) {
        if self.last.elapsed() > RECOVERED_AFTER {
            self.in_a_row = 0;
        }
        sleep(BACKOFF.delay(self.in_a_row)).await;
        self.in_a_row = self.in_a_row.saturating_add(1);
        self.last = Instant::now();
    }
}
