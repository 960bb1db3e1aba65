//! The first stage: from tokens to the model.
//!
//! What can't be parsed is reported and left out, and parsing goes on. `item` walks the struct or
//! the enum, and hands each list of attributes to `attributes`, `serde` and `docs`. The grammar of
//! a marker comes from its row in the marker table.

mod attributes;
mod docs;
mod host;
mod input;
mod item;
mod json;
mod marker;
mod serde;
mod unknown;
mod value;

pub use self::attributes::{crate_path, crate_path_of_derive, type_markers};
pub use self::host::Host;
pub use self::input::{input, mend, without_markers};
pub use self::item::item;
