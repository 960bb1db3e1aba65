//! `RoleBindingTemplate` through its deprecated version, on a real server.

use kube::api::{Patch, PatchParams, PostParams};
use serde_json::{Value, json};

use crate::support::{Cluster, TEMPLATES, crd, kept};

const SYNCED: &str = "2030-01-02T03:04:05Z";

/// An object with both of the values that only v1 has.
async fn create(cluster: &Cluster) {
    cluster
        .apply(
            "owner",
            "v1",
            json!({ "clusterRoleName": "view", "subjects": [], "autoCleanup": true }),
        )
        .await;
    cluster
        .apply_status("operator", "v1", json!({ "lastSyncTime": SYNCED }))
        .await;
}

async fn assert_survived(cluster: &Cluster, pointer: &str, written: Value) {
    let new = cluster.get("v1").await;
    assert_eq!(new.pointer(pointer), Some(&written));
    assert_eq!(
        (&new["spec"]["autoCleanup"], &new["status"]["lastSyncTime"]),
        (&json!(true), &json!(SYNCED))
    );
    assert_eq!(kept(&new), [""; 0]);
}

#[tokio::test]
async fn v1_only_values_survive_every_write_through_v1alpha1() {
    let Some((cluster, _webhook)) = Cluster::serving(crd(TEMPLATES)).await else {
        return;
    };
    create(&cluster).await;

    let mut old = cluster.get("v1alpha1").await;
    assert_eq!(old["spec"], json!({ "roleName": "view", "subjects": [] }));
    old["spec"]["roleName"] = "edit".into();
    cluster.put("v1alpha1", old).await;
    assert_survived(&cluster, "/spec/clusterRoleName", json!("edit")).await;

    cluster
        .merge("v1alpha1", json!({ "spec": { "roleName": "admin" } }))
        .await;
    assert_survived(&cluster, "/spec/clusterRoleName", json!("admin")).await;

    let selector = json!({ "matchLabels": { "team": "a" } });
    cluster
        .apply(
            "other",
            "v1alpha1",
            json!({ "namespaceSelector": selector }),
        )
        .await;
    assert_survived(&cluster, "/spec/targetNamespaces", selector).await;

    let api = cluster.api("v1alpha1");
    let mut old = api.get("front").await.unwrap();
    old.data["status"]["boundNamespaces"] = json!(["put"]);
    api.replace_status("front", &PostParams::default(), &old)
        .await
        .unwrap();
    assert_survived(&cluster, "/status/boundNamespaces", json!(["put"])).await;

    let patch = Patch::Merge(json!({ "status": { "boundNamespaces": ["patched"] } }));
    api.patch_status("front", &PatchParams::default(), &patch)
        .await
        .unwrap();
    assert_survived(&cluster, "/status/boundNamespaces", json!(["patched"])).await;

    cluster
        .apply_status(
            "other",
            "v1alpha1",
            json!({ "boundNamespaces": ["applied"] }),
        )
        .await;
    assert_survived(&cluster, "/status/boundNamespaces", json!(["applied"])).await;

    // With managers in both versions, the owner can still take its field away.
    let new = cluster
        .apply("owner", "v1", json!({ "subjects": [] }))
        .await;
    assert_eq!(
        (
            new["spec"].get("autoCleanup"),
            &new["status"]["lastSyncTime"]
        ),
        (None, &json!(SYNCED))
    );
}

#[tokio::test]
async fn a_field_manager_moves_to_v1_and_kubectl_warns_of_v1alpha1() {
    let Some((cluster, _webhook)) = Cluster::serving(crd(TEMPLATES)).await else {
        return;
    };
    cluster
        .apply(
            "gitops",
            "v1alpha1",
            json!({ "roleName": "view", "subjects": [], "namespaceSelector": {} }),
        )
        .await;
    let spec = json!({ "clusterRoleName": "edit", "subjects": [], "autoCleanup": true });
    let new = cluster.apply("gitops", "v1", spec.clone()).await;
    assert_eq!(new["spec"], spec);
    let entries = new["metadata"]["managedFields"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(entries.iter().map(|entry| &entry["apiVersion"])),
        ["rbac.crdsmith.io/v1"]
    );

    let namespace = cluster.namespace.clone();
    let args = move |resource: &str| ["get", resource, "-n", &namespace].map(str::to_owned);
    let (old, new) = cluster
        .blocking(move |plane| {
            let get = |resource| {
                plane
                    .kubectl_command()
                    .args(args(resource))
                    .output()
                    .unwrap()
            };
            (
                get("rolebindingtemplates.v1alpha1.rbac.crdsmith.io"),
                get(TEMPLATES),
            )
        })
        .await;
    let warning = "Warning: rbac.crdsmith.io/v1alpha1 RoleBindingTemplate is deprecated; use rbac.crdsmith.io/v1";
    assert!(
        String::from_utf8_lossy(&old.stderr).starts_with(warning),
        "{old:?}"
    );
    assert!(
        String::from_utf8_lossy(&old.stdout).contains("edit"),
        "{old:?}"
    );
    assert!(new.status.success() && new.stderr.is_empty(), "{new:?}");
}

#[tokio::test]
async fn a_put_without_the_annotations_resets_what_they_kept() {
    let Some((cluster, _webhook)) = Cluster::serving(crd(TEMPLATES)).await else {
        return;
    };
    create(&cluster).await;
    let mut old = cluster.get("v1alpha1").await;
    old["metadata"]["annotations"].take();
    cluster.put("v1alpha1", old).await;
    let new = cluster.get("v1").await;
    assert_eq!(
        (
            new["spec"].get("autoCleanup"),
            new["status"].get("lastSyncTime")
        ),
        (None, None)
    );
}
