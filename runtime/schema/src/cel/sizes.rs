//! The bounds on a schema node, and the sizes that the server reckons with for them.

use crdsmith_rules::facts::{Kind, Measure};

use crate::openapi::{Schema, SchemaExt};

/// The largest request that the server takes, in bytes.
pub const MAX_REQUEST: u64 = 3 << 20;

/// What tells one node of a schema from the others.
pub fn id(schema: &Schema) -> usize {
    std::ptr::from_ref(schema).addr()
}

/// What a bound on `schema` counts.
pub fn measure(schema: &Schema) -> Measure {
    match schema.value_kind() {
        Kind::Array => Measure::Items,
        Kind::Map => Measure::Properties,
        _ => Measure::Length,
    }
}

/// A schema's own bound on the size of its values. A negative one counts as 0.
pub fn bound(schema: &Schema) -> Option<u64> {
    let most = schema.sizes(measure(schema)).max?;
    Some(most.try_into().unwrap_or(0))
}

/// The size that the server assumes for a value with this bound. A character may take four bytes.
pub fn size(schema: &Schema, bound: u64) -> u64 {
    match schema.value_kind() {
        Kind::Array | Kind::Map => bound,
        Kind::String if schema.format_name() == "byte" => bound,
        _ => bound.wrapping_mul(4),
    }
}
