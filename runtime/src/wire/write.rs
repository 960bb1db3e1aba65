//! Table-driven `Serialize` for plain structs.
//!
//! The expansion makes an [`Entry`] of each field, by its presence. The struct is written as a map,
//! since the number of its entries isn't known beforehand.

use crdsmith_schema::registry::Names;
use serde::de::DeserializeOwned;
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::absent::is_implied;
use super::table::{Chain, Table, for_each_tuple};
use crate::probe::Of;

/// The body of a plain struct's `Serialize::serialize`. `entries` is a tuple, and `root` has the
/// `apiVersion` and `kind` to write. The table has them only if reading insists on them.
#[inline]
pub fn write_struct<S: Serializer>(
    serializer: S,
    table: &'static Table,
    root: Option<&Names>,
    entries: impl Entry,
) -> Result<S::Ok, S::Error> {
    let mut writer = Writer::begin(serializer, table, root);
    entries.write(&mut writer);
    writer.end()
}

/// Holds on to the first error, because a `?` after each field is slow to compile.
pub struct Writer<M: SerializeMap> {
    map: Result<M, M::Error>,
    /// The keys of the fields that are still to come.
    keys: &'static [&'static str],
}

impl<M: SerializeMap> Writer<M> {
    #[inline]
    fn begin<S>(serializer: S, table: &'static Table, root: Option<&Names>) -> Self
    where
        S: Serializer<SerializeMap = M, Error = M::Error>,
    {
        let mut map = serializer.serialize_map(None);
        if let Some(names) = root {
            map = map.and_then(|map| with_type_meta(map, names));
        }
        let keys = table.fields;
        Self { map, keys }
    }

    #[inline]
    fn next_key(&mut self) -> &'static str {
        let key = self.keys[0];
        self.keys = &self.keys[1..];
        key
    }

    /// Apart from [`Entry::write`], so that it is compiled once and not for each type.
    #[cold]
    fn fail(&mut self, error: M::Error) {
        self.map = Err(error);
    }

    #[inline]
    fn end(self) -> Result<M::Ok, M::Error> {
        self.map?.end()
    }
}

fn with_type_meta<M: SerializeMap>(mut map: M, names: &Names) -> Result<M, M::Error> {
    let api_version = format_args!("{}/{}", names.group, names.version);
    map.serialize_entry("apiVersion", &api_version)?;
    map.serialize_entry("kind", names.kind)?;
    Ok(map)
}

/// What to write for a field, or for each in a tuple or a [`Chain`].
pub trait Entry {
    /// Writes the writer's next fields, or skips them.
    fn write<M: SerializeMap>(&self, writer: &mut Writer<M>);
}

/// A value that is written if there is one.
impl<T: Serialize> Entry for Option<&T> {
    #[inline]
    fn write<M: SerializeMap>(&self, writer: &mut Writer<M>) {
        let key = writer.next_key();
        if let Some(value) = *self
            && let Ok(map) = &mut writer.map
            && let Err(error) = map.serialize_entry(key, value)
        {
            writer.fail(error);
        }
    }
}

impl Entry for () {
    fn write<M: SerializeMap>(&self, _: &mut Writer<M>) {}
}

macro_rules! entries {
    ($($index:tt $ty:ident,)*) => {
        impl<$($ty: Entry,)*> Entry for ($($ty,)*) {
            #[inline]
            fn write<M: SerializeMap>(&self, writer: &mut Writer<M>) {
                $(self.$index.write(writer);)*
            }
        }
    };
}
for_each_tuple!(entries);

impl<First: Entry, Rest: Entry> Entry for Chain<First, Rest> {
    #[inline]
    fn write<M: SerializeMap>(&self, writer: &mut Writer<M>) {
        self.0.write(writer);
        self.1.write(writer);
    }
}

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
        // A debug build would compile `as_ref` again for each type.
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
