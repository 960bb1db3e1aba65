//! Makes the rules of `immutable` exact, once the whole schema is known.
//!
//! The marker first gets controller-gen's rules: `self == oldSelf` on the value, and one on its
//! parent that keeps it from being removed. Only the finished schema tells how the value is merged
//! and how often a rule runs. So `refine` comes last, and rewrites each rule that would misjudge its
//! value, within what `cost` allows. `parents` covers a value that changes because an `optional`
//! struct around it comes or goes.

mod cost;
mod parents;
mod plain;
mod refine;

pub use self::plain::{UNCHANGED, is_kept};
pub use self::refine::refine;
