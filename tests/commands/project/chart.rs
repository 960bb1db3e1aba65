//! What only the chart has: its values, its options, its names and its size.

use std::collections::BTreeSet;

use crdsmith_tests::shared_path;
use serde_json::{Value, json};

use super::cluster::{Cluster, Helm};
use super::releases::{ORDERS, RELEASES};
use super::workspace::{named, only};
use crate::support::crdsmith;

fn with_options() -> Value {
    json!({ "certManager": { "enabled": true }, "serviceMonitor": { "enabled": true, "labels": { "release": "1" } } })
}

#[test]
fn the_chart_passes_lint_and_its_schema_refuses_a_slip() {
    let Some(helm) = Helm::or_skip() else {
        return;
    };
    for release in [&RELEASES.first, &RELEASES.third] {
        let shop = release.checkout();
        let chart = shop.chart();
        for values in [json!({}), with_options()] {
            helm.run(&format!("lint --strict {chart}"), &values)
                .success();
        }
        let slips = [
            json!({ "replica": 1 }),
            json!({ "replicas": "two" }),
            json!({ "env": { "A": "b" } }),
            json!({ "image": { "tag": "a\"\nb: c" } }),
            json!({ "podLabels": { "app.kubernetes.io/instance": "b" } }),
        ];
        for values in slips {
            let refused = helm.run(&format!("template x {chart}"), &values);
            assert!(
                refused.stderr.contains("schema"),
                "{values}: {}",
                refused.stderr
            );
        }
    }
}

#[test]
fn a_chart_keeps_to_the_kubernetes_that_was_named() {
    let Some(helm) = Helm::or_skip() else {
        return;
    };
    let shop = RELEASES.first.checkout();
    let renders_on = |version: &str| {
        let line = format!("template x {} --kube-version {version}", shop.path("chart"));
        helm.run(&line, &json!({})).code == 0
    };
    let generate = "gen-deploy --format helm --out chart";
    shop.xtask(generate).success();
    assert!(renders_on("1.30.0"));
    shop.xtask(&format!("{generate} --kubernetes 1.31"))
        .success();
    assert!(renders_on("v1.31.4-eks-2d5f260") && !renders_on("1.30.0"));
}

#[test]
fn values_reach_the_pod_and_never_its_selector_even_from_a_parent_chart() {
    let Some(helm) = Helm::or_skip() else {
        return;
    };
    let shop = RELEASES.second.checkout();
    shop.xtask("gen-deploy --format helm --out parent/charts/my-shop")
        .success();
    shop.write("parent/Chart.yaml", "{apiVersion: v2, name: parent, version: 1.0.0, dependencies: [{name: my-shop, version: 0.2.0}]}");
    let digest = format!("sha256:{}", "0".repeat(64));
    let values = json!({ "global": { "a": 1 }, "my-shop": {
        "replicas": 0,
        "image": { "repository": "example.com/shop", "digest": digest },
        "resources": null,
        "env": [{ "name": "A", "value": "{{ b }}" }],
        "volumes": [{ "name": "scratch", "emptyDir": {} }],
        "podLabels": { "team": "no" },
        "certManager": { "enabled": true },
    } });
    let rendered = helm.template(&format!("x {}", shop.path("parent")), &values);
    let spec = &only(&rendered, "Deployment")["spec"];
    let selector =
        json!({ "app.kubernetes.io/name": "my-shop", "app.kubernetes.io/instance": "x" });
    assert_eq!(
        (&spec["selector"]["matchLabels"], &spec["replicas"]),
        (&selector, &json!(0))
    );
    assert_eq!(spec["template"]["metadata"]["labels"]["team"], "no");
    let pod = &spec["template"]["spec"];
    assert_eq!(
        [&pod["volumes"][0]["name"], &pod["volumes"][1]["name"]],
        ["webhook-certificate", "scratch"]
    );
    let container = &pod["containers"][0];
    assert_eq!(
        container["image"],
        format!("example.com/shop:0.2.0@{digest}")
    );
    assert_eq!(container["env"][1]["value"], "{{ b }}");
    assert_eq!(container["resources"], Value::Null);
}

