//! Decodes a flattened `Option` of a struct as `None` when none of the struct's keys is there.
//!
//! serde gives `Some` whenever the struct decodes, which one with no required field always does. So
//! a `None` that was written would come back as `Some`. Here the struct is read through a
//! `Watched` input, which notes whether it was handed any key.

use std::cell::Cell;
use std::fmt;

use serde::de::{Deserialize, DeserializeSeed, Deserializer, MapAccess, Visitor};

use super::absent::implied;

/// For serde's `deserialize_with`. As in serde, content that doesn't decode gives `None` too: the
/// schema refuses it, but an object from before that schema must still open.
pub fn option<'de, T: Deserialize<'de>, D: Deserializer<'de>>(input: D) -> Result<T, D::Error> {
    let is_keyless = Cell::new(false);
    let decoded = T::deserialize(Watched {
        inner: input,
        is_keyless: &is_keyless,
    });
    if (decoded.is_err() || is_keyless.get())
        && let Some(none) = implied()
    {
        return Ok(none);
    }
    decoded
}

/// An input, a visitor or a map that passes everything on to `inner`.
struct Watched<'a, T> {
    inner: T,
    /// A struct was asked for, and has been given no key.
    is_keyless: &'a Cell<bool>,
}

type Name = &'static str;

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Watched<'_, D> {
    type Error = D::Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.inner.deserialize_any(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: Name,
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: Name,
        variants: &'static [Name],
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        self.inner.deserialize_enum(name, variants, visitor)
    }

    /// serde hands a flattened struct only the keys that are among its `fields`.
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: Name,
        fields: &'static [Name],
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        self.is_keyless.set(true);
        let watched = Watched {
            inner: visitor,
            is_keyless: self.is_keyless,
        };
        self.inner.deserialize_struct(name, fields, watched)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit
        unit_struct seq tuple tuple_struct map identifier ignored_any
    }
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Watched<'_, V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.expecting(f)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<V::Value, A::Error> {
        self.inner.visit_map(Watched {
            inner: map,
            is_keyless: self.is_keyless,
        })
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Watched<'_, A> {
    type Error = A::Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, A::Error> {
        let key = self.inner.next_key_seed(seed)?;
        if key.is_some() {
            self.is_keyless.set(false);
        }
        Ok(key)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, A::Error> {
        self.inner.next_value_seed(seed)
    }
}
