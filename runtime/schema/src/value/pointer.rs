//! JSON pointers that cost nothing until they are printed.

use std::fmt;

/// A JSON pointer, as a list of steps on the stack.
#[derive(Clone, Copy, Debug)]
pub enum Pointer<'a> {
    /// The whole document.
    Root,
    /// A field of an object.
    Key(&'a Pointer<'a>, &'a str),
    /// An item of a list.
    Index(&'a Pointer<'a>, usize),
}

impl<'a> Pointer<'a> {
    /// The pointer of one of its fields.
    #[must_use]
    pub fn key(&'a self, key: &'a str) -> Self {
        Self::Key(self, key)
    }

    /// The pointer of one of its items.
    #[must_use]
    pub fn index(&'a self, index: usize) -> Self {
        Self::Index(self, index)
    }
}

impl fmt::Display for Pointer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Root => Ok(()),
            Self::Key(parent, key) => write!(f, "{parent}/{}", crate::trace::escape(key)),
            Self::Index(parent, index) => write!(f, "{parent}/{index}"),
        }
    }
}
