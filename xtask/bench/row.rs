//! One line of the table, and whether it meets its target.

use std::fmt;
use std::time::Duration;

use xtask::result::Result;

/// The table's first two lines.
pub const HEAD: &str =
    "| work | beside | measured | figure | at most | |\n| --- | --- | --- | --- | --- | --- |";

/// One measurement of our side, and the same of the peer's.
#[derive(Clone, Copy)]
pub struct Pair<T> {
    pub ours: T,
    pub peer: T,
}

impl<T> Pair<T> {
    /// Does the same with each, ours first.
    pub fn try_map<U>(&self, work: impl Fn(&T) -> Result<U>) -> Result<Pair<U>> {
        Ok(Pair {
            ours: work(&self.ours)?,
            peer: work(&self.peer)?,
        })
    }
}

pub struct Row {
    pub work: String,
    pub beside: &'static str,
    /// The measurements, in words.
    pub seen: String,
    pub figure: f64,
    /// The most that `figure` should be.
    pub target: f64,
}

impl Row {
    /// The ratio of two times in seconds.
    pub fn of_seconds(work: &str, beside: &'static str, seconds: Pair<f64>, target: f64) -> Self {
        let Pair { ours, peer } = seconds;
        Self {
            work: work.to_owned(),
            beside,
            seen: format!("{ours:.1} s / {peer:.1} s"),
            figure: ours / peer,
            target,
        }
    }

    /// The ratio of two short times, each shown in a unit that suits it.
    pub fn of_times(work: &str, beside: &'static str, times: Pair<Duration>, target: f64) -> Self {
        let Pair { ours, peer } = times;
        Self {
            work: work.to_owned(),
            beside,
            seen: format!("{ours:.1?} / {peer:.1?}"),
            figure: ours.div_duration_f64(peer),
            target,
        }
    }

    /// An amount that has no peer.
    pub fn of_amount(work: &str, seen: String, figure: f64, target: f64) -> Self {
        Self {
            work: work.to_owned(),
            beside: "",
            seen,
            figure,
            target,
        }
    }

    /// It is judged as it is shown.
    pub fn is_missed(&self) -> bool {
        self.rounded() > self.target
    }

    fn rounded(&self) -> f64 {
        (self.figure * 100.0).round() / 100.0
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            work,
            beside,
            seen,
            target,
            ..
        } = self;
        let figure = self.rounded();
        let verdict = if self.is_missed() { "MISSED" } else { "ok" };
        write!(
            f,
            "| {work} | {beside} | {seen} | {figure} | {target} | {verdict} |"
        )
    }
}
