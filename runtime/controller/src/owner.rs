//! Owner references.
//!
//! The server stores any reference, even one that the garbage collector can't follow, so those are
//! refused here. Two references name one owner when their group, kind and name agree, whatever
//! their versions.

use crdsmith_net::Kind;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use kube::core::ObjectMeta;
use kube::{Resource, ResourceExt};

use crate::object::{Key, Object};

/// Why an owner reference was refused. The object is left as it was.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum OwnerError {
    /// The object has another controller.
    #[error("{object} is already controlled by {kind} {name}")]
    #[non_exhaustive]
    AlreadyOwned {
        /// The object that was to be owned.
        object: Key,
        /// Its controller's kind.
        kind: String,
        /// Its controller's name.
        name: String,
    },
    /// The owner is in another namespace. The garbage collector would delete the object at once.
    #[error(
        "{owner} cannot own {object}, which is in another namespace; use a label and a finalizer"
    )]
    #[non_exhaustive]
    CrossNamespace {
        /// The object that was to be owned.
        object: Key,
        /// The owner.
        owner: Key,
    },
    /// The owner has a namespace and the object has none. The garbage collector would never delete
    /// the object.
    #[error("{owner} is namespaced, so it cannot own {object}, which has no namespace")]
    #[non_exhaustive]
    NamespacedOwner {
        /// The object that was to be owned.
        object: Key,
        /// The owner.
        owner: Key,
    },
    /// The owner has no name or no UID, so it didn't come from the server.
    #[error("the owner {owner} needs a name and a UID; use the object that the server returned")]
    #[non_exhaustive]
    UnsavedOwner {
        /// The owner.
        owner: Key,
    },
}

/// Makes `owner` the controller of `object`, with `controller` and `blockOwnerDeletion` set. A
/// change to `object` then wakes a controller that [`owns`](crate::Controller::owns) its kind. A
/// reference to the same group, kind and name is updated in place.
///
/// ```
/// use crdsmith::controller::{OwnerError, set_controller_reference};
/// use k8s_openapi::api::{apps::v1::Deployment, core::v1::ConfigMap};
/// # fn stored(name: &str) -> Deployment {
/// #     let metadata = serde_json::json!({ "namespace": "shop", "name": name, "uid": name });
/// #     serde_json::from_value(serde_json::json!({ "metadata": metadata })).unwrap()
/// # }
///
/// let web: Deployment = stored("web");
/// let mut settings = ConfigMap::default();
/// settings.metadata.namespace = Some("shop".into());
/// set_controller_reference(&web, &mut settings)?;
///
/// let second = set_controller_reference(&stored("db"), &mut settings);
/// assert!(matches!(second, Err(OwnerError::AlreadyOwned { name, .. }) if name == "web"));
/// # Ok::<(), OwnerError>(())
/// ```
///
/// # Errors
///
/// When `object` has another controller, or the reference would cross a namespace's border.
pub fn set_controller_reference<O: Resource<DynamicType = ()>>(
    owner: &O,
    object: &mut impl Resource,
) -> Result<(), OwnerError> {
    let mut reference = reference_to(owner, object)?;
    if let Some(current) = controller_of(object)
        && !same_owner(current, &reference)
    {
        return Err(OwnerError::AlreadyOwned {
            object: Key::of(object),
            kind: current.kind.clone(),
            name: current.name.clone(),
        });
    }
    reference.controller = Some(true);
    reference.block_owner_deletion = Some(true);
    upsert(object, reference);
    Ok(())
}

/// Makes `owner` an owner of `object`, for garbage collection only: it sets neither `controller`
/// nor `blockOwnerDeletion`, and wakes no controller. A reference to the same group, kind and name
/// is replaced.
///
/// ```
/// use crdsmith::controller::{ResourceExt, controller_of, set_owner_reference};
/// use k8s_openapi::api::{core::v1::Namespace, rbac::v1::ClusterRole};
///
/// let mut shop = Namespace::default();
/// shop.metadata.name = Some("shop".into());
/// shop.metadata.uid = Some("1".into());
///
/// let mut role = ClusterRole::default();
/// set_owner_reference(&shop, &mut role)?;
/// assert_eq!(role.owner_references()[0].name, "shop");
/// assert_eq!(controller_of(&role), None);
/// # Ok::<(), crdsmith::controller::OwnerError>(())
/// ```
///
/// # Errors
///
/// When the reference would cross a namespace's border.
pub fn set_owner_reference<O: Resource<DynamicType = ()>>(
    owner: &O,
    object: &mut impl Resource,
) -> Result<(), OwnerError> {
    let reference = reference_to(owner, object)?;
    upsert(object, reference);
    Ok(())
}

