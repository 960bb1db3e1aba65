//! Reads the documents in files, folders and standard input, as kubectl would.
//!
//! `files` finds and loads the bytes, `source` makes text of them, and `streams` cuts that up. The
//! `parser` builds a `tree` that knows each value's line, typing each `scalar` as it goes and noting
//! where kubectl's `dialect` differs. A [`Document`] has that tree and its value as JSON, and a
//! [`Crd`] is a document decoded. `read` takes these steps in turn, and each gives a [`Reading`].

mod crd;
mod dialect;
mod document;
mod files;
mod limits;
mod parser;
mod pointer;
mod read;
mod reading;
mod scalar;
mod source;
mod streams;
mod tree;

pub use self::crd::Crd;
pub use self::document::{Document, parse};
pub use self::files::is_manifest;
pub(crate) use self::files::list_paths;
pub use self::limits::{MAX_ALIASED_VALUES, MAX_BYTES, MAX_DEPTH};
pub(crate) use self::pointer::last_step;
pub use self::pointer::{child_pointer, pointer_steps};
pub use self::read::{crds, read, read_crds};
pub(crate) use self::read::{read_each, read_each_crd};
pub use self::reading::Reading;
