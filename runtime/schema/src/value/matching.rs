//! Whether a text matches a pattern, in a build with or without a regex engine.

/// It fails with the reason why the pattern can't be run.
#[cfg(feature = "patterns")]
pub fn is_match(pattern: &str, text: &str) -> Result<bool, String> {
    super::pattern::regex(pattern).map(|regex| regex.is_match(text))
}

/// The default build has no regex engine. There only `TryFrom` checks values, and it does without
/// patterns.
#[cfg(not(feature = "patterns"))]
pub fn is_match(_: &str, _: &str) -> Result<bool, String> {
    Ok(true)
}
