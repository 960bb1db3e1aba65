//! Table-driven `Deserialize` for plain structs. Its errors are worded as those of serde's derive.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{Deserialize, DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, Visitor};

use super::absent::implied;
use super::envelope::Expect;
use crate::resource::Names;

pub struct Table {
    pub name: &'static str,
    pub fields: &'static [&'static str],
    /// For each field, what its absence means: [`REQUIRED`], [`OPTIONAL`] or [`DEFAULTED`].
    pub absence: &'static [u8],
    pub deny_unknown_fields: bool,
    pub root: Option<&'static Names>,
}

/// An error, unless the type implies a value.
const REQUIRED: u8 = b'r';
/// What the type implies; failing that, the slot is left empty for `Default`.
const OPTIONAL: u8 = b'o';
/// The slot is left empty for the field's own default.
const DEFAULTED: u8 = b'd';

pub trait FromMap: Sized {
    const TABLE: &'static Table;

    fn from_map<'de, A: MapAccess<'de>>(map: A) -> Result<Self, A::Error>;
}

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
    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "struct {}", self.name)
    }
}

/// Where one field's value goes. Being a trait object, it leaves one copy of [`fill`] for all structs.
pub trait Slot<'de, A: MapAccess<'de>> {
    fn read(&mut self, map: &mut A, name: &'static str) -> Result<(), A::Error>;

    /// Fills an empty slot with what its type implies, and tells whether it is now filled.
    fn settle(&mut self) -> bool;
}

impl<'de, A: MapAccess<'de>, T: Deserialize<'de>> Slot<'de, A> for Option<T> {
    fn read(&mut self, map: &mut A, name: &'static str) -> Result<(), A::Error> {
        if self.is_some() {
            return Err(A::Error::duplicate_field(name));
        }
        *self = Some(map.next_value()?);
        Ok(())
    }

    fn settle(&mut self) -> bool {
        if self.is_none() {
            *self = implied();
        }
        self.is_some()
    }
}

/// Reads `map` into `slots`, which are in the table's order. On success every required slot is filled.
pub fn fill<'de, A: MapAccess<'de>>(
    mut map: A,
    table: &'static Table,
    slots: &mut [&mut dyn Slot<'de, A>],
) -> Result<(), A::Error> {
    let mut next = 0;
    let mut seen: u64 = 0;
    while let Some(key) = map.next_key_seed(KeySeed { table, next })? {
        match key {
            Found::Field(index) => {
                slots[index].read(&mut map, table.fields[index])?;
                seen |= bit(index);
                next = index + 1;
            }
            Found::TypeMeta(expect) => map.next_value_seed(expect)?,
            Found::Unknown => drop(map.next_value::<IgnoredAny>()?),
        }
    }
    for (index, (slot, &absence)) in slots.iter_mut().zip(table.absence).enumerate() {
        debug_assert!(matches!(absence, REQUIRED | OPTIONAL | DEFAULTED));
        if seen & bit(index) == 0 && absence != DEFAULTED && !slot.settle() && absence == REQUIRED {
            return Err(A::Error::missing_field(table.fields[index]));
        }
    }
    Ok(())
}

/// A shortcut past the slots that were read. Fields beyond the 64th have none, and are simply asked.
#[inline]
fn bit(index: usize) -> u64 {
    if index < 64 { 1 << index } else { 0 }
}

/// The value of a required slot, after [`fill`].
#[inline]
pub fn filled<T>(slot: Option<T>) -> T {
    slot.expect("`fill` fails when a required field is absent")
}

enum Found {
    Field(usize),
    TypeMeta(Expect),
    Unknown,
}

#[derive(Clone, Copy)]
struct KeySeed {
    table: &'static Table,
    /// Keys mostly come in the table's order, so the search starts after the last one.
    next: usize,
}

impl KeySeed {
    #[inline]
    fn find(self, key: &[u8]) -> Found {
        let (before, after) = self.table.fields.split_at(self.next);
        let is_key = |name: &&str| name.as_bytes() == key;
        let index = after.iter().position(is_key).map(|at| at + self.next).or_else(|| before.iter().position(is_key));
        match index {
            Some(index) => Found::Field(index),
            None => self.table.root.and_then(|names| Expect::of(names, key)).map_or(Found::Unknown, Found::TypeMeta),
        }
    }
}

impl<'de> DeserializeSeed<'de> for KeySeed {
    type Value = Found;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Found, D::Error> {
        deserializer.deserialize_identifier(self)
    }
}

impl Visitor<'_> for KeySeed {
    type Value = Found;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("field identifier")
    }

    #[inline]
    fn visit_str<E: Error>(self, key: &str) -> Result<Found, E> {
        self.visit_bytes(key.as_bytes())
    }

    #[inline]
    fn visit_bytes<E: Error>(self, key: &[u8]) -> Result<Found, E> {
        match self.find(key) {
            Found::Unknown if self.table.deny_unknown_fields => {
                Err(E::unknown_field(&String::from_utf8_lossy(key), self.table.fields))
            }
            found => Ok(found),
        }
    }
}
