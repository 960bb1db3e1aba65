//! The words of the checker's errors: what is wrong, and what to write instead.
//!
//! An empty help means that there is no cure to suggest.

mod names;
mod types;

pub(super) use self::names::{
    NO_DUPLICATES, unguarded, unknown_field, unknown_function, unknown_variable,
};
pub(super) use self::types::{mismatch, no_fields, no_overload, not_a_bool, wrong_result};
