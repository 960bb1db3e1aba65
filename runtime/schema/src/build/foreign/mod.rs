//! From what schemars says of a type to a structural schema.
//!
//! schemars writes JSON Schema, which has references, lists of types, and combinators that declare
//! fields. A CRD has none of those. So `reader` inlines each reference and merges each combinator,
//! the same way as for our own flattened fields and enums, and `keywords` restates what is left of
//! each node. From there on a node is a typed schema.

pub(super) mod fault;
mod keywords;
mod reader;
mod reference;
mod standard;

pub(super) use self::reader::Reader;
pub use crate::shape::foreign::describe;
