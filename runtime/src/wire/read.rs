//! Table-driven `Deserialize` for plain structs.
//!
//! The macro gives each struct a [`Table`], and a [`FromMap`] impl that declares an `Option` for
//! each field. [`fill`] looks each key up in the table and decodes its value into that slot, and
//! then settles the slots that no key filled. Its errors are worded as those of serde's derive.

use std::fmt;
use std::marker::PhantomData;

use crdsmith_rules::presence::{Absent, Presence};
use crdsmith_schema::registry::Names;
use serde::de::{
    Deserialize, DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, Visitor,
};

use super::absent::implied;
use super::envelope::Expect;

/// What reading needs to know of a struct.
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

/// A plain struct.
pub trait FromMap: Sized {
    /// Its fields.
    const TABLE: &'static Table;

    /// Declares the slots, calls [`fill`], and builds the struct from them.
    fn from_map<'de, A: MapAccess<'de>>(map: A) -> Result<Self, A::Error>;
}

/// The body of a plain struct's `Deserialize::deserialize`.
#[inline]
pub fn deserialize<'de, T: FromMap, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    deserializer.deserialize_struct(T::TABLE.name, T::TABLE.fields, StructVisitor(PhantomData))
}

struct StructVisitor<T>(PhantomData<T>);

impl<'de, T: FromMap> Visitor<'de> for StructVisitor<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::TABLE.expecting(f)
    }

    #[inline]
    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
        T::from_map(map)
    }
}

impl Table {
    /// Apart from the visitor, so that it is compiled once and not for each struct.
    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "struct {}", self.name)
    }
}

/// Where one field's value goes. As a trait object, it keeps [`fill`] free of the struct's type.
pub trait Slot<'de, A: MapAccess<'de>> {
    /// Decodes the map's next value into it. `name` is for the error if it is filled already.
    fn read(&mut self, map: &mut A, name: &'static str) -> Result<(), A::Error>;

    /// Fills an empty slot with what its type implies, and tells whether it is now filled.
    fn settle(&mut self) -> bool;
}

impl<'de, A: MapAccess<'de>, T: Deserialize<'de>> Slot<'de, A> for Option<T> {
    #[inline]
    fn read(&mut self, map: &mut A, name: &'static str) -> Result<(), A::Error> {
        if self.is_some() {
            return Err(A::Error::duplicate_field(name));
        }
        *self = Some(map.next_value()?);
        Ok(())
    }

    #[inline]
    fn settle(&mut self) -> bool {
        if self.is_none() {
            *self = implied();
        }
        self.is_some()
    }
}

/// Reads `map` into `slots`, which are in the table's order. On success every required slot is
/// filled.
///
/// A debug build has one copy of this for all structs. An optimised one has a copy for each, where
/// the table is known.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn fill<'de, A: MapAccess<'de>>(
    mut map: A,
    table: &'static Table,
    slots: &mut [&mut dyn Slot<'de, A>],
) -> Result<(), A::Error> {
    let mut seen: u64 = 0;
    while let Some(index) = map.next_key_seed(KeySeed(table))? {
        if index >= slots.len() {
            read_no_field(&mut map, table, index)?;
            continue;
        }
        // With a literal index, the optimiser knows the slot's type and calls it directly.
        macro_rules! read {
            ($($literal:literal)*) => {
                match index {
                    $($literal => slots[$literal].read(&mut map, table.fields[$literal]),)*
                    _ => slots[index].read(&mut map, table.fields[index]),
                }
            };
        }
        read!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)?;
        seen |= bit(index);
    }
    for (index, (slot, &packed)) in slots.iter_mut().zip(table.presences).enumerate() {
        if seen & bit(index) != 0 {
            continue;
        }
        // A slot that is left empty gets the field's own default, or else its type's `Default`.
        match Presence::unpack(packed).absent {
            Absent::Defaulted(()) => {}
            Absent::Implied(()) => {
                slot.settle();
            }
            Absent::Invalid | Absent::None | Absent::Unknown => {
                if !slot.settle() {
                    return Err(A::Error::missing_field(table.fields[index]));
                }
            }
        }
    }
    Ok(())
}

/// A shortcut past the slots that were read. Fields beyond the 64th have none, and are simply
/// asked.
#[inline]
fn bit(index: usize) -> u64 {
    if index < 64 { 1 << index } else { 0 }
}

/// The value of a required slot, after [`fill`].
#[inline]
pub fn filled<T>(slot: Option<T>) -> T {
    slot.expect("`fill` fails when a required field is absent")
}

/// What `KeySeed` gives in place of a field's index. A bare number is returned in a register, and
/// an enum is not.
const UNKNOWN: usize = usize::MAX;
const API_VERSION: usize = UNKNOWN - 1;
const KIND: usize = UNKNOWN - 2;

/// Reads the value of a key that is no field.
#[cold]
fn read_no_field<'de, A: MapAccess<'de>>(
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
struct KeySeed(&'static Table);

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
