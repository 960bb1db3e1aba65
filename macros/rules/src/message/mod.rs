//! Failed verdicts, and their text.
//!
//! A [`Failure`] holds templates and their arguments. Text is made only when someone asks for it,
//! in a fixed buffer, so that `const` code can do so too.

mod buffer;
mod failure;

pub(crate) use self::buffer::is_printable;
pub use self::buffer::{Arg, Message};
pub use self::failure::{Failure, Verdict, fail};
