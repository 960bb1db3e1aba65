//! What the server makes of a null, which depends on where it stands.
//!
//! Unless its node is nullable, a null gives way to the default. With no default it is dropped from
//! an object or a map, and stays in a list.

use crdsmith_schema::openapi::{Schema, SchemaExt};

/// The fate of a null in some place.
#[derive(Clone, Copy, PartialEq)]
pub enum Null {
    /// It is an error.
    Refused,
    /// It is stored, and only an `enum` refuses it.
    Kept,
    /// It is the same as leaving the value out, which is fine.
    Absent,
}

impl Null {
    /// In a field or a map's value that has this schema.
    pub fn in_field(field: &Schema, must_be_sent: bool) -> Self {
        if field.is_nullable() {
            Self::Kept
        } else if must_be_sent {
            Self::Refused
        } else {
            Self::Absent
        }
    }

    /// In a list's item, which is never dropped.
    pub fn in_item(item: &Schema) -> Self {
        if !item.is_nullable() && item.default_value().is_some() {
            Self::Absent
        } else if item.is_nullable() || item.value_kind().is_open() {
            Self::Kept
        } else {
            Self::Refused
        }
    }
}
