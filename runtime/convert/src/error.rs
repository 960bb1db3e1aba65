//! Why a conversion failed.

use std::fmt;

use serde_json::Value;

/// An object could not be converted to another version. The text names the object, the field and the cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConversionError {
    /// The object and the version that was asked for.
    subject: String,
    field: String,
    cause: String,
}

impl ConversionError {
    /// An error with this cause, for a `with` module that has no error type of its own.
    pub fn new(cause: impl fmt::Display) -> Self {
        Self {
            subject: String::new(),
            field: String::new(),
            cause: cause.to_string(),
        }
    }

    /// Puts a step before the field's path.
    pub(crate) fn within(mut self, step: impl fmt::Display) -> Self {
        self.field = format!("{step}{}", self.field);
        self
    }

    /// Names the object.
    pub(crate) fn of(mut self, object: &Value, desired: &str) -> Self {
        let text = |pointer| object.pointer(pointer).and_then(Value::as_str);
        let namespace = text("/metadata/namespace")
            .map(|namespace| format!("{namespace}/"))
            .unwrap_or_default();
        let (kind, name) = (
            text("/kind").unwrap_or("object"),
            text("/metadata/name").unwrap_or("(unnamed)"),
        );
        self.subject = format!("{kind} {namespace}{name} to {desired}");
        self
    }

    /// The field at fault, in wire names, as in `spec.rules[2].weight`. `None` when it is the object as a whole.
    #[must_use]
    pub fn field(&self) -> Option<&str> {
        Some(self.field.trim_start_matches('.')).filter(|field| !field.is_empty())
    }
}

impl fmt::Display for ConversionError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.subject.is_empty() {
            write!(f, "can't convert {}: ", self.subject)?;
        }
        if let Some(field) = self.field() {
            write!(f, "{field}: ")?;
        }
        f.write_str(&self.cause)
    }
}

impl std::error::Error for ConversionError {}
