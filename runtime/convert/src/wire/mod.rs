//! Where serde puts a type's fields and variants in JSON.
//!
//! Two versions may differ in wire names, in `flatten` and in an enum's tagging. So conversion
//! takes a value out by one version's layout, and puts it back by the other's. To `recognize` an
//! untagged variant it must `decode` as serde does, and a `lookalike` is one that serde mistakes.
//! To compare two values it may `omit` what goes without saying, and `strays` are the defaults
//! that the server adds to a variant that has no such field.

mod decode;
mod defaults;
mod foreign;
mod keys;
mod layout;
mod lookalike;
mod omit;
mod recognize;
mod strays;

pub(crate) use self::defaults::{default_of, filled_default, may_be_omitted};
pub(crate) use self::keys::{FieldKeys, ObjectKeys};
pub(crate) use self::layout::{EnumLayout, Tag};
pub(crate) use self::lookalike::Lookalike;
pub(crate) use self::omit::{Omit, omitting, same_meaning};
pub(crate) use self::recognize::{Evidence, Recognized};
pub(crate) use self::strays::Stray;
