//! `Serialize` for plain structs: one call for each field.
//!
//! The macro picks the call from the field's presence. The struct is written as a map, since the
//! number of its entries isn't known beforehand.

use crdsmith_schema::registry::Names;
use serde::de::DeserializeOwned;
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::absent::is_implied;
use crate::probe::Of;

/// Holds on to the first error, because a `?` after each field is slow to compile.
pub struct Writer<M: SerializeMap>(Result<M, M::Error>);

/// Opens the object.
#[inline]
pub fn begin<S: Serializer>(serializer: S) -> Writer<S::SerializeMap> {
    Writer(serializer.serialize_map(None))
}

impl<M: SerializeMap> Writer<M> {
    /// Writes a root's `apiVersion` and `kind`.
    pub fn type_meta(&mut self, names: &Names) {
        let api_version = format_args!("{}/{}", names.group, names.version);
        self.always("apiVersion", &api_version);
        self.always("kind", &names.kind);
    }

    /// Writes a field, whatever its value.
    #[inline]
    pub fn always<T: Serialize>(&mut self, name: &'static str, value: &T) {
        if let Ok(map) = &mut self.0
            && let Err(error) = map.serialize_entry(name, value)
        {
            self.0 = Err(error);
        }
    }

    /// Writes a field, unless leaving it out means the same.
    #[inline]
    pub fn unless_implied<T>(&mut self, name: &'static str, value: &T)
    where
        T: Serialize + DeserializeOwned + Default + PartialEq,
    {
        if !is_implied(value) {
            self.always(name, value);
        }
    }

    /// Closes the object, or returns the first error.
    #[inline]
    pub fn end(self) -> Result<M::Ok, M::Error> {
        self.0?.end()
    }
}

impl<T: Serialize> Of<'_, Option<T>> {
    /// Writes a field that is an `Option`, if it has a value.
    #[inline]
    pub fn unless_none<M: SerializeMap>(self, writer: &mut Writer<M>, name: &'static str) {
        if let Some(value) = self.0 {
            writer.always(name, value);
        }
    }
}

/// What `unless_none` does for a type that is no `Option`.
pub trait NeverNone<T> {
    /// Writes the field.
    fn unless_none<M: SerializeMap>(self, writer: &mut Writer<M>, name: &'static str)
    where
        T: Serialize;
}

impl<T> NeverNone<T> for Of<'_, T> {
    #[inline]
    fn unless_none<M: SerializeMap>(self, writer: &mut Writer<M>, name: &'static str)
    where
        T: Serialize,
    {
        writer.always(name, self.0);
    }
}
