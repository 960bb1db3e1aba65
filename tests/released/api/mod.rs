//! The public Rust API. Most of it is pinned by compiling: nothing calls these functions.
//!
//! A generic function is called from one that has only the released bounds, so a tighter bound fails here.

#![allow(dead_code, clippy::type_complexity)]

/// Compiles only if the type meets the bounds.
macro_rules! implements {
    ($ty:ty: $($bounds:tt)+) => {
        const _: () = {
            const fn check<T: $($bounds)+>() {}
            check::<$ty>();
        };
    };
}

mod auto_traits;
mod caches;
mod context;
mod controller;
mod deep_clone;
mod envtest;
mod errors;
mod kubernetes_types;
mod lints;
mod manager;
mod objects;
mod reexports;
mod root;
mod spellings;
mod supplied;
mod webhook;

/// The auto traits that most types have.
trait Portable: Send + Sync + Unpin + 'static {}

impl<T: Send + Sync + Unpin + 'static> Portable for T {}

/// Pins the type of a value.
fn is<T>(_: T) {}

/// Pins the output of a future.
fn gives<T>(_: impl Future<Output = T>) {}

/// Pins the output of a future, and that it can go to another thread.
fn sends<T>(_: impl Future<Output = T> + Send) {}

/// Stands for an argument of this type.
fn any<T>() -> T {
    unreachable!("only compiled")
}
