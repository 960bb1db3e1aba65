//! Tells a computed value that is the same on every run from one that is not.
//!
//! A schema must not change between runs, and a default may be any function of the user's. One that
//! is random or counts shows when it is called again. A clock in whole seconds shows only later, so
//! a value with a recent time in it is asked for once more, after a second.

use std::thread::sleep;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use k8s_openapi::jiff::Timestamp;
use serde_json::Value;

/// A coin that is tossed this often gives itself away.
const CALLS: usize = 24;
const TICK: Duration = Duration::from_millis(1050);
/// How near the clock, in seconds, a time may have been reckoned from it.
const RECENT: i64 = 400 * 86_400;
/// How near it a time is taken to be the present, where it can't be asked for again.
const PRESENT: i64 = 60;
/// Smaller numbers are no times since 1970, and need no look at the clock.
const EARLIEST: i64 = 1_500_000_000;

/// What `compute` gives, if that is always the same.
pub fn steady(compute: impl Fn() -> Option<Value>) -> Option<Value> {
    let first = compute()?;
    let is_the_same = || compute().as_ref() == Some(&first);
    if !(1..CALLS).all(|_| is_the_same()) {
        return None;
    }
    if holds_a_time(&first, RECENT) {
        sleep(TICK);
    }
    is_the_same().then_some(first)
}

/// Whether some part of `value` is the present time.
pub fn holds_the_time(value: &Value) -> bool {
    holds_a_time(value, PRESENT)
}

/// A time may be text, or a count of seconds or of milliseconds.
fn holds_a_time(value: &Value, within: i64) -> bool {
    let is_near = |seconds: i64| seconds >= EARLIEST && (seconds - now()).abs() <= within;
    match value {
        Value::String(text) => text
            .parse()
            .is_ok_and(|time: Timestamp| is_near(time.as_second())),
        Value::Number(number) => {
            let count = number.as_i64().unwrap_or(0);
            is_near(count) || is_near(count / 1000)
        }
        Value::Array(items) => items.iter().any(|item| holds_a_time(item, within)),
        Value::Object(entries) => entries.values().any(|entry| holds_a_time(entry, within)),
        Value::Null | Value::Bool(_) => false,
    }
}

fn now() -> i64 {
    let since = SystemTime::now().duration_since(UNIX_EPOCH);
    since.unwrap_or_default().as_secs() as i64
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

        let tomorrow = || Timestamp::from_second(now() + 86_400).unwrap().to_string();
        assert_eq!(steady(|| Some(json!({"at": [tomorrow()]}))), None);
        assert!(holds_the_time(&json!(now() * 1000)));

        let fixed = json!(["2001-01-01T00:00:00Z", 1 << 30]);
        assert_eq!(steady(|| Some(fixed.clone())), Some(fixed));
    }
}
