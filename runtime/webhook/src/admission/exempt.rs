//! The updates that no hook is asked about.
//!
//! A stored object may be older than a hook, or than its latest rule. If the hook could refuse a
//! write that leaves the object as it is, it would hold up storage migration, and deletion too,
//! which ends with the removal of finalizers.

use crdsmith_schema::value::{Change, Difference, Raw, differences};

use super::request::{Operation, Request};
use super::review::Sent;

/// The metadata that the server sets. A defaulter sees an update before the server has.
const SERVERS_OWN: [&str; 8] = [
    "creationTimestamp",
    "deletionGracePeriodSeconds",
    "deletionTimestamp",
    "generation",
    "managedFields",
    "resourceVersion",
    "selfLink",
    "uid",
];
/// Who the garbage collector is, with and without an account of its own.
const COLLECTORS: [&str; 2] = [
    "system:serviceaccount:kube-system:generic-garbage-collector",
    "system:kube-controller-manager",
];

/// Whether this is an update that at most removes finalizers, or by which the garbage collector
/// lets go of an owner.
pub(super) fn is_exempt<K>(request: &Request<K>, sent: Sent<'_>) -> bool {
    if request.operation != Operation::Update {
        return false;
    }
    let Some((old, new)) = sent.old().zip(sent.object()) else {
        return false;
    };
    let user = request.user.username.as_deref().unwrap_or_default();
    let is_harmless = |name: &str, difference: &Difference<'_>| match (name, difference) {
        ("finalizers", Difference::Whole(change)) => only_loses_items(*change),
        ("ownerReferences", Difference::Whole(change)) => {
            COLLECTORS.contains(&user) && only_loses_items(*change)
        }
        _ => SERVERS_OWN.contains(&name),
    };
    let mut parts = differences(old, new).into_iter();
    parts.all(|(part, difference)| match difference {
        Difference::Within { fields, .. } if part == "metadata" => {
            fields.iter().all(|(name, it)| is_harmless(name, it))
        }
        _ => false,
    })
}

fn only_loses_items(change: Change<'_>) -> bool {
    let items = |list: Option<_>| Raw::of_checked(list.unwrap_or("[]")).items();
    let mut earlier = items(change.before);
    items(change.after).all(|item| earlier.any(|other| other == item))
}
