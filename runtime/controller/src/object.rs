//! What the runtime needs of a type, and how it names one object.

use std::fmt::{self, Debug, Display};

use kube::Resource;
use kube::core::ObjectMeta;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// A type that can be watched and written: a `#[custom_resource]` root, a k8s-openapi resource, or
/// the [`PartialObjectMeta`](kube::core::PartialObjectMeta) of either, which fetches and caches
/// metadata alone.
pub trait Object:
    Resource<DynamicType = (), Scope: 'static>
    + Clone
    + Debug
    + Serialize
    + DeserializeOwned
    + Send
    + Sync
    + 'static
{
}

impl<K> Object for K where
    K: Resource<DynamicType = (), Scope: 'static>
        + Clone
        + Debug
        + Serialize
        + DeserializeOwned
        + Send
        + Sync
        + 'static
{
}

/// A type that a cache can hold: any [`Object`], or a [`DynamicObject`](kube::core::DynamicObject).
pub trait Cacheable:
    Resource + Clone + Debug + Serialize + DeserializeOwned + Send + Sync + 'static
{
}

impl<K> Cacheable for K where
    K: Resource + Clone + Debug + Serialize + DeserializeOwned + Send + Sync + 'static
{
}

/// The resource version as a number. Within one resource, etcd's only grow.
pub(crate) fn revision(meta: &ObjectMeta) -> Option<u64> {
    meta.resource_version.as_deref()?.parse().ok()
}

/// Names one object of a known kind. It prints as `namespace/name`, or as `name` alone.
///
/// ```
/// use crdsmith::controller::Key;
/// use k8s_openapi::api::core::v1::ConfigMap;
///
/// let mut settings = ConfigMap::default();
/// settings.metadata.namespace = Some("shop".into());
/// settings.metadata.name = Some("settings".into());
///
/// assert_eq!(Key::of(&settings), Key::namespaced("shop", "settings"));
/// assert_eq!(Key::of(&settings).to_string(), "shop/settings");
/// assert_eq!(Key::cluster("node-1").namespace(), None);
/// assert_eq!(Key::namespaced("", "node-1"), Key::cluster("node-1"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Key {
    // The namespace comes first, so that a sorted map of keys is also an index by namespace.
    namespace: Option<String>,
    name: String,
}

impl Key {
    /// The key of an object in a namespace. An empty one counts as none, as it does in an object.
    pub fn namespaced(namespace: impl Into<String>, name: impl Into<String>) -> Self {
        Self {
            namespace: Some(namespace.into()).filter(|namespace| !namespace.is_empty()),
            name: name.into(),
        }
    }

    /// The key of a cluster-scoped object.
    pub fn cluster(name: impl Into<String>) -> Self {
        Self {
            namespace: None,
            name: name.into(),
        }
    }

    /// The key of `object`.
    pub fn of(object: &impl Resource) -> Self {
        Self::from_meta(object.meta())
    }

    pub(crate) fn from_meta(meta: &ObjectMeta) -> Self {
        let name = meta.name.as_deref().unwrap_or_default();
        Self::new(meta.namespace.as_deref(), name)
    }

    /// An empty namespace counts as none.
    pub(crate) fn new(namespace: Option<&str>, name: &str) -> Self {
        Self::namespaced(namespace.unwrap_or_default(), name)
    }

    /// The object's namespace, unless it is cluster-scoped.
    #[must_use]
    pub fn namespace(&self) -> Option<&str> {
        self.namespace.as_deref()
    }

    /// The object's name.
    #[must_use]
    pub fn name(&self) -> &str {
        &self.name
    }
}

impl Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.namespace {
            Some(namespace) => write!(f, "{namespace}/{}", self.name),
            None => f.write_str(&self.name),
        }
    }
}
