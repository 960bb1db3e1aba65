//! Fills a text of ours, whose blanks are written `@LIKE_THIS@`.

use regex::{Captures, Regex};

/// In one pass, so that a value which looks like a blank stays as it is.
///
/// # Panics
///
/// If `template` has a blank that is not given.
#[must_use]
pub fn fill(template: &str, blanks: &[(&str, &str)]) -> String {
    let blank = Regex::new("@([A-Z_]+)@").expect("the pattern is valid");
    let filled = blank.replace_all(template, |found: &Captures<'_>| {
        let value = blanks.iter().find(|(name, _)| *name == &found[1]);
        value.expect("each blank of a template is given").1
    });
    filled.into_owned()
}
