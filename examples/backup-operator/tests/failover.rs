//! Two replicas, with the default timings.

use crdsmith_envtest::eventually;

use crate::cluster::Cluster;

#[tokio::test]
async fn a_standby_takes_over_from_a_killed_leader() {
    let Some(mut cluster) = Cluster::new("failover").await else {
        return;
    };
    let plane = cluster.plane;
    let holder = || {
        let lease = [
            "get",
            "lease",
            "backup-operator",
            "-n",
            "backup-operator-system",
            "-ojsonpath={.spec.holderIdentity}",
        ];
        plane.kubectl(&lease, "").unwrap()
    };
    cluster.start_operator(&["--leader-elect"]);
    cluster.schedules("before").await;
    cluster.start_operator(&["--leader-elect"]);
    eventually("the second stands by", async || {
        cluster.log(1).contains("standing by")
    })
    .await;
    let first = holder();
    assert!(cluster.log(0).contains(&first) && cluster.passes("before") == 0);

    cluster.signal(0, "KILL").await;
    cluster.schedules("after").await;
    assert_ne!(holder(), first);
    assert_eq!(cluster.signal(1, "TERM").await, Some(0));
    assert_eq!(holder(), "");
}
