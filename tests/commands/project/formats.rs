//! The three formats are one model, and a real server takes each.

use crdsmith_tests::eventually;
use serde_json::{Value, json};

use super::cluster::Cluster;
use super::releases::{Checkout, ORDERS, RELEASES};
use super::workspace::{named, only};
use crate::support::{objects, widget};

const SETTINGS: &str = r#"
replicas = 3
ipv6 = true
args = ["--log-encoding=json"]
env = [{ name = "GREETING", value = "{{ .Release.Name }}: no\n---\n" }]
env-from = [{ secretRef = { name = "more", optional = true } }]
volumes = [{ name = "scratch", emptyDir = {} }]
volume-mounts = [{ name = "scratch", mountPath = "/tmp" }]
pod-labels = { team = "123" }
pod-annotations = { "example.com/note" = "on" }
service-account-annotations = { "example.com/role" = "shop" }
image-pull-secrets = [{ name = "registry" }]
node-selector = { "kubernetes.io/os" = "linux" }
tolerations = [{ key = "spot", operator = "Exists", tolerationSeconds = 3000000, effect = "NoExecute" }]
affinity = { podAffinity = {} }
priority-class-name = "high"
resources = { limits = { cpu = 1 } }
manifests = ["own", "../config/readers.yaml"]
"#;

const OWN: &str = "\u{feff}apiVersion: v1\r\nkind: ConfigMap\r\nmetadata: {name: texts}\r\ndata: {a: '{{ b }} <no value>'}\r\n";

const READERS: &str = "
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: readers}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: metrics-reader}
subjects:
- {kind: ServiceAccount, name: my-shop, namespace: my-shop-system}
- {kind: ServiceAccount, name: prometheus, namespace: monitoring}
";

fn sorted(mut objects: Vec<Value>) -> Vec<Value> {
    objects.sort_by_key(|it| {
        format!(
            "{} {} {}",
            it["kind"], it["metadata"]["name"], it["metadata"]["namespace"]
        )
    });
    objects
}

#[track_caller]
fn assert_same(objects: Vec<Value>, model: &[Value], format: &str) {
    let differences = json_patch::diff(&json!(model), &json!(sorted(objects)));
    assert!(differences.is_empty(), "{format}: {differences:#}");
}

fn yaml(shop: &Checkout, namespace: &str) -> String {
    shop.xtask(&format!(
        "gen-deploy --format yaml --stdout --namespace {namespace}"
    ))
    .success()
}

