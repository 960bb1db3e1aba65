//! How expansions learn about a field's type, which the macro sees only as tokens.
//!
//! An inherent item wins over a trait's where its bounds hold, and a method on `T` wins over one on
//! `&T`, which wins over one on `&mut T`. So the best answer is an inherent item here, and each
//! fallback is a trait's item of the same name. This works through aliases, and can't be fooled by a
//! user's own `Option`.

use std::marker::PhantomData;
use std::ops::Deref;

use crdsmith_rules::presence::IS_OPTION;
use crdsmith_schema::shape::{Fill, HasShape, Ref, Shape};
use crdsmith_schema::value::encode;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::deep_clone::DeepClone;
use crate::deep_clone::foreign::{Behind, Foreign, Trusted, Unshare};

/// Questions about a type. `Probe::<T>::SHAPE` is its shape, or else its `JsonSchema`.
pub struct Probe<T>(PhantomData<T>);

impl<T: HasShape> Probe<T> {
    /// The shape of a type that has one.
    pub const SHAPE: Ref = T::SHAPE;
    /// The same, for [`Ref::unless`].
    pub const OWN_SHAPE: Option<Ref> = Some(T::SHAPE);
    /// For a type that needs no schema: its shape if it happens to have one.
    pub const SHAPE_IF_ANY: Ref = T::SHAPE;
    /// Its `Default`, where no bound says that it has one.
    pub const DEFAULT_BY_SHAPE: Option<Fill> = T::DEFAULT;
}

impl<T: JsonSchema> Probe<T> {
    /// The shape that its `JsonSchema` gives it, should it have none of its own.
    pub const FOREIGN_SHAPE: Ref = <Self as ForeignShape>::SHAPE;
}

impl<T: Default + Serialize> Probe<T> {
    /// Its `Default`.
    pub const DEFAULT: Option<Fill> = Some(|| encode(&T::default()));
}

impl<T> Probe<Option<T>> {
    /// What a packed field of this type has.
    pub const OPTION_BIT: u8 = IS_OPTION;
}

/// The fallback for a type with no shape.
pub trait ForeignShape {
    /// A shape that is opaque until its `JsonSchema` is asked, at run time.
    const SHAPE: Ref;
}

impl<T: JsonSchema> ForeignShape for Probe<T> {
    const SHAPE: Ref = Ref::new(&Shape::Foreign(
        crdsmith_schema::build::foreign::describe::<T>,
        "",
    ));
}

/// The fallbacks that fit every type.
pub trait AnyType {
    /// It has no shape.
    const SHAPE_IF_ANY: Ref = Ref::UNKNOWN;
    /// Nor one of its own.
    const OWN_SHAPE: Option<Ref> = None;
    /// Nor a `JsonSchema`.
    const FOREIGN_SHAPE: Ref = Ref::UNKNOWN;
    /// It is no `Option`.
    const OPTION_BIT: u8 = 0;
    /// It has no `Default` that can be seen.
    const DEFAULT: Option<Fill> = None;
    /// Nor has it a shape to tell of one.
    const DEFAULT_BY_SHAPE: Option<Fill> = None;
}

impl<T> AnyType for Probe<T> {}

/// The body of a fallback for a `T` that a check has refused. Should a program reach it all the
/// same, that is a compile error too.
pub const fn unreached<T, Output>() -> Output {
    // A failure that did not depend on `T` would stop an optimised build of this very crate.
    const {
        assert!(
            size_of::<T>() == usize::MAX,
            "a field's type lacks `Clone`, `Default`, `DeepClone` or one of serde's traits"
        );
    }
    unreachable!()
}

/// A field's value. `Of(&field).copy()` is the best copy that its type allows.
pub struct Of<'a, T>(pub &'a T);

impl<T: Serialize> Of<'_, T> {
    /// Its JSON.
    pub fn json(self) -> serde_json::Result<Value> {
        encode(self.0)
    }

    /// The same, but with each `f32` as the `f64` that it widens to.
    pub fn widened_json(self) -> serde_json::Result<Value> {
        serde_json::to_value(self.0)
    }
}

