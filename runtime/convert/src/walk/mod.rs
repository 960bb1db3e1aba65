//! Converts JSON in place by a plan. A value of the wrong type, or a missing one, is left as it is.
//!
//! A [`Walker`] is given the values that the object had kept, restores each where it belongs, and
//! collects what is lost in turn. `walker` has the type, and its way through lists and maps. A file
//! each adds its way through `fields`, a `group` of fields that move, a `keyed` list, `variants`, and
//! `lossy` values: an `option`, a `number`, a `first` item, and those of a `module`, whose edits
//! `merge` with what was kept.

mod fields;
mod first;
mod group;
mod keyed;
mod lossy;
mod merge;
mod module;
mod number;
mod option;
mod variants;
mod walker;

pub(crate) use self::walker::{Destination, Walker};
