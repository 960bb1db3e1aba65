//! The parts of timestamps and durations, such as `getHours`.
//!
//! A time zone is an offset or UTC. A named one would be looked up in the server's database, which
//! may differ from any that is here.

use jiff::SignedDuration;
use jiff::civil::{self, DateTime};

use crate::error::{Outcome, RuntimeError, failure};
use crate::value::Value;
use crdsmith_cel::scalar::Scalar;
use crdsmith_cel::time::{DAY, DAYS_IN_400_YEARS, Timestamp};

const EPOCH: DateTime = civil::datetime(1970, 1, 1, 0, 0, 0, 0);

pub(super) fn call(name: &str, args: &[Value]) -> Outcome<Option<Value>> {
    let part = match args {
        [Value::Scalar(Scalar::Timestamp(time))] => timestamp_part(name, *time, 0),
        [Value::Scalar(Scalar::Timestamp(time)), zone, ..] => {
            timestamp_part(name, *time, zone_offset(zone.str()?)?)
        }
        [Value::Scalar(Scalar::Duration(nanos))] => duration_part(name, *nanos),
        _ => None,
    };
    Ok(part.map(Value::from))
}

/// The seconds by which a time zone is ahead of UTC.
fn zone_offset(zone: &str) -> Outcome<i64> {
    if matches!(zone, "" | "UTC") {
        return Ok(0);
    }
    let Some((hours, minutes)) = zone.split_once(':') else {
        let reason = format!("the time zone `{zone}` needs the server's database of zones");
        return Err(RuntimeError::Unsupported(reason));
    };
    let number = |text: &str| match text.parse::<i32>() {
        Ok(number) => Ok(i64::from(number)),
        Err(_) => Err(failure(format!("invalid time zone: {zone}"))),
    };
    let sign = if zone.starts_with('-') { -1 } else { 1 };
    Ok(number(hours)? * 3600 + sign * number(minutes)? * 60)
}

/// A part of `time` on a clock that is `offset` seconds ahead of UTC.
fn timestamp_part(name: &str, time: Timestamp, offset: i64) -> Option<i64> {
    // An offset can lead past the year 9999, where jiff ends. The calendar repeats every 400 years,
    // weekdays included, so whole cycles are set aside.
    const CYCLE: i64 = DAYS_IN_400_YEARS * DAY;
    let seconds = time.seconds() + offset;
    let cycles = seconds.div_euclid(CYCLE);
    let clock = EPOCH + SignedDuration::from_secs(seconds.rem_euclid(CYCLE));
    Some(match name {
        "getFullYear" => i64::from(clock.year()) + 400 * cycles,
        "getMonth" => i64::from(clock.month()) - 1,
        "getDayOfYear" => i64::from(clock.day_of_year()) - 1,
        "getDayOfMonth" => i64::from(clock.day()) - 1,
        "getDate" => clock.day().into(),
        "getDayOfWeek" => clock.weekday().to_sunday_zero_offset().into(),
        "getHours" => clock.hour().into(),
        "getMinutes" => clock.minute().into(),
        "getSeconds" => clock.second().into(),
        "getMilliseconds" => time.subsecond_nanos() / 1_000_000,
        _ => return None,
    })
}

/// The whole of a duration, in one unit.
fn duration_part(name: &str, nanos: i64) -> Option<i64> {
    let duration = SignedDuration::from_nanos(nanos);
    Some(match name {
        "getHours" => duration.as_hours(),
        "getMinutes" => duration.as_mins(),
        "getSeconds" => duration.as_secs(),
        "getMilliseconds" => duration.as_millis() as i64,
        _ => return None,
    })
}
