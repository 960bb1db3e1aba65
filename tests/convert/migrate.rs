//! `migrate-storage`, and removing a version after it.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::process::{Command, ExitCode, Stdio};

use clap::Parser;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition as Crd;
use kube::api::{Api, ListParams, Patch, PatchParams, PostParams};
use serde_json::{Value, json};

use crate::support::{Cluster, GATES, PREFIX, TEMPLATES, crd, stored_as};

#[derive(Parser)]
struct Xtask {
    #[command(subcommand)]
    command: crdsmith_gen::__private::Command,
}

/// As from an xtask that links this binary's kinds.
pub async fn migrate(cluster: &Cluster, args: &'static [&'static str]) -> ExitCode {
    let kubeconfig = cluster.plane.kubeconfig().to_str().unwrap();
    let xtask = Xtask::parse_from(
        ["xtask", "migrate-storage", "--kubeconfig", kubeconfig]
            .iter()
            .chain(args),
    );
    cluster
        .blocking(move |_| crdsmith_gen::__private::run(&xtask.command))
        .await
}

/// The `crdsmith` binary, which links none.
fn unlinked(cluster: &Cluster, args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_crdsmith-unlinked"));
    command
        .arg("migrate-storage")
        .args(args)
        .env("KUBECONFIG", cluster.plane.kubeconfig());
    command
}

/// The exit code, and all that it printed.
async fn output(cluster: &Cluster, mut command: Command) -> (i32, String) {
    let output = cluster.blocking(move |_| command.output().unwrap()).await;
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stderr, output.stdout].concat()).unwrap(),
    )
}

async fn set_spec(cluster: &Cluster, name: &str, spec: Value) -> kube::Result<Crd> {
    let patch = Patch::Merge(json!({ "spec": spec }));
    Api::all(cluster.plane.client())
        .patch(name, &PatchParams::default(), &patch)
        .await
}

pub async fn stored_versions(cluster: &Cluster) -> Vec<String> {
    cluster
        .installed()
        .await
        .status
        .unwrap()
        .stored_versions
        .unwrap()
}

/// Each entry's fields, by its manager, operation, subresource and version.
pub fn owners(object: &Value) -> BTreeMap<String, Value> {
    let entries = object["metadata"]["managedFields"]
        .as_array()
        .unwrap()
        .iter();
    let name = |entry: &Value| {
        json!(["manager", "operation", "subresource", "apiVersion"].map(|key| &entry[key]))
    };
    entries
        .map(|entry| (name(entry).to_string(), entry["fieldsV1"].clone()))
        .collect()
}

