//! Whether a spoke's type accounts for all of its counterpart.
//!
//! Each verdict is a `const fn`. `asserts` calls them one at a time, each on the span at fault, and
//! the planner calls [`whole_pair`] for what `const` code could not see. One mistake fails one
//! verdict: where it would fail a second, the second passes.

mod bridges;
mod fields;
mod hints;
mod hub;
mod hub_fields;
mod kept;
mod presence;
mod type_name;
mod types;
mod variants;

pub(crate) use self::fields::{converted_twice, field_name, hub_only_field};
pub(crate) use self::hub::{hub, same_kind, within_a_struct};
pub(crate) use self::hub_fields::hub_fields;
pub(crate) use self::kept::{kept_field_has_no_rule, kept_under_rule};
pub(crate) use self::presence::{
    may_be_empty_list, may_lack_value, needs_value, stand_in, stand_in_marker, without_value,
};
pub(crate) use self::types::{field_type, whole_pair};
pub(crate) use self::variants::{hub_only_variant, hub_variants, variant};
