//! Takes random objects to each other version and back.

use std::fmt;

use crdsmith_schema::openapi::Schema;
use crdsmith_schema::value::apply_defaults_within;
use fastrand::Rng;
use serde_json::{Value, json};

use super::difference::first_difference;
use super::sample;
use super::version::Version;
use crate::walk::Destination;

/// Checks that no value is lost between any two versions of `K`'s kind.
///
/// For each version it makes `cases` objects from the schema, converts each to every other version
/// and back, and compares. It does so as the webhook does, with and without the values that Rust
/// leaves out, and again through the Rust types, as `TryFrom` does. The same `seed`
/// gives the same objects.
///
/// CEL rules are not run. Where a value has a `rule` and an `example`, only the example is used.
///
/// ```standalone_crate
/// use crdsmith::custom_resource;
/// use crdsmith::testing::check_round_trips;
/// use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
///
/// #[custom_resource(root, group = "example.com", version = "v2", storage_version)]
/// pub struct Backup {
///     pub metadata: ObjectMeta,
///     pub schedule: String,
///     pub retention_days: Option<i32>,
/// }
///
/// #[custom_resource(root, group = "example.com", version = "v1", kind = "Backup")]
/// #[cr(convert(hub = Backup, hub_only(retention_days)))]
/// pub struct OldBackup {
///     pub metadata: ObjectMeta,
///     #[cr(convert(rename = schedule))]
///     pub cron: String,
/// }
///
/// assert_eq!(check_round_trips::<Backup>(1, 100), Ok(()));
/// ```
///
/// # Errors
///
/// For the first object that changes, can't be converted, or can't be decoded in the other version.
/// Also when the kind has no `convert` markers, or no valid object can be made.
pub fn check_round_trips<K: kube::Resource<DynamicType = ()>>(
    seed: u64,
    cases: usize,
) -> Result<(), RoundTripError> {
    let kind = K::kind(&());
    let versions = Version::all_of(&K::group(&()), &kind);
    if versions.is_empty() {
        let message = format!("no linked version of {kind} has `convert(hub = ..)`");
        return Err(RoundTripError(message));
    }
    for &home in &versions {
        let schema = home.schema();
        let mut rng = Rng::with_seed(seed);
        for case in 0..cases {
            let subject = || format!("{kind} {} (seed {seed}, case {case})", home.api_version());
            let sample = sample_object(home, &schema, &kind, &mut rng)
                .map_err(|why| RoundTripError(format!("{}: {why}", subject())))?;
            check_sample(&sample, home, &versions)
                .map_err(|why| RoundTripError(format!("{}, {why}", subject())))?;
        }
    }
    Ok(())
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

/// One valid object, in three spellings.
struct Sample {
    /// As the server may store it, with or without each value that Rust would fill in.
    sent: Value,
    /// As its Rust type writes it.
    written: Value,
    /// As the server stores that.
    stored: Value,
}

fn sample_object(
    version: Version,
    schema: &Schema,
    kind: &str,
    rng: &mut Rng,
) -> Result<Sample, String> {
    let mut why = String::new();
    for _ in 0..sample::TRIES {
        let mut object = sample::value(schema, rng, "")?;
        apply_defaults_within(schema, &mut object, usize::MAX);
        object["apiVersion"] = version.api_version().into();
        object["kind"] = kind.into();
        object["metadata"] = json!({ "name": "sample" });
        match version.rewrite(&object) {
            Ok(written) => {
                let mut stored = written.clone();
                apply_defaults_within(schema, &mut stored, usize::MAX);
                return Ok(Sample {
                    sent: object,
                    written,
                    stored,
                });
            }
            Err(error) => {
                why = format!("the Rust type doesn't decode what its schema allows: {error}");
            }
        }
    }
    Err(why)
}

/// Takes a sample of the version `home` to each of the others and back, in each way.
fn check_sample(sample: &Sample, home: Version, versions: &[Version]) -> Result<(), String> {
    let ways = [
        Way {
            name: "the webhook",
            destination: Destination::Json,
            object: &sample.stored,
        },
        Way {
            name: "`TryFrom`",
            destination: Destination::RustType,
            object: &sample.written,
        },
        Way {
            name: "the webhook",
            destination: Destination::Json,
            object: &sample.sent,
        },
    ];
    for &away in versions {
        let version = away.api_version();
        if version == home.api_version() {
            continue;
        }
        for way in &ways {
            if let Err(why) = round_trip(way, &sample.written, home, away) {
                let Way { name, object, .. } = way;
                return Err(format!(
                    "to {version} and back by {name}: {why}\nobject: {object:#}"
                ));
            }
        }
    }
    Ok(())
}

/// An object, and how it travels.
struct Way<'a> {
    name: &'static str,
    destination: Destination,
    object: &'a Value,
}

/// `written` is what the object must come back as, once its Rust type has written it.
fn round_trip(way: &Way<'_>, written: &Value, home: Version, away: Version) -> Result<(), String> {
    let there = away
        .receive(way.object, way.destination)
        .map_err(|error| error.to_string())?;
    away.rewrite(&there)
        .map_err(|error| format!("that version doesn't decode it: {error}"))?;
    let back = home
        .receive(&there, way.destination)
        .map_err(|error| error.to_string())?;
    let mut back = home
        .rewrite(&back)
        .map_err(|error| format!("it no longer decodes: {error}"))?;
    // A version on the way may spell out a zero or a default, which is then kept. That loses
    // nothing.
    back["metadata"] = written["metadata"].clone();
    match first_difference(&home.comparable(written), &home.comparable(&back), "") {
        Some(difference) => Err(difference),
        None => Ok(()),
    }
}
