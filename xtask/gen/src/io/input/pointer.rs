//! JSON pointers as text, which is how a part of a document is named.

use crdsmith_schema::pointer::escape;

/// `pointer` with one more step, escaped as JSON pointers need.
#[must_use]
pub fn child_pointer(pointer: &str, key: &str) -> String {
    format!("{pointer}/{}", escape(key))
}

/// The unescaped steps of a JSON pointer.
pub fn pointer_steps(pointer: &str) -> impl Iterator<Item = String> {
    pointer
        .split('/')
        .skip(1)
        .map(|step| step.replace("~1", "/").replace("~0", "~"))
}

/// The key that a JSON pointer ends in.
pub(crate) fn last_step(pointer: &str) -> String {
    pointer_steps(pointer).last().unwrap_or_default()
}
