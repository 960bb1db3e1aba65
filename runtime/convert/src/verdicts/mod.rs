//! Whether a spoke's type accounts for all of its counterpart.
//!
//! Each verdict is a `const fn`. `asserts` calls them one at a time, each on the span at fault, and
//! the planner calls [`whole_pair`] for what `const` code could not see. One mistake fails one
//! verdict: where it would fail a second, the second passes.

mod fields;
mod hub;
mod kept;
mod type_name;
mod types;
mod variants;

pub(crate) use self::fields::{field_name, hub_fields, hub_only_field};
pub(crate) use self::hub::{hub, same_kind};
pub(crate) use self::kept::{kept_field_has_no_rule, kept_under_rule};
pub(crate) use self::types::{field_type, whole_pair};
pub(crate) use self::variants::{hub_only_variant, hub_variants, variant};
