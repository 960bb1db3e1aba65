//! Checks for your own tests.

mod sample;
mod text;

use std::fmt;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::{identity::same, version::Version};
use crdsmith_schema::openapi::Schema;

/// Checks that no value is lost between any two versions of `K`'s kind.
///
/// For each version it makes `cases` objects from the schema, converts each to every other version and back, and
/// compares. It does so as the webhook does, and again through the Rust types, as `TryFrom` does. The same `seed` gives
/// the same objects.
///
/// CEL rules are not run. Where a value has a `rule` and an `example`, only the example is used.
///
/// # Errors
///
/// For the first object that changes, can't be converted, or can't be decoded in the other version. Also when the kind
/// has no `convert` markers, or no valid object can be made.
pub fn check_round_trips<K: kube::Resource<DynamicType = ()>>(
    seed: u64,
    cases: usize,
) -> Result<(), RoundTripError> {
    let kind = K::kind(&());
    let versions = Version::all(&K::group(&()), &kind);
    if versions.is_empty() {
        return Err(RoundTripError(format!(
            "no linked version of {kind} has `convert(hub = ..)`"
        )));
    }
    for own in &versions {
        let (schema, mut rng) = (own.schema(), Rng::with_seed(seed));
        for case in 0..cases {
            let subject = || format!("{kind} {} (seed {seed}, case {case})", own.api_version());
            let object = object(own, &schema, &kind, &mut rng)
                .map_err(|why| RoundTripError(format!("{}: {why}", subject())))?;
            for other in versions
                .iter()
                .filter(|other| other.api_version() != own.api_version())
            {
                for (typed, way) in [(false, "the webhook"), (true, "`TryFrom`")] {
                    round_trip(&object, own, other, typed).map_err(|why| {
                        let other = other.api_version();
                        RoundTripError(format!(
                            "{}, to {other} and back by {way}: {why}\nobject: {object:#}",
                            subject()
                        ))
                    })?;
                }
            }
        }
    }
    Ok(())
}

/// A valid object, as its Rust type writes it.
fn object(version: &Version, schema: &Schema, kind: &str, rng: &mut Rng) -> Result<Value, String> {
    let mut why = String::new();
    for _ in 0..sample::TRIES {
        let mut object = sample::value(schema, rng, "")?;
        object["apiVersion"] = version.api_version().into();
        object["kind"] = kind.into();
        object["metadata"] = json!({ "name": "sample" });
        match version.rewrite(&object) {
            Ok(object) => return Ok(object),
            Err(error) => {
                why = format!("the Rust type doesn't decode what its schema allows: {error}")
            }
        }
    }
    Err(why)
}

fn round_trip(object: &Value, own: &Version, other: &Version, typed: bool) -> Result<(), String> {
    let there = other
        .receive(object, typed)
        .map_err(|error| error.to_string())?;
    other
        .rewrite(&there)
        .map_err(|error| format!("that version doesn't decode it: {error}"))?;
    let back = own
        .receive(&there, typed)
        .map_err(|error| error.to_string())?;
    let mut back = own
        .rewrite(&back)
        .map_err(|error| format!("it no longer decodes: {error}"))?;
    // A version on the way may spell out a zero or a default, which is then kept. That loses nothing.
    back["metadata"] = object["metadata"].clone();
    difference(object, &back, "").map_or(Ok(()), Err)
}

fn difference(before: &Value, after: &Value, path: &str) -> Option<String> {
    let inner = match (before, after) {
        _ if same(before, after) => return None,
        (Value::Object(a), Value::Object(b)) => a
            .keys()
            .chain(b.keys())
            .find_map(|key| difference(&before[key], &after[key], &format!("{path}.{key}"))),
        (Value::Array(a), Value::Array(b)) if a.len() == b.len() => {
            (0..a.len()).find_map(|at| difference(&a[at], &b[at], &format!("{path}[{at}]")))
        }
        _ => None,
    };
    inner.or_else(|| {
        Some(format!(
            "{} was {before}, and came back as {after}",
            path.trim_start_matches('.')
        ))
    })
}

/// What [`check_round_trips`] found. It names the versions, the field, the seed and the object.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct RoundTripError(String);

/// As `Display`, so that `unwrap` prints something readable.
impl fmt::Debug for RoundTripError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
