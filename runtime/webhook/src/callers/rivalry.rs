//! Notices that someone else sets a caller's webhook too, and backs off.
//!
//! Two replicas with different URLs or certificates would otherwise undo each other's patch as fast
//! as the server takes them. Neither can tell whether the other is about to leave, as in a rolling
//! update, so each takes the caller back, after a pause that doubles.

use std::time::Duration;

use crdsmith_net::Backoff;
use tokio::time::Instant;

use super::caller::{Call, Caller, Id, Settings};
use crate::log::LOG_TARGET;

const PAUSES: Backoff = Backoff {
    first: Duration::from_secs(5),
    longest: Duration::from_hours(1),
};
/// A rival that has left our settings alone for this long has gone.
const FORGOTTEN_AFTER: Duration = PAUSES.longest.saturating_mul(2);

/// What has become of our settings on one caller.
#[derive(Default)]
pub(crate) struct Rivalry {
    /// Our last patch, until someone undoes it.
    written: Option<Written>,
    /// How often in a row someone has.
    losses: u32,
    truce_until: Option<Instant>,
}

struct Written {
    settings: Settings,
    /// The resource version that it made. Those of one kind only grow.
    revision: Option<u64>,
    time: Instant,
}

impl Rivalry {
    /// Notes that we have given the caller `ours`, as this resource version.
    pub fn hold(&mut self, ours: &Settings, version: Option<String>) {
        self.written = Some(Written {
            settings: ours.clone(),
            revision: version.and_then(|version| version.parse().ok()),
            time: Instant::now(),
        });
        self.truce_until = None;
    }

    /// Whether to leave `caller` as it is for now, although it lacks `ours`.
    pub fn yields(&mut self, id: &Id, caller: &Caller, ours: &Settings) -> bool {
        // An apply that puts the Service back, or takes the bundle away, is no rival.
        let mut calls = caller.calls.iter();
        let Some(difference) = calls.find_map(|call| rival_setting(call, ours)) else {
            return false;
        };
        let version = caller.metadata.resource_version.as_ref();
        let revision = version.and_then(|version| version.parse().ok());
        let is_undone = |ours_then: &mut Written| ours_then.revision < revision;
        if let Some(undone) = self.written.take_if(is_undone)
            && undone.settings == *ours
        {
            if undone.time.elapsed() > FORGOTTEN_AFTER {
                self.losses = 0;
            }
            let pause = PAUSES.delay(self.losses);
            self.losses = self.losses.saturating_add(1);
            self.truce_until = Some(Instant::now() + pause);
            tracing::warn!(
                target: LOG_TARGET,
                "someone else has set {difference}, so this replica leaves {id} alone for \
                 {pause:?}; give all replicas the same --webhook-url and certificates"
            );
        }
        self.truce_until.is_some_and(|end| Instant::now() < end)
    }
}

/// What a call has in the place of one of our settings.
fn rival_setting(call: &Call, ours: &Settings) -> Option<String> {
    let config = &call.config;
    if let Some((ours, theirs)) = call.url(ours).zip(config.url.clone())
        && ours != theirs
    {
        return Some(format!("the webhook's URL to {theirs} in place of {ours}"));
    }
    let (ours, theirs) = ours.ca_bundle.as_ref().zip(config.ca_bundle.as_ref())?;
    (*ours != theirs.0).then(|| "another caBundle".to_owned())
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    const ID: &Id = &Id::Crd(String::new());

    fn crd(config: &Value) -> Caller {
        Caller::crd(&json!({ "resourceVersion": "9" }), config)
    }

    fn ours(bundle: &str) -> Settings {
        Settings {
            url: Some("https://a".into()),
            ca_bundle: Some(bundle.into()),
        }
    }

    #[test]
    fn only_another_value_in_the_place_of_one_that_we_held_is_a_rival() {
        let taken = crd(&json!({ "url": "https://b" }));
        let applied_again = crd(&json!({ "service": { "name": "a", "namespace": "b" } }));
        let before_renewal = crd(&json!({ "url": "https://a", "caBundle": "b2xk" }));
        let mut rivalry = Rivalry::default();
        assert!(!rivalry.yields(ID, &taken, &ours("old")));

        rivalry.hold(&ours("old"), Some("8".into()));
        assert!(!rivalry.yields(ID, &applied_again, &ours("old")));
        assert!(!rivalry.yields(ID, &before_renewal, &ours("new")));

        // The watch has yet to show our patch.
        rivalry.hold(&ours("old"), Some("10".into()));
        assert!(!rivalry.yields(ID, &taken, &ours("old")));

        rivalry.hold(&ours("old"), Some("8".into()));
        assert!(rivalry.yields(ID, &taken, &ours("old")));
        assert!(rivalry.yields(ID, &taken, &ours("old")));
        assert_eq!(rivalry.losses, 1);
    }
}
