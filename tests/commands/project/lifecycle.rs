//! A chart's life on a real server, in which no object is lost.

use crdsmith_envtest::eventually;
use serde_json::{Value, json};

use super::cluster::Cluster;
use super::releases::{ORDERS, RELEASES};

const IN_V1: &str = "orders.v1.shop.example.com";
const IN_V2: &str = "orders.v2.shop.example.com";

/// What makes each Order the one that it is.
fn orders(cluster: &Cluster, resource: &str) -> Vec<Value> {
    let list = cluster.get(&format!("{resource} --all-namespaces"));
    let essence = |order: &Value| {
        json!([
            order["metadata"]["uid"],
            order["spec"]["message"],
            order["status"]
        ])
    };
    list["items"]
        .as_array()
        .unwrap()
        .iter()
        .map(essence)
        .collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn install_upgrade_rollback_uninstall_and_install_again_keep_every_object() {
    let Some(cluster) = Cluster::or_skip() else {
        return;
    };
    let [first, second] = [&RELEASES.first, &RELEASES.second].map(|release| release.checkout());
    let [first_chart, second_chart] = [first.chart(), second.chart()];
    let helm = |arguments: &str| cluster.helm(&format!("{arguments} -n shops")).success();
    let operate = async |release| cluster.operate(release, "shops", "my-shop").await;
    cluster.restricted("shops");

    let notes = helm(&format!("install my-shop {first_chart}"));
    assert!(
        notes.contains(&format!("kubectl delete {ORDERS} --all --all-namespaces")),
        "{notes}"
    );
    cluster.assert_admits_pod("shops", "my-shop");
    let operator = operate(&RELEASES.first).await;
    cluster
        .order("v1", "default", "a", json!({ "message": "first" }))
        .await;
    let one = orders(&cluster, IN_V1);

    // The upgrade brings a field, a version, a kind and hooks.
    helm(&format!("upgrade my-shop {second_chart}"));
    drop(operator);
    let operator = operate(&RELEASES.second).await;
    assert_eq!(orders(&cluster, IN_V2), one);
    cluster
        .order(
            "v2",
            "default",
            "b",
            json!({ "message": "second", "note": "new" }),
        )
        .await;
    cluster.kubectl(&format!(
        "apply -f {}",
        second.path("config/samples/shop.example.com_v1_invoice.yaml")
    ));
    let two = orders(&cluster, IN_V1);
    let invoice = cluster.get("invoices/sample")["metadata"]["uid"].take();
    // With the bundles that the operator has set, a server-side apply meets no conflict.
    helm(&format!("upgrade my-shop {second_chart} --set replicas=1"));

    helm("rollback my-shop 1");
    drop(operator);
    let operator = operate(&RELEASES.first).await;
    assert_eq!(orders(&cluster, IN_V1), two);
    assert_eq!(cluster.get("invoices/sample")["metadata"]["uid"], invoice);
    // What a rollback hides is still stored, until the object is written.
    assert_eq!(
        cluster.get(&format!("{IN_V1}/b"))["spec"]["note"],
        Value::Null
    );
    cluster
        .order("v1", "default", "a", json!({ "message": "again" }))
        .await;
    let two = orders(&cluster, IN_V1);

    helm("uninstall my-shop");
    drop(operator);
    assert_eq!(
        cluster.kubectl("get deployments,services -n shops -oname"),
        ""
    );
    assert_eq!(orders(&cluster, IN_V1), two);

    helm(&format!("install my-shop {second_chart}"));
    let _operator = operate(&RELEASES.second).await;
    assert_eq!(orders(&cluster, IN_V2), two);
    assert_eq!(cluster.get(&format!("{IN_V2}/b"))["spec"]["note"], "new");
    assert_eq!(cluster.get("invoices/sample")["metadata"]["uid"], invoice);

    // The notes' way to remove everything.
    let notes = helm("get notes my-shop");
    for line in notes
        .lines()
        .skip_while(|line| !line.starts_with("To remove everything"))
    {
        match line.trim().split_once(' ') {
            Some(("kubectl", arguments)) => _ = cluster.kubectl(arguments),
            Some(("helm", arguments)) => _ = cluster.helm(arguments).success(),
            _ => {}
        }
    }
    assert_eq!(cluster.kubectl("get crds -oname"), "");
}

#[tokio::test(flavor = "multi_thread")]
async fn what_hangs_after_an_uninstall_is_mended_by_installing_again_and_a_new_storage_version_stays()
 {
    let Some(cluster) = Cluster::or_skip() else {
        return;
    };
    let releases = [&RELEASES.first, &RELEASES.second, &RELEASES.third];
    let [first, second, third] = releases.map(|release| release.checkout());
    let helm = |arguments: &str| cluster.helm(&format!("{arguments} -n shops"));
    let operate = async || cluster.operate(&RELEASES.second, "shops", "my-shop").await;
    for namespace in ["shops", "shop-data", "leaving"] {
        cluster.restricted(namespace);
    }
    helm(&format!("install my-shop {}", second.chart())).success();
    let operator = operate().await;
    cluster
        .order("v1", "default", "stays", json!({ "message": "a" }))
        .await;
    cluster
        .order("v1", "leaving", "goes", json!({ "message": "b" }))
        .await;
    let stays = cluster.get(&format!("{IN_V1}/stays"));
    helm(&format!("upgrade my-shop {}", third.chart())).success();

    // Objects are stored as v1, and every request now needs them as v2.
    helm("uninstall my-shop").success();
    drop(operator);
    cluster.plane.start_controllers().unwrap();
    cluster.kubectl("delete namespace leaving --wait=false");
    let conditions = async || {
        let status = cluster.get("namespace/leaving")["status"].to_string();
        status
            .contains("conversion webhook")
            .then_some(())
            .ok_or(status)
    };
    eventually("the namespace hangs", conditions).await;

    helm(&format!("install my-shop {}", third.chart())).success();
    let _operator = operate().await;
    cluster.kubectl("wait --for=delete namespace/leaving --timeout=180s");
    let now = cluster.get(&format!("{IN_V1}/stays"));
    assert_eq!(
        [&now["metadata"]["uid"], &now["spec"]],
        [&stays["metadata"]["uid"], &stays["spec"]]
    );

    // What `new_storage_version` warns of.
    let refused = helm(&format!("upgrade my-shop {}", first.chart()));
    assert!(
        refused.stderr.contains("storedVersions"),
        "{}",
        refused.stderr
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn after_a_rollback_over_a_version_a_migration_lets_its_objects_be_applied() {
    let Some(cluster) = Cluster::or_skip() else {
        return;
    };
    let [first, second] = [&RELEASES.first, &RELEASES.second].map(|release| release.checkout());
    cluster
        .helm(&format!("install my-shop {}", first.chart()))
        .success();
    cluster
        .helm(&format!("upgrade my-shop {}", second.chart()))
        .success();
    let operator = cluster
        .operate(&RELEASES.second, "default", "my-shop")
        .await;
    cluster
        .order("v2", "default", "a", json!({ "message": "b" }))
        .await;
    drop(operator);
    cluster.helm("rollback my-shop 1").success();

    let order = json!({ "apiVersion": "shop.example.com/v1", "kind": "Order", "metadata": { "name": "a" }, "spec": { "message": "b" } });
    let apply = |flags| {
        cluster.try_kubectl(
            &format!("apply --server-side -f -{flags}"),
            &order.to_string(),
        )
    };
    let is_refused = async || {
        apply(" --dry-run=server").is_err_and(|error| error.contains("invalid group/version"))
    };
    eventually("the apply is refused", is_refused).await;
    let kubeconfig = cluster.plane.kubeconfig().display();
    first
        .crdsmith(&format!(
            "migrate-storage {ORDERS} --kubeconfig {kubeconfig}"
        ))
        .success();
    assert_eq!(cluster.get(&format!("{IN_V1}/a"))["spec"]["message"], "b");
    apply("").unwrap();
}
