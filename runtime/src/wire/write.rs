//! Table-driven `Serialize` for plain structs.
//!
//! The expansion makes an [`Entry`] of each field, by its presence. The struct is written as a map,
//! since the number of its entries isn't known beforehand.

use crdsmith_schema::registry::Names;
use serde::de::DeserializeOwned;
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::absent::{is_implied, is_none};
use super::table::{More, Table, for_each_tuple};
use crate::probe::Of;

/// The body of a plain struct's `Serialize::serialize`. `entries` is a tuple, and `root` has a
/// root's `apiVersion` and `kind`.
#[inline]
pub fn write_struct<S: Serializer>(
    serializer: S,
    table: &'static Table,
    root: Option<&Names>,
    entries: impl Entry,
) -> Result<S::Ok, S::Error> {
    let mut writer = Writer::begin(serializer, table, root);
    entries.write(&mut writer, 0);
    writer.end()
}

/// Holds on to the first error, because a `?` after each field is slow to compile.
pub struct Writer<M: SerializeMap> {
    map: Result<M, M::Error>,
    table: &'static Table,
}

impl<M: SerializeMap> Writer<M> {
    #[inline]
    fn begin<S>(serializer: S, table: &'static Table, root: Option<&Names>) -> Self
    where
        S: Serializer<SerializeMap = M, Error = M::Error>,
    {
        let map = serializer.serialize_map(None);
        let mut writer = Self { map, table };
        if let Some(names) = root {
            writer.entry("apiVersion", &format_args!("{}/{}", names.group, names.version));
            writer.entry("kind", &names.kind);
        }
        writer
    }

    #[inline]
    fn entry<T: Serialize>(&mut self, name: &'static str, value: &T) {
        if let Ok(map) = &mut self.map
            && let Err(error) = map.serialize_entry(name, value)
        {
            self.map = Err(error);
        }
    }

    #[inline]
    fn end(self) -> Result<M::Ok, M::Error> {
        self.map?.end()
    }
}

/// What to write for a field, or for each of a tuple of them.
pub trait Entry {
    /// `index` is the field's in the table, or the first field's.
    fn write<M: SerializeMap>(self, writer: &mut Writer<M>, index: usize);
}

/// A value that is written if there is one.
impl<T: Serialize> Entry for Option<&T> {
    #[inline]
    fn write<M: SerializeMap>(self, writer: &mut Writer<M>, index: usize) {
        if let Some(value) = self {
            writer.entry(writer.table.fields[index], value);
        }
    }
}

/// A value that is written unless it is a `None`. Asking serde compiles the type's `Serialize` once
/// more, so this is for std's types, and others go through [`Of::unless_none`].
impl<T: Serialize> Entry for &T {
    #[inline]
    fn write<M: SerializeMap>(self, writer: &mut Writer<M>, index: usize) {
        if !is_none(self) {
            Some(self).write(writer, index);
        }
    }
}

impl<T: Entry> Entry for More<T> {
    #[inline]
    fn write<M: SerializeMap>(self, writer: &mut Writer<M>, index: usize) {
        self.0.write(writer, index);
    }
}

impl Entry for () {
    fn write<M: SerializeMap>(self, _: &mut Writer<M>, _: usize) {}
}

macro_rules! entries {
    ([$($index:tt $ty:ident,)*] $last_index:tt $last:ident) => {
        impl<$($ty: Entry,)* $last: Entry> Entry for ($($ty,)* $last,) {
            #[inline]
            fn write<M: SerializeMap>(self, writer: &mut Writer<M>, first: usize) {
                $(self.$index.write(writer, first.wrapping_add($index));)*
                self.$last_index.write(writer, first.wrapping_add($last_index));
            }
        }
    };
}
for_each_tuple!(entries);

/// The entry of a field that is left out where that means the same.
#[inline]
pub fn unless_implied<T>(value: &T) -> Option<&T>
where
    T: Serialize + DeserializeOwned + Default + PartialEq,
{
    (!is_implied(value)).then_some(value)
}

impl<'a, T: Serialize> Of<'a, Option<T>> {
    /// The entry of a field that is an `Option`.
    #[inline]
    pub fn unless_none(self) -> Option<&'a T> {
        match self.0 {
            Some(value) => Some(value),
            None => None,
        }
    }
}

/// What `unless_none` gives for a type that is no `Option`.
pub trait NeverNone<'a, T> {
    /// The value itself.
    fn unless_none(self) -> Option<&'a T>;
}

impl<'a, T> NeverNone<'a, T> for Of<'a, T> {
    #[inline]
    fn unless_none(self) -> Option<&'a T> {
        Some(self.0)
    }
}
