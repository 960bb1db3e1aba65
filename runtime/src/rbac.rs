//! How `#[rbac(resource = Type)]` learns what the server calls that type.

use kube::Resource;

/// Any of kube's resources. Going through a trait gives another type an error in our words.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a Kubernetes resource",
    note = "name a root or a k8s-openapi resource, or write `group = \"..\", resources = [\"..\"]`"
)]
pub trait NamesResource {
    /// Its group and its plural.
    fn resource() -> (String, String);
}

#[diagnostic::do_not_recommend]
impl<K: Resource<DynamicType = ()>> NamesResource for K {
    fn resource() -> (String, String) {
        (K::group(&()).into(), K::plural(&()).into())
    }
}