#[test]
fn cert_manager_gets_a_certificate_for_each_service_and_gives_it_to_each_caller() {
    let Some(helm) = Helm::or_skip() else {
        return;
    };
    let shop = RELEASES.second.checkout();
    let rendered = helm.template(&format!("x {} -n a", shop.chart()), &with_options());
    let certificate = &named(&rendered, "Certificate", "my-shop-x")["spec"];
    let pod = &only(&rendered, "Deployment")["spec"]["template"]["spec"];
    let container = &pod["containers"][0];
    assert_eq!(
        pod["volumes"][0]["secret"]["secretName"],
        certificate["secretName"]
    );
    let flag = format!(
        "--webhook-cert-dir={}",
        container["volumeMounts"][0]["mountPath"].as_str().unwrap()
    );
    assert!(container["args"].as_array().unwrap().contains(&json!(flag)));

    let callers = [
        (
            named(&rendered, "CustomResourceDefinition", ORDERS),
            "/spec/conversion/webhook",
        ),
        (
            only(&rendered, "MutatingWebhookConfiguration"),
            "/webhooks/0",
        ),
        (
            only(&rendered, "ValidatingWebhookConfiguration"),
            "/webhooks/0",
        ),
    ];
    for (caller, webhook) in callers {
        assert_eq!(
            caller["metadata"]["annotations"]["cert-manager.io/inject-ca-from"],
            "a/my-shop-x"
        );
        let service = caller.pointer(webhook).unwrap()["clientConfig"]["service"]["name"]
            .as_str()
            .unwrap();
        assert_eq!(
            named(&rendered, "Service", service)["metadata"]["namespace"],
            "a"
        );
        assert!(
            certificate["dnsNames"]
                .as_array()
                .unwrap()
                .contains(&json!(format!("{service}.a.svc")))
        );
    }
    let monitor = only(&rendered, "ServiceMonitor");
    let scraped = named(&rendered, "Service", "my-shop-x-metrics");
    assert_eq!(
        monitor["spec"]["selector"]["matchLabels"],
        scraped["metadata"]["labels"]
    );
    assert_eq!(monitor["metadata"]["labels"]["release"], "1");
}

#[test]
fn the_options_objects_are_valid_by_their_own_projects_crds() {
    let (Some(helm), Some(crds)) = (Helm::or_skip(), shared_path("corpus/crds")) else {
        return;
    };
    let shop = RELEASES.second.checkout();
    let mut rendered = helm.template(&format!("x {}", shop.chart()), &with_options());
    rendered.retain(|object| {
        ["Certificate", "Issuer", "ServiceMonitor"].contains(&object["kind"].as_str().unwrap())
    });
    assert_eq!(rendered.len(), 5);
    let arguments = [
        "validate",
        "cert-manager",
        "prometheus-operator/monitoring.coreos.com_servicemonitors.yaml",
        "-",
    ];
    crdsmith(&crds, arguments, &json!(rendered).to_string()).success();
}

#[test]
fn any_release_name_gives_names_that_the_server_takes_and_no_other_release_has() {
    let Some(cluster) = Cluster::or_skip() else {
        return;
    };
    let shop = RELEASES.second.checkout();
    let chart = shop.chart();
    let long = "a".repeat(52);
    let namespace = "1".repeat(63);
    cluster.kubectl(&format!("create namespace {namespace}"));
    let mut seen = BTreeSet::new();
    for release in [
        "my-shop",
        "123",
        "no",
        "a.b",
        "a-b",
        &format!("{long}b"),
        &format!("{long}c"),
    ] {
        let values = json!({ "crds": { "enabled": false }, "serviceMonitor": { "enabled": true } });
        let mut rendered = cluster
            .helm
            .template(&format!("{release} {chart} -n {namespace}"), &values);
        rendered.retain(|object| object["kind"] != "ServiceMonitor");
        let list = json!({ "apiVersion": "v1", "kind": "List", "items": rendered });
        let names = cluster
            .try_kubectl("create --dry-run=server -oname -f -", &list.to_string())
            .unwrap();
        for name in names.lines() {
            assert!(seen.insert(name.to_owned()), "{release}: {name}");
        }
    }
}

#[test]
fn a_release_that_helm_can_hardly_store_is_warned_of_and_one_that_it_cannot_is_refused() {
    let Some(cluster) = Cluster::or_skip() else {
        return;
    };
    let shop = RELEASES.heavy.checkout();
    let numbers = regex::Regex::new(r"about (\d+) KiB|takes \d+ KiB").unwrap();
    let over = shop.xtask("gen-deploy --format helm");
    assert_eq!(
        (over.code, shop.folder.join("dist").exists()),
        (1, false),
        "{}",
        over.stderr
    );

    shop.set("external-crds = ['heavyas.shop.example.com']");
    let near = shop.xtask("gen-deploy --format helm");
    assert_eq!(near.code, 0, "{}", near.stderr);
    let warning = near.stderr.split("wrote ").next().unwrap();
    insta::assert_snapshot!(numbers.replace_all(&format!("{}{warning}", over.stderr), "N KiB"));

    cluster
        .helm(&format!("install x {}", shop.path("dist/chart")))
        .success();
    let secret = cluster.get("secret/sh.helm.release.v1.x.v1");
    let stored = secret["data"]["release"].as_str().unwrap().len() * 3 / 4 / 1024;
    let estimated: usize = numbers.captures(warning).unwrap()[1].parse().unwrap();
    assert!(
        (stored..stored * 108 / 100).contains(&estimated),
        "{estimated} KiB for {stored}"
    );

    shop.set("chart-max-desc-len = 0");
    shop.xtask("gen-deploy --format helm --deny-warnings")
        .success();
}
