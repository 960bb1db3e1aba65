//! Plans `widen`: the range of numbers that each side can show.
//!
//! That is the range of its type, within each of its bounds that is tighter than the other side's. A
//! bound that both have is left out, so that a stored number which breaks it stays what it is.

use crdsmith_rules::facts::Bounds;
use crdsmith_schema::openapi::SchemaExt;
use crdsmith_schema::shape::Shape;

use super::model::{Loss, Plan, Range};
use super::planner::Planner;
use crate::kept::Reason;
use crate::pair::Pair;

/// The least and the greatest number that a schema's bounds admit.
#[derive(Clone, Copy)]
struct Ends {
    min: f64,
    max: f64,
    /// Its `multiple_of`, which the ends of a range of integers must be too.
    step: i128,
}

impl Planner {
    /// `None` unless both values at hand are numbers.
    pub(super) fn plan_numbers(&self) -> Option<Plan> {
        let types = Pair::new(range_of(self.shapes.spoke)?, range_of(self.shapes.hub)?);
        let ends = Pair::from_fn(|side| {
            let schema = self.paths[side].schema();
            Ends::of(
                &schema.map_or(Bounds::NONE, |schema| schema.bounds()),
                types[side],
            )
        });
        let shown = Pair::from_fn(|side| {
            let range = storable(types[side], types[!side]);
            narrowed(range, ends[side].beyond(ends[!side]))
        });
        let reasons = Pair::from_fn(|side| {
            let admitted = narrowed(types[side], ends[side]);
            (!holds_all(shown[!side], admitted)).then_some(Reason::Marker)
        });
        Some(self.lossy(Loss::Number(shown), reasons))
    }
}

impl Ends {
    /// `range` is that of the type, whose next number an exclusive bound ends at.
    fn of(bounds: &Bounds, range: Range) -> Self {
        let next_up = |bound: f64| match range {
            Range::Floats {
                is_double: false, ..
            } => (bound as f32).next_up().into(),
            _ => bound.next_up(),
        };
        let mut min = bounds.minimum.unwrap_or(f64::NEG_INFINITY);
        let mut max = bounds.maximum.unwrap_or(f64::INFINITY);
        if bounds.exclusive_minimum {
            min = next_up(min);
        }
        if bounds.exclusive_maximum {
            max = -next_up(-max);
        }
        let step = bounds.multiple_of.map_or(1, |step| (step as i128).max(1));
        Self { min, max, step }
    }

    /// Only those that are tighter than `other`'s.
    fn beyond(mut self, other: Self) -> Self {
        if self.min <= other.min {
            self.min = f64::NEG_INFINITY;
        }
        if self.max >= other.max {
            self.max = f64::INFINITY;
        }
        self
    }
}

/// A server's integers end where `i64` does, and only a float that it holds can be greater.
fn storable(range: Range, other: Range) -> Range {
    match (range, other) {
        (Range::Integers { min, max }, Range::Floats { .. }) => Range::Integers {
            min,
            max: max.min(i64::MAX.into()),
        },
        _ => range,
    }
}

fn range_of(shape: &Shape) -> Option<Range> {
    match *shape {
        Shape::Int { min, max, .. } => Some(Range::Integers { min, max }),
        Shape::Float { double } => {
            let max = if double { f64::MAX } else { f32::MAX.into() };
            Some(Range::Floats {
                min: -max,
                max,
                is_double: double,
            })
        }
        _ => None,
    }
}

fn narrowed(range: Range, ends: Ends) -> Range {
    match range {
        Range::Integers { min, max } => {
            let min = min.max(ends.min.ceil() as i128);
            let max = max.min(ends.max.floor() as i128);
            Range::Integers {
                min: min + (-min).rem_euclid(ends.step),
                max: max - max.rem_euclid(ends.step),
            }
        }
        Range::Floats {
            min,
            max,
            is_double,
        } => Range::Floats {
            min: min.max(ends.min),
            max: max.min(ends.max),
            is_double,
        },
    }
}

fn holds_all(outer: Range, inner: Range) -> bool {
    match (outer, inner) {
        (
            Range::Integers { min, max },
            Range::Integers {
                min: low,
                max: high,
            },
        ) => min <= low && high <= max,
        (Range::Integers { .. }, Range::Floats { .. }) => false,
        (
            Range::Floats {
                min,
                max,
                is_double,
            },
            Range::Integers {
                min: low,
                max: high,
            },
        ) => {
            let digits = if is_double {
                f64::MANTISSA_DIGITS
            } else {
                f32::MANTISSA_DIGITS
            };
            let is_exact = low.abs().max(high.abs()) <= 1 << digits;
            is_exact && min <= low as f64 && high as f64 <= max
        }
        (
            Range::Floats {
                min,
                max,
                is_double,
            },
            Range::Floats {
                min: low,
                max: high,
                is_double: is_finer,
            },
        ) => (is_double || !is_finer) && min <= low && high <= max,
    }
}
