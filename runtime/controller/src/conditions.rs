//! Status conditions.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use k8s_openapi::jiff::Timestamp;
use kube::Resource;

use crate::support::shorten;

/// The server's limit on a condition's message.
const MESSAGE_LIMIT: usize = 32768;

/// The present time in whole seconds, which is all that the server keeps.
///
/// ```
/// assert_eq!(crdsmith::controller::now().0.subsec_nanosecond(), 0);
/// ```
#[must_use]
pub fn now() -> Time {
    let now = Timestamp::now();
    Time(Timestamp::from_second(now.as_second()).unwrap_or(now))
}

/// A condition that holds from now, observed at the generation of `object`.
///
/// `status` is `true`, `false`, or `None` for `Unknown`. `reason` is one CamelCase word. A message
/// that is too long for the server is cut.
///
/// ```
/// use crdsmith::controller::condition;
/// use k8s_openapi::api::apps::v1::Deployment;
///
/// let mut web = Deployment::default();
/// web.metadata.generation = Some(3);
///
/// let ready = condition(&web, "Ready", false, "Scaling", "1 of 2 replicas is up");
/// assert_eq!(ready.status, "False");
/// assert_eq!(ready.observed_generation, Some(3));
/// assert_eq!(condition(&web, "Ready", None, "Starting", "").status, "Unknown");
/// ```
pub fn condition(
    object: &impl Resource,
    type_: impl Into<String>,
    status: impl Into<Option<bool>>,
    reason: impl Into<String>,
    message: impl Into<String>,
) -> Condition {
    Condition {
        type_: type_.into(),
        status: status_word(status.into()).into(),
        reason: reason.into(),
        message: shorten(message.into(), MESSAGE_LIMIT),
        observed_generation: object.meta().generation,
        last_transition_time: now(),
    }
}

fn status_word(status: Option<bool>) -> &'static str {
    match status {
        Some(true) => "True",
        Some(false) => "False",
        None => "Unknown",
    }
}

/// Adds `condition`, or updates the one of its type, and tells whether anything changed.
/// `lastTransitionTime` moves only when `status` does.
///
/// ```
/// use crdsmith::controller::{condition, set_condition};
/// use k8s_openapi::api::apps::v1::Deployment;
///
/// let web = Deployment::default();
/// let mut conditions = Vec::new();
///
/// assert!(set_condition(&mut conditions, condition(&web, "Ready", false, "Scaling", "")));
/// assert!(!set_condition(&mut conditions, condition(&web, "Ready", false, "Scaling", "")));
/// assert!(set_condition(&mut conditions, condition(&web, "Ready", true, "Scaled", "")));
/// assert_eq!(conditions.len(), 1);
/// ```
pub fn set_condition(conditions: &mut Vec<Condition>, mut condition: Condition) -> bool {
    let same_type = conditions
        .iter_mut()
        .find(|current| current.type_ == condition.type_);
    let Some(current) = same_type else {
        conditions.push(condition);
        return true;
    };
    if current.status == condition.status {
        condition.last_transition_time = current.last_transition_time.clone();
    }
    let changed = *current != condition;
    *current = condition;
    changed
}

/// The condition of this type.
///
/// ```
/// use crdsmith::controller::{condition, find_condition};
/// use k8s_openapi::api::apps::v1::Deployment;
///
/// let conditions = [condition(&Deployment::default(), "Ready", true, "Scaled", "")];
///
/// assert_eq!(find_condition(&conditions, "Ready").unwrap().reason, "Scaled");
/// assert_eq!(find_condition(&conditions, "Degraded"), None);
/// ```
#[must_use]
pub fn find_condition<'a>(conditions: &'a [Condition], type_: &str) -> Option<&'a Condition> {
    conditions.iter().find(|condition| condition.type_ == type_)
}
