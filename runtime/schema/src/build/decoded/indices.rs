//! A loop over the indices of a list.
//!
//! An older server has no macro that gives an index. For it the numbers are written out, and those
//! of a long list are sums, with one loop for each digit.

use crdsmith_cel::TWO_VARIABLES;

use super::node::Node;
use super::writer::Writer;
use crate::build::server;
use crate::cel::types;

/// The most numbers that are written in one list.
const RADIX: u64 = 32;

/// The variables of the loop.
pub enum Indices {
    Given {
        index: String,
        item: String,
    },
    /// The one with the largest step comes first.
    Summed(Vec<Digit>),
}

/// One term of an index.
pub struct Digit {
    variable: String,
    values: Vec<u64>,
}

impl Indices {
    /// Those of `list`. `item` is a free name for its items.
    pub fn of(list: &Node<'_>, item: &str, writer: &mut Writer) -> Self {
        if server::oldest() >= TWO_VARIABLES {
            let index = writer.variable('i');
            let item = item.to_owned();
            return Self::Given { index, item };
        }
        let seen = types::convert(list.schema, false, server::oldest());
        let mut end = seen.map_or(1, |seen| seen.max_size.max(1));
        let mut digits = Vec::new();
        loop {
            let step = RADIX.pow((end - 1).checked_ilog(RADIX).unwrap_or(0));
            digits.push(Digit {
                variable: writer.variable('i'),
                values: (0..end.div_ceil(step)).map(|count| count * step).collect(),
            });
            if step == 1 {
                return Self::Summed(digits);
            }
            end = step;
        }
    }

    /// The expression for the index in one round.
    pub fn current(&self) -> String {
        match self {
            Self::Given { index, .. } => index.clone(),
            Self::Summed(digits) => sum(digits),
        }
    }

    /// Whether `test` holds for each index of `list`.
    pub fn all(&self, list: &str, test: &str) -> String {
        let digits = match self {
            Self::Given { index, item } => return format!("{list}.all({index}, {item}, {test})"),
            Self::Summed(digits) => digits,
        };
        let mut inner = test.to_owned();
        for (place, Digit { variable, values }) in digits.iter().enumerate().rev() {
            let is_past_the_end = format!("{} >= {list}.size()", sum(&digits[..=place]));
            inner = format!("{values:?}.all({variable}, {is_past_the_end} || {inner})");
        }
        inner
    }
}

fn sum(digits: &[Digit]) -> String {
    Vec::from_iter(digits.iter().map(|digit| digit.variable.as_str())).join(" + ")
}
