//! What reading and writing know of a plain struct.
//!
//! Its values come and go as one tuple, in the table's order. rustc checks a tuple faster than a
//! slot or a call for each field, and the code for each length is checked only once, here.

use std::fmt;

use crdsmith_schema::registry::Names;

/// A plain struct.
pub trait Plain {
    /// Its fields.
    const TABLE: &'static Table;
}

/// The fields of a plain struct that are on the wire.
pub struct Table {
    /// Its Rust name, for errors.
    pub name: &'static str,
    /// Each field's name on the wire.
    pub fields: &'static [&'static str],
    /// Each field's presence, packed.
    pub presences: &'static [u8],
    /// Whether a key that is no field is an error.
    pub deny_unknown_fields: bool,
    /// For a root, what its `apiVersion` and `kind` must be.
    pub root: Option<&'static Names>,
}

impl Table {
    /// Apart from the visitor, so that it is compiled once and not for each struct.
    pub(super) fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "struct {}", self.name)
    }
}

/// A full tuple, and the values that it has no room for.
pub struct Chain<First, Rest>(pub First, pub Rest);

/// Calls `$each!` with the indexes and type parameters of each tuple from 1 to
/// [`TUPLE_LENGTH`](crdsmith_rules::presence::TUPLE_LENGTH) members.
macro_rules! for_each_tuple {
    ($each:ident) => {
        for_each_tuple!($each: [] 0 T0 1 T1 2 T2 3 T3 4 T4 5 T5 6 T6 7 T7 8 T8 9 T9 10 T10 11 T11);
    };
    ($each:ident: [$($earlier:tt)*] $index:tt $ty:ident $($later:tt)*) => {
        $each!($($earlier)* $index $ty,);
        for_each_tuple!($each: [$($earlier)* $index $ty,] $($later)*);
    };
    ($each:ident: [$($index:tt $ty:ident,)*]) => {
        const _: () = assert!([$($index),*].len() == crdsmith_rules::presence::TUPLE_LENGTH);
    };
}
pub(super) use for_each_tuple;
