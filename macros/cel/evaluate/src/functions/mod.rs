//! What each function and operator computes, in libraries by subject.
//!
//! A value of type `dyn` can reach any function, so a call is resolved by its name and its values.
//! Each library's `call` gives `None` for a call that is not its own.

mod arithmetic;
mod extensions;
pub(super) mod formats;
pub(super) mod lists;
mod measures;
mod net;
mod older;
pub(super) mod operators;
pub(super) mod patterns;
mod strings;
mod template;
mod times;

use crdsmith_rules::Kubernetes;

use super::error::{Outcome, no_overload};
use super::value::Value;

type Library = fn(&str, &[Value]) -> Outcome<Option<Value>>;

const LIBRARIES: [Library; 11] = [
    operators::call,
    times::call,
    lists::call,
    extensions::call,
    strings::call,
    formats::call,
    measures::call_quantity,
    measures::call_semver,
    net::call_url,
    net::call_ip,
    net::call_cidr,
];

/// The result of the first library that takes the call.
pub(super) fn call(kubernetes: Kubernetes, name: &str, args: &[Value]) -> Outcome<Value> {
    if let Some(result) = older::call(kubernetes, name, args)? {
        return Ok(result);
    }
    for library in LIBRARIES {
        if let Some(result) = library(name, args)? {
            return Ok(result);
        }
    }
    Err(no_overload())
}
