//! The harder forms of conversion on a real server, with the hub stored and with a spoke stored.

use serde_json::json;

use crate::support::{Cluster, GATES, PREFIX, crd, kept, stored_as};

#[tokio::test]
async fn values_survive_edits_and_applies_whichever_version_is_stored() {
    for storage in ["v1", "v1alpha1", "v1beta1"] {
        let Some((cluster, _webhook)) = Cluster::serving(stored_as(crd(GATES), storage)).await
        else {
            return;
        };
        let mut spec = json!({
            "hostName": "a", "secretName": "s", "retries": 7, "timeoutSeconds": 90, "priority": 1, "tags": ["t"],
            "modes": ["Full", "Snapshot"], "store": { "type": "Disk", "path": "/" },
            "routes": [{ "name": "a", "weight": 1 }, { "name": "b", "weight": 2 }],
            "limits": { "cpu": 1, "byZone": { "a": 1, "b": 2 }, "hosts": ["a", "b"], "exempt": [{ "name": "z" }, { "name": "y" }] },
            "steps": [{ "name": "a", "weight": 3 }],
        });
        cluster.apply("owner", "v1", spec.clone()).await;
        let mut old = cluster.get("v1alpha1").await;
        old["spec"]["routes"].as_array_mut().unwrap().reverse();
        old["spec"]["legacy"] = "l".into();
        cluster.put("v1alpha1", old).await;
        spec["routes"].as_array_mut().unwrap().reverse();
        assert_eq!(cluster.get("v1").await["spec"], spec, "{storage}");

        cluster
            .apply(
                "third",
                "v1alpha1",
                json!({ "routes": [{ "id": "c" }], "probe": { "protocol": "Http", "id": "p" } }),
            )
            .await;
        assert_eq!(cluster.get("v1alpha1").await["spec"]["legacy"], "l");
        cluster
            .apply(
                "third",
                "v1",
                json!({ "probe": { "kind": "Grpc", "with": { "name": "p" } } }),
            )
            .await;
        spec.as_object_mut().unwrap().remove("secretName");
        spec["routes"][0].as_object_mut().unwrap().remove("weight");
        spec["limits"] =
            json!({ "byZone": { "b": 2 }, "hosts": ["b"], "exempt": [{ "name": "y" }] });
        // Each of those goes, although another manager's entry is in a version that lacks them.
        cluster.apply("owner", "v1", spec.clone()).await;
        cluster
            .apply("other", "v1beta1", json!({ "tlsIssuer": "i" }))
            .await;
        let new = cluster.get("v1").await;
        spec["tls"] = json!({ "issuer": "i" });
        spec["probe"] = json!({ "kind": "Grpc", "with": { "name": "p" } });
        assert_eq!(new["spec"], spec, "{storage}");
        assert_eq!(kept(&new), ["v1alpha1.spec.legacy"]);
    }
}

#[tokio::test]
async fn a_bad_annotation_is_harmless_and_a_large_value_gets_a_clear_error() {
    let Some((cluster, _webhook)) = Cluster::serving(crd(GATES)).await else {
        return;
    };
    cluster
        .apply("owner", "v1", json!({ "hostName": "a", "secretName": "s" }))
        .await;
    let forged = json!({ format!("{PREFIX}v1.spec.secretName"): r#"{"value":7}"#, format!("{PREFIX}v1.spec.rules"): "{" });
    cluster
        .merge("v1alpha1", json!({ "metadata": { "annotations": forged } }))
        .await;
    assert_eq!(cluster.get("v1").await["spec"].get("secretName"), None);

    cluster
        .merge(
            "v1",
            json!({ "spec": { "rules": vec!["r".repeat(1000); 300] } }),
        )
        .await;
    let error = cluster
        .api("v1alpha1")
        .get("front")
        .await
        .unwrap_err()
        .to_string();
    let subject = format!(
        "Gate {}/front to convert.example.com/v1alpha1: spec.rules:",
        cluster.namespace
    );
    assert!(error.contains(&subject), "{error}");
}
