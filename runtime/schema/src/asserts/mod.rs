//! The checks that cross types. Expansions call them in `const` items, on the span of the marker
//! or field at fault.
//!
//! They gather facts from shapes, and `crdsmith_rules` gives every verdict that holds for a
//! finished schema too. What they can't see passes, and `gen-crds` runs them again on each
//! instantiation of a generic type.
//!
//! An expansion names what to check by its item's shape and an *address*, which is short so that
//! expansions are: the variant, the field counted from 1 or else 0 for the type, and then the index
//! of a marker in each pair of parentheses.

mod cel;
mod cursor;
pub(crate) mod cycle;
mod entry;
mod field;
pub(crate) mod flattened;
mod limits;
mod lists;
mod marker;
mod path;
pub(crate) mod rerun;
pub(crate) mod supported;
mod value;
mod variant;

pub use self::cel::{Read, Use};
pub use self::entry::{
    cut, default_variant, enforce, expression, field, field_type, filter, flatten, hidden, marker,
    path, text, variant,
};
pub use self::value::check as value;
pub use crate::shape::follow::Step;
