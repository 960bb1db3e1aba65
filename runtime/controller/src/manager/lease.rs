//! Leader election on a Lease, as client-go does it.
//!
//! The server never enforces a Lease, so the only lock is the resource version of a PUT. Expiry is
//! timed on the local clock from when the record was last seen to change, so clocks needn't agree.
//! The published Lease crates do neither.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use crdsmith_net::{Connection, Kind};
use k8s_openapi::api::coordination::v1::Lease;
use kube::api::PostParams;
use kube::core::Status;
use prometheus_client::metrics::gauge::Gauge;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::options::Options;
use super::record::Record;
use crate::error::{Error, Result};
use crate::log::LOG_TARGET;
use crate::object::Key;
use crate::support::lock;

/// One replica's part in the election.
pub(super) struct Elector {
    connection: Connection,
    lease: Key,
    identity: String,
    lease_duration: Duration,
    renew_deadline: Duration,
    retry_period: Duration,
    leading: Gauge,
    observed: Option<Observed>,
    /// When the last claim that succeeded was begun.
    renewed: Instant,
    /// Shared with `/readyz`.
    refusal: Arc<Mutex<Option<Refusal>>>,
}

/// What the server says against our claims, and since when it has taken none.
struct Refusal {
    message: String,
    since: Instant,
}

/// The record as last seen, and since when it has been so.
struct Observed {
    record: Record,
    since: Instant,
}

/// What came of a try to take or renew the Lease.
enum Claim {
    Ours,
    HeldBy(String),
}

impl Elector {
    pub fn new(
        connection: Connection,
        lease: Key,
        identity: String,
        options: &Options,
        leading: Gauge,
    ) -> Self {
        Self {
            connection,
            lease,
            identity,
            lease_duration: options.leader_elect_lease_duration,
            renew_deadline: options.leader_elect_renew_deadline,
            retry_period: options.leader_elect_retry_period,
            leading,
            observed: None,
            renewed: Instant::now(),
            refusal: Arc::default(),
        }
    }

    /// A check that fails once the server has refused every claim for the renew deadline. Such a
    /// replica could never lead.
    pub fn ready_check(&self) -> impl Fn() -> Result<()> + Send + Sync + use<> {
        let refusal = self.refusal.clone();
        let patience = self.renew_deadline;
        move || match &*lock(&refusal) {
            Some(refusal) if refusal.since.elapsed() >= patience => {
                Err(Error::new(refusal.message.clone()))
            }
            _ => Ok(()),
        }
    }

    /// Returns once the Lease is ours.
    pub async fn acquire(&mut self) {
        tracing::info!(
            target: LOG_TARGET,
            lease = self.lease.name(),
            namespace = self.lease.namespace(),
            identity = self.identity,
            "standing by"
        );
        while !matches!(self.attempt().await, Some(Claim::Ours)) {
            sleep(self.retry_period).await;
        }
        self.leading.set(1);
        tracing::info!(target: LOG_TARGET, lease = self.lease.name(), "leading");
    }

    /// Keeps the Lease, and returns only when it is lost.
    pub async fn hold(&mut self) -> Error {
        let cause = loop {
            let deadline = self.renewed + self.renew_deadline;
            let renewal = async {
                sleep(self.retry_period).await;
                self.attempt().await
            };
            match timeout_at(deadline, renewal).await {
                // A request that failed is tried again, until the deadline.
                Ok(Some(Claim::Ours) | None) => {}
                Ok(Some(Claim::HeldBy(other))) => break format!("{other} holds it"),
                Err(_) => break format!("it wasn't renewed within {:?}", self.renew_deadline),
            }
        };
        self.leading.set(0);
        Error::new(format!("lost the Lease {}: {cause}", self.lease.name()))
    }

    /// Clears the holder if that is still us, so that a standby needn't wait for the Lease to
    /// expire.
    pub async fn release(&self) {
        self.leading.set(0);
        let _ = within(self.request_limit(), "release", self.clear_holder()).await;
    }

