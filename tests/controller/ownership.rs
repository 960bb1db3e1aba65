//! Owner references, and conditions: the helpers that need no server.

use crdsmith::controller::{
    OwnerError, ResourceExt, condition, find_condition, is_controlled_by, set_condition,
    set_controller_reference, set_owner_reference,
};
use k8s_openapi::api::core::v1::{ConfigMap, Namespace};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::Timestamp;
use serde_json::json;

use crate::world::config_map;

fn owner(namespace: &str, name: &str, uid: &str) -> ConfigMap {
    let mut owner = config_map(namespace, name);
    owner.metadata.uid = Some(uid.into());
    owner
}

fn cluster_scoped() -> Namespace {
    serde_json::from_value(json!({ "metadata": { "name": "n", "uid": "9" } })).unwrap()
}

#[test]
fn a_controller_reference_sets_both_flags_and_a_plain_one_neither() {
    let mut child = config_map("a", "child");
    set_controller_reference(&owner("a", "boss", "1"), &mut child).unwrap();
    set_owner_reference(&owner("a", "friend", "2"), &mut child).unwrap();
    let expected = json!([
        { "apiVersion": "v1", "kind": "ConfigMap", "name": "boss", "uid": "1",
          "controller": true, "blockOwnerDeletion": true },
        { "apiVersion": "v1", "kind": "ConfigMap", "name": "friend", "uid": "2" },
    ]);
    assert_eq!(json!(child.owner_references()), expected);
}

#[test]
fn a_reference_to_the_same_owner_is_updated_in_place() {
    let old = owner("a", "boss", "1");
    let new = owner("a", "boss", "3");
    let mut child = config_map("a", "child");
    set_controller_reference(&old, &mut child).unwrap();
    set_owner_reference(&owner("a", "friend", "2"), &mut child).unwrap();
    child.owner_references_mut()[0].api_version = "v1beta1".into();
    set_controller_reference(&new, &mut child).unwrap();
    let references: Vec<_> = child
        .owner_references()
        .iter()
        .map(|r| (&*r.api_version, &*r.uid))
        .collect();
    assert_eq!(references, [("v1", "3"), ("v1", "2")]);
    assert!(is_controlled_by(&new, &child) && !is_controlled_by(&old, &child));
}

#[test]
fn a_second_controller_is_refused() {
    let mut child = config_map("a", "child");
    set_controller_reference(&owner("a", "first", "1"), &mut child).unwrap();
    let before = child.clone();
    let error = set_controller_reference(&owner("a", "second", "2"), &mut child).unwrap_err();
    assert!(matches!(&error, OwnerError::AlreadyOwned { name, .. } if name == "first"));
    assert_eq!(
        error.to_string(),
        "a/child is already controlled by ConfigMap first"
    );
    assert_eq!(child, before);
}

#[test]
fn references_that_the_garbage_collector_would_misread_are_refused() {
    let boss = owner("a", "boss", "1");
    let mut elsewhere = config_map("b", "child");
    let mut global = cluster_scoped();
    assert!(matches!(
        set_controller_reference(&boss, &mut elsewhere),
        Err(OwnerError::CrossNamespace { .. })
    ));
    assert!(matches!(
        set_owner_reference(&boss, &mut elsewhere),
        Err(OwnerError::CrossNamespace { .. })
    ));
    assert!(matches!(
        set_controller_reference(&boss, &mut global),
        Err(OwnerError::NamespacedOwner { .. })
    ));
    assert!(matches!(
        set_owner_reference(&boss, &mut global),
        Err(OwnerError::NamespacedOwner { .. })
    ));
    let unsaved = config_map("b", "boss");
    assert!(matches!(
        set_controller_reference(&unsaved, &mut elsewhere),
        Err(OwnerError::UnsavedOwner { .. })
    ));
    assert!(elsewhere.owner_references().is_empty() && global.owner_references().is_empty());

    set_controller_reference(&global, &mut elsewhere).unwrap();
    assert!(is_controlled_by(&global, &elsewhere));
}

#[test]
fn a_transition_time_moves_only_with_the_status() {
    let mut object = config_map("a", "x");
    let mut conditions = Vec::new();
    let long_ago = Time(Timestamp::UNIX_EPOCH);
    object.metadata.generation = Some(1);
    assert!(set_condition(
        &mut conditions,
        condition(&object, "Ready", false, "Starting", "")
    ));
    assert!(set_condition(
        &mut conditions,
        condition(&object, "Other", None, "NoIdea", "ç".repeat(40_000))
    ));
    conditions[0].last_transition_time = long_ago.clone();
    assert!(!set_condition(
        &mut conditions,
        condition(&object, "Ready", false, "Starting", "")
    ));

    object.metadata.generation = Some(2);
    assert!(set_condition(
        &mut conditions,
        condition(&object, "Ready", false, "Stuck", "no disk")
    ));
    let ready = find_condition(&conditions, "Ready").unwrap();
    assert_eq!(
        (
            &*ready.reason,
            ready.observed_generation,
            &ready.last_transition_time
        ),
        ("Stuck", Some(2), &long_ago)
    );

    assert!(set_condition(
        &mut conditions,
        condition(&object, "Ready", true, "Running", "")
    ));
    assert_ne!(conditions[0].last_transition_time, long_ago);
    assert_eq!(
        conditions.iter().map(|c| &*c.status).collect::<Vec<_>>(),
        ["True", "Unknown"]
    );
    assert!(conditions[1].message.len() <= 32768);
}
