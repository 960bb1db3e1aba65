//! A Yedek keeps its CronJob.

use std::process::Command;

use crdsmith_envtest::eventually;
use serde_json::json;

use crate::cluster::{CONFIG, Cluster, OPERATOR, yedek};

const CONTAINER: &str = "/spec/jobTemplate/spec/template/spec/containers/0";

#[tokio::test]
async fn a_yedek_from_creation_to_deletion() {
    let Some(mut cluster) = Cluster::new("magaza").await else {
        return;
    };
    let parent = "yedek/magaza-gece";
    let child = "cronjob/magaza-gece-yedek";
    cluster.start_operator(&[]);
    cluster.kubectl(&["apply", "-f", &format!("{CONFIG}/samples/yedek.yaml")]);
    let ready = cluster.says("magaza-gece", "Scheduled").await;
    assert_eq!(
        (&ready["status"], &ready["observedGeneration"]),
        (&json!("True"), &json!(1))
    );
    assert_eq!(
        cluster.get(parent)["metadata"]["finalizers"],
        json!(["ornek.com/s3-temizle"])
    );
    let made = cluster.get(child);
    let owner = &made["metadata"]["ownerReferences"][0];
    assert_eq!(
        (&owner["kind"], &owner["controller"]),
        (&json!("Yedek"), &json!(true))
    );
    let url = format!("{}/magaza/magaza-gece/", cluster.store_url);
    assert_eq!(
        made.pointer(CONTAINER).unwrap()["env"],
        json!([{ "name": "BACKUP_URL", "value": url }])
    );
    eventually("there is an Event", async || {
        cluster
            .kubectl(&["get", "events"])
            .contains("Created CronJob")
    })
    .await;

    // An edit is undone, whether it changes, adds or takes away.
    cluster.patch(
        child,
        &json!({ "spec": { "schedule": "* * * * *", "timeZone": "Etc/UTC", "suspend": true } }),
    );
    cluster.shows(child, "/spec", made["spec"].clone()).await;
    cluster.patch(child, &json!({ "metadata": { "ownerReferences": null } }));
    cluster
        .shows(child, "/metadata/ownerReferences/0", owner.clone())
        .await;
    cluster.kubectl(&["delete", child]);
    cluster.shows(child, "/spec", made["spec"].clone()).await;
    let last = json!({ "status": { "lastSuccessfulTime": "2026-01-01T03:00:00Z" } });
    cluster.patch(child, &last);
    cluster
        .shows(parent, "/status/lastSuccessfulTime", "2026-01-01T03:00:00Z")
        .await;

    // Reconciling again writes nothing, not even in an operator that remembers nothing.
    assert_eq!(cluster.signal(0, "TERM").await, Some(0));
    let writes = cluster.writes();
    cluster.start_operator(&[]);
    for pass in 1..=3 {
        eventually("it reconciles", async || {
            cluster.passes("magaza-gece") >= pass
        })
        .await;
        cluster.kubectl(&["annotate", parent, "--overwrite", &format!("again={pass}")]);
    }
    assert_eq!(cluster.writes(), writes);

    let ours = [
        "magaza-gece/1.tar",
        "magaza-gece/2026/12/2.tar",
        "magaza-gece/3.tar#1",
    ]
    .map(|f| cluster.back_up(f));
    let others = [
        "magaza-gece-2/1.tar",
        "magaza-gece.txt",
        "../depo/magaza-gece/1.tar",
    ]
    .map(|f| cluster.back_up(f));
    std::os::unix::fs::symlink(others[0].parent().unwrap(), ours[0].with_file_name("link"))
        .unwrap();
    cluster.kubectl(&["delete", parent, "--wait=false"]);
    cluster.loses(parent).await;
    assert!(!ours[0].parent().unwrap().exists());
    assert!(others.iter().all(|file| file.exists()));
    cluster.loses(child).await;
}

#[tokio::test]
async fn the_cron_job_follows_the_spec_and_a_refusal_shows_in_the_status() {
    let Some(mut cluster) = Cluster::new("spec").await else {
        return;
    };
    cluster.start_operator(&[]);
    assert!(
        cluster
            .create(&yedek(&"n".repeat(47), "@daily"))
            .unwrap_err()
            .to_string()
            .contains("46")
    );
    cluster.schedules(&"n".repeat(46)).await;

    cluster.create(&yedek("db", "at dawn")).unwrap();
    let ready = cluster.says("db", "CronJobFailed").await;
    assert!(
        ready["status"] == "False" && ready["message"].as_str().unwrap().contains("at dawn"),
        "{ready}"
    );
    cluster.patch(
        "yedek/db",
        &json!({ "spec": { "schedule": "@daily", "suspend": true, "command": ["dump"] } }),
    );
    cluster.says("db", "Suspended").await;
    let child = cluster
        .shows(
            "cronjob/db-yedek",
            &format!("{CONTAINER}/command"),
            json!(["dump"]),
        )
        .await;
    assert_eq!(
        (&child["spec"]["schedule"], &child["spec"]["suspend"]),
        (&json!("@daily"), &json!(true))
    );
    cluster.patch(
        "yedek/db",
        &json!({ "spec": { "suspend": null, "command": null } }),
    );
    let child = cluster
        .shows(
            "cronjob/db-yedek",
            &format!("{CONTAINER}/command"),
            json!(null),
        )
        .await;
    assert_eq!(child["spec"]["suspend"], false);
}

#[tokio::test]
async fn another_controller_s_cron_job_is_never_touched() {
    let Some(mut cluster) = Cluster::new("taken").await else {
        return;
    };
    cluster.kubectl(&["create", "configmap", "boss"]);
    cluster.kubectl(&[
        "create",
        "cronjob",
        "db-yedek",
        "--image=theirs",
        "--schedule=@hourly",
    ]);
    let uid = &cluster.get("configmap/boss")["metadata"]["uid"];
    let boss = json!({ "apiVersion": "v1", "kind": "ConfigMap", "name": "boss", "uid": uid, "controller": true });
    cluster.patch(
        "cronjob/db-yedek",
        &json!({ "metadata": { "ownerReferences": [boss] } }),
    );
    let theirs = cluster.get("cronjob/db-yedek");
    cluster.start_operator(&[]);
    cluster.create(&yedek("db", "@daily")).unwrap();
    assert_eq!(
        cluster.says("db", "CronJobFailed").await["message"],
        "taken/db-yedek is already controlled by ConfigMap boss"
    );
    cluster.kubectl(&["delete", "yedek/db", "--wait=false"]);
    cluster.loses("yedek/db").await;
    assert_eq!(cluster.get("cronjob/db-yedek"), theirs);
}

#[test]
fn a_store_that_cannot_work_is_bad_usage() {
    for (store, cause) in [
        ("/backups", "write file:///folder"),
        ("file://backups", "three slashes"),
        ("memory:///", "expected file:///folder"),
        ("file:///backups?x=1", "no credentials, query or fragment"),
    ] {
        let output = Command::new(OPERATOR)
            .env("KUBECONFIG", "/dev/null")
            .args(["--store", store])
            .output()
            .unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(2) && said.contains(cause),
            "{store}: {said}"
        );
    }
}
