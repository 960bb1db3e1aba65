//! A kind of object as a value, so that one piece of code serves every Rust type and none.

use std::any::TypeId;

use kube::Resource;
use kube::core::{ApiResource, ClusterResourceScope, DynamicObject, Request};

/// Where the objects of one kind are, and how much of each to ask for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Kind {
    /// Its group, version and names.
    pub resource: ApiResource,
    /// Whether the server should send metadata alone.
    pub is_metadata_only: bool,
    is_cluster_scoped: bool,
}

impl Kind {
    /// That of a Rust type.
    #[must_use]
    pub fn of<K: Resource<DynamicType = (), Scope: 'static>>() -> Self {
        Self {
            resource: ApiResource::erase::<K>(&()),
            is_metadata_only: K::metadata_api(),
            is_cluster_scoped: TypeId::of::<K::Scope>() == TypeId::of::<ClusterResourceScope>(),
        }
    }

    /// One that has no Rust type. It is taken to be namespaced wherever a namespace is named.
    #[must_use]
    pub fn dynamic(resource: &ApiResource) -> Self {
        Self {
            resource: resource.clone(),
            is_metadata_only: false,
            is_cluster_scoped: false,
        }
    }

    /// The same objects, with their metadata alone.
    #[must_use]
    pub fn metadata_only(self) -> Self {
        Self {
            is_metadata_only: true,
            ..self
        }
    }

    /// As kubectl spells it: `cronjobs.batch`, or `pods` in the core group.
    #[must_use]
    pub fn resource_name(&self) -> String {
        let name = format!("{}.{}", self.resource.plural, self.resource.group);
        name.trim_end_matches('.').into()
    }

    /// `namespace`, unless the kind is cluster-scoped.
    #[must_use]
    pub fn scoped<'a>(&self, namespace: Option<&'a str>) -> Option<&'a str> {
        namespace.filter(|_| !self.is_cluster_scoped)
    }

    /// Builds requests for its objects in `namespace`, or in all.
    #[must_use]
    pub fn requests(&self, namespace: Option<&str>) -> Request {
        let path = DynamicObject::url_path(&self.resource, self.scoped(namespace));
        Request::new(path)
    }
}
