//! From a shape to a structural schema, with a trace that leads back to the Rust source.
#![allow(
    missing_docs,
    reason = "only generated code and crdsmith's own crates see these items"
)]

mod builder;
pub mod describe;
pub mod foreign;
mod markers;
mod node;
mod object;
mod union;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::JSONSchemaProps;
use serde_json::json;

pub use self::builder::Builder;
pub use self::node::{children, items, values};
use crate::shape::Ref;

/// The schema of one type. What is wrong with it is for `gen-crds` to say.
pub fn of(shape: Ref) -> JSONSchemaProps {
    Builder::default().shape(shape).schema
}

/// Every `JsonSchema` impl.
pub fn json_schema(shape: Ref) -> schemars::Schema {
    let node = Builder::default().shape(shape);
    let mut value = serde_json::to_value(&node.schema).unwrap_or_else(|_| json!({}));
    if let Some(fault) = node.trace.faults().find(|fault| fault.level.stops()) {
        value[foreign::FAULT_KEY] = json!([fault.problem.name(), fault.message, fault.help]);
    }
    value.try_into().unwrap_or_default()
}

/// The bounds that an integer type brings: none for `i32` and `i64`, which their formats describe.
pub(crate) const fn integer_bounds(min: i128, max: i128) -> (Option<f64>, Option<f64>) {
    if min == i32::MIN as i128 || min == i64::MIN as i128 {
        return (None, None);
    }
    (
        Some(min as f64),
        if max < i64::MAX as i128 {
            Some(max as f64)
        } else {
            None
        },
    )
}
