//! The one typed way to read or change a schema, whether we built it or read it from a file.
//!
//! [`SchemaExt`] answers questions about one node, and [`SchemaMut`] changes it. [`Keywords`]
//! reaches a node's keywords by name, for code that treats many of them alike. [`follow`] takes a
//! path through the nodes. [`version`] reads the parts of the CRD's version around them.

mod edit;
mod follow;
pub mod implicit;
mod keywords;
mod node;
mod resource;
pub mod version;

pub use self::edit::SchemaMut;
pub use self::follow::{DeadEnd, Sight, follow};
pub use self::keywords::{KEYWORDS, Keywords};
pub use self::node::{Schema, SchemaExt};
pub use self::resource::{
    RESOURCE_FIELDS, has_webhook, or_empty, restate_int_or_string, root_schema,
};
