//! What an absent field decodes as, and which values are left out when writing.
//!
//! A type says for itself what its absence means, by decoding as an `Option` does. So a field whose
//! type has a default needs no word about it, however that type is spelled.

use std::cell::RefCell;

use crdsmith_rules::markers::Key;
use crdsmith_schema::shape::HasShape;
use crdsmith_schema::shape::view::View;
use serde::Serialize;
use serde::de::{self, Deserialize, DeserializeOwned, Deserializer};
use serde_json::Value;

use super::none::{NoneProbe, Nothing};
use crate::probe::Probe;

/// What `T` decodes from nothing: `None` for an `Option`, and its default for a type with a
/// `default` marker.
#[inline]
pub fn implied<'de, T: Deserialize<'de>>() -> Option<T> {
    T::deserialize(Nothing).ok()
}

/// What an absent `optional` field decodes as.
pub fn implied_or_default<T: DeserializeOwned + Default>() -> T {
    implied().unwrap_or_default()
}

/// Whether an `optional` field can be left out.
#[inline]
pub fn is_implied<T: DeserializeOwned + Default + PartialEq>(value: &T) -> bool {
    is_default(value) && implied::<T>().is_none_or(|implied| implied == *value)
}

/// Whether `value` is its type's `Default`.
#[inline]
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Whether `value` is a `None`. Asking serde works behind an alias, and for a type parameter.
pub fn is_none<T: Serialize>(value: &T) -> bool {
    value.serialize(NoneProbe).is_ok()
}

impl<T: Serialize + DeserializeOwned + HasShape> Probe<Option<T>> {
    /// Gives `None` the default of `T`, if that has a marker for one, as the server does. Other
    /// types decode from nothing too, as `ByteString` does.
    #[inline]
    pub fn or_default(value: Option<T>) -> Option<T> {
        // As a `const`, this spares most types the code below.
        if const { !View::of(T::SHAPE).has(Key::Default) } {
            return value;
        }
        value.or_else(|| implied().filter(|default| !is_none(default)))
    }
}

/// What `or_default` does for any other type.
pub trait NoOption<T> {
    /// Leaves it as it is.
    #[inline]
    fn or_default(value: T) -> T {
        value
    }
}

impl<T> NoOption<T> for Probe<T> {}

/// For a field that is both `optional` and `nullable`.
pub fn null_as_default<'de, T: Deserialize<'de> + Default, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<T, D::Error> {
    Ok(Option::deserialize(deserializer)?.unwrap_or_default())
}

/// A type with a `default` marker of its own.
pub trait Defaulted: Sized {
    /// Decodes a value that is there.
    fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error>;

    /// The marker's value.
    fn default_json() -> Value;
}

/// Decodes as an `Option` does, since that is how serde lets a type stand in for an absent field.
/// Null gives the default too, as it does on the server.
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
        None => T::present(&T::default_json()).map_err(de::Error::custom),
    }
}

/// Unwraps a decoded `default` marker. `gen-crds` refuses one that doesn't decode.
pub fn decoded<T>(owner: &str, result: serde_json::Result<T>) -> T {
    result.unwrap_or_else(|error| panic!("the `default` of `{owner}` doesn't decode: {error}"))
}

/// A field's value in its struct's `Default`, which is that of its default `function`. That may
/// itself start from the struct's `Default`, and then finds the zero there, as it would with std's
/// derive. `owner` names the field.
pub fn unless_reentered<T: Default>(owner: &'static str, function: impl FnOnce() -> T) -> T {
    thread_local!(static OPEN: RefCell<Vec<&'static str>> = const { RefCell::new(Vec::new()) });

    struct Open;

    impl Drop for Open {
        fn drop(&mut self) {
            OPEN.with_borrow_mut(Vec::pop);
        }
    }

    if OPEN.with_borrow(|open| open.contains(&owner)) {
        return T::default();
    }
    OPEN.with_borrow_mut(|open| open.push(owner));
    let _open = Open;
    function()
}

/// Gives back a `default` marker's value, if `decode` takes it.
pub fn decodable<T>(
    default: Value,
    decode: impl FnOnce(&Value) -> serde_json::Result<T>,
) -> serde_json::Result<Value> {
    decode(&default)?;
    Ok(default)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_option_decodes_from_nothing() {
        assert_eq!(implied::<Option<u8>>(), Some(None));
        assert_eq!(implied::<u8>(), None);
        assert_eq!(implied::<Vec<u8>>(), None);
    }

    #[test]
    fn only_the_outer_none_is_none() {
        assert!(is_none(&None::<u8>));
        assert!(is_none(&Box::new(None::<u8>)));
        assert!(!is_none(&Some(None::<u8>)));
        assert!(!is_none(&Value::Null));
    }

    #[derive(Debug, Default, PartialEq, Serialize)]
    struct Retries(u8);

    impl Defaulted for Retries {
        fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            u8::deserialize(deserializer).map(Self)
        }

        fn default_json() -> Value {
            3.into()
        }
    }

    impl<'de> Deserialize<'de> for Retries {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            present_or_default(deserializer)
        }
    }

    #[test]
    fn a_zero_is_written_if_its_type_has_another_default() {
        assert!(is_implied(&0_u8));
        assert!(!is_implied(&Retries(0)));
        assert_eq!(implied_or_default::<Retries>(), Retries(3));
    }
}
