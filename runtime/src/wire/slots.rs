//! Where a plain struct's values wait while its keys are read: an `Option` for each.

use serde::de::{DeserializeOwned, Error, MapAccess};

use super::absent::implied;
use super::table::{More, for_each_tuple};

/// A tuple of [`Member`]s.
pub trait Values: Sized {
    /// A slot for each.
    type Slots;
    /// Before any key is read.
    const EMPTY: Self::Slots;

    /// Decodes the map's next value into a slot. `name` is for the error if that is filled already.
    fn read<'de, A: MapAccess<'de>>(
        slots: &mut Self::Slots,
        index: usize,
        map: &mut A,
        name: &'static str,
    ) -> Result<(), A::Error>;

    /// Fills an empty slot with what its type implies, and tells whether it is now filled.
    fn settle(slots: &mut Self::Slots, index: usize) -> bool;

    /// The values, once each required slot is filled.
    fn taken(slots: Self::Slots) -> Self;
}

/// A field's value, a [`Maybe`] of it, or [`More`]. Its items are those of [`Values`], where only
/// `More` has a use for the index.
#[allow(missing_docs)]
pub trait Member: Sized {
    type Slot;
    const EMPTY: Self::Slot;

    fn read<'de, A: MapAccess<'de>>(
        slot: &mut Self::Slot,
        index: usize,
        map: &mut A,
        name: &'static str,
    ) -> Result<(), A::Error>;

    fn settle(slot: &mut Self::Slot, index: usize) -> bool;

    fn taken(slot: Self::Slot) -> Self;
}

impl<T: DeserializeOwned> Member for T {
    type Slot = Option<T>;
    const EMPTY: Option<T> = None;

    #[inline]
    fn read<'de, A: MapAccess<'de>>(
        slot: &mut Option<T>,
        _: usize,
        map: &mut A,
        name: &'static str,
    ) -> Result<(), A::Error> {
        // Here and below, a pattern spares a debug build a copy of some method for each type.
        let None = slot else {
            return Err(A::Error::duplicate_field(name));
        };
        match map.next_value_seed(std::marker::PhantomData) {
            Ok(value) => *slot = Some(value),
            Err(error) => return Err(error),
        }
        Ok(())
    }

    #[inline]
    fn settle(slot: &mut Option<T>, _: usize) -> bool {
        let None = slot else {
            return true;
        };
        *slot = implied();
        !matches!(slot, None)
    }

    #[inline]
    fn taken(slot: Option<T>) -> T {
        let Some(value) = slot else { unfilled() };
        value
    }
}

#[cold]
fn unfilled() -> ! {
    unreachable!("reading fails when a required field is absent")
}

/// The value of a field that has a default, which the expansion fills in.
pub struct Maybe<T>(pub Option<T>);

impl<T: DeserializeOwned> Member for Maybe<T> {
    type Slot = Option<T>;
    const EMPTY: Option<T> = None;

    #[inline]
    fn read<'de, A: MapAccess<'de>>(
        slot: &mut Option<T>,
        index: usize,
        map: &mut A,
        name: &'static str,
    ) -> Result<(), A::Error> {
        <T as Member>::read(slot, index, map, name)
    }

    #[inline]
    fn settle(slot: &mut Option<T>, index: usize) -> bool {
        <T as Member>::settle(slot, index)
    }

    #[inline]
    fn taken(slot: Option<T>) -> Self {
        Self(slot)
    }
}

impl<V: Values> Member for More<V> {
    type Slot = V::Slots;
    const EMPTY: V::Slots = V::EMPTY;

    #[inline]
    fn read<'de, A: MapAccess<'de>>(
        slots: &mut V::Slots,
        index: usize,
        map: &mut A,
        name: &'static str,
    ) -> Result<(), A::Error> {
        V::read(slots, index, map, name)
    }

    #[inline]
    fn settle(slots: &mut V::Slots, index: usize) -> bool {
        V::settle(slots, index)
    }

    #[inline]
    fn taken(slots: V::Slots) -> Self {
        Self(V::taken(slots))
    }
}

/// The values of a struct with no fields, which no index names.
impl Values for () {
    type Slots = ();
    const EMPTY: () = ();

    fn read<'de, A: MapAccess<'de>>((): &mut (), _: usize, _: &mut A, _: &str) -> Result<(), A::Error> {
        unreachable!("there is no slot")
    }

    fn settle((): &mut (), _: usize) -> bool {
        unreachable!("there is no slot")
    }

    fn taken((): ()) {}
}

macro_rules! values {
    ([$($index:tt $ty:ident,)*] $last_index:tt $last:ident) => {
        impl<$($ty: Member,)* $last: Member> Values for ($($ty,)* $last,) {
            type Slots = ($($ty::Slot,)* $last::Slot,);
            const EMPTY: Self::Slots = ($($ty::EMPTY,)* $last::EMPTY,);

            #[inline]
            fn read<'de, A: MapAccess<'de>>(
                slots: &mut Self::Slots,
                index: usize,
                map: &mut A,
                name: &'static str,
            ) -> Result<(), A::Error> {
                match index {
                    $($index => $ty::read(&mut slots.$index, 0, map, name),)*
                    _ => $last::read(&mut slots.$last_index, index - $last_index, map, name),
                }
            }

            #[inline]
            fn settle(slots: &mut Self::Slots, index: usize) -> bool {
                match index {
                    $($index => $ty::settle(&mut slots.$index, 0),)*
                    _ => $last::settle(&mut slots.$last_index, index - $last_index),
                }
            }

            #[inline]
            fn taken(slots: Self::Slots) -> Self {
                ($($ty::taken(slots.$index),)* $last::taken(slots.$last_index),)
            }
        }
    };
}
for_each_tuple!(values);
