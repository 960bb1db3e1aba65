//! How expansions learn about a field's type, which the macro sees only as tokens.
//!
//! An inherent item wins over a trait's where its bounds hold, and a method on `T` wins over one on `&T`. Both work
//! through aliases, and neither can be fooled by a user's own `Option`.
#![allow(missing_docs, reason = "only generated code sees these items")]

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::Arc;

use schemars::JsonSchema;

use crate::deep_clone::DeepClone;
use crdsmith_schema::shape::{HasShape, Ref, Shape};

/// `Probe::<T>::SHAPE` is the shape of a type with one, or else its `JsonSchema`.
pub struct Probe<T>(PhantomData<T>);

impl<T: HasShape> Probe<T> {
    pub const SHAPE: Ref = T::SHAPE;
    /// For a type that needs no schema: its shape if it happens to have one.
    pub const SHAPE_IF_ANY: Ref = T::SHAPE;
}

impl<T> Probe<Option<T>> {
    pub const IS_OPTION: bool = true;
}

pub trait ForeignShape {
    const SHAPE: Ref;
}

impl<T: JsonSchema> ForeignShape for Probe<T> {
    const SHAPE: Ref = Ref::new(&Shape::Foreign(
        crdsmith_schema::build::foreign::describe::<T>,
        "",
    ));
}

pub trait AnyType {
    const SHAPE_IF_ANY: Ref = Ref::UNKNOWN;
    const IS_OPTION: bool = false;
}

impl<T> AnyType for Probe<T> {}

/// A field's value. `Of(&field).copy()` is the best copy that its type allows.
pub struct Of<'a, T>(pub &'a T);

impl<T: DeepClone> Of<'_, T> {
    #[inline]
    pub fn copy(self) -> T {
        self.0.deep_clone()
    }

    #[inline]
    pub fn copy_into(self, target: &mut T) {
        self.0.deep_clone_into(target);
    }
}

/// Second best: an `Arc` around a foreign type is still copied through.
pub trait CopyThrough<T> {
    fn copy(self) -> T;
    fn copy_into(self, target: &mut T)
    where
        Self: Sized,
    {
        *target = self.copy();
    }
}

macro_rules! copy_through {
    ($($ty:ty, |$value:ident| $copy:expr;)*) => {$(
        impl<T: Trusted> CopyThrough<$ty> for Of<'_, $ty> {
            fn copy(self) -> $ty {
                let $value = self.0;
                $copy
            }
        }
    )*};
}

copy_through! {
    Arc<T>, |arc| fresh(arc);
    Option<Arc<T>>, |option| option.as_ref().map(fresh);
    Vec<Arc<T>>, |list| list.iter().map(fresh).collect();
    Option<Vec<Arc<T>>>, |option| option.as_ref().map(|list| list.iter().map(fresh).collect());
    BTreeMap<String, Arc<T>>, |map| map.iter().map(|(key, arc)| (key.clone(), fresh(arc))).collect();
}

fn fresh<T: Clone>(arc: &Arc<T>) -> Arc<T> {
    Arc::new(T::clone(arc))
}

/// A foreign type whose `Clone` we take to share nothing.
#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be deep-cloned",
    label = "needs `DeepClone`, or else `JsonSchema` and `Clone`",
    note = "add `#[custom_resource]` or `#[derive(crdsmith::DeepClone)]` to a type of your own",
    note = "locks, cells and atomics are shared mutable state: keep them outside the resource"
)]
pub trait Trusted: Clone {}

#[diagnostic::do_not_recommend]
impl<T: JsonSchema + Clone> Trusted for T {}

/// The last resort. The bounds are on the methods so that a type with neither trait gets the message above.
pub trait CopyOnTrust<T> {
    fn copy(self) -> T
    where
        T: Trusted;
    fn copy_into(self, target: &mut T)
    where
        T: Trusted;
}

impl<T> CopyOnTrust<T> for &Of<'_, T> {
    fn copy(self) -> T
    where
        T: Trusted,
    {
        self.0.clone()
    }

    fn copy_into(self, target: &mut T)
    where
        T: Trusted,
    {
        target.clone_from(self.0);
    }
}
