//! Why a conversion failed.
//!
//! An error starts as a bare cause. On its way out of the walk each container puts its own step
//! before the field's path, and the entry point names the object.

use std::fmt;

use serde_json::Value;

/// An object could not be converted to another version. The text names the object, the field and
/// the cause.
///
/// ```
/// use crdsmith::{ConversionError, custom_resource};
/// use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
///
/// #[custom_resource(root, group = "example.com", version = "v2", kind = "Timer")]
/// #[cr(storage_version)]
/// pub struct Timer {
///     pub metadata: ObjectMeta,
///     pub seconds: i32,
/// }
///
/// #[custom_resource(root, group = "example.com", version = "v1", kind = "Timer")]
/// #[cr(convert(hub = Timer))]
/// pub struct OldTimer {
///     pub metadata: ObjectMeta,
///     #[cr(convert(rename = seconds, with = minutes))]
///     pub minutes: i32,
/// }
///
/// mod minutes {
///     use crdsmith::ConversionError;
///
///     pub fn to_hub(minutes: i32) -> Result<i32, ConversionError> {
///         minutes.checked_mul(60).ok_or_else(|| ConversionError::new("too many"))
///     }
///
///     pub fn from_hub(seconds: i32) -> Result<i32, ConversionError> {
///         Ok(seconds / 60)
///     }
/// }
///
/// fn main() {
///     let metadata = ObjectMeta { name: Some("egg".into()), ..ObjectMeta::default() };
///     let old = OldTimer { metadata, minutes: i32::MAX };
///
///     let error: ConversionError = Timer::try_from(old).unwrap_err();
///     assert_eq!(error.field(), Some("minutes"));
///     assert_eq!(
///         error.to_string(),
///         "can't convert Timer egg to example.com/v2: minutes: too many",
///     );
/// }
/// ```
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

    /// Puts an object's key before the field's path. What is flattened has none.
    pub(crate) fn within_key(self, key: Option<&str>) -> Self {
        match key {
            Some(key) => self.within(format_args!(".{key}")),
            None => self,
        }
    }

    /// Names the object, and the API version that it was to have.
    pub(crate) fn about(mut self, object: &Value, desired: &str) -> Self {
        self.subject = format!("{} to {desired}", name_of(object));
        self
    }

    /// The field at fault, in wire names, as in `spec.rules[2].weight`. `None` when it is the
    /// object as a whole.
    #[must_use]
    pub fn field(&self) -> Option<&str> {
        let field = self.field.trim_start_matches('.');
        (!field.is_empty()).then_some(field)
    }
}

/// As in `Backup shop/nightly`.
pub(crate) fn name_of(object: &Value) -> String {
    let kind = object["kind"].as_str().unwrap_or("object");
    let name = object["metadata"]["name"].as_str().unwrap_or("(unnamed)");
    match object["metadata"]["namespace"].as_str() {
        Some(namespace) => format!("{kind} {namespace}/{name}"),
        None => format!("{kind} {name}"),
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_path_grows_outwards_and_the_object_comes_first() {
        let object = json!({"kind": "Gate", "metadata": {"name": "a", "namespace": "n"}});
        let error = ConversionError::new("too big")
            .within("[2]")
            .within_key(None)
            .within_key(Some("rules"))
            .about(&object, "g/v1");
        assert_eq!(error.field(), Some("rules[2]"));
        let expected = "can't convert Gate n/a to g/v1: rules[2]: too big";
        assert_eq!(error.to_string(), expected);
    }

    #[test]
    fn what_is_no_object_still_has_a_subject() {
        let error = ConversionError::new("no").about(&json!(7), "g/v1");
        assert_eq!(error.field(), None);
        let expected = "can't convert object (unnamed) to g/v1: no";
        assert_eq!(error.to_string(), expected);
    }
}