/// The objects of the release `my-shop` in `elsewhere`, less what tells one install from another.
fn without_the_release(objects: Vec<Value>) -> Vec<Value> {
    let respellings = [
        (r#""app.kubernetes.io/instance":"my-shop","#, ""),
        (r#""--webhook-secret=my-shop-webhook-cert","#, ""),
        ("my-shop-webhook-cert", "conversion-webhook-cert"),
        ("my-shop.elsewhere-", ""),
        ("my-shop.elsewhere", "my-shop"),
    ];
    let mut all = Value::from(objects);
    all.sort_all_objects();
    let text = respellings
        .iter()
        .fold(all.to_string(), |text, (old, new)| text.replace(old, new));
    serde_json::from_str(&text).unwrap()
}

#[tokio::test]
async fn each_format_gives_the_same_objects_and_text_stays_text() {
    let Some(cluster) = Cluster::or_skip() else {
        return;
    };
    let shop = RELEASES.third.checkout();
    shop.set(SETTINGS);
    shop.write("operator/own/texts.yml", OWN);
    shop.write("config/readers.yaml", READERS);
    let text = yaml(&shop, "elsewhere");
    let mut model = sorted(objects(&text));

    for (flags, folder) in [("", "config"), (" --out deploy", "deploy")] {
        shop.xtask(&format!("gen-deploy --namespace elsewhere{flags}"))
            .success();
        let built = cluster.kubectl(&format!("kustomize {}", shop.path(folder)));
        assert_same(objects(&built), &model, folder);
    }
    assert!(
        shop.read("deploy/rbac/role.yaml")
            .contains("namespace: elsewhere")
    );
    for command in ["gen-crds", "gen-rbac", "gen-webhooks"] {
        shop.xtask(&format!("{command} --check")).success();
    }
    let rendered = cluster.helm.template(
        &format!("my-shop {} -n elsewhere", shop.chart()),
        &json!({}),
    );
    model.retain(|object| object["kind"] != "Namespace");
    assert_same(without_the_release(rendered), &model, "helm");

    // The model itself: nothing of the usual namespace, no certificate and no sample.
    for absent in [
        "my-shop-system",
        "namespace: system",
        "caBundle",
        "kind: Secret",
        "\nkind: Order",
    ] {
        assert!(!text.contains(absent), "{absent}");
    }
    let generated = objects(shop.xtask("gen-crds --stdout").success());
    let [odd, ours] = [&generated, &model].map(|all| {
        named(
            all,
            "CustomResourceDefinition",
            "templates.shop.example.com",
        )
    });
    assert_eq!(odd["spec"], ours["spec"]);
    let annotations = json!({
        "argocd.argoproj.io/sync-options": "Prune=false,Delete=false",
        "helm.sh/resource-policy": "keep",
        "shop.example.com/note": "{{ on }}",
    });
    assert_eq!(ours["metadata"]["annotations"], annotations);
    assert_eq!(
        only(&model, "ConfigMap")["metadata"]["namespace"],
        "elsewhere"
    );
    let pod = &only(&model, "Deployment")["spec"]["template"];
    assert_eq!(pod["metadata"]["labels"]["team"], "123");
    assert_eq!(
        pod["spec"]["containers"][0]["args"][1],
        "--http-addr=[::]:8080"
    );
    assert_eq!(pod["spec"]["containers"][0]["env"][1]["name"], "GREETING");

    // The account has the rights of every crate's markers, and the reader's only by the user's binding.
    cluster.kubectl("create namespace shop-data");
    cluster
        .try_kubectl("apply --server-side -f -", &text)
        .unwrap();
    let account = "--as system:serviceaccount:elsewhere:my-shop";
    let can = |deed: &str| cluster.try_kubectl(&format!("auth can-i {deed} {account}"), "");
    for deed in ["get secrets -n shop-data", "get /metrics"] {
        eventually(deed, async || can(deed)).await;
    }
    cluster.kubectl("delete clusterrolebinding readers");
    eventually("it is revoked", async || can("get /metrics").is_err()).await;
}

#[test]
fn a_role_that_moves_in_beside_another_takes_none_of_its_rights() {
    let shop = RELEASES.third.checkout();
    let all = objects(yaml(&shop, "shop-data"));
    for (name, resource) in [("my-shop", "leases"), ("my-shop-shop-data", "services")] {
        let role = named(&all, "Role", name);
        assert_eq!(role["metadata"]["namespace"], "shop-data");
        assert!(role["rules"].to_string().contains(resource));
        assert_eq!(named(&all, "RoleBinding", name)["roleRef"]["name"], name);
    }
}

#[test]
fn a_crd_or_a_namespace_among_the_users_manifests_is_never_deleted_either() {
    let shop = RELEASES.first.checkout();
    shop.set("manifests = ['own']");
    shop.write(
        "operator/own/crd.json",
        widget(&json!({ "type": "object" })).to_string(),
    );
    shop.write(
        "operator/own/namespace.yaml",
        "{apiVersion: v1, kind: Namespace, metadata: {name: a}}",
    );
    let all = objects(yaml(&shop, "b"));
    let is_kept =
        |object: &&Value| object["metadata"]["annotations"]["helm.sh/resource-policy"] == "keep";
    let kept = Vec::from_iter(
        all.iter()
            .filter(is_kept)
            .map(|object| &object["metadata"]["name"]),
    );
    assert_eq!(kept, ["b", "widgets.example.com", "a", ORDERS]);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_external_crd_is_not_installed_and_keeps_its_own_webhook() {
    let Some(cluster) = Cluster::or_skip() else {
        return;
    };
    let shop = RELEASES.second.checkout();
    cluster.kubectl(&format!(
        "apply --server-side -f {}",
        shop.path("config/crd/bases")
    ));
    shop.set(&format!("external-crds = ['{ORDERS}']"));
    let text = yaml(&shop, "shops");
    assert_eq!(
        only(&objects(&text), "CustomResourceDefinition")["spec"]["names"]["kind"],
        "Invoice"
    );
    cluster
        .try_kubectl("apply --server-side -f -", &text)
        .unwrap();
    let _operator = cluster.operate(&RELEASES.second, "shops", "my-shop").await;
    let webhook = &cluster.get(&format!("crd/{ORDERS}"))["spec"]["conversion"]["webhook"];
    let service = json!({ "name": "webhook-service", "namespace": "system", "path": "/convert", "port": 443 });
    assert_eq!(webhook["clientConfig"], json!({ "service": service }));
}

/// With the pod admitted, an Order goes through both hooks, conversion and the reconciler.
async fn assert_works(cluster: &Cluster, namespace: &str, deployment: &str) {
    cluster.assert_admits_pod(namespace, deployment);
    let _operator = cluster
        .operate(&RELEASES.second, namespace, deployment)
        .await;
    cluster
        .order("v2", "default", namespace, json!({ "message": deployment }))
        .await;
    let order = cluster.get(&format!("{ORDERS}/{namespace}"));
    assert_eq!(
        order["metadata"]["annotations"]["shop.example.com/created-by"],
        "admin"
    );
    assert!(
        cluster.get(&format!("lease/my-shop -n {namespace}"))["spec"]["holderIdentity"].is_string()
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn the_one_file_installs_and_the_operator_can_go_without_its_crds_and_its_namespace() {
    let Some(cluster) = Cluster::or_skip() else {
        return;
    };
    let shop = RELEASES.second.checkout();
    shop.xtask("gen-deploy --format yaml --namespace shops")
        .success();
    let file = shop.path("dist/install.yaml");
    cluster.restricted("shops");
    cluster.kubectl(&format!("apply --server-side -f {file}"));
    assert_works(&cluster, "shops", "my-shop").await;
    let stored = "orders.v1.shop.example.com/shops";
    let order = cluster.get(stored);

    cluster.kubectl(&format!(
        "delete -f {file} --selector app.kubernetes.io/name=my-shop"
    ));
    let left = cluster.kubectl(&format!("get -f {file} --ignore-not-found -oname"));
    let crd = "customresourcedefinition.apiextensions.k8s.io";
    assert_eq!(
        left,
        format!("namespace/shops\n{crd}/invoices.shop.example.com\n{crd}/{ORDERS}\n")
    );
    assert_eq!(cluster.get(stored), order);

    // An apply has no conflict with what the operator has set, and leaves its bundle.
    cluster.kubectl(&format!("apply --server-side -f {file}"));
    let config =
        &cluster.get(&format!("crd/{ORDERS}"))["spec"]["conversion"]["webhook"]["clientConfig"];
    assert!(
        config["caBundle"].is_string() && config["service"]["name"] == "my-shop-webhook",
        "{config}"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn an_overlays_namespace_and_prefix_reach_every_reference() {
    let Some(cluster) = Cluster::or_skip() else {
        return;
    };
    let shop = RELEASES.second.checkout();
    shop.write(
        "overlay/kustomization.yaml",
        "resources: [../config]\nnamespace: other\nnamePrefix: blue-\n",
    );
    let text = cluster.kubectl(&format!("kustomize {}", shop.path("overlay")));
    assert!(!text.contains("my-shop-system"), "{text}");
    let built = objects(&text);
    let crd = named(&built, "CustomResourceDefinition", ORDERS);
    let service =
        json!({ "name": "blue-my-shop-webhook", "namespace": "other", "path": "/convert" });
    assert_eq!(
        crd["spec"]["conversion"]["webhook"]["clientConfig"]["service"],
        service
    );
    assert_eq!(
        named(&built, "Service", "blue-my-shop-webhook")["spec"]["publishNotReadyAddresses"],
        true
    );
    let on_pods = &named(&built, "ValidatingWebhookConfiguration", "blue-my-shop")["webhooks"][1];
    assert_eq!(
        on_pods["clientConfig"]["service"]["name"],
        "blue-my-shop-admission"
    );
    assert_eq!(
        on_pods["namespaceSelector"]["matchExpressions"][0]["values"],
        json!(["other", "kube-system"])
    );

    cluster
        .try_kubectl("apply --server-side -f -", &text)
        .unwrap();
    assert_works(&cluster, "other", "blue-my-shop").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn two_releases_share_a_cluster_and_only_one_has_the_crds_and_their_bundle() {
    let Some(cluster) = Cluster::or_skip() else {
        return;
    };
    let shop = RELEASES.second.checkout();
    let chart = shop.chart();
    for namespace in ["a", "b"] {
        cluster.restricted(namespace);
    }
    cluster.helm(&format!("install x {chart} -n a")).success();
    let clash = cluster.helm(&format!("install x {chart} -n b"));
    assert!(
        clash.stderr.contains("CustomResourceDefinition"),
        "{}",
        clash.stderr
    );
    assert_works(&cluster, "a", "my-shop-x").await;

    let _first = cluster.operate(&RELEASES.second, "a", "my-shop-x").await;
    let crd = cluster.get(&format!("crd/{ORDERS}"));
    cluster
        .helm(&format!("install x {chart} -n b --set crds.enabled=false"))
        .success();
    let _second = cluster.operate(&RELEASES.second, "b", "my-shop-x").await;
    cluster
        .order("v2", "default", "both", json!({ "message": "both" }))
        .await;
    assert_eq!(cluster.get(&format!("crd/{ORDERS}")), crd);
}
