//! The worker on a real server: each way of writing, in each version, with each version stored.

use std::process::ExitCode;

use kube::api::{Patch, PatchParams, PostParams};
use serde_json::{Value, json};

use super::WORKERS;
use super::meaning::{VERSIONS, contents, contents_of};
use crate::migrate::{migrate, owners};
use crate::support::{Cluster, crd, stored_as};

async fn create(cluster: &Cluster, manager: &str, version: &str) {
    let (spec, status) = contents(version);
    cluster.apply(manager, version, spec).await;
    cluster.apply_status(manager, version, status).await;
}

async fn delete(cluster: &Cluster) {
    let api = cluster.api("v1");
    api.delete("front", &Default::default()).await.unwrap();
}

/// A spec that sets the number of replicas, and a status that sets the node.
fn edits(version: &str, replicas: u8, node: &str) -> (Value, Value) {
    match version {
        "v1" => (
            json!({ "scaling": { "replicas": replicas } }),
            json!({ "nodeName": node }),
        ),
        "v1beta1" => (
            json!({ "replicas": replicas }),
            json!({ "nodeRef": { "name": node } }),
        ),
        _ => (json!({ "replicas": replicas }), json!({ "node": node })),
    }
}

fn overlay(object: &mut Value, edit: &Value) {
    match edit {
        Value::Object(fields) => fields
            .iter()
            .for_each(|(key, value)| overlay(&mut object[key], value)),
        _ => *object = edit.clone(),
    }
}

async fn write(cluster: &Cluster, way: &str, version: &str, (spec, status): (Value, Value)) {
    let api = cluster.api(version);
    match way {
        "put" => {
            let mut worker = cluster.get(version).await;
            overlay(&mut worker["spec"], &spec);
            cluster.put(version, worker).await;
            let mut worker = cluster.get(version).await;
            overlay(&mut worker["status"], &status);
            let worker = serde_json::from_value(worker).unwrap();
            api.replace_status("front", &PostParams::default(), &worker)
                .await
                .unwrap();
        }
        "patch" => {
            cluster.merge(version, json!({ "spec": spec })).await;
            let patch = Patch::Merge(json!({ "status": status }));
            api.patch_status("front", &PatchParams::default(), &patch)
                .await
                .unwrap();
        }
        _ => {
            let patch = Patch::Apply(cluster.object(version, spec));
            api.patch("front", &PatchParams::apply("tuner").force(), &patch)
                .await
                .unwrap();
            cluster.apply_status("tuner", version, status).await;
        }
    }
}

#[tokio::test]
async fn no_write_in_any_version_loses_anything() {
    for storage in VERSIONS {
        let Some((cluster, _webhook)) = Cluster::serving(stored_as(crd(WORKERS), storage)).await
        else {
            return;
        };
        create(&cluster, "owner", "v1").await;
        let (mut spec, mut status) = contents("v1");
        let mut replicas = 10;
        for version in VERSIONS {
            for way in ["put", "patch", "apply"] {
                replicas += 1;
                let node = format!("node-{replicas}");
                write(&cluster, way, version, edits(version, replicas, &node)).await;
                spec["scaling"]["replicas"] = replicas.into();
                status["nodeName"] = node.into();
                let expected = (spec.clone(), status.clone());
                assert_eq!(
                    contents_of(cluster.get("v1").await),
                    expected,
                    "{way} in {version}, stored as {storage}"
                );
            }
        }
    }
}