#[tokio::test]
async fn objects_stored_as_v1alpha1_migrate_and_the_version_can_go() {
    let Some((cluster, webhook)) = Cluster::serving(stored_as(crd(TEMPLATES), "v1alpha1")).await
    else {
        return;
    };
    cluster
        .apply(
            "gitops",
            "v1alpha1",
            json!({ "roleName": "view", "subjects": [], "namespaceSelector": {} }),
        )
        .await;
    cluster
        .apply("tuner", "v1", json!({ "autoCleanup": true }))
        .await;
    for index in 0..7 {
        let mut object = cluster.object("v1alpha1", json!({ "roleName": "view", "subjects": [] }));
        object["metadata"]["name"] = format!("other-{index}").into();
        cluster
            .api("v1alpha1")
            .create(
                &PostParams::default(),
                &serde_json::from_value(object).unwrap(),
            )
            .await
            .unwrap();
    }
    let mut versions = crd(TEMPLATES).spec.versions;
    for version in &mut versions {
        version.served = version.name == "v1";
    }
    set_spec(&cluster, TEMPLATES, json!({ "versions": versions }))
        .await
        .unwrap();
    versions.retain(|version| version.served);
    let only_v1 =
        json!({ "versions": versions, "conversion": { "strategy": "None", "webhook": null } });
    assert!(
        set_spec(&cluster, TEMPLATES, only_v1.clone())
            .await
            .is_err()
    );

    let all = async || {
        cluster
            .api("v1")
            .list(&ListParams::default())
            .await
            .unwrap()
            .items
    };
    let before = all().await;
    assert_eq!(
        migrate(&cluster, &[TEMPLATES, "--dry-run"]).await,
        ExitCode::SUCCESS
    );
    let (code, text) = output(&cluster, unlinked(&cluster, &[TEMPLATES])).await;
    assert!(
        code == 1 && text.contains("front: can't move the fields that `gitops` owns"),
        "{text}"
    );
    assert_eq!(all().await, before);
    assert_eq!(stored_versions(&cluster).await, ["v1alpha1", "v1"]);

    assert_eq!(
        migrate(&cluster, &[TEMPLATES, "--page-size=3"]).await,
        ExitCode::SUCCESS
    );
    assert_eq!(stored_versions(&cluster).await, ["v1"]);
    let after = all().await;
    assert!(
        before
            .iter()
            .zip(&after)
            .all(|(a, b)| a.data == b.data && a.metadata.generation == b.metadata.generation)
    );
    assert_eq!(migrate(&cluster, &[TEMPLATES]).await, ExitCode::SUCCESS);
    assert_eq!(all().await, after);

    set_spec(&cluster, TEMPLATES, only_v1).await.unwrap();
    drop(webhook);
    assert_eq!(all().await, after);
    let conflict = cluster
        .try_apply("intruder", "v1", json!({ "clusterRoleName": "admin" }))
        .await
        .unwrap_err();
    assert!(
        conflict
            .to_string()
            .contains("conflict with \"gitops\": .spec.clusterRoleName"),
        "{conflict}"
    );
    let new = cluster
        .apply(
            "gitops",
            "v1",
            json!({ "clusterRoleName": "edit", "subjects": [] }),
        )
        .await;
    assert_eq!(
        new["spec"],
        json!({ "clusterRoleName": "edit", "subjects": [], "autoCleanup": true })
    );
}

