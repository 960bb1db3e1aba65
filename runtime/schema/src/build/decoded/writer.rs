//! The state of one walk that writes a test.

use super::doubt::Doubt;
use super::node::Node;
use crate::trace::{Fault, Origin};

/// Writes tests, and keeps the first doubt about them.
#[derive(Default)]
pub struct Writer {
    /// The server estimates `a == b` by the longest that they may be, but `[a] == [b]` as one item.
    /// A thrifty writer uses the second, which is harder to read.
    pub(super) is_thrifty: bool,
    /// How many variables it has named.
    variables: usize,
    doubt: Option<DoubtAt>,
}

struct DoubtAt {
    doubt: Doubt,
    path: String,
}

impl Writer {
    /// A writer of tests with a low estimate.
    pub fn thrifty() -> Self {
        Self {
            is_thrifty: true,
            ..Self::default()
        }
    }

    /// The warning for the `marker` at `origin`, if one of the tests so far is not exact.
    pub fn warning(&self, marker: &str, origin: Origin) -> Option<Fault> {
        let DoubtAt { doubt, path } = self.doubt.as_ref()?;
        Some(doubt.warning(marker, path, origin))
    }

    pub(super) fn doubt(&mut self, doubt: Doubt, node: &Node<'_>) {
        let path = node.path.clone();
        self.doubt.get_or_insert(DoubtAt { doubt, path });
    }

    /// A name that no enclosing loop has.
    pub(super) fn variable(&mut self, stem: char) -> String {
        self.variables += 1;
        format!("{stem}{}", self.variables)
    }
}
