//! [`DeepClone`] for std's and serde_json's types.
//!
//! `deep_clone_into` copies element into element wherever the target has one, so that strings and
//! lists keep their allocations.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, LinkedList, VecDeque};
use std::hash::{BuildHasher, Hash};
use std::marker::PhantomData;
use std::rc::Rc;
use std::sync::Arc;
use std::{ffi, net, num, path, time};

use super::definition::{DeepClone, by_clone};

by_clone! {
    (), bool, char, f32, f64,
    i8, i16, i32, i64, i128, isize,
    u8, u16, u32, u64, u128, usize,
    num::NonZeroI8, num::NonZeroI16, num::NonZeroI32, num::NonZeroI64, num::NonZeroIsize,
    num::NonZeroU8, num::NonZeroU16, num::NonZeroU32, num::NonZeroU64, num::NonZeroUsize,
    String, Box<str>, &'static str, Cow<'static, str>, path::PathBuf, ffi::OsString,
    time::Duration, time::Instant, time::SystemTime,
    net::IpAddr, net::Ipv4Addr, net::Ipv6Addr,
    net::SocketAddr, net::SocketAddrV4, net::SocketAddrV6,
    serde_json::Value, serde_json::Number, serde_json::Map<String, serde_json::Value>,
}

impl<T: ?Sized> DeepClone for PhantomData<T> {
    fn deep_clone(&self) -> Self {
        Self
    }
}

impl<T: DeepClone> DeepClone for Option<T> {
    const __CLONE_IS_DEEP: bool = T::__CLONE_IS_DEEP;

    #[inline]
    fn deep_clone(&self) -> Self {
        self.as_ref().map(T::deep_clone)
    }

    #[inline]
    fn deep_clone_into(&self, target: &mut Self) {
        match (self, target) {
            (Some(source), Some(target)) => source.deep_clone_into(target),
            (source, target) => *target = source.deep_clone(),
        }
    }
}

impl<T: DeepClone> DeepClone for Box<T> {
    fn deep_clone(&self) -> Self {
        Box::new(T::deep_clone(self))
    }

    fn deep_clone_into(&self, target: &mut Self) {
        T::deep_clone_into(self, target);
    }
}

impl<T: DeepClone> DeepClone for Box<[T]> {
    fn deep_clone(&self) -> Self {
        self.iter().map(T::deep_clone).collect()
    }
}

macro_rules! shared_pointers {
    ($($pointer:ident)*) => {$(
        impl<T: DeepClone> DeepClone for $pointer<T> {
            fn deep_clone(&self) -> Self {
                Self::new(T::deep_clone(self))
            }

            fn deep_clone_into(&self, target: &mut Self) {
                // The allocation is reused only if nobody else can see it change.
                match Self::get_mut(target) {
                    Some(target) => T::deep_clone_into(self, target),
                    None => *target = DeepClone::deep_clone(self),
                }
            }
        }

        impl<T: DeepClone> DeepClone for $pointer<[T]> {
            fn deep_clone(&self) -> Self {
                self.iter().map(T::deep_clone).collect()
            }
        }

        impl DeepClone for $pointer<str> {
            fn deep_clone(&self) -> Self {
                Self::from(&**self)
            }
        }
    )*};
}
shared_pointers!(Arc Rc);

macro_rules! sequences {
    ($($sequence:ident)*) => {$(
        impl<T: DeepClone> DeepClone for $sequence<T> {
            const __CLONE_IS_DEEP: bool = T::__CLONE_IS_DEEP;

            fn deep_clone(&self) -> Self {
                self.iter().map(T::deep_clone).collect()
            }

            fn deep_clone_into(&self, target: &mut Self) {
                target.truncate(self.len());
                for (source, target) in self.iter().zip(target.iter_mut()) {
                    source.deep_clone_into(target);
                }
                let reused = target.len();
                target.extend(self.iter().skip(reused).map(T::deep_clone));
            }
        }
    )*};
}
sequences!(Vec VecDeque);