/// The reference to the controller of `object`, if it has one.
///
/// ```
/// use crdsmith::controller::{controller_of, set_controller_reference};
/// use k8s_openapi::api::{core::v1::Namespace, rbac::v1::ClusterRole};
/// # let mut shop = Namespace::default();
/// # shop.metadata.name = Some("shop".into());
/// # shop.metadata.uid = Some("1".into());
///
/// let mut role = ClusterRole::default();
/// assert_eq!(controller_of(&role), None);
///
/// set_controller_reference(&shop, &mut role)?;
/// assert_eq!(controller_of(&role).unwrap().kind, "Namespace");
/// # Ok::<(), crdsmith::controller::OwnerError>(())
/// ```
pub fn controller_of(object: &impl Resource) -> Option<&OwnerReference> {
    controller_in(object.meta())
}

/// Whether this very `owner`, and not an earlier object of its name, controls `object`.
///
/// ```
/// use crdsmith::controller::{is_controlled_by, set_controller_reference};
/// use k8s_openapi::api::{core::v1::Namespace, rbac::v1::ClusterRole};
/// # let mut shop = Namespace::default();
/// # shop.metadata.name = Some("shop".into());
/// # shop.metadata.uid = Some("1".into());
///
/// let mut role = ClusterRole::default();
/// set_controller_reference(&shop, &mut role)?;
/// assert!(is_controlled_by(&shop, &role));
///
/// let mut made_again = shop.clone();
/// made_again.metadata.uid = Some("2".into());
/// assert!(!is_controlled_by(&made_again, &role));
/// # Ok::<(), crdsmith::controller::OwnerError>(())
/// ```
pub fn is_controlled_by(owner: &impl Resource, object: &impl Resource) -> bool {
    controls(owner.meta(), object.meta())
}

pub(crate) fn controls(owner: &ObjectMeta, object: &ObjectMeta) -> bool {
    controller_in(object).is_some_and(|reference| Some(&reference.uid) == owner.uid.as_ref())
}

/// The key of the `O` that controls the object. The reference may name any version of `O`.
pub(crate) fn controller_key<O: Object>(meta: &ObjectMeta) -> Option<Key> {
    let reference = controller_in(meta)?;
    if reference.kind != O::kind(&()) || group(reference) != O::group(&()) {
        return None;
    }
    let namespace = Kind::of::<O>().scoped(meta.namespace.as_deref());
    Some(Key::new(namespace, &reference.name))
}

fn controller_in(meta: &ObjectMeta) -> Option<&OwnerReference> {
    let mut references = meta.owner_references.iter().flatten();
    references.find(|reference| reference.controller == Some(true))
}

/// A plain reference to `owner`, if it may own `object`.
fn reference_to<O: Resource<DynamicType = ()>>(
    owner: &O,
    object: &impl Resource,
) -> Result<OwnerReference, OwnerError> {
    let reference = owner.owner_ref(&());
    let owner = Key::of(owner);
    let object = Key::of(object);
    if let Some(owner_namespace) = owner.namespace() {
        let Some(object_namespace) = object.namespace() else {
            return Err(OwnerError::NamespacedOwner { object, owner });
        };
        if object_namespace != owner_namespace {
            return Err(OwnerError::CrossNamespace { object, owner });
        }
    }
    reference.ok_or(OwnerError::UnsavedOwner { owner })
}

/// Adds `reference`, or puts it in the stead of one to the same owner.
fn upsert(object: &mut impl Resource, reference: OwnerReference) {
    let references = object.owner_references_mut();
    let existing = references
        .iter_mut()
        .find(|current| same_owner(current, &reference));
    match existing {
        Some(current) => *current = reference,
        None => references.push(reference),
    }
}

fn same_owner(a: &OwnerReference, b: &OwnerReference) -> bool {
    group(a) == group(b) && a.kind == b.kind && a.name == b.name
}

fn group(reference: &OwnerReference) -> &str {
    match reference.api_version.rsplit_once('/') {
        Some((group, _version)) => group,
        None => "",
    }
}

#[cfg(test)]
mod tests {
    use k8s_openapi::api::apps::v1::Deployment;
    use k8s_openapi::api::core::v1::Namespace;

    use super::*;

    fn child_of(api_version: &str, kind: &str) -> ObjectMeta {
        let reference = OwnerReference {
            api_version: api_version.into(),
            kind: kind.into(),
            name: "web".into(),
            controller: Some(true),
            ..OwnerReference::default()
        };
        ObjectMeta {
            namespace: Some("shop".into()),
            owner_references: Some(vec![reference]),
            ..ObjectMeta::default()
        }
    }

    #[test]
    fn a_controller_is_known_by_its_group_and_kind() {
        let key = |api_version, kind| controller_key::<Deployment>(&child_of(api_version, kind));
        let web = Key::namespaced("shop", "web");
        assert_eq!(key("apps/v1beta2", "Deployment"), Some(web));
        assert_eq!(key("example.com/v1", "Deployment"), None);
        assert_eq!(key("apps/v1", "StatefulSet"), None);
    }

    #[test]
    fn a_cluster_scoped_controller_has_no_namespace() {
        let key = controller_key::<Namespace>(&child_of("v1", "Namespace"));
        assert_eq!(key, Some(Key::cluster("web")));
    }
}
