//! A few fields of a kind, as a type of its own.

use std::borrow::Cow;
use std::marker::PhantomData;

use kube::Resource;
use kube::core::{ObjectMeta, TypeMeta};
use serde::{Deserialize, Serialize, Serializer};

/// The metadata of a `K`, and those of its other fields that `T` declares. It can be watched, read
/// and written as a `K` can.
///
/// What `T` lacks takes no room in a cache, and a value there that Rust can't decode, such as a time
/// in the year 9999, does no harm. The server still sends it.
///
/// ```
/// use crdsmith::controller::{Excerpt, Resource};
/// use k8s_openapi::api::batch::v1::Job;
/// use serde_json::json;
///
/// #[derive(Clone, Debug, serde::Deserialize, serde::Serialize)]
/// struct Outcome {
///     status: Counts,
/// }
///
/// #[derive(Clone, Debug, serde::Deserialize, serde::Serialize)]
/// struct Counts {
///     succeeded: Option<i32>,
/// }
///
/// let status = json!({ "succeeded": 1, "startTime": "9999-12-31T00:00:00Z" });
/// let stored = json!({ "metadata": { "name": "nightly" }, "status": status });
/// assert!(serde_json::from_value::<Job>(stored.clone()).is_err());
///
/// let job: Excerpt<Job, Outcome> = serde_json::from_value(stored)?;
/// assert_eq!(job.fields.status.succeeded, Some(1));
/// assert_eq!(Excerpt::<Job, Outcome>::plural(&()), "jobs");
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Excerpt<K, T> {
    /// The standard object metadata.
    #[serde(default)]
    pub metadata: ObjectMeta,
    /// The fields beside that.
    #[serde(flatten)]
    pub fields: T,
    #[serde(skip)]
    kind: PhantomData<fn() -> K>,
}

impl<K, T> Excerpt<K, T> {
    /// An excerpt of these parts.
    pub fn new(metadata: ObjectMeta, fields: T) -> Self {
        Self {
            metadata,
            fields,
            kind: PhantomData,
        }
    }
}

#[derive(Serialize)]
struct Written<'a, T> {
    #[serde(flatten)]
    types: TypeMeta,
    metadata: &'a ObjectMeta,
    #[serde(flatten)]
    fields: &'a T,
}

impl<K: Resource<DynamicType = ()>, T: Serialize> Serialize for Excerpt<K, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let written = Written {
            types: TypeMeta::resource::<K>(),
            metadata: &self.metadata,
            fields: &self.fields,
        };
        written.serialize(serializer)
    }
}

impl<K: Resource<DynamicType = ()>, T> Resource for Excerpt<K, T> {
    type DynamicType = ();
    type Scope = K::Scope;

    fn kind(dynamic_type: &()) -> Cow<'_, str> {
        K::kind(dynamic_type)
    }

    fn group(dynamic_type: &()) -> Cow<'_, str> {
        K::group(dynamic_type)
    }

    fn version(dynamic_type: &()) -> Cow<'_, str> {
        K::version(dynamic_type)
    }

    fn plural(dynamic_type: &()) -> Cow<'_, str> {
        K::plural(dynamic_type)
    }

    fn meta(&self) -> &ObjectMeta {
        &self.metadata
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.metadata
    }
}
