//! The answers of older servers, where a later release mended them.

use crdsmith_rules::Kubernetes;

use super::net::cidr;
use crate::error::{Outcome, failure};
use crate::value::Value;
use crdsmith_cel::SOUND_CONTAINS_CIDR;

/// Before it, a search that starts past the end of a string fails.
const FORGIVING_SEARCH: Kubernetes = Kubernetes::v1(32);

pub(super) fn call(kubernetes: Kubernetes, name: &str, args: &[Value]) -> Outcome<Option<Value>> {
    match (name, args) {
        ("containsCIDR", [Value::Cidr(range), other]) if kubernetes < SOUND_CONTAINS_CIDR => {
            let other = cidr(other)?;
            let begin_alike = range.masked().address == other.address;
            Ok(Some((begin_alike && range.covers(other)).into()))
        }
        ("indexOf" | "lastIndexOf", [text, part, from]) if kubernetes < FORGIVING_SEARCH => {
            let from = from.int()?;
            let is_past_the_end = from >= text.str()?.chars().count() as i64;
            if is_past_the_end && !part.str()?.is_empty() {
                return Err(failure(format!("index out of range: {from}")));
            }
            Ok(None)
        }
        _ => Ok(None),
    }
}
