//! Twenty sorts of odd but stored objects.

use crdsmith_envtest::__private::{ODD_TIMES, odd_metadata_patches};
use crdsmith_envtest::eventually;
use serde_json::json;

use crate::cluster::Cluster;

#[tokio::test]
async fn it_starts_among_them_serves_the_rest_and_cleans_them_up() {
    let Some(mut cluster) = Cluster::new("odd").await else {
        return;
    };
    let of_yedeks = odd_metadata_patches("ornek.com/v1");
    let of_children = odd_metadata_patches("batch/v1");
    let names =
        Vec::from_iter((0..of_yedeks.len() + ODD_TIMES.len()).map(|sort| format!("sort-{sort}")));
    cluster.start_operator(&[]);
    for name in &names {
        cluster.schedules(name).await;
    }
    let backups = Vec::from_iter(
        names
            .iter()
            .map(|name| cluster.back_up(&format!("{name}/1.tar"))),
    );
    cluster.signal(0, "TERM").await;

    let spoil = |object: String, patch: &str| {
        let arguments = [
            "patch",
            &object,
            "--type=json",
            "--patch-file=/dev/stdin",
            "-n",
            "odd",
        ];
        cluster.plane.kubectl(&arguments, patch).unwrap();
    };
    for (sort, name) in names.iter().enumerate() {
        if let Some(later) = sort.checked_sub(of_yedeks.len()) {
            let status = json!({ "status": { "lastScheduleTime": ODD_TIMES[later] } });
            cluster.patch(&format!("yedek/{name}"), &status);
        } else {
            spoil(format!("yedek/{name}"), &of_yedeks[sort]);
            spoil(format!("cronjob/{name}-yedek"), &of_children[sort]);
        }
    }
    let far_off = ODD_TIMES[0];
    cluster.patch(
        "cronjob/sort-0-yedek",
        &json!({ "status": { "lastScheduleTime": far_off } }),
    );
    cluster.kubectl(&["create", "job", "unrelated", "--image=busybox"]);
    cluster.patch(
        "job/unrelated",
        &json!({ "status": { "startTime": far_off } }),
    );

    cluster.start_operator(&[]);
    cluster.schedules("plain").await;
    cluster.kubectl(&["delete", "yedeks", "--all", "--wait=false"]);
    let left = async || {
        Some(cluster.kubectl(&["get", "yedeks", "-oname"]))
            .filter(|left| !left.is_empty())
            .map_or(Ok(()), Err)
    };
    eventually("all are gone", left).await;
    assert!(backups.iter().all(|backup| !backup.exists()));
}
