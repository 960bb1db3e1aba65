//! Tells whether a CronJob takes a schedule.
//!
//! Cron has many dialects, and the crates speak others than the API server's: they take seconds,
//! `L` or 7 for Sunday, and refuse `@every`.

use crdsmith::kube::core::Duration;

const SHORTHANDS: [&str; 7] = [
    "@yearly",
    "@annually",
    "@monthly",
    "@weekly",
    "@daily",
    "@midnight",
    "@hourly",
];

/// One of the five fields of a line.
struct Field {
    name: &'static str,
    first: i64,
    last: i64,
    /// The names of its values, from the first on.
    words: &'static str,
}

const FIELDS: [Field; 5] = [
    Field::new("minute", 0, 59, ""),
    Field::new("hour", 0, 23, ""),
    Field::new("day of the month", 1, 31, ""),
    Field::new(
        "month",
        1,
        12,
        "jan feb mar apr may jun jul aug sep oct nov dec",
    ),
    Field::new("day of the week", 0, 6, "sun mon tue wed thu fri sat"),
];

/// Says what is wrong with `schedule`, if anything is.
pub fn check(schedule: &str) -> Result<(), String> {
    if schedule.contains("TZ") {
        return Err("a schedule can't name a time zone".to_owned());
    }
    if let Some(period) = schedule.strip_prefix("@every ") {
        let fault = |_| format!("`{period}` is not a duration, such as `1h30m`");
        return period.parse::<Duration>().map(drop).map_err(fault);
    }
    if SHORTHANDS.contains(&schedule) {
        return Ok(());
    }
    if schedule.starts_with('@') {
        return Err(format!(
            "expected one of {}, or @every",
            SHORTHANDS.join(", ")
        ));
    }
    let texts = Vec::from_iter(schedule.split_whitespace());
    if texts.len() != FIELDS.len() {
        let count = texts.len();
        return Err(format!(
            "expected 5 fields, as in `0 3 * * *`, and found {count}"
        ));
    }
    for (field, text) in FIELDS.iter().zip(texts) {
        for range in text.split(',').filter(|range| !range.is_empty()) {
            field.check_range(range)?;
        }
    }
    Ok(())
}

impl Field {
    const fn new(name: &'static str, first: i64, last: i64, words: &'static str) -> Self {
        Self {
            name,
            first,
            last,
            words,
        }
    }

    /// Checks `*`, `a` or `a-b`, each with an optional `/step`.
    fn check_range(&self, range: &str) -> Result<(), String> {
        let (span, step) = range.split_once('/').unwrap_or((range, "1"));
        if !step.parse::<i64>().is_ok_and(|step| step > 0) {
            return Err(format!("the step in `{range}` is not a positive number"));
        }
        let (start, end) = span.split_once('-').unwrap_or((span, span));
        if matches!(start, "*" | "?") {
            return Ok(());
        }
        if self.value(start)? > self.value(end)? {
            return Err(format!("the range `{span}` ends before it starts"));
        }
        Ok(())
    }

    fn value(&self, text: &str) -> Result<i64, String> {
        let Self {
            name, first, last, ..
        } = *self;
        let mut named = self.words.split_whitespace().zip(first..);
        let of_word = named.find(|(word, _)| *word == text.to_lowercase());
        let number = text.parse().ok().filter(|_| !text.starts_with('-'));
        let value = of_word.map(|(_, value)| value).or(number);
        value
            .filter(|value| (first..=last).contains(value))
            .ok_or_else(|| format!("the {name} must be {first} to {last}, and is `{text}`"))
    }
}
