//! Objects, their keys, their owners and their conditions.

use std::fmt::{Debug, Display};
use std::hash::Hash;

use crdsmith::controller::{
    Key, Object, OwnerError, Resource, condition, controller_of, find_condition, is_controlled_by,
    now, set_condition, set_controller_reference, set_owner_reference,
};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, OwnerReference, Time};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Portable, any, is};

// The two call each other, so `Object` means these bounds, and no more or less.
fn bounds_give_object<K>()
where
    K: Resource<DynamicType = (), Scope: 'static> + Clone + Debug + Serialize + DeserializeOwned,
    K: Send + Sync + 'static,
{
    is::<fn()>(object_gives_bounds::<K>);
}

fn object_gives_bounds<K: Object>() {
    is::<fn()>(bounds_give_object::<K>);
}

implements!(Key: Clone + Debug + Display + Eq + Hash + Ord + Portable);
const _: fn(&Key) -> Option<&str> = Key::namespace;
const _: fn(&Key) -> &str = Key::name;

fn keys<Namespace: Into<String>, Name: Into<String>>(object: &impl Resource) {
    is::<Key>(Key::namespaced(any::<Namespace>(), any::<Name>()));
    is::<Key>(Key::cluster(any::<Name>()));
    is::<Key>(Key::of(object));
}

fn owners<O: Resource<DynamicType = ()>>(
    owner: &O,
    other: &impl Resource,
    object: &mut impl Resource,
) {
    is::<Result<(), OwnerError>>(set_controller_reference::<O>(owner, object));
    is::<Result<(), OwnerError>>(set_owner_reference::<O>(owner, object));
    is::<Option<&OwnerReference>>(controller_of(object));
    is::<bool>(is_controlled_by(other, object));
}

const _: fn() -> Time = now;
const _: fn(&mut Vec<Condition>, Condition) -> bool = set_condition;
const _: for<'a> fn(&'a [Condition], &str) -> Option<&'a Condition> = find_condition;

fn conditions(
    object: &impl Resource,
    type_: impl Into<String>,
    status: impl Into<Option<bool>>,
    reason: impl Into<String>,
    message: impl Into<String>,
) {
    is::<Condition>(condition(object, type_, status, reason, message));
}
