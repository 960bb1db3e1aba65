//! Tells a computed value that is the same on every run from one that is not.
//!
//! A schema must not change between runs, and a default may be any function of the user's. One that
//! is random or counts shows when it is called again. A clock in whole seconds does not, so a value
//! is also searched for the present time.

use std::time::{SystemTime, UNIX_EPOCH};

use k8s_openapi::jiff::Timestamp;
use serde_json::Value;

/// A coin that is tossed this often gives itself away.
const CALLS: usize = 24;
/// How near the clock, in seconds, a time is taken to have been read from it. That takes in "an
/// hour from now", and no constant that a program would keep for long.
const NEAR: i64 = 3600 + 60;
/// Smaller numbers are no times since 1970, and need no look at the clock.
const EARLIEST: i64 = 1_000_000_000;

/// What `compute` gives, if that is always the same.
pub fn steady(compute: impl Fn() -> Option<Value>) -> Option<Value> {
    let first = compute()?;
    let repeats = (1..CALLS).all(|_| compute().as_ref() == Some(&first));
    (repeats && !holds_the_time(&first)).then_some(first)
}

/// Whether some part of `value` is the present time: as text, or in seconds or milliseconds.
pub fn holds_the_time(value: &Value) -> bool {
    match value {
        Value::String(text) => text
            .parse()
            .is_ok_and(|time: Timestamp| is_now(time.as_second())),
        Value::Number(number) => {
            let count = number.as_i64().unwrap_or(0);
            is_now(count) || is_now(count / 1000)
        }
        Value::Array(items) => items.iter().any(holds_the_time),
        Value::Object(entries) => entries.values().any(holds_the_time),
        Value::Null | Value::Bool(_) => false,
    }
}

fn is_now(seconds: i64) -> bool {
    if seconds < EARLIEST {
        return false;
    }
    let now = SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .unwrap_or_default();
    (seconds - now.as_secs() as i64).abs() <= NEAR
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use serde_json::json;

    use super::*;

    #[test]
    fn a_counter_and_a_clock_are_not_steady() {
        let calls = Cell::new(0);
        assert_eq!(steady(|| Some(json!(calls.replace(calls.get() + 1)))), None);

        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap();
        let text = Timestamp::from_second(now.as_secs() as i64).unwrap();
        assert_eq!(steady(|| Some(json!({"at": [text.to_string()]}))), None);
        assert_eq!(steady(|| Some(json!(now.as_millis() as u64))), None);

        let fixed = json!(["2001-01-01T00:00:00Z", 1 << 30]);
        assert_eq!(steady(|| Some(fixed.clone())), Some(fixed));
    }
}
