//! What Rust makes of a value, beyond what its schema says.
//!
//! A rule that must judge a value as Rust decodes it needs these facts. They are noted in the
//! [trace](crate::trace), which keeps each with its node however the schema is put together.

use crdsmith_rules::markers::Key;

use crate::shape::Variant;

/// One way in which Rust reads a node otherwise than the server compares it.
#[derive(Clone, Copy)]
pub enum Reading {
    /// A `Quantity`: a number is read as its text.
    Quantity,
    /// A `Time`: it is written in whole seconds.
    Seconds,
    /// A `MicroTime`: it is written in whole microseconds.
    Microseconds,
    /// One of std's addresses.
    Address(Address),
    /// The name of one of these variants, or any other name, which all decode alike.
    OrOther(&'static [Variant]),
    /// A set: neither order nor repeats count.
    Unordered,
    /// Rust holds nothing for it, and writes it always.
    Constant,
    /// A required field that Rust decodes all the same when it is absent.
    Fillable,
    /// A field whose default the server fills in even while its variant, or its flattened `Option`,
    /// is not there. Rust ignores it then.
    Stray,
    /// An object that doesn't decode if it has an unknown field.
    Closed,
}

/// How an address may be spelt.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Address {
    /// In one way only.
    Canonical,
    /// As an IPv6 address, which has many spellings.
    Ip,
    /// As an IPv6 address with a port.
    Socket,
}

/// What one of the rules of `immutable` binds. The builder writes each in its plainest form, and
/// makes it exact once the whole schema is known.
#[derive(Clone)]
pub enum Frozen {
    /// The value that the rule stands on.
    Value,
    /// These fields of it, which were a flattened struct's.
    Fields(Vec<String>),
    /// Whether it has this field.
    Presence(&'static str),
}

impl Frozen {
    /// What one rule binds that two markers wrote alike.
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Fields(mut fields), Self::Fields(more)) => {
                fields.extend(more);
                fields.sort();
                fields.dedup();
                Self::Fields(fields)
            }
            (Self::Fields(_), whole) | (whole, _) => whole,
        }
    }
}

/// What the rule of a one-of marker counts. It too is made exact at the end.
#[derive(Clone)]
pub struct Choice {
    /// The marker.
    pub key: Key,
    /// The wire names of its fields.
    pub fields: Vec<&'static str>,
}

/// A rule that is added only at the end, and only if the server would take it. Any earlier, it could
/// set one variant's schema against another's, or be over the budget.
#[derive(Clone)]
pub struct Wanted {
    /// Its CEL.
    pub expression: String,
    /// Its message.
    pub message: String,
}
