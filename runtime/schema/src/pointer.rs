//! JSON pointers that cost nothing until they are printed.
//!
//! A walk over a document links each step to the one before it, on the stack. Only a finding turns
//! that list into text.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

/// How the pointer from a schema to one of its CEL rules begins.
pub const RULES: &str = "/x-kubernetes-validations/";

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

/// A finding's place in a JSON document, such as a CRD or an object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InJson {
    /// The JSON pointer of the smallest wrong part. A keyword that is missing may be named too.
    pub pointer: String,
    /// The wrong bytes, when that part is a string.
    pub range: Option<Range<usize>>,
}

impl From<String> for InJson {
    fn from(pointer: String) -> Self {
        Self {
            pointer,
            range: None,
        }
    }
}

impl<T: fmt::Display + ?Sized> From<&T> for InJson {
    fn from(pointer: &T) -> Self {
        pointer.to_string().into()
    }
}

impl fmt::Display for Pointer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Root => Ok(()),
            Self::Key(parent, key) => write!(f, "{parent}/{}", escape(key)),
            Self::Index(parent, index) => write!(f, "{parent}/{index}"),
        }
    }
}

/// The pointer from a schema to one of its properties.
pub fn property_pointer(name: &str) -> String {
    format!("/properties/{}", escape(name))
}

/// The pointer from a schema to one of its CEL rules.
pub fn rule_pointer(index: usize) -> String {
    format!("{RULES}{index}")
}

/// Whether the node at `pointer` is the one at `outer`, or inside it.
pub fn is_within(pointer: &str, outer: &str) -> bool {
    let below = pointer.strip_prefix(outer);
    below.is_some_and(|below| below.is_empty() || below.starts_with('/'))
}

/// A key, as one step of a JSON pointer.
pub fn escape(key: &str) -> Cow<'_, str> {
    // A search for bytes is the faster in a debug build, which an xtask is.
    let bytes = key.as_bytes();
    if bytes.contains(&b'~') || bytes.contains(&b'/') {
        key.replace('~', "~0").replace('/', "~1").into()
    } else {
        key.into()
    }
}

/// The key that one step of a JSON pointer stands for.
pub fn unescape(step: &str) -> String {
    step.replace("~1", "/").replace("~0", "~")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_that_looks_escaped_comes_back_as_it_was() {
        assert_eq!(escape("a/~1"), "a~1~01");
        assert_eq!(unescape("a~1~01"), "a/~1");
    }
}