/// The oracle is the server: the same managers write the same things to a second object, in v1.
#[tokio::test]
async fn each_manager_owns_what_it_would_had_it_written_v1() {
    let Some((cluster, _webhook)) = Cluster::serving(crd(GATES)).await else {
        return;
    };
    let writes = [
        (
            "v1alpha1",
            json!({
                "host": "a", "tags": ["t"], "priority": 1, "timeoutMinutes": 2, "mode": "Delta", "modes": ["Delta"],
                "routes": [{ "id": "a", "path": "/" }], "steps": [{ "id": "s" }], "pools": { "p": [{ "id": "n" }] },
                "store": { "s3": { "name": "b" } }, "probe": { "protocol": "Http", "id": "p" }, "peer": { "name": "n" },
                "selector": { "matchLabels": { "a": "b" } }, "extra": { "free": { "deep": 1 } },
            }),
            json!({
                "hostName": "a", "tags": ["t"], "priority": 1, "timeoutSeconds": 120, "mode": "Incremental",
                "modes": ["Incremental"], "routes": [{ "name": "a", "path": "/" }], "steps": [{ "name": "s" }],
                "pools": { "p": [{ "name": "n" }] }, "store": { "type": "Bucket", "bucket": "b" },
                "probe": { "kind": "Http", "with": { "name": "p" } }, "peer": { "peerName": "n" },
                "selector": { "matchLabels": { "a": "b" } }, "extra": { "free": { "deep": 1 } },
            }),
        ),
        (
            "v1beta1",
            json!({ "fqdn": "a", "tlsIssuer": "i" }),
            json!({ "hostName": "a", "tls": { "issuer": "i" } }),
        ),
        (
            "v1alpha1",
            json!({ "routes": [{ "id": "b" }] }),
            json!({ "routes": [{ "name": "b" }] }),
        ),
    ];
    for (index, (_, _, new)) in writes.iter().enumerate() {
        cluster.apply(&format!("m{index}"), "v1", new.clone()).await;
    }
    cluster
        .apply_status("operator", "v1", json!({ "phase": "Up" }))
        .await;
    let metadata = json!({ "finalizers": ["example.com/a"], "labels": { "a": "b" } });
    cluster
        .merge("v1", json!({ "spec": { "paused": true, "secretName": "s", "rules": ["r"] }, "metadata": metadata }))
        .await;
    let expected = cluster.get("v1").await;
    cluster
        .merge("v1", json!({ "metadata": { "finalizers": null } }))
        .await;
    cluster
        .api("v1")
        .delete("front", &Default::default())
        .await
        .unwrap();

    for (index, (version, old, _)) in writes.iter().enumerate() {
        cluster
            .apply(&format!("m{index}"), version, old.clone())
            .await;
    }
    cluster
        .apply_status("operator", "v1alpha1", json!({ "state": "Up" }))
        .await;
    // One updater, with an entry in each of two versions.
    cluster
        .merge("v1", json!({ "spec": { "rules": ["r"] } }))
        .await;
    let mut metadata = metadata;
    metadata["annotations"] = json!({ format!("{PREFIX}v1.spec.secretName"): r#"{"value":"s"}"# });
    cluster
        .merge(
            "v1alpha1",
            json!({ "spec": { "paused": true }, "metadata": metadata }),
        )
        .await;

    let code = migrate(&cluster, &[GATES]).await;
    let migrated = cluster.get("v1").await;
    cluster
        .merge("v1", json!({ "metadata": { "finalizers": null } }))
        .await;
    assert_eq!(code, ExitCode::SUCCESS);
    assert_eq!(migrated["spec"], expected["spec"]);
    assert_eq!(
        json!(owners(&migrated)).to_string(),
        json!(owners(&expected)).to_string()
    );
}

#[tokio::test]
async fn a_run_that_is_killed_trims_nothing_and_the_next_finishes() {
    let mut plain = stored_as(crd(GATES), "v1beta1");
    plain.spec.conversion = None;
    let schema = plain.spec.versions[0].schema.clone();
    for version in &mut plain.spec.versions {
        version.schema.clone_from(&schema);
    }
    let Some(cluster) = Cluster::with(plain.clone()).await else {
        return;
    };
    for index in 0..40 {
        let mut object = cluster.object("v1beta1", json!({ "hostName": "a" }));
        object["metadata"]["name"] = format!("gate-{index}").into();
        cluster
            .api("v1beta1")
            .create(
                &PostParams::default(),
                &serde_json::from_value(object).unwrap(),
            )
            .await
            .unwrap();
    }
    set_spec(
        &cluster,
        GATES,
        json!({ "versions": stored_as(plain, "v1").spec.versions }),
    )
    .await
    .unwrap();

    // It may not trim, so however far it gets before it is killed, it can't have finished.
    let name = &cluster.namespace;
    for command in [
        format!(
            "create clusterrole {name} --verb=get,list,patch --resource=customresourcedefinitions,{GATES}"
        ),
        format!("create clusterrolebinding {name} --clusterrole={name} --user={name}"),
    ] {
        cluster
            .plane
            .kubectl(&Vec::from_iter(command.split(' ')), "")
            .unwrap();
    }
    let user = cluster.plane.user(name, &[]).unwrap();
    crdsmith_tests::eventually("the role holds", async || {
        Api::<Crd>::all(user.client()).get(GATES).await
    })
    .await;
    let mut first = unlinked(&cluster, &[GATES, "--page-size=1"]);
    let mut first = first
        .env("KUBECONFIG", user.kubeconfig())
        .stderr(Stdio::piped())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    let progress = BufReader::new(first.stderr.take().unwrap())
        .lines()
        .next()
        .unwrap()
        .unwrap();
    first.kill().unwrap();
    first.wait().unwrap();
    assert_eq!(progress, format!("{GATES}: 1 of 40 objects"));
    assert_eq!(stored_versions(&cluster).await, ["v1beta1", "v1"]);

    let (code, text) = output(&cluster, unlinked(&cluster, &[GATES])).await;
    assert!(
        code == 0
            && text.contains("rewrote 40 objects as v1")
            && text.contains("v1beta1 is still served"),
        "{text}"
    );
    assert_eq!(stored_versions(&cluster).await, ["v1"]);
    let all = cluster
        .api("v1")
        .list(&ListParams::default())
        .await
        .unwrap();
    assert!(!json!(all.items).to_string().contains("v1beta1"));

    let (code, text) = output(&cluster, unlinked(&cluster, &["nothing.example.com"])).await;
    assert!(
        code == 2 && text.contains("can't get the CRD nothing.example.com"),
        "{text}"
    );
}
