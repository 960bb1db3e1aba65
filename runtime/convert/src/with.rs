//! Calls the two functions of a `convert(with = ..)` module on JSON.

use std::borrow::Borrow;
use std::fmt::Display;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::identity::same;
use crdsmith_schema::with::{Fault, Side, Task, With};

/// A function from `A` to `B`. `How` tells apart the ways to take `A`, and holds the error's type.
#[diagnostic::on_unimplemented(
    message = "this function of the `with` module does not convert `{A}` to `{B}`",
    note = "write `fn to_hub(value: &Own) -> Result<Hubs, E>` and `fn from_hub(value: &Hubs) -> Result<Own, E>`",
    note = "`Own` and `Hubs` are the two fields' whole types, and `E` is anything with `Display`"
)]
pub trait Function<A, B, How> {
    fn call(&self, value: A) -> Result<B, String>;
}

impl<A, B, E: Display, F: Fn(A) -> Result<B, E>> Function<A, B, (E,)> for F {
    fn call(&self, value: A) -> Result<B, String> {
        self(value).map_err(|error| error.to_string())
    }
}

impl<A: Borrow<Q>, Q: ?Sized, B, E: Display, F: Fn(&Q) -> Result<B, E>> Function<A, B, (E, Box<Q>)>
    for F
{
    fn call(&self, value: A) -> Result<B, String> {
        self(value.borrow()).map_err(|error| error.to_string())
    }
}

/// `_field` is never called: it makes `H` the type of the hub's field.
pub fn call<Hub, S, H, Up, Down>(
    _field: fn(&Hub, &S) -> Option<std::marker::PhantomData<H>>,
    to_hub: impl Function<S, H, Up>,
    from_hub: impl Function<H, S, Down>,
    (side, task, value): (Side, Task, &Value),
) -> Result<Value, Fault>
where
    S: Serialize + DeserializeOwned,
    H: Serialize + DeserializeOwned,
{
    match side {
        Side::Spoke => apply(&to_hub, task, value),
        Side::Hub => apply(&from_hub, task, value),
    }
}

pub fn type_of<T>(_: &T) -> Option<std::marker::PhantomData<T>> {
    None
}

fn apply<A, B, How>(
    function: &impl Function<A, B, How>,
    task: Task,
    value: &Value,
) -> Result<Value, Fault>
where
    A: Serialize + DeserializeOwned,
    B: Serialize,
{
    let fault = |error: serde_json::Error| match error.to_string() {
        text if text.starts_with("missing field") => Fault::Incomplete,
        text => Fault::Failed(text),
    };
    let decoded = A::deserialize(value).map_err(fault)?;
    let encoded = match task {
        Task::Convert => serde_json::to_value(function.call(decoded).map_err(Fault::Failed)?),
        Task::Rewrite => serde_json::to_value(decoded),
    };
    encoded.map_err(|error| Fault::Failed(error.to_string()))
}

/// Whether `value`, as its Rust type reads it, is `written`.
pub(crate) fn means(with: With, side: Side, value: &Value, written: &Value) -> bool {
    same(value, written)
        || with(side, Task::Rewrite, value).is_ok_and(|value| same(&value, written))
}