#[tokio::test]
async fn an_apply_removes_what_it_drops_and_nothing_else_beside_managers_of_other_versions() {
    let Some((cluster, _webhook)) = Cluster::serving(crd(WORKERS)).await else {
        return;
    };
    let (mut spec, _) = contents("v1");
    cluster.apply("owner", "v1", spec.clone()).await;
    cluster
        .apply("alpha", "v1alpha1", json!({ "cluster": "c" }))
        .await;
    cluster
        .apply("beta", "v1beta1", json!({ "clusterName": "c" }))
        .await;

    for (parent, key) in [
        ("deletion", "drainSeconds"),
        ("privateKey", "size"),
        ("scaling", "surge"),
    ] {
        spec[parent].as_object_mut().unwrap().remove(key);
    }
    for key in ["subject", "images", "address", "minReadySeconds"] {
        spec.as_object_mut().unwrap().remove(key);
    }
    spec["zones"] = json!([{ "name": "west", "weight": 3 }]);
    spec["hosts"] = json!(["h2"]);
    assert_eq!(
        cluster.apply("owner", "v1", spec.clone()).await["spec"],
        spec
    );

    // The first item is one value to `alpha`, and stays. The others must not go in its place.
    spec["hosts"] = json!(["h2", "h3"]);
    cluster.apply("owner", "v1", spec.clone()).await;
    spec["hosts"] = json!(["h3"]);
    let applied = cluster.apply("owner", "v1", spec).await;
    assert_eq!(applied["spec"]["hosts"], json!(["h2", "h3"]));
}

#[tokio::test]
async fn a_parent_goes_with_the_last_field_that_a_spoke_applied_to_it() {
    let Some((cluster, _webhook)) = Cluster::serving(crd(WORKERS)).await else {
        return;
    };
    let least = json!({ "clusterName": "c", "provider": "p" });
    cluster.apply("owner", "v1", least.clone()).await;
    let moved = json!({ "keySize": 1, "config": "b", "organization": ["o"], "host": "h", "server": "s", "port": 1 });
    cluster.apply("alpha", "v1alpha1", moved).await;
    assert_eq!(
        cluster.get("v1").await["spec"]["privateKey"],
        json!({ "size": 1 })
    );
    cluster
        .apply("alpha", "v1alpha1", json!({ "cluster": "c" }))
        .await;
    assert_eq!(cluster.get("v1").await["spec"], least);
}

/// The oracle is the server: the same manager applies the same worker in the hub version.
#[tokio::test]
async fn after_a_migration_a_manager_owns_what_it_would_had_it_written_the_hub() {
    let Some((cluster, _webhook)) = Cluster::serving(crd(WORKERS)).await else {
        return;
    };
    for version in ["v1beta1", "v1alpha1"] {
        create(&cluster, "owner", version).await;
        assert_eq!(migrate(&cluster, &[WORKERS]).await, ExitCode::SUCCESS);
        let migrated = cluster.get("v1").await;
        delete(&cluster).await;

        cluster.apply("owner", "v1", migrated["spec"].clone()).await;
        cluster
            .apply_status("owner", "v1", migrated["status"].clone())
            .await;
        assert_eq!(
            owners(&migrated),
            owners(&cluster.get("v1").await),
            "{version}"
        );
        delete(&cluster).await;
    }
}

/// A set of fields without its containers. Who had an atomic list has the map that it becomes.
fn leaves(fields: &Value) -> Value {
    let children = fields.as_object().into_iter().flatten();
    let named = children.filter(|(name, _)| *name != ".");
    named.map(|(name, child)| (name, leaves(child))).collect()
}

#[tokio::test]
async fn a_migration_to_a_spoke_leaves_each_field_with_its_manager() {
    for storage in ["v1beta1", "v1alpha1"] {
        let Some((cluster, _webhook)) = Cluster::serving(stored_as(crd(WORKERS), storage)).await
        else {
            return;
        };
        create(&cluster, "owner", "v1").await;
        assert_eq!(migrate(&cluster, &[WORKERS]).await, ExitCode::SUCCESS);
        let migrated = cluster.get(storage).await;
        delete(&cluster).await;

        create(&cluster, "owner", storage).await;
        let direct = owners(&cluster.get(storage).await);
        for (manager, fields) in owners(&migrated) {
            for part in ["f:spec", "f:status"] {
                let [migrated, direct] = [&fields[part], &direct[&manager][part]].map(leaves);
                assert_eq!(migrated, direct, "{storage}");
            }
        }
    }
}
