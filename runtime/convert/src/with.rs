//! Calls the two functions of a `convert(with = ..)` module on JSON.
//!
//! The macro wraps [`call`] in a closure, which the field's shape stores as a `With`. So rustc
//! holds the functions to the types of the two fields, and the plan needs to know neither type.

use std::borrow::Borrow;
use std::fmt::Display;

use crdsmith_schema::value::encode;
use crdsmith_schema::with::{Fault as WithError, Side, Task};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// A function from `A` to `B`. `How` tells apart the ways to take `A`, and holds the error's type.
#[diagnostic::on_unimplemented(
    message = "this function of the `with` module does not convert `{A}` to `{B}`",
    note = "write `fn to_hub(value: &Own) -> Result<Hubs, E>` and \
            `fn from_hub(value: &Hubs) -> Result<Own, E>`",
    note = "`Own` and `Hubs` are the fields' whole types, or tuples of them, and `E` has `Display`"
)]
pub trait Function<A, B, How> {
    /// Calls it, and gives any error as text.
    fn call(&self, value: A) -> Result<B, String>;
}

/// By value.
impl<A, B, E, F> Function<A, B, (E,)> for F
where
    E: Display,
    F: Fn(A) -> Result<B, E>,
{
    fn call(&self, value: A) -> Result<B, String> {
        self(value).map_err(|error| error.to_string())
    }
}

/// By reference, to `A` or to what it borrows as, such as `str` for `String`.
impl<A, Q, B, E, F> Function<A, B, (E, Box<Q>)> for F
where
    A: Borrow<Q>,
    Q: ?Sized,
    E: Display,
    F: Fn(&Q) -> Result<B, E>,
{
    fn call(&self, value: A) -> Result<B, String> {
        self(value.borrow()).map_err(|error| error.to_string())
    }
}

/// Does `task` on a value of `side`. `_field` is never called: it makes `S` the type of the spoke's
/// field, and `H` that of the hub's.
///
/// # Errors
///
/// When the value doesn't decode, or the user's function fails.
pub fn call<Hub, S, H, Up, Down>(
    _field: fn(&Hub, &S) -> Option<H>,
    to_hub: impl Function<S, H, Up>,
    from_hub: impl Function<H, S, Down>,
    (side, task, value): (Side, Task, &Value),
) -> Result<Value, WithError>
where
    S: Serialize + DeserializeOwned,
    H: Serialize + DeserializeOwned,
{
    match side {
        Side::Spoke => apply(&to_hub, task, value),
        Side::Hub => apply(&from_hub, task, value),
    }
}

/// Names the type of one of the hub's fields for [`call`], since the macro can't see it.
pub fn like<T>(_: &T) -> Option<T> {
    None
}

/// A field on the way to one of the hub's, which may or may not be an `Option`.
pub struct Parent<'a, T>(pub &'a T);

impl<'a, T> Parent<'a, Option<T>> {
    /// The struct in it. Being inherent, this goes before [`PlainParent`].
    #[must_use]
    pub fn content(self) -> Option<&'a T> {
        self.0.as_ref()
    }
}

/// A [`Parent`] that is no `Option`.
pub trait PlainParent<'a, T> {
    /// The struct that it is.
    fn content(self) -> Option<&'a T>;
}

impl<'a, T> PlainParent<'a, T> for Parent<'a, T> {
    fn content(self) -> Option<&'a T> {
        Some(self.0)
    }
}

fn apply<A, B, How>(
    function: &impl Function<A, B, How>,
    task: Task,
    value: &Value,
) -> Result<Value, WithError>
where
    A: Serialize + DeserializeOwned,
    B: Serialize,
{
    let decoded = A::deserialize(value).map_err(|error| undecodable(&error))?;
    let encoded = match task {
        Task::Convert => {
            let converted = function.call(decoded).map_err(WithError::Failed)?;
            encode(&converted)
        }
        Task::Rewrite => encode(&decoded),
    };
    encoded.map_err(|error| WithError::Failed(error.to_string()))
}

/// Only its text tells that serde missed a field.
fn undecodable(error: &serde_json::Error) -> WithError {
    let text = error.to_string();
    if text.starts_with("missing field") {
        WithError::Incomplete
    } else {
        WithError::Failed(text)
    }
}
