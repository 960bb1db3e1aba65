//! Leader election on a Lease, as client-go does it.
//!
//! The server never enforces a Lease, so the only lock is the resource version of a PUT. Expiry is
//! timed on the local clock from when the record was last seen to change, so clocks needn't agree.
//! The published Lease crates do neither.

use std::time::Duration;

use k8s_openapi::api::coordination::v1::{Lease, LeaseSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use k8s_openapi::jiff::Timestamp;
use kube::Api;
use kube::api::PostParams;
use kube::core::ObjectMeta;
use prometheus_client::metrics::gauge::Gauge;
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::options::Options;
use crate::error::Error;
use crate::log::LOG_TARGET;

/// One replica's part in the election.
pub(super) struct Elector {
    api: Api<Lease>,
    name: String,
    identity: String,
    lease_duration: Duration,
    renew_deadline: Duration,
    retry_period: Duration,
    leading: Gauge,
    observed: Option<Observed>,
    /// When the last claim that succeeded was begun.
    renewed: Instant,
}

/// The record as last seen, and since when it has been so.
struct Observed {
    record: LeaseSpec,
    since: Instant,
}

/// What came of a try to take or renew the Lease.
enum Claim {
    Ours,
    HeldBy(String),
}

impl Elector {
    pub fn new(
        api: Api<Lease>,
        name: String,
        identity: String,
        options: &Options,
        leading: Gauge,
    ) -> Self {
        Self {
            api,
            name,
            identity,
            lease_duration: options.leader_elect_lease_duration,
            renew_deadline: options.leader_elect_renew_deadline,
            retry_period: options.leader_elect_retry_period,
            leading,
            observed: None,
            renewed: Instant::now(),
        }
    }

    /// Returns once the Lease is ours.
    pub async fn acquire(&mut self) {
        tracing::info!(
            target: LOG_TARGET,
            lease = self.name,
            namespace = self.api.namespace(),
            identity = self.identity,
            "standing by"
        );
        while !matches!(self.attempt().await, Some(Claim::Ours)) {
            sleep(self.retry_period).await;
        }
        self.leading.set(1);
        tracing::info!(target: LOG_TARGET, lease = self.name, "leading");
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
        Error::new(format!("lost the Lease {}: {cause}", self.name))
    }

    /// Clears the holder if that is still us, so that a standby needn't wait for the Lease to
    /// expire.
    pub async fn release(&self) {
        self.leading.set(0);
        within(self.request_limit(), "release", self.clear_holder()).await;
    }

    async fn clear_holder(&self) -> kube::Result<()> {
        loop {
            let mut lease = self.api.get(&self.name).await?;
            let Some(record) = &mut lease.spec else {
                return Ok(());
            };
            if holder(record) != Some(&self.identity) {
                return Ok(());
            }
            record.holder_identity = None;
            match self.replace(&lease).await {
                // A renewal of ours was still on its way.
                Err(kube::Error::Api(status)) if status.is_conflict() => {}
                other => return other,
            }
        }
    }

    /// Tries once to take or renew the Lease. `None` when a request fails.
    async fn attempt(&mut self) -> Option<Claim> {
        let begun = Instant::now();
        let claim = within(self.request_limit(), "claim", self.claim()).await;
        if matches!(claim, Some(Claim::Ours)) {
            self.renewed = begun;
        }
        claim
    }

    async fn claim(&mut self) -> kube::Result<Claim> {
        let Some(mut lease) = self.api.get_opt(&self.name).await? else {
            self.create().await?;
            return Ok(Claim::Ours);
        };
        let record = lease.spec.take().unwrap_or_default();
        let unchanged_since = self.observe(&record);
        let granted = granted_duration(&record).unwrap_or(self.lease_duration);
        if let Some(holder) = holder(&record)
            && holder != self.identity
            && unchanged_since.elapsed() < granted
        {
            return Ok(Claim::HeldBy(holder.to_owned()));
        }
        lease.spec = Some(claimed(Some(record), &self.identity, self.lease_duration));
        self.replace(&lease).await?;
        Ok(Claim::Ours)
    }

    /// Notes what the Lease says, and tells since when it has been seen to say so.
    fn observe(&mut self, record: &LeaseSpec) -> Instant {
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

    async fn create(&self) -> kube::Result<()> {
        let lease = Lease {
            metadata: ObjectMeta {
                name: Some(self.name.clone()),
                ..ObjectMeta::default()
            },
            spec: Some(claimed(None, &self.identity, self.lease_duration)),
        };
        self.api.create(&PostParams::default(), &lease).await?;
        Ok(())
    }

    async fn replace(&self, lease: &Lease) -> kube::Result<()> {
        let params = PostParams::default();
        self.api.replace(&self.name, &params, lease).await?;
        Ok(())
    }

    /// Short enough that a request which hangs leaves time for another before the deadline.
    fn request_limit(&self) -> Duration {
        self.renew_deadline / 2
    }
}

/// The record that says that `identity` holds the Lease from now. `earlier` is `None` for a new
/// Lease.
fn claimed(earlier: Option<LeaseSpec>, identity: &str, duration: Duration) -> LeaseSpec {
    let now = MicroTime(Timestamp::now());
    let transitions = match &earlier {
        Some(record) => record.lease_transitions.unwrap_or(0).saturating_add(1),
        None => 0,
    };
    let mut record = earlier.unwrap_or_default();
    if holder(&record) != Some(identity) {
        record.holder_identity = Some(identity.to_owned());
        record.acquire_time = Some(now.clone());
        record.lease_transitions = Some(transitions);
    }
    record.renew_time = Some(now);
    let whole_seconds = duration.as_millis().div_ceil(1000);
    record.lease_duration_seconds = Some(whole_seconds.try_into().unwrap_or(i32::MAX));
    record
}

fn holder(record: &LeaseSpec) -> Option<&str> {
    let holder = record.holder_identity.as_deref();
    holder.filter(|holder| !holder.is_empty())
}

/// How long the holder said that its claim lasts.
fn granted_duration(record: &LeaseSpec) -> Option<Duration> {
    let seconds = record.lease_duration_seconds?.try_into().ok()?;
    Some(Duration::from_secs(seconds))
}

/// Gives requests a time limit, and logs their failure.
async fn within<T>(
    limit: Duration,
    verb: &str,
    requests: impl Future<Output = kube::Result<T>>,
) -> Option<T> {
    let error = match timeout(limit, requests).await {
        Ok(Ok(answer)) => return Some(answer),
        Ok(Err(failure)) => Error::from(failure),
        Err(elapsed) => Error::from(elapsed),
    };
    tracing::warn!(target: LOG_TARGET, "could not {verb} the Lease: {error}");
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_change_of_holder_is_a_transition() {
        let duration = Duration::from_millis(1500);
        let new = claimed(None, "a", duration);
        assert_eq!(new.lease_transitions, Some(0));
        assert_eq!(granted_duration(&new), Some(Duration::from_secs(2)));

        let renewed = claimed(Some(new.clone()), "a", duration);
        assert_eq!(renewed.lease_transitions, Some(0));
        assert_eq!(renewed.acquire_time, new.acquire_time);

        let taken = claimed(Some(renewed), "b", duration);
        assert_eq!(taken.lease_transitions, Some(1));
        assert_eq!(holder(&taken), Some("b"));
    }
}
