//! Finds a key in a plain struct's table.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, Visitor};

use super::envelope::Expect;
use super::table::Table;

/// What `KeySeed` gives in place of a field's index. A bare number is returned in a register, and
/// an enum is not.
const UNKNOWN: usize = usize::MAX;
const API_VERSION: usize = UNKNOWN - 1;
const KIND: usize = UNKNOWN - 2;

/// Reads the value of a key that is no field.
#[cold]
pub fn read_no_field<'de, A: MapAccess<'de>>(
    map: &mut A,
    table: &Table,
    key: usize,
) -> Result<(), A::Error> {
    match (key, table.root) {
        (API_VERSION, Some(names)) => map.next_value_seed(Expect::ApiVersion(names)),
        (KIND, Some(names)) => map.next_value_seed(Expect::Kind(names)),
        _ => map.next_value::<IgnoredAny>().map(drop),
    }
}

/// Decodes a key as the index of its field.
#[derive(Clone, Copy)]
pub struct KeySeed(pub &'static Table);

impl KeySeed {
    #[cold]
    fn no_field<E: Error>(self, key: &[u8]) -> Result<usize, E> {
        let Self(table) = self;
        match key {
            b"apiVersion" if table.root.is_some() => Ok(API_VERSION),
            b"kind" if table.root.is_some() => Ok(KIND),
            _ if table.deny_unknown_fields => {
                let key = String::from_utf8_lossy(key);
                Err(E::unknown_field(&key, table.fields))
            }
            _ => Ok(UNKNOWN),
        }
    }
}

/// `==` on slices of unknown length calls `memcmp`, which costs more than comparing a short name
/// does.
#[inline]
fn is_same_name(a: &[u8], b: &[u8]) -> bool {
    if a.len() != b.len() {
        return false;
    }
    match a.len() {
        4..8 => ends::<4>(a) == ends::<4>(b),
        8..=16 => ends::<8>(a) == ends::<8>(b),
        _ => a == b,
    }
}

/// The first and the last `N` bytes, which between them cover up to twice that many.
#[inline]
fn ends<const N: usize>(bytes: &[u8]) -> Option<(&[u8; N], &[u8; N])> {
    bytes.first_chunk().zip(bytes.last_chunk())
}

impl<'de> DeserializeSeed<'de> for KeySeed {
    type Value = usize;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<usize, D::Error> {
        deserializer.deserialize_identifier(self)
    }
}

impl Visitor<'_> for KeySeed {
    type Value = usize;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("field identifier")
    }

    #[inline]
    fn visit_str<E: Error>(self, key: &str) -> Result<usize, E> {
        self.visit_bytes(key.as_bytes())
    }

    #[inline]
    fn visit_bytes<E: Error>(self, key: &[u8]) -> Result<usize, E> {
        let mut names = self.0.fields.iter();
        match names.position(|name| is_same_name(name.as_bytes(), key)) {
            Some(index) => Ok(index),
            None => self.no_field(key),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_of_a_name_counts_at_every_length() {
        for length in 0..20 {
            let name = vec![b'a'; length];
            assert!(is_same_name(&name, &name));
            assert!(!is_same_name(&name, &vec![b'a'; length + 1]));
            for index in 0..length {
                let mut other = name.clone();
                other[index] = b'b';
                assert!(!is_same_name(&name, &other), "byte {index} of {length}");
            }
        }
    }
}
