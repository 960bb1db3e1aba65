//! The value that the server gives an absent field.

use crdsmith_schema::shape::Field;
use crdsmith_schema::value::apply_defaults_within;
use serde_json::Value;

/// The field's `default`, as it is written. serde's `default = "function"` may give none.
pub(crate) fn default_of(field: &Field) -> Option<Value> {
    let default = field.presence().default()?.lit()?.to_json();
    (!default.is_null()).then_some(default)
}

/// That, with the defaults of its own fields, as the server would store it.
pub(crate) fn filled_default(field: &Field) -> Option<Value> {
    let mut default = default_of(field)?;
    if default.is_object() || default.is_array() {
        let schema = crdsmith_schema::build::of(field.shape);
        apply_defaults_within(&schema, &mut default, usize::MAX);
    }
    Some(default)
}
