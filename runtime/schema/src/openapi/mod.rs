//! The one typed view of a finished schema, whether we built it or read it from a file.
//!
//! [`SchemaExt`] answers questions about one node. [`Keywords`] reaches a node's keywords by name,
//! for code that treats many of them alike. [`follow`] takes a path through the nodes.

mod follow;
mod keywords;
mod node;

pub use self::follow::{DeadEnd, Sight, follow};
pub use self::keywords::{KEYWORDS, Keywords};
pub use self::node::{Schema, SchemaExt};
