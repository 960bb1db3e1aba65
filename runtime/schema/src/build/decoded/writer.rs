//! The state of one walk that writes a test.

use super::doubt::Doubt;
use super::node::Node;
use crate::trace::Fault;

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

    /// The warning for what a message calls `marker`, if one of the tests so far is not exact.
    pub fn warning(&self, marker: &str) -> Option<Fault> {
        let DoubtAt { doubt, path } = self.doubt.as_ref()?;
        Some(doubt.warning(marker, path))
    }

    pub(super) fn doubt(&mut self, doubt: Doubt, node: &Node<'_>) {
        let path = node.path.clone();
        self.doubt.get_or_insert(DoubtAt { doubt, path });
    }

    /// The test that `write` gives, unless it has a doubt. That is kept all the same.
    pub(super) fn without_doubt(
        &mut self,
        write: impl FnOnce(&mut Self) -> String,
    ) -> Option<String> {
        let earlier = self.doubt.take();
        let test = write(self);
        let is_exact = self.doubt.is_none();
        self.doubt = earlier.or(self.doubt.take());
        is_exact.then_some(test)
    }

    /// A name that no enclosing loop has.
    pub(super) fn variable(&mut self, stem: char) -> String {
        self.variables += 1;
        format!("{stem}{}", self.variables)
    }
}
