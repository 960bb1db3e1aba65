//! What a validator returns, in the words that the server uses for its own findings.

use std::fmt;

use serde::Serialize;

/// A validator's findings. The request goes on unless there is an error.
///
/// ```
/// use crdsmith::admission::{FieldError, Verdict};
///
/// let mut verdict = Verdict::default();
/// verdict.warn("spec.retain is deprecated");
/// assert!(verdict.is_allowed());
///
/// verdict.refuse(FieldError::invalid("spec.schedule", "daily", "expected 5 fields"));
/// let expected = r#"spec.schedule: Invalid value: "daily": expected 5 fields"#;
/// assert_eq!(verdict.errors[0].to_string(), expected);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verdict {
    /// Why it is refused.
    pub errors: Vec<FieldError>,
    /// What the client is told either way.
    pub warnings: Vec<String>,
}

impl Verdict {
    /// Adds an error.
    pub fn refuse(&mut self, error: FieldError) {
        self.errors.push(error);
    }

    /// Adds a warning.
    pub fn warn(&mut self, warning: impl Into<String>) {
        self.warnings.push(warning.into());
    }

    /// Whether it has no error.
    #[must_use]
    pub fn is_allowed(&self) -> bool {
        self.errors.is_empty()
    }
}

/// What is wrong with one field. The example of [`Verdict`] has one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FieldError {
    /// Its path on the wire, such as `spec.ports[0].name`.
    pub field: String,
    /// Such as `FieldValueInvalid`.
    pub reason: &'static str,
    /// Such as `Invalid value: 0: must be positive`.
    pub message: String,
}

impl FieldError {
    /// The field has `value`, which won't do.
    pub fn invalid(
        field: impl Into<String>,
        value: impl Serialize,
        why: impl fmt::Display,
    ) -> Self {
        let message = format!("Invalid value: {}: {why}", spelling(&value));
        Self::new(field, "FieldValueInvalid", message)
    }

    /// The field must be set.
    pub fn required(field: impl Into<String>, why: impl fmt::Display) -> Self {
        Self::new(
            field,
            "FieldValueRequired",
            format!("Required value: {why}"),
        )
    }

    /// The field may not be set, or not be changed. Its value is not shown, so this suits secrets.
    pub fn forbidden(field: impl Into<String>, why: impl fmt::Display) -> Self {
        Self::new(field, "FieldValueForbidden", format!("Forbidden: {why}"))
    }

    /// The field names something that doesn't exist.
    pub fn not_found(field: impl Into<String>, value: impl Serialize) -> Self {
        let message = format!("Not found: {}", spelling(&value));
        Self::new(field, "FieldValueNotFound", message)
    }

    /// The field repeats a value that must be unique.
    pub fn duplicate(field: impl Into<String>, value: impl Serialize) -> Self {
        let message = format!("Duplicate value: {}", spelling(&value));
        Self::new(field, "FieldValueDuplicate", message)
    }

    pub(super) fn new(field: impl Into<String>, reason: &'static str, message: String) -> Self {
        Self {
            field: field.into(),
            reason,
            message,
        }
    }
}

impl fmt::Display for FieldError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.field, self.message)
    }
}

fn spelling(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_else(|error| format!("<{error}>"))
}
