//! Owner references.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use kube::core::ObjectMeta;
use kube::{Resource, ResourceExt};

use crate::object::{Key, Object, scoped};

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
    /// The owner has a namespace and the object has none. The garbage collector would never delete the object.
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

/// Makes `owner` the controller of `object`, with `controller` and `blockOwnerDeletion` set. A change to `object`
/// then wakes a controller that [`owns`](super::Controller::owns) its kind. A reference to the same group, kind and
/// name is updated in place.
///
/// # Errors
///
/// When `object` has another controller, or the reference would cross a namespace's border.
pub fn set_controller_reference<O: Resource<DynamicType = ()>>(
    owner: &O,
    object: &mut impl Resource,
) -> Result<(), OwnerError> {
    let reference = reference_to(owner, object)?;
    if let Some(other) = controller_of(object).filter(|current| !same_owner(current, &reference)) {
        let (kind, name) = (other.kind.clone(), other.name.clone());
        return Err(OwnerError::AlreadyOwned {
            object: Key::of(object),
            kind,
            name,
        });
    }
    upsert(
        object,
        OwnerReference {
            controller: Some(true),
            block_owner_deletion: Some(true),
            ..reference
        },
    );
    Ok(())
}

/// Makes `owner` an owner of `object`, for garbage collection only: it sets neither `controller` nor
/// `blockOwnerDeletion`, and wakes no controller. A reference to the same group, kind and name is replaced.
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
pub fn controller_of(object: &impl Resource) -> Option<&OwnerReference> {
    controller_in(object.meta())
}

/// Whether this very `owner`, and not an earlier object of its name, controls `object`.
pub fn is_controlled_by(owner: &impl Resource, object: &impl Resource) -> bool {
    controller_of(object).is_some_and(|reference| Some(&reference.uid) == owner.meta().uid.as_ref())
}

/// The key of the `O` that controls the object. The reference may name any version of `O`.
pub(crate) fn controller_key<O: Object>(meta: &ObjectMeta) -> Option<Key> {
    let reference = controller_in(meta)?;
    (reference.kind == O::kind(&()) && group(reference) == O::group(&()))
        .then(|| Key::new(scoped::<O>(meta.namespace.as_deref()), &reference.name))
}

fn controller_in(meta: &ObjectMeta) -> Option<&OwnerReference> {
    meta.owner_references
        .iter()
        .flatten()
        .find(|reference| reference.controller == Some(true))
}

fn reference_to<O: Resource<DynamicType = ()>>(
    owner: &O,
    object: &impl Resource,
) -> Result<OwnerReference, OwnerError> {
    let reference = owner.owner_ref(&());
    let (owner, object) = (Key::of(owner), Key::of(object));
    match (owner.namespace(), object.namespace()) {
        (Some(_), None) => Err(OwnerError::NamespacedOwner { object, owner }),
        (Some(ours), Some(theirs)) if ours != theirs => {
            Err(OwnerError::CrossNamespace { object, owner })
        }
        _ => reference.ok_or(OwnerError::UnsavedOwner { owner }),
    }
}

fn upsert(object: &mut impl Resource, reference: OwnerReference) {
    let references = object.owner_references_mut();
    match references
        .iter_mut()
        .find(|current| same_owner(current, &reference))
    {
        Some(current) => *current = reference,
        None => references.push(reference),
    }
}

fn same_owner(a: &OwnerReference, b: &OwnerReference) -> bool {
    (group(a), &a.kind, &a.name) == (group(b), &b.kind, &b.name)
}

fn group(reference: &OwnerReference) -> &str {
    reference
        .api_version
        .rsplit_once('/')
        .map_or("", |(group, _)| group)
}
