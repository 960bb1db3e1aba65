//! The value that the server gives an absent field, and whether Rust leaves one out.

use crdsmith_rules::presence::Written;
use crdsmith_schema::shape::Field;
use crdsmith_schema::value::apply_defaults_within;
use serde_json::Value;

/// The field's `default`, as it is written. serde's `default = "function"` may give none.
pub(crate) fn default_of(field: &Field) -> Option<Value> {
    let default = field.presence().default()?.lit()?.to_json();
    (!default.is_null()).then_some(default)
}

/// Whether Rust leaves the field out for some value, other than by being `None`.
pub(crate) fn may_be_omitted(field: &Field) -> bool {
    matches!(
        field.declared().written,
        Written::UnlessImplied | Written::UnlessSkipped
    )
}

/// The field's `default`, with the defaults of its own fields, as the server would store it.
pub(crate) fn filled_default(field: &Field) -> Option<Value> {
    let mut default = default_of(field)?;
    if default.is_object() || default.is_array() {
        let schema = crdsmith_schema::build::of(field.shape);
        apply_defaults_within(&schema, &mut default, usize::MAX);
    }
    Some(default)
}
