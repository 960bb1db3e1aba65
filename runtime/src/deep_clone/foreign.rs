//! Copies of a type that lacks `DeepClone`, and of the `Arc`s and containers around it.
//!
//! Rust can't tell a foreign type from a container of one, so [`Unshare`] is told how many `Arc`s
//! deep to go. Below those, `Clone` is trusted.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, LinkedList, VecDeque};
use std::hash::{BuildHasher, Hash};
use std::marker::PhantomData;
use std::rc::Rc;
use std::sync::Arc;

use schemars::JsonSchema;

use super::definition::DeepClone;

/// A foreign type whose `Clone` we take to share nothing.
pub trait Trusted: Clone {}

impl<T: JsonSchema + Clone> Trusted for T {}

/// The next `Arc` holds a type that is cloned on trust.
pub struct Foreign;

/// The next `Arc` holds something that is copied through to `Depth`.
pub struct Behind<Depth>(PhantomData<Depth>);

/// An `Arc`, or some of std's containers around one.
pub trait Unshare<Depth> {
    /// A copy with `Arc`s of its own.
    fn unshared(&self) -> Self;
}

macro_rules! pointers {
    ($($pointer:ident)*) => {$(
        impl<T: Trusted> Unshare<Foreign> for $pointer<T> {
            fn unshared(&self) -> Self {
                Self::new(T::clone(self))
            }
        }

        impl<T: Trusted> Unshare<Foreign> for $pointer<[T]> {
            fn unshared(&self) -> Self {
                self.iter().cloned().collect()
            }
        }

        impl<Depth, T: Unshare<Depth>> Unshare<Behind<Depth>> for $pointer<T> {
            fn unshared(&self) -> Self {
                Self::new(T::unshared(self))
            }
        }
    )*};
}
pointers!(Arc Rc);

/// Implements it for each row of `[generics] type`, which is collected from its items.
macro_rules! collections {
    ($([$($generics:tt)*] $ty:ty;)*) => {$(
        impl<Depth, T: Unshare<Depth> $($generics)*> Unshare<Depth> for $ty {
            fn unshared(&self) -> Self {
                self.iter().map(T::unshared).collect()
            }
        }
    )*};
}

collections! {
    [] Vec<T>;
    [] VecDeque<T>;
    [] LinkedList<T>;
    [] Box<[T]>;
    [+ Ord] BTreeSet<T>;
    [+ Eq + Hash, S: BuildHasher + Default] HashSet<T, S>;
}

impl<Depth, T: Unshare<Depth>> Unshare<Depth> for Option<T> {
    fn unshared(&self) -> Self {
        self.as_ref().map(T::unshared)
    }
}

impl<Depth, T: Unshare<Depth>> Unshare<Depth> for Box<T> {
    fn unshared(&self) -> Self {
        Self::new(T::unshared(self))
    }
}

impl<Depth, T: Unshare<Depth>, const N: usize> Unshare<Depth> for [T; N] {
    fn unshared(&self) -> Self {
        self.each_ref().map(T::unshared)
    }
}

impl<Depth, K: DeepClone + Ord, V: Unshare<Depth>> Unshare<Depth> for BTreeMap<K, V> {
    fn unshared(&self) -> Self {
        self.iter().map(unshared_entry).collect()
    }
}

impl<Depth, K, V, S> Unshare<Depth> for HashMap<K, V, S>
where
    K: DeepClone + Eq + Hash,
    V: Unshare<Depth>,
    S: BuildHasher + Default,
{
    fn unshared(&self) -> Self {
        self.iter().map(unshared_entry).collect()
    }
}

fn unshared_entry<Depth, K: DeepClone, V: Unshare<Depth>>((key, value): (&K, &V)) -> (K, V) {
    (key.deep_clone(), value.unshared())
}
