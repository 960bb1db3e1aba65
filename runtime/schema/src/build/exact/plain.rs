//! The rules of `immutable` and of the one-of markers, as controller-gen writes them.

use crdsmith_rules::markers::Key;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::ValidationRule;

/// The rule on an immutable value.
pub const UNCHANGED: &str = "self == oldSelf";
/// The message of that rule, by which a check can tell it from one that a user wrote.
pub const IMMUTABLE: &str = "field is immutable";

/// The rule on the parent of the immutable field that CEL calls `name`.
pub fn is_kept(name: &str) -> String {
    format!("!has(oldSelf.{name}) || has(self.{name})")
}

/// The rule of the one-of marker `key`, over a test for each of its fields.
pub fn choice(key: Key, tests: &[String]) -> String {
    match key {
        Key::AtMostOneOf => format!("{} <= 1", count_of(tests)),
        Key::ExactlyOneOf => format!("{} == 1", count_of(tests)),
        _ => tests.join("||"),
    }
}

/// The expression for how many of the tests hold.
pub fn count_of(tests: &[String]) -> String {
    let terms: Vec<String> = tests.iter().map(|test| format!("({test}?1:0)")).collect();
    terms.join("+")
}

/// A rule with a message.
pub fn rule(expression: impl Into<String>, message: impl Into<String>) -> ValidationRule {
    ValidationRule {
        rule: expression.into(),
        message: Some(message.into()),
        ..ValidationRule::default()
    }
}
