//! Puts CEL tests together.
//!
//! Each test that is passed around may stand beside `&&` or `||` as it is, so whatever binds more
//! loosely than `&&` comes in parentheses.

/// The test that every value passes.
pub const TRUE: &str = "true";

/// Whether `object` has the field that CEL calls `name`. A null counts as absent.
pub fn has(object: &str, name: &str) -> String {
    format!("has({object}.{name})")
}

/// Whether each of the tests holds.
pub fn all(tests: impl IntoIterator<Item = String>) -> String {
    let tests: Vec<String> = tests.into_iter().filter(|test| test != TRUE).collect();
    if tests.is_empty() {
        return TRUE.to_owned();
    }
    tests.join(" && ")
}

/// Whether one of the tests holds. There is at least one.
pub fn any(tests: impl IntoIterator<Item = String>) -> String {
    let tests: Vec<String> = tests.into_iter().collect();
    match tests.as_slice() {
        [only] => only.clone(),
        _ if tests.iter().any(|test| test == TRUE) => TRUE.to_owned(),
        _ => format!("({})", tests.join(" || ")),
    }
}

/// `then` if the condition holds, and `otherwise` if not.
pub fn either(condition: &str, then: &str, otherwise: &str) -> String {
    format!("({condition} ? ({then}) : ({otherwise}))")
}
