//! Backups outlive the CRD.

use crdsmith_envtest::eventually;

use crate::cluster::{Cluster, install};

async fn crd_goes(cluster: &Cluster) {
    let left = || cluster.kubectl(&["get", "crd/yedeks.ornek.com", "--ignore-not-found"]);
    eventually("the CRD is gone", async || left().is_empty()).await;
}

#[tokio::test]
async fn deleting_the_crd_deletes_no_backup_whether_or_not_the_operator_runs() {
    let Some(mut cluster) = Cluster::new("uninstall").await else {
        return;
    };
    let backup = cluster.back_up("db/1.tar");
    let delete = ["delete", "crd/yedeks.ornek.com", "--wait=false"];
    cluster.start_operator(&[]);
    cluster.schedules("db").await;
    cluster.kubectl(&delete);
    crd_goes(&cluster).await;
    install(cluster.plane).await;
    assert!(backup.exists());

    cluster.schedules("second").await;
    let second = cluster.back_up("second/1.tar");
    cluster.signal(0, "TERM").await;
    cluster.kubectl(&delete);
    cluster
        .shows("yedek/second", "/metadata/generation", 2)
        .await;
    cluster.start_operator(&[]);
    crd_goes(&cluster).await;
    install(cluster.plane).await;
    assert!(second.exists());
}
