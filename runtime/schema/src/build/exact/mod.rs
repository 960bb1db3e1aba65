//! Makes the rules that we write exact, once the whole schema is known.
//!
//! A marker first gets controller-gen's rule, which is `plain`. Only the finished schema tells how a
//! value is merged and how often a rule runs. So `refine` comes last. It walks the schema, and puts
//! in a `plan` each rule that would misjudge its value, within what `cost` allows: those of
//! `immutable`, with its `parents` that may come and go, and those that `count` fields.

mod cost;
mod count;
mod immutable;
mod parents;
mod plain;
mod plan;
mod refine;

pub use self::plain::{IMMUTABLE, UNCHANGED, choice, is_kept, rule};
pub use self::refine::refine;
