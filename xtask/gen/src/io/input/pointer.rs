//! JSON pointers as text, which is how a part of a document is named.

use crdsmith_schema::pointer::{escape, unescape};

/// `pointer` with one more step, escaped as JSON pointers need.
#[must_use]
pub fn child_pointer(pointer: &str, key: &str) -> String {
    format!("{pointer}/{}", escape(key))
}

/// The unescaped steps of a JSON pointer.
pub fn pointer_steps(pointer: &str) -> impl Iterator<Item = String> {
    pointer.split('/').skip(1).map(unescape)
}

/// The key that a JSON pointer ends in.
pub(crate) fn last_step(pointer: &str) -> String {
    pointer_steps(pointer).last().unwrap_or_default()
}
