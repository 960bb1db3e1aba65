//! Which operator a hook belongs to, and where that operator lives.
//!
//! One program may link several operators, as an xtask or a test does. Each is known by the name of
//! its `#[rbac(manager)]` marker.

use std::collections::BTreeSet;

use crate::admission::{self, Hook};
use crate::rbac::{Marker, cluster_name, system_namespace};
use crate::registry::{self, crate_of};

/// Every `#[rbac(manager)]`.
pub fn managers() -> impl Iterator<Item = &'static Marker> {
    registry::rbac_markers().filter(|marker| marker.operator().is_some())
}

/// The name of every operator that has a manager's marker.
pub fn names() -> BTreeSet<String> {
    managers().filter_map(Marker::operator).collect()
}

/// The operator that `hook` names, or else the one that its crate does.
pub fn stated_for(hook: &Hook) -> Option<String> {
    if let Some(name) = hook.manager {
        return Some(name.to_owned());
    }
    let of_crate = registry::rbac_markers()
        .filter(|marker| crate_of(marker.module) == crate_of(hook.module))
        .filter_map(Marker::operator);
    only_one(of_crate.collect())
}

/// The operator of `hook`: the one that is stated, or the only one, or else its package.
pub fn of(hook: &Hook) -> String {
    stated_for(hook)
        .or_else(|| only_one(names()))
        .unwrap_or_else(|| cluster_name(hook.package))
}

/// The hooks of the operator with this name, sorted by theirs.
pub fn hooks(operator: &str) -> Vec<&'static Hook> {
    let mut hooks = Vec::from_iter(admission::hooks().filter(|hook| of(hook) == operator));
    hooks.sort_by_cached_key(|hook| (hook.name(), hook.file, hook.site));
    hooks
}

/// The namespace in which its role lets it keep its Lease and its Secret.
pub fn namespace(operator: &str) -> String {
    let stated = markers(operator)
        .filter_map(|marker| marker.namespace)
        .min();
    stated.map_or_else(|| system_namespace(operator), Into::into)
}

/// Its manager's marker. Of several, it is the one in the first module.
pub fn manager(operator: &str) -> Option<&'static Marker> {
    markers(operator).min_by_key(|marker| marker.module)
}

/// The module that decides which folder its files go to: its manager's, or else a hook's.
pub fn module(operator: &str) -> &'static str {
    let of_manager = manager(operator).map(|marker| marker.module);
    let of_hook = || Some(hooks(operator).first()?.module);
    of_manager.or_else(of_hook).unwrap_or_default()
}

/// The Service in front of its hooks.
///
/// That of conversion won't do: it must also send to pods that are not ready.
pub fn admission_service(operator: &str) -> String {
    format!("{operator}-admission")
}

fn markers(operator: &str) -> impl Iterator<Item = &'static Marker> {
    registry::rbac_markers().filter(move |marker| marker.operator().as_deref() == Some(operator))
}

fn only_one(mut names: BTreeSet<String>) -> Option<String> {
    names.pop_first().filter(|_| names.is_empty())
}
