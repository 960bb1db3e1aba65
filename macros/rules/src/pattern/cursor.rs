//! Reads a pattern from left to right, and makes errors that point into it.

use std::ops::Range;

use crate::finding::SyntaxError;
use crate::problem::Problem;

pub(super) struct Cursor<'a> {
    pub(super) pattern: &'a str,
    /// How many bytes have been read.
    pub(super) offset: usize,
    /// The first `\p{..}` so far that an older Go lacks.
    pub(super) newer_class: Option<Range<usize>>,
}

impl<'a> Cursor<'a> {
    pub(super) fn unread(&self) -> &'a str {
        &self.pattern[self.offset..]
    }

    /// What has been read from `start` on.
    pub(super) fn since(&self, start: usize) -> &'a str {
        &self.pattern[start..self.offset]
    }

    pub(super) fn next(&mut self) -> Option<char> {
        let c = self.unread().chars().next()?;
        self.offset += c.len_utf8();
        Some(c)
    }

    /// Reads `text`, if that is what comes next.
    pub(super) fn eat(&mut self, text: &str) -> bool {
        let is_next = self.unread().starts_with(text);
        if is_next {
            self.offset += text.len();
        }
        is_next
    }

    /// An error on what has been read from `start` on.
    pub(super) fn error<T>(
        &self,
        start: usize,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Result<T, SyntaxError> {
        error(start..self.offset, message, help)
    }
}

pub(super) fn error<T>(
    range: Range<usize>,
    message: impl Into<String>,
    help: impl Into<String>,
) -> Result<T, SyntaxError> {
    Err(SyntaxError::new(
        Problem::InvalidPattern,
        range,
        message,
        help,
    ))
}
