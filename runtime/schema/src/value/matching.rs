//! Whether a text matches a pattern, in a build with or without a regex engine.
//!
//! An API crate has no engine. There only `TryFrom` checks values, and it does without patterns. An
//! operator gets one by the feature `patterns`. The generator lends one instead: with a feature,
//! this crate and all that depend on it would be built once for the API crate and again for the xtask.

use std::sync::OnceLock;

/// Tells whether a text matches a pattern, or why the pattern can't be run.
type Matcher = fn(pattern: &str, text: &str) -> Result<bool, String>;

#[cfg(feature = "patterns")]
const BUILT_IN: Matcher = crdsmith_patterns::is_match;
#[cfg(not(feature = "patterns"))]
const BUILT_IN: Matcher = |_, _| Ok(true);

static LENT: OnceLock<Matcher> = OnceLock::new();

/// Has `matcher` run every pattern from now on.
pub fn lend_matcher(matcher: Matcher) {
    LENT.get_or_init(|| matcher);
}

pub fn is_match(pattern: &str, text: &str) -> Result<bool, String> {
    LENT.get().unwrap_or(&BUILT_IN)(pattern, text)
}
