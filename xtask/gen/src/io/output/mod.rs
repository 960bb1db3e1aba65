//! Writes or checks a command's generated files, and prints to standard output.
//!
//! Each `file` starts with a header that names its command, and that is how a later run knows its
//! own. `plan` compares a `batch` of files with the disk, and lists the changes. [`sync()`] then
//! either reports those, or has `apply` make all of them or none.

mod apply;
mod batch;
mod destination;
mod file;
mod plan;
mod stdout;
mod sync;

#[cfg(feature = "cli")]
pub(crate) use self::apply::apply_then;
pub use self::batch::{Batch, InTheWay};
pub(crate) use self::destination::{Destination, defaults_to};
pub use self::file::File;
pub(crate) use self::file::is_written_by;
#[cfg(feature = "cli")]
pub(crate) use self::plan::Change;
pub use self::stdout::print;
#[cfg(feature = "cli")]
pub(crate) use self::sync::diff;
pub use self::sync::sync;
