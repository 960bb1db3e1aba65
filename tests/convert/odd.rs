//! Odd objects, CRDs and Secrets stop neither the webhook nor `migrate-storage`.

use std::process::ExitCode;

use crdsmith_envtest::__private::{nested, odd_metadata_patches};
use serde_json::{Value, json};

use crate::migrate::migrate;
use crate::support::{Cluster, GATES, TEMPLATES, crd, gate, local_options, question, stored_as};

async fn kubectl(cluster: &Cluster, arguments: &[&str], input: &str) -> String {
    let arguments = [arguments, &["-n", &cluster.namespace]].concat().join(" ");
    let input = input.to_owned();
    let run = move |plane: &crdsmith_tests::ControlPlane| {
        plane.kubectl(&Vec::from_iter(arguments.split(' ')), &input)
    };
    cluster.blocking(run).await.unwrap()
}

async fn spoil(cluster: &Cluster, object: &str, patch: &str) {
    let arguments = ["patch", object, "--type=json", "--patch-file=/dev/stdin"];
    kubectl(cluster, &arguments, patch).await;
}

/// The answer to a review of one Gate, whose spec has this text in the place of `"PART"`.
pub fn review_with(version: &str, spec: Value, part: &str, desired: &str) -> String {
    let desired = format!("convert.example.com/{desired}");
    let body = question(&[&gate(version, spec)], &desired).to_string();
    let answer = crdsmith_convert::review(body.replace("\"PART\"", part).as_bytes());
    String::from_utf8(answer.unwrap().body).unwrap()
}

#[test]
fn a_deep_value_converts_whole() {
    for part in [
        nested("a", 9000),
        r#"{"$serde_json::private::RawValue":"1"}"#.to_owned(),
    ] {
        let spec = json!({ "host": "a", "unknown": "PART" });
        let answer = review_with("v1alpha1", spec, &part, "v1");
        assert!(answer.contains(r#""hostName":"a""#), "{answer:.300}");
        assert!(
            answer.contains(&format!(r#""unknown":{part}"#)),
            "{answer:.300}"
        );
    }
}

#[test]
fn a_deep_value_that_would_have_to_be_kept_fails_by_name() {
    let spec = json!({ "hostName": "a", "selector": { "matchLabels": "PART" } });
    let answer = review_with("v1", spec, &nested("a", 200), "v1beta1");
    assert!(
        answer.contains("Failure") && answer.contains("Gate front"),
        "{answer:.300}"
    );
    assert!(
        answer.contains("nested more than 100 deep"),
        "{answer:.300}"
    );
}

#[tokio::test]
async fn the_webhook_starts_over_an_odd_crd_and_an_odd_secret() {
    let Some((cluster, webhook)) = Cluster::serving(crd(GATES)).await else {
        return;
    };
    drop(webhook);
    let crd = format!("crd/{GATES}");
    spoil(
        &cluster,
        "secret/conversion-webhook-cert",
        &odd_metadata_patches("v1")[4],
    )
    .await;
    spoil(
        &cluster,
        &crd,
        &odd_metadata_patches("apiextensions.k8s.io/v1")[4],
    )
    .await;
    let deep_schema = format!(
        "{}{{\"type\":\"string\"}}{}",
        r#"{"type":"object","properties":{"a":"#.repeat(80),
        "}}".repeat(80)
    );
    let path = "/spec/versions/0/schema/openAPIV3Schema/properties/deep";
    spoil(
        &cluster,
        &crd,
        &format!(r#"[{{"op":"add","path":"{path}","value":{deep_schema}}}]"#),
    )
    .await;

    let _webhook = cluster.webhook(&local_options()).await;
    cluster.await_conversion().await;
    assert_eq!(migrate(&cluster, &[GATES]).await, ExitCode::SUCCESS);
    kubectl(&cluster, &["delete", &crd], "").await;
}

#[tokio::test]
async fn odd_objects_migrate() {
    let Some((cluster, _webhook)) = Cluster::serving(stored_as(crd(TEMPLATES), "v1alpha1")).await
    else {
        return;
    };
    let patches = odd_metadata_patches("rbac.crdsmith.io/v1alpha1");
    for (number, patch) in patches.iter().enumerate() {
        let mut object = cluster.object("v1alpha1", json!({ "roleName": "view", "subjects": [] }));
        object["metadata"]["name"] = format!("odd-{number}").into();
        kubectl(&cluster, &["create", "-f", "-"], &object.to_string()).await;
        let name = format!("rolebindingtemplates.v1alpha1.rbac.crdsmith.io/odd-{number}");
        spoil(&cluster, &name, patch).await;
    }
    let versions = json!({ "spec": { "versions": crd(TEMPLATES).spec.versions } });
    let switch = [
        "patch",
        "crd",
        TEMPLATES,
        "--type=merge",
        "--patch-file=/dev/stdin",
    ];
    kubectl(&cluster, &switch, &versions.to_string()).await;

    assert_eq!(migrate(&cluster, &[TEMPLATES]).await, ExitCode::SUCCESS);
    let path = "-ojsonpath={.items[*].metadata.managedFields[*].apiVersion}";
    let versions = kubectl(&cluster, &["get", TEMPLATES, path], "").await;
    assert!(
        versions.contains("/v1") && !versions.contains("v1alpha1"),
        "{versions}"
    );
}
