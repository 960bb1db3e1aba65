//! Timestamps and durations, read and written as Go does.
//!
//! The server works out `timestamp('..')` and `string(..)` of a constant when it compiles a rule,
//! so the macro needs all of this, and a date library would be in every user's build. None reads
//! quite what Go reads, either: an hour of one digit, or an offset of `+24:60`.

use std::fmt;
use std::ops::RangeInclusive;

/// The nanoseconds in a second.
pub(crate) const SECOND: i128 = 1_000_000_000;
/// The seconds in a day.
pub const DAY: i64 = 86_400;
/// The days in 400 years, after which the calendar repeats.
pub const DAYS_IN_400_YEARS: i64 = 146_097;
/// The days from the start of the year 1 to that of 1970.
const EPOCH: i64 = 719_162;
/// The years 1 to 9999, in seconds since 1970.
const VALID_SECONDS: RangeInclusive<i128> = -62_135_596_800..=253_402_300_799;

/// A point in time, in the years 1 to 9999.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timestamp {
    /// Nanoseconds since 1970 began in UTC.
    pub nanos: i128,
    /// The seconds by which its clock is ahead of UTC.
    pub offset: i64,
}

impl Timestamp {
    /// The timestamp, if it is in range.
    pub fn new(nanos: i128, offset: i64) -> Option<Self> {
        let seconds = nanos.div_euclid(SECOND);
        VALID_SECONDS
            .contains(&seconds)
            .then_some(Self { nanos, offset })
    }

    /// Reads RFC 3339, with the little more that Go's `time.Parse` allows.
    pub fn parse(text: &str) -> Option<Self> {
        let (date, time) = text.split_once('T')?;
        let (clock, zone) = time.split_at(time.find(['Z', '+', '-'])?);
        let (clock, fraction) = clock.split_once(['.', ',']).unwrap_or((clock, "0"));
        let offset = parse_offset(zone)?;
        let seconds = parse_date(date)? * DAY + parse_clock(clock)? - offset;
        Self::new(
            i128::from(seconds) * SECOND + parse_fraction(fraction)?,
            offset,
        )
    }

    /// The whole seconds since 1970 began in UTC, rounded down.
    pub fn seconds(self) -> i64 {
        self.nanos.div_euclid(SECOND) as i64
    }

    /// The nanoseconds since the last whole second.
    pub fn subsecond_nanos(self) -> i64 {
        self.nanos.rem_euclid(SECOND) as i64
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let local = self.seconds() + self.offset;
        write_date(f, local.div_euclid(DAY))?;

        let clock = local.rem_euclid(DAY);
        write!(
            f,
            "T{:02}:{:02}:{:02}",
            clock / 3600,
            clock / 60 % 60,
            clock % 60
        )?;
        let fraction = format!(".{:09}", self.subsecond_nanos());
        f.write_str(fraction.trim_end_matches('0').trim_end_matches('.'))?;

        let minutes = self.offset.abs() / 60;
        if minutes == 0 {
            return f.write_str("Z");
        }
        let sign = if self.offset < 0 { '-' } else { '+' };
        write!(f, "{sign}{:02}:{:02}", minutes / 60, minutes % 60)
    }
}

/// The days from the start of the year 1 to that of a month. The month 13 is the next year's first.
fn days_before(year: i64, month: i64) -> i64 {
    let past_february = month > 2;
    let februaries = if past_february { year } else { year - 1 };
    let leap_days =
        februaries.div_euclid(4) - februaries.div_euclid(100) + februaries.div_euclid(400);
    // This counts 30 days for February.
    let days_in_year = (367 * month - 362) / 12;
    let surplus = if past_february { 2 } else { 0 };
    (year - 1) * 365 + leap_days + days_in_year - surplus
}

