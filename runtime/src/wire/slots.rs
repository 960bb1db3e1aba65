//! Where a plain struct's values wait while its keys are read: an `Option` for each.
//!
//! A debug build compiles all of this again for each struct, with each generic function that it
//! calls. So patterns stand in for `Option`'s methods and for `?`.

use std::marker::PhantomData;

use serde::de::{DeserializeOwned, Error, MapAccess};

use super::none::Nothing;
use super::table::for_each_tuple;

/// One slot, or a tuple of them. The last member of a tuple may be another tuple.
pub trait Slots {
    /// Before any key is read.
    const EMPTY: Self;

    /// Decodes the map's next value into a slot. `name` is for the error if that is filled already.
    fn read<'de, A: MapAccess<'de>>(
        &mut self,
        index: usize,
        map: &mut A,
        name: &'static str,
    ) -> Result<(), A::Error>;

    /// Fills an empty slot with what its type implies, and tells whether it is now filled.
    fn settle(&mut self, index: usize) -> bool;
}

impl<T: DeserializeOwned> Slots for Option<T> {
    const EMPTY: Self = None;

    #[inline]
    fn read<'de, A: MapAccess<'de>>(
        &mut self,
        _: usize,
        map: &mut A,
        name: &'static str,
    ) -> Result<(), A::Error> {
        let None = self else {
            return Err(A::Error::duplicate_field(name));
        };
        match map.next_value_seed(PhantomData) {
            Ok(value) => *self = Some(value),
            Err(error) => return Err(error),
        }
        Ok(())
    }

    #[inline]
    fn settle(&mut self, _: usize) -> bool {
        let None = self else {
            return true;
        };
        let Ok(implied) = T::deserialize(Nothing) else {
            return false;
        };
        *self = Some(implied);
        true
    }
}

/// Those of a struct with no fields, which no index names.
impl Slots for () {
    const EMPTY: Self = ();

    fn read<'de, A: MapAccess<'de>>(
        &mut self,
        _: usize,
        _: &mut A,
        _: &str,
    ) -> Result<(), A::Error> {
        unreachable!("there is no slot")
    }

    fn settle(&mut self, _: usize) -> bool {
        unreachable!("there is no slot")
    }
}

macro_rules! slots {
    ([$($index:tt $ty:ident,)*] $last_index:tt $last:ident) => {
        impl<$($ty: Slots,)* $last: Slots> Slots for ($($ty,)* $last,) {
            const EMPTY: Self = ($($ty::EMPTY,)* $last::EMPTY,);

            #[inline]
            fn read<'de, A: MapAccess<'de>>(
                &mut self,
                index: usize,
                map: &mut A,
                name: &'static str,
            ) -> Result<(), A::Error> {
                match index {
                    $($index => self.$index.read(0, map, name),)*
                    _ => self.$last_index.read(index - $last_index, map, name),
                }
            }

            #[inline]
            fn settle(&mut self, index: usize) -> bool {
                match index {
                    $($index => self.$index.settle(0),)*
                    _ => self.$last_index.settle(index - $last_index),
                }
            }
        }
    };
}
for_each_tuple!(slots);

/// What an expansion does with a required slot that is empty.
#[cold]
pub fn unfilled() -> ! {
    unreachable!("reading fails when a required field is absent")
}
