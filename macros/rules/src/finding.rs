//! One mistake, as every stage reports it.
//!
//! A stage knows a place only in its own terms: bytes of a string, a pointer into a CRD, a marker
//! in Rust. So [`Finding`] is generic over its place, and [`Finding::map`] carries it outwards, one
//! stage at a time, until it stands on a line of the user's file. `const` code has no heap, so it
//! makes a [`Failure`], which becomes a finding once it has a place.

use std::fmt;
use std::ops::Range;

use crate::message::Failure;
use crate::problem::{Level, Problem};

/// A mistake inside a string, such as a pattern, a path or a CEL expression. Its place is the wrong
/// bytes, with both ends on character boundaries.
pub type SyntaxError = Finding<Range<usize>>;

/// What is wrong, how badly, where, and what to do about it.
///
/// `Kind` is a row of the table of problems, except for `check-compat`, which has a table of changes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding<Place, Kind = Problem> {
    /// What kind of mistake it is.
    pub problem: Kind,
    /// The problem's own level, unless a command has a reason to weigh it otherwise.
    pub level: Level,
    /// The smallest wrong part.
    pub place: Place,
    /// What that part conflicts with. It is boxed, as a finding is the error of many a `Result`.
    pub related: Option<Box<Related<Place>>>,
    /// Any further places that have a part in it.
    pub involved: Vec<Place>,
    /// What is wrong.
    pub message: String,
    /// The cure. It may be empty.
    pub help: String,
}

/// A finding's second place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Related<Place> {
    /// Where it is.
    pub place: Place,
    /// What to say there. If it is empty, the printer says "see also".
    pub note: &'static str,
}

impl<Place> Finding<Place> {
    /// A finding at its problem's own level, with no second place.
    pub fn new(
        problem: Problem,
        place: impl Into<Place>,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        Self {
            problem,
            level: problem.level(),
            place: place.into(),
            related: None,
            involved: Vec::new(),
            message: message.into(),
            help: help.into(),
        }
    }

    /// A failed verdict, at this place.
    pub fn of(failure: &Failure<'_>, place: impl Into<Place>) -> Self {
        let message = failure.message();
        let help = failure.help();
        Self::new(failure.problem, place, message.as_str(), help.as_str())
    }
}

impl<Place> Finding<Option<Place>> {
    /// A finding whose place only the caller knows.
    pub fn unplaced(problem: Problem, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self::new(problem, None, message, help)
    }
}

impl<Place> From<Failure<'_>> for Finding<Option<Place>> {
    fn from(failure: Failure<'_>) -> Self {
        Self::of(&failure, None)
    }
}

impl<Place, Kind> Finding<Place, Kind> {
    /// The same finding at another place.
    #[must_use]
    pub fn at(mut self, place: impl Into<Place>) -> Self {
        self.place = place.into();
        self
    }

    /// The same finding with this cure, if there is one.
    #[must_use]
    pub fn with_help(mut self, help: Option<impl Into<String>>) -> Self {
        self.help = help.map(Into::into).unwrap_or_default();
        self
    }

    /// The same finding with a second place, and what to say there.
    #[must_use]
    pub fn against(mut self, place: impl Into<Place>, note: &'static str) -> Self {
        let place = place.into();
        self.related = Some(Box::new(Related { place, note }));
        self
    }

    /// Names a second place, which needs no words of its own.
    pub fn relate(&mut self, place: impl Into<Place>) {
        let place = place.into();
        self.related = Some(Box::new(Related { place, note: "" }));
    }

    /// Restates each place in the next stage's terms.
    pub fn map<Outer>(self, mut restate: impl FnMut(Place) -> Outer) -> Finding<Outer, Kind> {
        let place = restate(self.place);
        let related = self.related.map(|related| {
            Box::new(Related {
                place: restate(related.place),
                note: related.note,
            })
        });
        Finding {
            problem: self.problem,
            level: self.level,
            place,
            related,
            involved: self.involved.into_iter().map(restate).collect(),
            message: self.message,
            help: self.help,
        }
    }

    /// Whether nothing can lift it.
    pub fn is_error(&self) -> bool {
        self.level == Level::Error
    }
}

impl<Place, Kind> fmt::Display for Finding<Place, Kind> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        if !self.help.is_empty() {
            write!(f, "\nhelp: {}", self.help)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_places_are_restated_and_the_rest_is_kept() {
        let inner = SyntaxError::new(Problem::UnguardedOptional, 1..3, "wrong", "mend it");
        let outer = inner.against(5..9, "the other").map(|bytes| bytes.len());
        let expected =
            Finding::<usize>::new(Problem::UnguardedOptional, 2_usize, "wrong", "mend it");
        assert_eq!(outer, expected.against(4_usize, "the other"));
        assert_eq!(outer.level, Level::Lint);
        assert_eq!(outer.to_string(), "wrong\nhelp: mend it");
    }
}
