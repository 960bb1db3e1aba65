//! `Serialize` for plain structs: one call for each field.

use serde::de::DeserializeOwned;
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::absent::is_implied;
use crate::probe::Of;
use crdsmith_schema::registry::Names;

/// Holds on to the first error, because a `?` after each field is slow to compile.
pub struct Writer<M: SerializeMap>(Result<M, M::Error>);

#[inline]
pub fn begin<S: Serializer>(serializer: S) -> Writer<S::SerializeMap> {
    Writer(serializer.serialize_map(None))
}

impl<M: SerializeMap> Writer<M> {
    pub fn type_meta(&mut self, names: &Names) {
        self.always(
            "apiVersion",
            &format_args!("{}/{}", names.group, names.version),
        );
        self.always("kind", &names.kind);
    }

    #[inline]
    pub fn always<T: Serialize>(&mut self, name: &'static str, value: &T) {
        if let Ok(map) = &mut self.0
            && let Err(error) = map.serialize_entry(name, value)
        {
            self.0 = Err(error);
        }
    }

    #[inline]
    pub fn unless_implied<T>(&mut self, name: &'static str, value: &T)
    where
        T: Serialize + DeserializeOwned + Default + PartialEq,
    {
        if !is_implied(value) {
            self.always(name, value);
        }
    }

    #[inline]
    pub fn end(self) -> Result<M::Ok, M::Error> {
        self.0?.end()
    }
}

impl<T: Serialize> Of<'_, Option<T>> {
    #[inline]
    pub fn unless_none<M: SerializeMap>(self, writer: &mut Writer<M>, name: &'static str) {
        if let Some(value) = self.0 {
            writer.always(name, value);
        }
    }
}

/// What `unless_none` does for a type that is no `Option`.
pub trait NeverNone<T> {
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
