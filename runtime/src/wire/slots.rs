//! Where a plain struct's values wait while its keys are read: an `Option` for each.
//!
//! A debug build compiles all of this again for each struct, with each generic function that it
//! calls. So where it can, it has patterns for `Option`'s methods and for `?`.

use std::marker::PhantomData;

use crdsmith_rules::presence::TUPLE_LENGTH;
use serde::de::{DeserializeOwned, MapAccess};

use super::none::{No, Nothing};
use super::table::{Chain, for_each_tuple};

/// What a slot is filled from.
pub enum Source<'a, A> {
    /// The map's next value.
    Map(&'a mut A),
    /// What the type makes of its own absence.
    Type,
    /// No value, as the expansion has a default. This only makes the slot an empty [`Maybe`].
    Expansion,
}

/// Whether a slot has a value, and since when.
pub enum Filled {
    /// It had one already, and has read nothing.
    Before,
    /// It was empty.
    Now,
    /// The source gave it none.
    NotYet,
}

/// What an expansion gets for one field: its type, or a [`Maybe`] of that.
pub trait Value: Sized {
    /// Fills `slot`, if that is empty.
    fn fill<'de, A: MapAccess<'de>>(
        slot: &mut Option<Self>,
        source: Source<'_, A>,
    ) -> Result<Filled, A::Error>;
}

impl<T: DeserializeOwned> Value for T {
    #[inline]
    #[allow(clippy::question_mark, reason = "it is slow to compile")]
    fn fill<'de, A: MapAccess<'de>>(
        slot: &mut Option<T>,
        source: Source<'_, A>,
    ) -> Result<Filled, A::Error> {
        let None = slot else {
            return Ok(Filled::Before);
        };
        let value = match source {
            Source::Map(map) => match map.next_value_seed(PhantomData) {
                Ok(value) => value,
                Err(error) => return Err(error),
            },
            Source::Type => match T::deserialize(Nothing) {
                Ok(implied) => implied,
                Err(No) => return Ok(Filled::NotYet),
            },
            Source::Expansion => return Ok(Filled::NotYet),
        };
        *slot = Some(value);
        Ok(Filled::Now)
    }
}

/// The value of a field that may be absent.
pub struct Maybe<T>(pub Option<T>);

impl<T: DeserializeOwned> Value for Maybe<T> {
    #[inline]
    fn fill<'de, A: MapAccess<'de>>(
        slot: &mut Option<Self>,
        source: Source<'_, A>,
    ) -> Result<Filled, A::Error> {
        // Whatever the source gives, `take` must find a `Maybe` here.
        let Self(value) = slot.get_or_insert(Self(None));
        T::fill(value, source)
    }
}

/// A tuple of [`Value`]s, or a [`Chain`] of tuples.
pub trait Values {
    /// A slot for each.
    type Slots;
    /// Before any key is read.
    const EMPTY: Self::Slots;

    /// Fills one slot, if that is empty.
    fn fill<'de, A: MapAccess<'de>>(
        slots: &mut Self::Slots,
        index: usize,
        source: Source<'_, A>,
    ) -> Result<Filled, A::Error>;

    /// The values, once no slot is empty.
    fn take(slots: Self::Slots) -> Self;
}

macro_rules! values {
    ($($index:tt $ty:ident,)*) => {
        impl<$($ty: Value,)*> Values for ($($ty,)*) {
            type Slots = ($(Option<$ty>,)*);
            const EMPTY: Self::Slots = ($(None::<$ty>,)*);

            #[inline]
            fn fill<'de, A: MapAccess<'de>>(
                slots: &mut Self::Slots,
                index: usize,
                source: Source<'_, A>,
            ) -> Result<Filled, A::Error> {
                match index {
                    $($index => $ty::fill(&mut slots.$index, source),)*
                    _ => Ok(Filled::NotYet),
                }
            }

            #[inline]
            #[allow(non_snake_case, reason = "each value is named as its type is")]
            fn take(slots: Self::Slots) -> Self {
                match slots {
                    ($(Some($ty),)*) => ($($ty,)*),
                    // With `_`, rustc would write code to drop each slot by itself.
                    _whole => unfilled(),
                }
            }
        }
    };
}
for_each_tuple!(values);

/// Those of a struct with no fields.
impl Values for () {
    type Slots = ();
    const EMPTY: () = ();

    fn fill<'de, A: MapAccess<'de>>(
        (): &mut (),
        _: usize,
        _: Source<'_, A>,
    ) -> Result<Filled, A::Error> {
        Ok(Filled::NotYet)
    }

    fn take((): ()) {}
}

impl<First: Values, Rest: Values> Values for Chain<First, Rest> {
    type Slots = (First::Slots, Rest::Slots);
    const EMPTY: Self::Slots = (First::EMPTY, Rest::EMPTY);

    #[inline]
    fn fill<'de, A: MapAccess<'de>>(
        (first, rest): &mut Self::Slots,
        index: usize,
        source: Source<'_, A>,
    ) -> Result<Filled, A::Error> {
        match index.checked_sub(TUPLE_LENGTH) {
            None => First::fill(first, index, source),
            Some(index) => Rest::fill(rest, index, source),
        }
    }

    #[inline]
    fn take((first, rest): Self::Slots) -> Self {
        Self(First::take(first), Rest::take(rest))
    }
}

#[cold]
fn unfilled() -> ! {
    unreachable!("reading fails when a required field is absent")
}
