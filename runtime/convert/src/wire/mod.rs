//! Where serde puts a type's fields and variants in JSON.
//!
//! Two versions may differ in wire names, in `flatten` and in an enum's tagging. So conversion
//! takes a value out by one version's layout, and puts it back by the other's.

mod keys;
mod layout;
mod recognize;

pub(crate) use self::keys::{FieldKeys, ObjectKeys};
pub(crate) use self::layout::{EnumLayout, Tag};
pub(crate) use self::recognize::{Evidence, Recognized};
