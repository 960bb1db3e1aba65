//! Status conditions.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use k8s_openapi::jiff::Timestamp;
use kube::Resource;

use crate::support::shorten;

/// The server's limit on a condition's message.
const MESSAGE_LIMIT: usize = 32768;

/// The present time in whole seconds, which is all that the server keeps.
#[must_use]
pub fn now() -> Time {
    let now = Timestamp::now();
    Time(Timestamp::from_second(now.as_second()).unwrap_or(now))
}

/// A condition that holds from now, observed at the generation of `object`.
///
/// `status` is `true`, `false`, or `None` for `Unknown`. `reason` is one CamelCase word. A message that is too long
/// for the server is cut.
pub fn condition(
    object: &impl Resource,
    type_: impl Into<String>,
    status: impl Into<Option<bool>>,
    reason: impl Into<String>,
    message: impl Into<String>,
) -> Condition {
    Condition {
        type_: type_.into(),
        status: status
            .into()
            .map_or("Unknown", |holds| if holds { "True" } else { "False" })
            .into(),
        reason: reason.into(),
        message: shorten(message.into(), MESSAGE_LIMIT),
        observed_generation: object.meta().generation,
        last_transition_time: now(),
    }
}

/// Adds `condition`, or updates the one of its type, and tells whether anything changed. `lastTransitionTime` moves
/// only when `status` does.
pub fn set_condition(conditions: &mut Vec<Condition>, mut condition: Condition) -> bool {
    let Some(current) = conditions
        .iter_mut()
        .find(|current| current.type_ == condition.type_)
    else {
        conditions.push(condition);
        return true;
    };
    if current.status == condition.status {
        condition.last_transition_time = current.last_transition_time.clone();
    }
    std::mem::replace(current, condition) != *current
}

/// The condition of this type.
#[must_use]
pub fn find_condition<'a>(conditions: &'a [Condition], type_: &str) -> Option<&'a Condition> {
    conditions.iter().find(|condition| condition.type_ == type_)
}
