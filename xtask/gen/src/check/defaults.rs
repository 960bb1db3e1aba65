//! Defaulting of a whole object, which may grow only as far as the server could store it.

use crdsmith_schema::openapi::Schema;
use crdsmith_schema::value::apply_defaults_within;
use serde_json::Value;

use super::size::MAX_STORED;

/// Fills in the defaults of absent fields, and of nulls where the schema allows none. It returns
/// false, and stops, if they would make more values than an object can hold.
pub fn apply_defaults(schema: &Schema, value: &mut Value) -> bool {
    apply_defaults_within(schema, value, MAX_STORED / 3)
}