/// Stands in for a value that a shape has no way to ask Rust for.
pub fn unseen() -> serde_json::Result<Value> {
    Err(serde::ser::Error::custom("it can't be seen from here"))
}

/// The fallback for a type that only a hand-written impl of its holder can write.
pub trait Unencodable: Sized {
    /// An error.
    fn json(self) -> serde_json::Result<Value> {
        unseen()
    }

    /// The same error.
    fn widened_json(self) -> serde_json::Result<Value> {
        unseen()
    }
}

impl<T> Unencodable for Of<'_, T> {}

impl<T: DeepClone> Of<'_, T> {
    /// The best copy: a deep clone.
    #[inline]
    pub fn copy(self) -> T {
        self.0.deep_clone()
    }

    /// Makes `target` that copy.
    #[inline]
    pub fn copy_into(self, target: &mut T) {
        self.0.deep_clone_into(target);
    }

    /// What must have `DeepClone` for there to be a copy: nothing more.
    #[inline]
    pub fn uncopied(self) -> &'static () {
        &()
    }

    /// The same copy, for a holder that makes do with `Clone`.
    #[inline]
    pub fn copy_or_clone(self) -> T {
        self.0.deep_clone()
    }
}

/// What `copy_or_clone` does for any other type.
pub trait JustClone<T> {
    /// A plain clone.
    fn copy_or_clone(self) -> T;
}

impl<T: Clone> JustClone<T> for Of<'_, T> {
    fn copy_or_clone(self) -> T {
        self.0.clone()
    }
}

/// Second best, for an `Arc` of a foreign type that is itself behind an `Arc`.
pub trait CopyThroughTwo<T>: Sized {
    /// A copy with `Arc`s of its own.
    fn copy(self) -> T;

    /// Makes `target` that copy.
    fn copy_into(self, target: &mut T) {
        *target = self.copy();
    }

    /// Nothing is left without a copy.
    fn uncopied(self) -> &'static () {
        &()
    }
}

impl<T: Unshare<Behind<Foreign>>> CopyThroughTwo<T> for Of<'_, T> {
    fn copy(self) -> T {
        self.0.unshared()
    }
}

/// Third best, for an `Arc` of a foreign type in any of std's containers.
pub trait CopyThrough<T>: Sized {
    /// A copy with `Arc`s of its own.
    fn copy(self) -> T;

    /// Makes `target` that copy.
    fn copy_into(self, target: &mut T) {
        *target = self.copy();
    }

    /// Nothing is left without a copy.
    fn uncopied(self) -> &'static () {
        &()
    }
}

impl<T: Unshare<Foreign>> CopyThrough<T> for &Of<'_, T> {
    fn copy(self) -> T {
        self.0.unshared()
    }
}

/// The last resort.
pub trait CopyOnTrust<T>: Sized {
    /// A plain clone.
    fn copy(self) -> T;

    /// Makes `target` that clone.
    fn copy_into(self, target: &mut T);

    /// Nothing is left without a copy.
    fn uncopied(self) -> &'static () {
        &()
    }
}

impl<T: Trusted> CopyOnTrust<T> for &mut Of<'_, T> {
    fn copy(self) -> T {
        self.0.clone()
    }

    fn copy_into(self, target: &mut T) {
        target.clone_from(self.0);
    }
}

/// What [`Of`] leads to when none of its own methods applies. A check has refused such a type, so
/// these only keep rustc from saying so again.
pub struct NoCopy<T>(PhantomData<T>);

impl<T> Deref for Of<'_, T> {
    type Target = NoCopy<T>;

    fn deref(&self) -> &NoCopy<T> {
        &NoCopy(PhantomData)
    }
}

impl<T> NoCopy<T> {
    /// There is none.
    pub fn copy(&self) -> T {
        unreached::<T, _>()
    }

    /// Nor is there this.
    pub fn copy_into(&self, _: &mut T) {
        unreached::<T, _>()
    }

    /// The value, of which the expansion then asks `DeepClone`, to get that trait's error.
    pub fn uncopied(&self) -> &T {
        unreached::<T, _>()
    }
}