fn write_date(f: &mut fmt::Formatter<'_>, days_since_1970: i64) -> fmt::Result {
    let days = days_since_1970 + EPOCH;
    // Years of average length give the right year, or the one before it.
    let mut year = (days * 400).div_euclid(DAYS_IN_400_YEARS) + 1;
    if days_before(year + 1, 1) <= days {
        year += 1;
    }
    let month = (1..=12)
        .rfind(|month| days_before(year, *month) <= days)
        .unwrap_or(1);
    let day = days - days_before(year, month) + 1;
    write!(f, "{year:04}-{month:02}-{day:02}")
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The number that `text` is, if it has one of these lengths and is in `range`.
fn number(text: &str, lengths: &[usize], range: RangeInclusive<i64>) -> Option<i64> {
    if !is_digits(text) || !lengths.contains(&text.len()) {
        return None;
    }
    text.parse().ok().filter(|value| range.contains(value))
}

/// Reads `2030-01-31` as days since 1970.
fn parse_date(text: &str) -> Option<i64> {
    let (year, month_and_day) = text.split_once('-')?;
    let (month, day) = month_and_day.split_once('-')?;
    let year = number(year, &[4], 0..=9999)?;
    let month = number(month, &[2], 1..=12)?;
    let month_start = days_before(year, month);
    let month_length = days_before(year, month + 1) - month_start;
    let day = number(day, &[2], 1..=month_length)?;
    Some(month_start + day - 1 - EPOCH)
}

/// Reads `12:00:00` as seconds since midnight.
fn parse_clock(text: &str) -> Option<i64> {
    let (hour, minute_and_second) = text.split_once(':')?;
    let (minute, second) = minute_and_second.split_once(':')?;
    let hour = number(hour, &[1, 2], 0..=23)?;
    let minute = number(minute, &[2], 0..=59)?;
    let second = number(second, &[2], 0..=59)?;
    Some(hour * 3600 + minute * 60 + second)
}

/// Reads the digits after a second's point as nanoseconds.
fn parse_fraction(digits: &str) -> Option<i128> {
    if !is_digits(digits) {
        return None;
    }
    format!("{digits:0<9.9}").parse().ok()
}

/// Reads `Z` or `+01:30` as seconds ahead of UTC.
fn parse_offset(zone: &str) -> Option<i64> {
    if zone == "Z" {
        return Some(0);
    }
    let (hours, minutes) = zone.strip_prefix(['+', '-'])?.split_once(':')?;
    let seconds = number(hours, &[2], 0..=24)? * 3600 + number(minutes, &[2], 0..=60)? * 60;
    Some(if zone.starts_with('-') {
        -seconds
    } else {
        seconds
    })
}

/// A duration in seconds.
pub fn seconds(nanos: i64) -> f64 {
    (nanos / 1_000_000_000) as f64 + (nanos % 1_000_000_000) as f64 / 1e9
}

/// Reads a duration such as `-1h30.5m`, in nanoseconds.
pub fn parse_duration(text: &str) -> Option<i64> {
    let mut unread = text.strip_prefix(['-', '+']).unwrap_or(text);
    if unread == "0" {
        return Some(0);
    }
    let is_numeric = |next: char| next == '.' || next.is_ascii_digit();
    let mut total: i128 = 0;
    loop {
        let (amount, after_amount) = unread.split_at(unread.find(|next| !is_numeric(next))?);
        let unit_length = after_amount.find(is_numeric).unwrap_or(after_amount.len());
        let (unit, after_unit) = after_amount.split_at(unit_length);
        total = total.checked_add(duration_term(amount, unit)?)?;
        unread = after_unit;
        if unread.is_empty() {
            break;
        }
    }
    let signed = if text.starts_with('-') { -total } else { total };
    signed.try_into().ok()
}

/// The nanoseconds in one term of a duration, such as `30.5` of `m`.
fn duration_term(amount: &str, unit: &str) -> Option<i128> {
    let unit = match unit {
        "ns" => 1,
        "us" | "\u{b5}s" | "\u{3bc}s" => 1_000,
        "ms" => 1_000_000,
        "s" => SECOND,
        "m" => 60 * SECOND,
        "h" => 3600 * SECOND,
        _ => return None,
    };
    let (whole, fraction) = amount.split_once('.').unwrap_or((amount, ""));
    let has_digits = !whole.is_empty() || !fraction.is_empty();
    if !has_digits || fraction.contains('.') {
        return None;
    }
    let whole: u64 = format!("0{whole}").parse().ok()?;
    let fraction: i128 = format!("{fraction:0<18.18}").parse().ok()?;
    Some(i128::from(whole) * unit + fraction * unit / 10_i128.pow(18))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_read_as_in_go() {
        for text in [
            "0001-01-01T00:00:00Z",
            "1969-12-31T23:59:59.5Z",
            "2024-02-29T01:02:03-07:30",
            "9999-12-31T23:59:59Z",
        ] {
            assert_eq!(Timestamp::parse(text).unwrap().to_string(), text);
        }
        assert_eq!(
            Timestamp::parse("2001-09-09T01:46:40Z").unwrap().nanos,
            1_000_000_000 * SECOND
        );
        assert_eq!(
            ["2023-02-29T00:00:00Z", "2023-01-01", "2023-01-01T00:00:00"].map(Timestamp::parse),
            [None; 3]
        );
        assert_eq!(
            ["-1m.5s", "0", "1", "1d", ""].map(parse_duration),
            [Some(-60_500_000_000), Some(0), None, None, None]
        );
    }
}
