//! Several alternatives in one structural schema.
//!
//! The server wants every field and its type declared once, outside `oneOf`, whose branches may
//! only constrain values. So the alternatives are split into one *skeleton* that has all their
//! fields, and a *branch* each for what they ask. Integers beside strings are the one mix of types
//! that the server has a form for, and take another way.

mod alternative;
mod branches;
mod guards;
mod int_or_string;
mod merge;
mod overlap;
mod shared;
mod split;

pub use self::alternative::Alternative;
pub use self::merge::{Decoding, merge};