impl<T: DeepClone> DeepClone for LinkedList<T> {
    fn deep_clone(&self) -> Self {
        self.iter().map(T::deep_clone).collect()
    }
}

impl<T: DeepClone, const N: usize> DeepClone for [T; N] {
    fn deep_clone(&self) -> Self {
        self.each_ref().map(T::deep_clone)
    }

    fn deep_clone_into(&self, target: &mut Self) {
        for (source, target) in self.iter().zip(target) {
            source.deep_clone_into(target);
        }
    }
}

impl<T: DeepClone + Clone + Ord> DeepClone for BTreeSet<T> {
    fn deep_clone(&self) -> Self {
        if T::__CLONE_IS_DEEP {
            self.clone()
        } else {
            self.iter().map(T::deep_clone).collect()
        }
    }

    fn deep_clone_into(&self, target: &mut Self) {
        let is_a_copy_already = T::__CLONE_IS_DEEP && self == target;
        if !is_a_copy_already {
            *target = self.deep_clone();
        }
    }
}

impl<T: DeepClone + Eq + Hash, S: BuildHasher + Clone> DeepClone for HashSet<T, S> {
    fn deep_clone(&self) -> Self {
        let mut copy = Self::with_capacity_and_hasher(self.len(), self.hasher().clone());
        self.deep_clone_into(&mut copy);
        copy
    }

    fn deep_clone_into(&self, target: &mut Self) {
        target.clear();
        target.extend(self.iter().map(T::deep_clone));
    }
}

impl<K: DeepClone + Clone + Ord, V: DeepClone + Clone> DeepClone for BTreeMap<K, V> {
    const __CLONE_IS_DEEP: bool = K::__CLONE_IS_DEEP && V::__CLONE_IS_DEEP;

    fn deep_clone(&self) -> Self {
        if Self::__CLONE_IS_DEEP {
            return self.clone();
        }
        self.iter().map(deep_clone_entry).collect()
    }

    fn deep_clone_into(&self, target: &mut Self) {
        // An equal key is kept only if it can't be sharing anything with the source's.
        if !K::__CLONE_IS_DEEP || self.len() != target.len() {
            *target = self.deep_clone();
            return;
        }
        for ((key, value), (target_key, target_value)) in self.iter().zip(target.iter_mut()) {
            if key != target_key {
                *target = self.deep_clone();
                return;
            }
            value.deep_clone_into(target_value);
        }
    }
}

impl<K: DeepClone + Eq + Hash, V: DeepClone, S: BuildHasher + Clone> DeepClone
    for HashMap<K, V, S>
{
    fn deep_clone(&self) -> Self {
        let mut copy = Self::with_capacity_and_hasher(self.len(), self.hasher().clone());
        copy.extend(self.iter().map(deep_clone_entry));
        copy
    }

    fn deep_clone_into(&self, target: &mut Self) {
        target.retain(|key, _| K::__CLONE_IS_DEEP && self.contains_key(key));
        for (key, value) in self {
            if let Some(target_value) = target.get_mut(key) {
                value.deep_clone_into(target_value);
            } else {
                target.insert(key.deep_clone(), value.deep_clone());
            }
        }
    }
}

#[inline]
fn deep_clone_entry<K: DeepClone, V: DeepClone>((key, value): (&K, &V)) -> (K, V) {
    (key.deep_clone(), value.deep_clone())
}

macro_rules! tuples {
    ($(($($ty:ident $index:tt),*))*) => {$(
        impl<$($ty: DeepClone),*> DeepClone for ($($ty,)*) {
            fn deep_clone(&self) -> Self {
                ($(self.$index.deep_clone(),)*)
            }

            fn deep_clone_into(&self, target: &mut Self) {
                $(self.$index.deep_clone_into(&mut target.$index);)*
            }
        }
    )*};
}
tuples!((A 0) (A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3));
