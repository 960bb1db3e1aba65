//! Where a part of an object is in another version, for moving its owners there.
//!
//! A [`Relocation`] has one object in each version on a route, and follows an [`ObjectPart`] hop by
//! hop. `search` follows an ordinary part through the plan, to other keys or into the annotations
//! that keep it. Such an annotation stands in turn for whatever would be different without it,
//! which `difference` finds. `group` and `bridges` add the search's way through moves, and between a
//! list and what is none.

mod bridges;
mod difference;
mod group;
mod part;
mod relocation;
mod search;

pub use self::part::ObjectPart;
pub use self::relocation::Relocation;
