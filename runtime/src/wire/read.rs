//! Table-driven `Deserialize` for plain structs.
//!
//! [`fill`] looks each key up in the struct's table and decodes its value into that field's slot,
//! and then settles the slots that no key filled. Its errors are worded as those of serde's derive.
//! The expansion gets the values as a tuple, and builds the struct from them.

use std::fmt;
use std::marker::PhantomData;

use crdsmith_rules::presence::{Absent, Presence};
use serde::de::{Deserializer, Error, MapAccess, Visitor};

use super::key::{KeySeed, read_no_field};
use super::slots::{Filled, Source, Values};
use super::table::{Plain, Table};

/// The body of a plain struct's `Deserialize::deserialize`.
#[inline]
pub fn read_struct<'de, T: Plain, V: Values, D: Deserializer<'de>>(
    deserializer: D,
    build: impl FnOnce(V) -> T,
) -> Result<T, D::Error> {
    let visitor = StructVisitor(build, PhantomData);
    deserializer.deserialize_struct(T::TABLE.name, T::TABLE.fields, visitor)
}

struct StructVisitor<V, F>(F, PhantomData<V>);

impl<'de, T: Plain, V: Values, F: FnOnce(V) -> T> Visitor<'de> for StructVisitor<V, F> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::TABLE.expecting(f)
    }

    #[inline]
    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
        let mut slots: SlotsOf<V> = SlotsOf(V::EMPTY);
        match fill(map, T::TABLE, &mut slots) {
            Ok(()) => Ok(self.0(V::take(slots.0))),
            Err(error) => Err(error),
        }
    }
}

struct SlotsOf<V: Values>(V::Slots);

/// Any struct's slots. As a trait object it keeps [`fill`] free of the struct's type.
trait AnySlots<'de, A: MapAccess<'de>> {
    fn fill(&mut self, index: usize, source: Source<'_, A>) -> Result<Filled, A::Error>;
}

impl<'de, A: MapAccess<'de>, V: Values> AnySlots<'de, A> for SlotsOf<V> {
    #[inline]
    fn fill(&mut self, index: usize, source: Source<'_, A>) -> Result<Filled, A::Error> {
        V::fill(&mut self.0, index, source)
    }
}

/// Reads `map` into `slots`. On success none is empty.
///
/// A debug build has one copy of this for all structs. An optimised one has a copy for each, where
/// the table is known.
#[cfg_attr(not(debug_assertions), inline(always))]
fn fill<'de, A: MapAccess<'de>>(
    mut map: A,
    table: &'static Table,
    slots: &mut dyn AnySlots<'de, A>,
) -> Result<(), A::Error> {
    let mut seen: u64 = 0;
    while let Some(index) = map.next_key_seed(KeySeed(table))? {
        let Some(name) = table.fields.get(index) else {
            read_no_field(&mut map, table, index)?;
            continue;
        };
        if let Filled::Before = slots.fill(index, Source::Map(&mut map))? {
            return Err(A::Error::duplicate_field(name));
        }
        seen |= bit(index);
    }
    for (index, &packed) in table.presences.iter().enumerate() {
        if seen & bit(index) != 0 {
            continue;
        }
        // The expansion gives an empty `Maybe` the field's own default, or else its type's.
        match Presence::unpack(packed).absent {
            Absent::Defaulted(()) => {
                slots.fill(index, Source::Expansion)?;
            }
            Absent::Implied(()) => {
                slots.fill(index, Source::Type)?;
            }
            Absent::Invalid | Absent::None | Absent::Unknown => {
                if let Filled::NotYet = slots.fill(index, Source::Type)? {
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
