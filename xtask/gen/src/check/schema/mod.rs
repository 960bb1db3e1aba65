//! The checks of one version's schema.
//!
//! `walk` visits each node with its `context`, and runs the others on it: the `keywords` that it
//! may have, its `structure`, its `constraints`, how `lists` and maps merge, its `branches`, each
//! `rule` apart from its CEL, and the `values` that it holds. CEL comes last, for the whole schema,
//! since its types make sense only in a sound one.

mod branches;
mod constraints;
mod context;
mod keywords;
mod lists;
mod rule;
mod structure;
mod values;
mod walk;

pub(crate) use self::values::has_sound_members;
pub(super) use self::walk::check;