    async fn clear_holder(&self) -> Result<()> {
        while let Some(lease) = self.read().await? {
            let record = Record::of(&lease);
            if record.holder() != Some(&self.identity) {
                break;
            }
            match self.write(Some(lease), &record.released()).await {
                // A renewal of ours was still on its way.
                Err(error) if error.api_status().is_some_and(Status::is_conflict) => {}
                other => return other,
            }
        }
        Ok(())
    }

    /// Tries once to take or renew the Lease. `None` when a request fails.
    async fn attempt(&mut self) -> Option<Claim> {
        let begun = Instant::now();
        let claim = within(self.request_limit(), "claim", self.claim()).await;
        self.note_refusal(claim.as_ref().err());
        if matches!(claim, Ok(Claim::Ours)) {
            self.renewed = begun;
        }
        claim.ok()
    }

    /// A lost race is no refusal, and nor is a server that is in trouble.
    fn note_refusal(&self, error: Option<&Error>) {
        let status = error.and_then(Error::api_status);
        let refused = status.filter(|status| !matches!(status.code, 409 | 429 | 500..));
        let mut refusal = lock(&self.refusal);
        let since = refusal
            .take()
            .map_or_else(Instant::now, |earlier| earlier.since);
        *refusal = refused.map(|status| Refusal {
            message: status.message.clone(),
            since,
        });
    }

    async fn claim(&mut self) -> Result<Claim> {
        let lease = self.read().await?;
        let record = lease.as_ref().map(Record::of);
        if let Some(record) = &record {
            let unchanged_since = self.observe(record);
            let granted = record.granted_duration().unwrap_or(self.lease_duration);
            if let Some(holder) = record.holder()
                && holder != self.identity
                && unchanged_since.elapsed() < granted
            {
                return Ok(Claim::HeldBy(holder.to_owned()));
            }
        }
        let claimed = Record::claimed(record, &self.identity, self.lease_duration);
        self.write(lease, &claimed).await?;
        Ok(Claim::Ours)
    }

    /// Notes what the Lease says, and tells since when it has been seen to say so.
    fn observe(&mut self, record: &Record) -> Instant {
        if let Some(observed) = &self.observed
            && observed.record == *record
        {
            return observed.since;
        }
        let since = Instant::now();
        let record = record.clone();
        self.observed = Some(Observed { record, since });
        since
    }

    /// The Lease, with the metadata that decodes.
    async fn read(&self) -> Result<Option<Value>> {
        let (namespace, name) = (self.lease.namespace(), self.lease.name());
        let Some(stored) = self
            .connection
            .get(&Kind::of::<Lease>(), namespace, name)
            .await?
        else {
            return Ok(None);
        };
        let mut lease = stored.shallow()?.value;
        lease["metadata"] = json!(stored.metadata());
        Ok(Some(lease))
    }

    /// Replaces the Lease that was `read`, or else creates one.
    async fn write(&self, read: Option<Value>, record: &Record) -> Result<()> {
        let name = self.lease.name();
        let exists = read.is_some();
        let mut lease = read.unwrap_or_else(|| json!({ "metadata": { "name": name } }));
        lease["spec"] = json!(record);
        let body = serde_json::to_vec(&lease)?;

        let kind = Kind::of::<Lease>();
        let requests = kind.requests(self.lease.namespace());
        let request = if exists {
            requests.replace(name, &PostParams::default(), body)
        } else {
            requests.create(&PostParams::default(), body)
        };
        self.connection.send(&kind, request).await?;
        Ok(())
    }

    /// Short enough that a request which hangs leaves time for another before the deadline.
    fn request_limit(&self) -> Duration {
        self.renew_deadline / 2
    }
}

/// Gives requests a time limit, and logs their failure.
async fn within<T>(
    limit: Duration,
    verb: &str,
    requests: impl Future<Output = Result<T>>,
) -> Result<T> {
    let result = timeout(limit, requests)
        .await
        .unwrap_or_else(|elapsed| Err(elapsed.into()));
    if let Err(error) = &result {
        tracing::warn!(target: LOG_TARGET, "could not {verb} the Lease: {error}");
    }
    result
}
