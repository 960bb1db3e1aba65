//! An object on its way from the server into a store: decoded, and trimmed as the store says.

use crdsmith_net::Stored;
use kube::core::ObjectMeta;

use super::entry::Entry;
use super::store::Store;
use crate::object::Cacheable;
use crate::support::{contain, lock};

pub(super) fn entry_for<K: Cacheable>(store: &Store<K>, stored: &Stored) -> Entry<K> {
    let shed = |meta: &mut ObjectMeta| {
        if !store.feed.options.managed_fields {
            meta.managed_fields = None;
        }
    };
    let transform_all = |object: &mut K| {
        for transform in lock(&store.transforms).iter() {
            let identity = Identity::of(object.meta());
            contain("an informer's transform", || transform(object));
            identity.restore(object.meta_mut());
        }
    };
    Entry::of(stored, shed, transform_all)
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
