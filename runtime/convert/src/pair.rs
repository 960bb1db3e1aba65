//! Something that a spoke and its hub each have one of.

use std::ops::{Index, IndexMut};

use crdsmith_schema::with::Side;

/// Code that serves both directions indexes it by a [`Side`].
#[derive(Clone, Copy, Default)]
pub(crate) struct Pair<T> {
    pub(crate) spoke: T,
    pub(crate) hub: T,
}

impl<T> Pair<T> {
    pub(crate) fn new(spoke: T, hub: T) -> Self {
        Self { spoke, hub }
    }

    pub(crate) fn from_fn(mut make: impl FnMut(Side) -> T) -> Self {
        Self::new(make(Side::Spoke), make(Side::Hub))
    }

    pub(crate) fn map<U>(self, mut change: impl FnMut(T) -> U) -> Pair<U> {
        Pair::new(change(self.spoke), change(self.hub))
    }
}

impl<T: Copy> Pair<T> {
    /// `own` is that of `side`.
    pub(crate) const fn seen_from(side: Side, own: T, other: T) -> Self {
        let (spoke, hub) = match side {
            Side::Spoke => (own, other),
            Side::Hub => (other, own),
        };
        Self { spoke, hub }
    }

    /// Indexing, for `const` code.
    pub(crate) const fn get(self, side: Side) -> T {
        match side {
            Side::Spoke => self.spoke,
            Side::Hub => self.hub,
        }
    }
}

impl<T> Index<Side> for Pair<T> {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        match side {
            Side::Spoke => &self.spoke,
            Side::Hub => &self.hub,
        }
    }
}

impl<T> IndexMut<Side> for Pair<T> {
    fn index_mut(&mut self, side: Side) -> &mut T {
        match side {
            Side::Spoke => &mut self.spoke,
            Side::Hub => &mut self.hub,
        }
    }
}
