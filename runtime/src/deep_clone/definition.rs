//! The trait, and a short way to implement it.

/// A copy that shares nothing with its source, not even what is behind an `Arc`.
///
/// `#[custom_resource]` implements it, and so does `#[derive(DeepClone)]`, for other types. Locks,
/// cells and atomics lack it, so state that two copies could both change is a compile error. A
/// field whose type has only `JsonSchema` and `Clone` is copied with `Clone`, on trust.
///
/// ```
/// use std::sync::Arc;
///
/// use crdsmith::DeepClone;
///
/// let source = vec![Arc::new("a".to_owned())];
/// let copy = source.deep_clone();
/// assert!(!Arc::ptr_eq(&source[0], &copy[0]));
///
/// // A copy into a value that is there reuses its allocations.
/// let mut target = Vec::with_capacity(64);
/// source.deep_clone_into(&mut target);
/// assert_eq!(target, source);
/// assert!(target.capacity() >= 64);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be deep-cloned",
    label = "needs `DeepClone`, or else `JsonSchema` and `Clone`",
    note = "add `#[custom_resource]` or `#[derive(crdsmith::DeepClone)]` to a type of your own",
    note = "locks, cells and atomics are shared mutable state: keep them outside the resource"
)]
pub trait DeepClone: Sized {
    /// Makes the copy.
    #[must_use]
    fn deep_clone(&self) -> Self;

    /// Makes `target` the copy, reusing its allocations.
    fn deep_clone_into(&self, target: &mut Self) {
        *target = self.deep_clone();
    }

    /// `Clone` shares nothing either, so a map of this type may be cloned whole, which is faster
    /// than rebuilding it.
    #[doc(hidden)]
    const __CLONE_IS_DEEP: bool = false;
}

/// Implements [`DeepClone`] for types whose `Clone` shares nothing. The trait must be in scope.
macro_rules! by_clone {
    ($($ty:ty),* $(,)?) => {
        $(impl DeepClone for $ty {
            const __CLONE_IS_DEEP: bool = true;

            #[inline]
            fn deep_clone(&self) -> Self {
                Clone::clone(self)
            }

            #[inline]
            fn deep_clone_into(&self, target: &mut Self) {
                Clone::clone_from(target, self);
            }
        })*
    };
}
pub(super) use by_clone;
