//! What a root's `kube` impls call.

use std::sync::OnceLock;

use crdsmith_rules::text::eq;
use crdsmith_schema::registry::Names;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use kube::core::ApiResource;
use kube::core::{ClusterResourceScope, NamespaceResourceScope};

/// `ObjectMeta` alone. Going through a trait gives a root with another `metadata` an error in our
/// words.
#[diagnostic::on_unimplemented(
    message = "a root's `metadata` must be an `ObjectMeta`",
    label = "write `ObjectMeta`"
)]
pub trait Metadata {
    /// Metadata with nothing but a name.
    fn named(name: &str) -> Self;

    /// Metadata with a name, and with such labels and annotations as there are.
    fn labelled(name: &str, labels: &[(&str, &str)], annotations: &[(&str, &str)]) -> Self;

    /// Itself, as kube's `meta` returns it.
    fn get(&self) -> &ObjectMeta;

    /// Itself, as kube's `meta_mut` returns it.
    fn get_mut(&mut self) -> &mut ObjectMeta;
}

#[diagnostic::do_not_recommend]
impl Metadata for ObjectMeta {
    fn named(name: &str) -> Self {
        Self {
            name: Some(name.to_owned()),
            ..Self::default()
        }
    }

    fn labelled(name: &str, labels: &[(&str, &str)], annotations: &[(&str, &str)]) -> Self {
        let map = |entries: &[(&str, &str)]| {
            let owned = entries
                .iter()
                .map(|&(key, value)| (key.into(), value.into()));
            (!entries.is_empty()).then(|| owned.collect())
        };
        Self {
            labels: map(labels),
            annotations: map(annotations),
            ..Self::named(name)
        }
    }

    fn get(&self) -> &ObjectMeta {
        self
    }

    fn get_mut(&mut self) -> &mut ObjectMeta {
        self
    }
}

/// Whether a `scope` is that of the cluster.
pub const fn is_cluster(scope: &str) -> bool {
    eq(scope, "Cluster")
}

/// That answer as a type, for a `scope` that is a const.
pub struct InCluster<const IS_CLUSTER: bool>;

/// Names kube's type for a scope.
pub trait Scoped {
    /// That type.
    type Scope;
}

impl Scoped for InCluster<true> {
    type Scope = ClusterResourceScope;
}

impl Scoped for InCluster<false> {
    type Scope = NamespaceResourceScope;
}

/// Names the `T` of an `Option<T>`, such as a root's `status`.
pub trait Optional {
    /// The `T`.
    type Inner;
}

impl<T> Optional for Option<T> {
    type Inner = T;
}

/// The name of a root's CRD, which is put together when it is first asked for.
#[derive(Default)]
pub struct CrdName(OnceLock<String>);

impl CrdName {
    /// For a `static`.
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }

    /// That of the root with these names.
    pub fn of(&self, names: &Names) -> &str {
        self.0.get_or_init(|| names.crd_name())
    }
}

/// What `ApiResource::erase` gives, with no copy of it compiled for each root.
pub fn api_resource(names: &Names) -> ApiResource {
    ApiResource {
        group: names.group.to_owned(),
        version: names.version.to_owned(),
        api_version: names.api_version(),
        kind: names.kind.to_owned(),
        plural: names.plural.to_owned(),
    }
}
