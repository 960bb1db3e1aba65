//! Leader election on a Lease, as client-go does it.
//!
//! The server never enforces a Lease, so the only lock is the resource version of a PUT. Expiry is timed on the local
//! clock from when the record was last seen to change, so clocks needn't agree. The published Lease crates do neither.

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
use crate::error::{Error, Result};

pub(super) struct Elector {
    api: Api<Lease>,
    name: String,
    identity: String,
    lease_duration: Duration,
    renew_deadline: Duration,
    retry_period: Duration,
    leading: Gauge,
    /// The record as last seen, and since when it has been so.
    observed: Option<(LeaseSpec, Instant)>,
    /// When the last claim that succeeded was begun.
    renewed: Instant,
}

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
            lease = self.name,
            namespace = self.api.namespace(),
            identity = self.identity,
            "standing by"
        );
        while !matches!(self.attempt().await, Some(Claim::Ours)) {
            sleep(self.retry_period).await;
        }
        self.leading.set(1);
        tracing::info!(lease = self.name, "leading");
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
                Ok(Some(Claim::Ours) | None) => {}
                Ok(Some(Claim::HeldBy(other))) => break format!("{other} holds it"),
                Err(_) => break format!("it wasn't renewed within {:?}", self.renew_deadline),
            }
        };
        self.leading.set(0);
        Error::new(format!("lost the Lease {}: {cause}", self.name))
    }

    /// Clears the holder if that is still us, so that a standby needn't wait for the Lease to expire.
    pub async fn release(&self) {
        self.leading.set(0);
        let release = async {
            loop {
                let mut lease = self.api.get(&self.name).await?;
                let Some(spec) = lease
                    .spec
                    .as_mut()
                    .filter(|spec| holder(spec) == Some(&self.identity))
                else {
                    return Ok(());
                };
                spec.holder_identity = None;
                match self
                    .api
                    .replace(&self.name, &PostParams::default(), &lease)
                    .await
                {
                    // A renewal of ours was still on its way.
                    Err(kube::Error::Api(status)) if status.is_conflict() => {}
                    other => return other.map(drop),
                }
            }
        };
        limited(self.renew_deadline / 2, "release", release).await;
    }

    async fn attempt(&mut self) -> Option<Claim> {
        let begun = Instant::now();
        let claim = limited(self.renew_deadline / 2, "claim", self.claim()).await;
        if matches!(claim, Some(Claim::Ours)) {
            self.renewed = begun;
        }
        claim
    }

    async fn claim(&mut self) -> kube::Result<Claim> {
        let Some(mut lease) = self.api.get_opt(&self.name).await? else {
            let metadata = ObjectMeta {
                name: Some(self.name.clone()),
                ..ObjectMeta::default()
            };
            let lease = Lease {
                metadata,
                spec: Some(self.record(None)),
            };
            return self
                .api
                .create(&PostParams::default(), &lease)
                .await
                .map(|_| Claim::Ours);
        };
        let spec = lease.spec.take().unwrap_or_default();
        let since = self
            .observed
            .take()
            .filter(|(seen, _)| *seen == spec)
            .map_or_else(Instant::now, |(_, since)| since);
        self.observed = Some((spec.clone(), since));
        let granted = spec
            .lease_duration_seconds
            .and_then(|seconds| seconds.try_into().ok());
        if let Some(other) = holder(&spec).filter(|holder| **holder != self.identity)
            && since.elapsed() < granted.map_or(self.lease_duration, Duration::from_secs)
        {
            return Ok(Claim::HeldBy(other.clone()));
        }
        lease.spec = Some(self.record(Some(spec)));
        self.api
            .replace(&self.name, &PostParams::default(), &lease)
            .await
            .map(|_| Claim::Ours)
    }

    /// The record that says that we hold the Lease now.
    fn record(&self, earlier: Option<LeaseSpec>) -> LeaseSpec {
        let now = Some(MicroTime(Timestamp::now()));
        let transitions = earlier.as_ref().map_or(0, |spec| {
            spec.lease_transitions.unwrap_or(0).saturating_add(1)
        });
        let mut spec = earlier.unwrap_or_default();
        if holder(&spec) != Some(&self.identity) {
            spec.holder_identity = Some(self.identity.clone());
            spec.acquire_time.clone_from(&now);
            spec.lease_transitions = Some(transitions);
        }
        spec.renew_time = now;
        spec.lease_duration_seconds = Some(
            self.lease_duration
                .as_millis()
                .div_ceil(1000)
                .try_into()
                .unwrap_or(i32::MAX),
        );
        spec
    }
}

fn holder(spec: &LeaseSpec) -> Option<&String> {
    spec.holder_identity
        .as_ref()
        .filter(|holder| !holder.is_empty())
}

/// Gives requests a time limit, and logs their failure.
async fn limited<T>(
    limit: Duration,
    verb: &str,
    requests: impl Future<Output = kube::Result<T>>,
) -> Option<T> {
    let result: Result<T> = async { Ok(timeout(limit, requests).await??) }.await;
    result
        .map_err(|error| tracing::warn!("could not {verb} the Lease: {error}"))
        .ok()
}
