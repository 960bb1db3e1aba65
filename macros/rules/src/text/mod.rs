//! String helpers that `const` code can call, and "did you mean".
//!
//! Few of `str`'s own methods are `const`, so these work on bytes, in plain loops.

mod nearest;
mod search;

pub use self::nearest::{Nearest, did_you_mean, nearest, nearest_of, same_words};
pub use self::search::*;
