//! Timestamps and durations, read and written as Go does.

use std::fmt;

/// The nanoseconds in a second.
pub const SECOND: i128 = 1_000_000_000;
const DAY: i64 = 86_400;
/// The days from the start of the year 1 to that of 1970.
const EPOCH: i64 = 719_162;

/// A point in time, in the years 1 to 9999.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timestamp {
    /// Nanoseconds since 1970 began in UTC.
    pub nanos: i128,
    /// The seconds by which its clock is ahead of UTC.
    pub offset: i64,
}

/// What a calendar and a clock show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Civil {
    /// The year.
    pub year: i64,
    /// The month, from 1.
    pub month: i64,
    /// The day of the month, from 1.
    pub day: i64,
    /// The day of the year, from 0.
    pub day_of_year: i64,
    /// The day of the week, with 0 for Sunday.
    pub weekday: i64,
    /// The seconds since midnight.
    pub second: i64,
}

/// The days from the start of the year 1 to that of a month. The month 13 is the next year's first.
fn days_before(year: i64, month: i64) -> i64 {
    let leap_years = if month > 2 { year } else { year - 1 };
    let leap_days =
        leap_years.div_euclid(4) - leap_years.div_euclid(100) + leap_years.div_euclid(400);
    (year - 1) * 365 + leap_days + (367 * month - 362) / 12 - if month > 2 { 2 } else { 0 }
}

/// The number that `text` is, if it has a permitted count of digits and is at most `max`.
fn number(text: &str, digits: &[usize], max: i64) -> Option<i64> {
    let well_formed =
        digits.contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit());
    text.parse()
        .ok()
        .filter(|value| well_formed && *value <= max)
}

impl Timestamp {
    /// The timestamp, if it is in range.
    pub fn new(nanos: i128, offset: i64) -> Option<Self> {
        (-62_135_596_800..=253_402_300_799)
            .contains(&nanos.div_euclid(SECOND))
            .then_some(Self { nanos, offset })
    }

    /// Reads RFC 3339, with the little more that Go's `time.Parse` allows.
    pub fn parse(text: &str) -> Option<Self> {
        let (date, rest) = text.split_once('T')?;
        let (clock, zone) = rest.split_at(rest.find(['Z', '+', '-'])?);
        let (clock, fraction) = clock.split_once(['.', ',']).unwrap_or((clock, "0"));
        let [year, month, day] = date.split('-').collect::<Vec<_>>()[..] else {
            return None;
        };
        let [hour, minute, second] = clock.split(':').collect::<Vec<_>>()[..] else {
            return None;
        };
        let (year, month) = (
            number(year, &[4], 9999)?,
            number(month, &[2], 12).filter(|month| *month > 0)?,
        );
        let first = days_before(year, month);
        let day = number(day, &[2], days_before(year, month + 1) - first).filter(|day| *day > 0)?;
        let clock = number(hour, &[1, 2], 23)? * 3600
            + number(minute, &[2], 59)? * 60
            + number(second, &[2], 59)?;
        let offset = match zone.split_at(1) {
            ("Z", "") => 0,
            ("Z", _) => return None,
            (sign, size) => {
                let (hours, minutes) = size.split_once(':')?;
                (number(hours, &[2], 24)? * 3600 + number(minutes, &[2], 60)? * 60)
                    * if sign == "-" { -1 } else { 1 }
            }
        };
        if fraction.is_empty() || !fraction.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let nanos: i128 = format!("{fraction:0<9.9}").parse().ok()?;
        Self::new(
            i128::from((first + day - 1 - EPOCH) * DAY + clock - offset) * SECOND + nanos,
            offset,
        )
    }

    /// The date and time on a clock that is `offset` seconds ahead of UTC.
    pub fn civil(self, offset: i64) -> Civil {
        let seconds = self.nanos.div_euclid(SECOND) as i64 + offset;
        let days = seconds.div_euclid(DAY) + EPOCH;
        let guess = (days * 400).div_euclid(146_097) + 1;
        let year = if days_before(guess + 1, 1) <= days {
            guess + 1
        } else {
            guess
        };
        let month = (1..=12)
            .rfind(|month| days_before(year, *month) <= days)
            .unwrap_or(1);
        Civil {
            year,
            month,
            day: days - days_before(year, month) + 1,
            day_of_year: days - days_before(year, 1),
            weekday: (days + 1).rem_euclid(7),
            second: seconds.rem_euclid(DAY),
        }
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Civil {
            year,
            month,
            day,
            second,
            ..
        } = self.civil(self.offset);
        write!(
            f,
            "{year:04}-{month:02}-{day:02}T{:02}:{:02}:{:02}",
            second / 3600,
            second / 60 % 60,
            second % 60
        )?;
        f.write_str(
            format!(".{:09}", self.nanos.rem_euclid(SECOND))
                .trim_end_matches('0')
                .trim_end_matches('.'),
        )?;
        let (sign, minutes) = (
            if self.offset < 0 { '-' } else { '+' },
            self.offset.abs() / 60,
        );
        if minutes == 0 {
            f.write_str("Z")
        } else {
            write!(f, "{sign}{:02}:{:02}", minutes / 60, minutes % 60)
        }
    }
}

/// A duration in seconds.
pub fn seconds(nanos: i64) -> f64 {
    (nanos / 1_000_000_000) as f64 + (nanos % 1_000_000_000) as f64 / 1e9
}

/// Reads a duration such as `-1h30.5m`, in nanoseconds.
pub fn parse_duration(text: &str) -> Option<i64> {
    let mut rest = text.strip_prefix(['-', '+']).unwrap_or(text);
    if rest == "0" {
        return Some(0);
    }
    let numeric = |c: char| c == '.' || c.is_ascii_digit();
    let mut total: i128 = 0;
    loop {
        let (amount, after) = rest.split_at(rest.find(|c| !numeric(c))?);
        let (unit, after) = after.split_at(after.find(numeric).unwrap_or(after.len()));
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
        if whole.len() + fraction.len() == 0 || fraction.contains('.') {
            return None;
        }
        let whole: u64 = format!("0{whole}").parse().ok()?;
        let fraction: i128 = format!("{fraction:0<18.18}").parse().ok()?;
        total =
            total.checked_add(i128::from(whole) * unit + fraction * unit / (SECOND * SECOND))?;
        rest = after;
        if rest.is_empty() {
            return i64::try_from(if text.starts_with('-') { -total } else { total }).ok();
        }
    }
}
