//! An object on its way from the server into a store.
//!
//! kube's watcher fails a whole list or watch over one object that doesn't decode. [`Received`]
//! stands in for the real type: it names the same resource, and decodes whenever the metadata does.

use std::borrow::Cow;
use std::sync::Arc;

use kube::Resource;
use kube::core::{DynamicResourceScope, ObjectMeta, PartialObjectMeta, PartialObjectMetaExt};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::entry::Entry;
use super::store::Store;
use crate::object::Object;
use crate::support::{contain, lock};

/// A `K` whose failure to decode doesn't fail the list or the watch around it. Unlike kube's
/// `DeserializeGuard`, it keeps a metadata-only `K` metadata-only, and copies nothing.
#[derive(Clone, Debug)]
#[allow(
    clippy::large_enum_variant,
    reason = "a `K` holds the same metadata, and more"
)]
pub(super) enum Received<K> {
    Decoded(K),
    Undecodable {
        object: PartialObjectMeta<K>,
        error: String,
    },
}

impl<K: Object> Received<K> {
    /// Trims the object as the store's options and transforms say.
    pub fn into_entry(mut self, store: &Store<K>) -> Entry<K> {
        if !store.options.managed_fields {
            self.meta_mut().managed_fields = None;
        }
        match self {
            Self::Decoded(mut object) => {
                for transform in lock(&store.transforms).iter() {
                    let identity = Identity::of(object.meta());
                    contain("an informer's transform", || transform(&mut object));
                    identity.restore(object.meta_mut());
                }
                Entry::Decoded(Arc::new(object))
            }
            Self::Undecodable { object, error } => Entry::Undecodable {
                object: Arc::new(object),
                error: error.into(),
            },
        }
    }
}

/// The metadata that the cache itself goes by, and that no transform may change.
struct Identity {
    namespace: Option<String>,
    name: Option<String>,
    uid: Option<String>,
    resource_version: Option<String>,
}

impl Identity {
    fn of(meta: &ObjectMeta) -> Self {
        Self {
            namespace: meta.namespace.clone(),
            name: meta.name.clone(),
            uid: meta.uid.clone(),
            resource_version: meta.resource_version.clone(),
        }
    }

    fn restore(self, meta: &mut ObjectMeta) {
        meta.namespace = self.namespace;
        meta.name = self.name;
        meta.uid = self.uid;
        meta.resource_version = self.resource_version;
    }
}

impl<'de, K: Object> Deserialize<'de> for Received<K> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        let error = match K::deserialize(&value) {
            Ok(object) => return Ok(Self::Decoded(object)),
            Err(error) => error,
        };
        let meta = ObjectMeta::deserialize(&value["metadata"]).map_err(D::Error::custom)?;
        Ok(Self::Undecodable {
            object: meta.into_response_partial(),
            error: error.to_string(),
        })
    }
}

impl<K: Object> Resource for Received<K> {
    type DynamicType = ();
    type Scope = DynamicResourceScope;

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

    fn metadata_api() -> bool {
        K::metadata_api()
    }

    fn meta(&self) -> &ObjectMeta {
        match self {
            Self::Decoded(object) => object.meta(),
            Self::Undecodable { object, .. } => &object.metadata,
        }
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        match self {
            Self::Decoded(object) => object.meta_mut(),
            Self::Undecodable { object, .. } => &mut object.metadata,
        }
    }
}
