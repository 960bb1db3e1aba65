//! What `#[rbac]` expands to: an entry in the linked list of markers, which may name its resource by a type.
#![allow(missing_docs, reason = "only generated code sees these items")]

pub use crdsmith_schema::rbac::{CRDSMITH_RBAC, Marker, Subject};
use kube::Resource;

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a Kubernetes resource",
    note = "name a root or a k8s-openapi resource, or write `group = \"..\", resources = [\"..\"]`"
)]
pub trait NamesResource {
    fn resource() -> (String, String);
}

#[diagnostic::do_not_recommend]
impl<K: Resource<DynamicType = ()>> NamesResource for K {
    fn resource() -> (String, String) {
        (K::group(&()).into(), K::plural(&()).into())
    }
}
