//! The parsed item, with a span on every value.
//!
//! `parse` makes it, `check` marks the parts that failed, and `emit` reads it. A question about the
//! item that two stages ask is a method here.

mod item;
mod json;
mod marker;
mod member;
mod serde;

pub use self::item::{Data, Item, Names, Refusal, SUPPLIED};
pub use self::json::{Json, JsonValue};
pub use self::marker::{CUTTING, Marker, Markers, Name, Pair, Value};
pub use self::member::{DocLine, Field, Fields, Style, Variant};
pub use self::serde::{MemberSerde, SerdeDefault, TypeSerde};
