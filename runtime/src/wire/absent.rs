//! What an absent field decodes as, and which values are left out when writing.

use std::fmt;

use serde::de::{self, Deserialize, DeserializeOwned, Deserializer, Visitor};
use serde::ser::{self, Impossible, Serialize, Serializer};
use serde_json::Value;

/// What `T` decodes from nothing: `None` for an `Option`, and its default for a type with a `default` marker.
#[inline]
pub fn implied<'de, T: Deserialize<'de>>() -> Option<T> {
    T::deserialize(Nothing).ok()
}

/// What an absent `optional` field decodes as.
pub fn implied_or_default<T: DeserializeOwned + Default>() -> T {
    implied().unwrap_or_default()
}

/// Whether an `optional` field can be left out. A zero can't when its type has another default: the server would
/// put that in its place.
#[inline]
pub fn is_implied<T: DeserializeOwned + Default + PartialEq>(value: &T) -> bool {
    is_default(value) && implied::<T>().is_none_or(|implied| implied == *value)
}

#[inline]
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Whether `value` is a `None`. Asking serde works behind an alias, and for a type parameter.
pub fn is_none<T: Serialize>(value: &T) -> bool {
    value.serialize(NoneProbe).is_ok()
}

/// For a field that is both `optional` and `nullable`.
pub fn null_as_default<'de, T: Deserialize<'de> + Default, D: Deserializer<'de>>(
    d: D,
) -> Result<T, D::Error> {
    Ok(Option::deserialize(d)?.unwrap_or_default())
}

/// A type with a `default` marker of its own.
pub trait Defaulted: Sized {
    /// Decodes a value that is there.
    fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error>;

    fn default_json() -> Value;
}

/// Decodes as an `Option` does, since that is how serde lets a type stand in for an absent field. Null gives the
/// default too, as it does on the server.
pub fn present_or_default<'de, T: Defaulted, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<T, D::Error> {
    struct Present<T>(T);

    impl<'de, T: Defaulted> Deserialize<'de> for Present<T> {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            T::present(deserializer).map(Self)
        }
    }

    match Option::deserialize(deserializer)? {
        Some(Present(value)) => Ok(value),
        None => T::present(T::default_json()).map_err(de::Error::custom),
    }
}

/// Unwraps a decoded `default` marker. The compiler and `gen-crds` have held it to the field's schema by now, so
/// this fails only for a `Deserialize` that is stricter than the schema which its author gave.
pub fn decoded<T>(owner: &str, result: serde_json::Result<T>) -> T {
    result.unwrap_or_else(|error| panic!("the `default` of `{owner}` doesn't decode: {error}"))
}

/// The value of `default = PATH`. What JSON can't hold gives null, as `None` does, and so is no default.
pub fn encoded<T: Serialize>(value: &T) -> Value {
    serde_json::to_value(value).unwrap_or_default()
}

/// The answer "no", which costs no allocation.
#[derive(Debug, thiserror::Error)]
#[error("no")]
struct No;

impl de::Error for No {
    fn custom<T: fmt::Display>(_: T) -> Self {
        Self
    }
}

impl ser::Error for No {
    fn custom<T: fmt::Display>(_: T) -> Self {
        Self
    }
}

struct Nothing;

impl<'de> Deserializer<'de> for Nothing {
    type Error = No;

    #[inline]
    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, No> {
        Err(No)
    }

    #[inline]
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, No> {
        visitor.visit_none()
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit unit_struct
        newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

/// Succeeds for `None`, and gives up at once on anything else.
struct NoneProbe;

macro_rules! refuse {
    ($($method:ident $(<$generic:ident>)? ($($argument:ty),*) -> $result:ty;)*) => {$(
        #[inline]
        fn $method $(<$generic: ?Sized + Serialize>)? (self $(, _: $argument)*) -> Result<$result, No> {
            Err(No)
        }
    )*};
}

type Name = &'static str;
type Never = Impossible<(), No>;

impl Serializer for NoneProbe {
    type Ok = ();
    type Error = No;
    type SerializeSeq = Never;
    type SerializeTuple = Never;
    type SerializeTupleStruct = Never;
    type SerializeTupleVariant = Never;
    type SerializeMap = Never;
    type SerializeStruct = Never;
    type SerializeStructVariant = Never;

    #[inline]
    fn serialize_none(self) -> Result<(), No> {
        Ok(())
    }

    refuse! {
        serialize_bool(bool) -> ();
        serialize_i8(i8) -> ();
        serialize_i16(i16) -> ();
        serialize_i32(i32) -> ();
        serialize_i64(i64) -> ();
        serialize_u8(u8) -> ();
        serialize_u16(u16) -> ();
        serialize_u32(u32) -> ();
        serialize_u64(u64) -> ();
        serialize_f32(f32) -> ();
        serialize_f64(f64) -> ();
        serialize_char(char) -> ();
        serialize_str(&str) -> ();
        serialize_bytes(&[u8]) -> ();
        serialize_some<T>(&T) -> ();
        serialize_unit() -> ();
        serialize_unit_struct(Name) -> ();
        serialize_unit_variant(Name, u32, Name) -> ();
        serialize_newtype_struct<T>(Name, &T) -> ();
        serialize_newtype_variant<T>(Name, u32, Name, &T) -> ();
        serialize_seq(Option<usize>) -> Never;
        serialize_tuple(usize) -> Never;
        serialize_tuple_struct(Name, usize) -> Never;
        serialize_tuple_variant(Name, u32, Name, usize) -> Never;
        serialize_map(Option<usize>) -> Never;
        serialize_struct(Name, usize) -> Never;
        serialize_struct_variant(Name, u32, Name, usize) -> Never;
    }
}
