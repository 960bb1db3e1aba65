//! What a Lease says. It stays JSON, since anyone may have written a time that Rust can't decode.

use std::time::Duration;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use k8s_openapi::jiff::Timestamp;
use serde_json::{Map, Value, json};

const HOLDER: &str = "holderIdentity";
const SECONDS: &str = "leaseDurationSeconds";
const TRANSITIONS: &str = "leaseTransitions";

/// A Lease's `spec`.
#[derive(Clone, Default, PartialEq, serde::Serialize)]
pub(super) struct Record(Map<String, Value>);

impl Record {
    pub fn of(lease: &Value) -> Self {
        Self(lease["spec"].as_object().cloned().unwrap_or_default())
    }

    /// The record that says that `identity` holds the Lease from now. `earlier` is `None` for a new
    /// Lease.
    pub fn claimed(earlier: Option<Self>, identity: &str, duration: Duration) -> Self {
        let now = json!(MicroTime(Timestamp::now()));
        let transitions = earlier
            .as_ref()
            .map_or(0, |record| record.transitions().saturating_add(1));
        let mut record = earlier.unwrap_or_default();
        if record.holder() != Some(identity) {
            record.0.insert(HOLDER.into(), identity.into());
            record.0.insert("acquireTime".into(), now.clone());
            record.0.insert(TRANSITIONS.into(), transitions.into());
        }
        record.0.insert("renewTime".into(), now);
        let whole_seconds = duration.as_millis().div_ceil(1000);
        let whole_seconds = i32::try_from(whole_seconds).unwrap_or(i32::MAX);
        record.0.insert(SECONDS.into(), whole_seconds.into());
        record
    }

    /// The same with no holder.
    pub fn released(mut self) -> Self {
        self.0.remove(HOLDER);
        self
    }

    pub fn holder(&self) -> Option<&str> {
        let holder = self.0.get(HOLDER)?.as_str();
        holder.filter(|holder| !holder.is_empty())
    }

    /// How long the holder said that its claim lasts.
    pub fn granted_duration(&self) -> Option<Duration> {
        self.0.get(SECONDS)?.as_u64().map(Duration::from_secs)
    }

    fn transitions(&self) -> i32 {
        let count = self.0.get(TRANSITIONS).and_then(Value::as_i64);
        count.and_then(|count| count.try_into().ok()).unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_change_of_holder_is_a_transition() {
        let duration = Duration::from_millis(1500);
        let new = Record::claimed(None, "a", duration);
        assert_eq!(new.0[TRANSITIONS], 0);
        assert_eq!(new.granted_duration(), Some(Duration::from_secs(2)));

        let renewed = Record::claimed(Some(new.clone()), "a", duration);
        assert_eq!(renewed.transitions(), 0);
        assert_eq!(renewed.0["acquireTime"], new.0["acquireTime"]);

        let taken = Record::claimed(Some(renewed), "b", duration);
        assert_eq!(taken.transitions(), 1);
        assert_eq!(taken.holder(), Some("b"));
    }
}
