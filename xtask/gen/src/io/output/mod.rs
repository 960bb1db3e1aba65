//! Writes or checks a command's generated files, and prints to standard output.
//!
//! Each `file` starts with a header that names its command, and that is how a later run knows its
//! own. `plan` compares the files with the disk, and lists the changes. [`sync()`] then either
//! reports those, or has `apply` make all of them or none.

mod apply;
mod file;
mod plan;
mod stdout;
mod sync;

pub use self::file::File;
pub use self::stdout::print;
pub use self::sync::sync;
