//! `*`, `+`, `?` and counts in braces.

use super::cursor::Cursor;

/// How often something may repeat.
#[derive(Clone, Copy)]
pub(super) struct Counts {
    pub(super) min: usize,
    /// `None` is without end.
    pub(super) max: Option<usize>,
}

impl Cursor<'_> {
    /// Reads a repetition, if one is next. A `{` that starts no count is an ordinary character.
    pub(super) fn repetition(&mut self) -> Option<Counts> {
        if self.eat("*") {
            return Some(Counts { min: 0, max: None });
        }
        if self.eat("+") {
            return Some(Counts { min: 1, max: None });
        }
        if self.eat("?") {
            return Some(Counts {
                min: 0,
                max: Some(1),
            });
        }
        let opened = self.unread().strip_prefix('{')?;
        let len = opened.find(|c: char| c != ',' && !c.is_ascii_digit())?;
        let (inner, after) = opened.split_at(len);
        if !after.starts_with('}') {
            return None;
        }
        let counts = match inner.split_once(',') {
            None => Counts {
                min: count(inner)?,
                max: count(inner),
            },
            Some((min, "")) => Counts {
                min: count(min)?,
                max: None,
            },
            Some((min, max)) => Counts {
                min: count(min)?,
                max: Some(count(max)?),
            },
        };
        self.offset += len + "{}".len();
        Some(counts)
    }
}

/// A count has no leading zero. One that overflows is simply too large.
fn count(digits: &str) -> Option<usize> {
    let has_leading_zero = digits.len() > 1 && digits.starts_with('0');
    if digits.is_empty() || digits.contains(',') || has_leading_zero {
        return None;
    }
    Some(digits.parse().unwrap_or(usize::MAX))
}
