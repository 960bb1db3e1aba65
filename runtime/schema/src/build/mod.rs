//! From a shape to a structural schema, with a trace that leads back to the Rust source.
//!
//! A [`Builder`] walks a shape from the leaves up, and each step gives a [`Draft`]. A type is built
//! first, then its own markers are applied, and then those of the field that holds it. Building
//! never stops at a mistake: that becomes a fault in the trace, and a stand-in takes the schema's
//! part, so one run finds them all.

mod builder;
mod decoded;
mod defaults;
pub mod describe;
mod dialect;
mod draft;
mod exact;
mod flatten;
pub mod foreign;
mod guard;
mod markers;
mod object;
mod recursion;
mod root;
mod server;
mod slips;
mod steady;
mod union;

use serde_json::json;

pub use self::builder::Builder;
pub use self::draft::Draft;
pub use self::exact::{IMMUTABLE, UNCHANGED};
pub use self::server::for_kubernetes;
use crate::openapi::Schema;
use crate::shape::Ref;
use crate::trace::Fault;

/// The schema of one type. What is wrong with it is for `gen-crds` to say.
pub fn of(shape: Ref) -> Schema {
    Builder::default().shape(shape).schema
}

/// The body of every `JsonSchema` impl that the macro writes.
pub fn json_schema(shape: Ref) -> schemars::Schema {
    let draft = Builder::default().shape(shape);
    let mut json = serde_json::to_value(&draft.schema).unwrap_or_else(|_| json!({}));
    // Whoever asks from outside a build of ours has no use for a warning.
    let is_wanted = |fault: &&Fault| fault.level.stops() || !recursion::is_at_the_top();
    foreign::fault::stow(draft.trace.faults().filter(is_wanted), &mut json);
    json.try_into().unwrap_or_default()
}
