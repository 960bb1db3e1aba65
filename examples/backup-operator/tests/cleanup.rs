//! The finalizer.

use std::fs;

use serde_json::json;

use crate::cluster::Cluster;

#[tokio::test]
async fn cleanup_suspends_the_cron_job_and_waits_for_its_jobs() {
    let Some(mut cluster) = Cluster::new("busy").await else {
        return;
    };
    cluster.start_operator(&[]);
    cluster.schedules("db").await;
    let backup = cluster.back_up("db/1.tar");
    cluster.kubectl(&["create", "job", "by-hand", "--from=cronjob/db-yedek"]);
    cluster.kubectl(&["create", "job", "unrelated", "--image=busybox"]);
    cluster.patch(
        "cronjob/db-yedek",
        &json!({ "status": { "active": [{ "kind": "Job", "name": "scheduled" }] } }),
    );
    cluster.kubectl(&["delete", "yedek/db", "--wait=false"]);
    assert_eq!(
        cluster.says("db", "WaitingForJobs").await["message"],
        "these Jobs are still active: by-hand, scheduled"
    );
    assert_eq!(cluster.get("cronjob/db-yedek")["spec"]["suspend"], true);

    cluster.patch("cronjob/db-yedek", &json!({ "status": { "active": null } }));
    cluster
        .shows(
            "yedek/db",
            "/status/conditions/0/message",
            "these Jobs are still active: by-hand",
        )
        .await;
    assert!(backup.exists());
    let time = "2026-01-01T03:00:00Z";
    let conditions =
        ["SuccessCriteriaMet", "Complete"].map(|type_| json!({ "type": type_, "status": "True" }));
    let done = json!({ "startTime": time, "completionTime": time, "succeeded": 1, "conditions": conditions });
    cluster.patch("job/by-hand", &json!({ "status": done }));
    cluster.loses("yedek/db").await;
    assert!(!backup.exists());
}

#[tokio::test]
async fn while_the_store_fails_the_yedek_stays_and_says_why() {
    let Some(mut cluster) = Cluster::new("broken").await else {
        return;
    };
    cluster.start_operator(&[]);
    cluster.schedules("db").await;
    let backup = cluster.back_up("db/1.tar");
    let unmounted = cluster.store().with_file_name("unmounted");
    fs::rename(cluster.store(), &unmounted).unwrap();
    // Foreground deletion takes the CronJob first, so cleanup has to do without it.
    cluster.kubectl(&["delete", "yedek/db", "--wait=false", "--cascade=foreground"]);
    cluster.loses("cronjob/db-yedek").await;
    let ready = cluster.says("db", "CleanupFailed").await;
    let why = format!(
        "could not delete {}/broken/db/: the store is unreadable: No such file",
        cluster.store_url
    );
    assert!(
        ready["message"].as_str().unwrap().starts_with(&why),
        "{ready}"
    );

    fs::rename(unmounted, cluster.store()).unwrap();
    cluster.loses("yedek/db").await;
    assert!(!backup.exists());
}
