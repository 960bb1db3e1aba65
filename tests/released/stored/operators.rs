//! The example operators' names, labels, finalizers, field managers and Leases.
//!
//! Each must write them as the release did, and clean up after an object that the release left half deleted.

use std::fs;
use std::process::Command;

use crdsmith_envtest::{ControlPlane, Process, eventually, free_port};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::metrics;
use crate::support::{
    BACKUP_OPERATOR, RBAC_OPERATOR, command, create, exits, get, http, is_managed_by,
};

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples");

async fn install(plane: &ControlPlane, name: &str, crds: &[&str]) {
    plane
        .kubectl(
            &[
                "apply",
                "--server-side",
                "-k",
                &format!("{EXAMPLES}/{name}/config"),
            ],
            "",
        )
        .unwrap();
    for crd in crds {
        let established =
            async || plane.kubectl(&["wait", "--for=condition=Established", "crd", crd], "");
        eventually("the CRD is served", established).await;
    }
    for kind in [
        "deployment",
        "serviceaccount",
        "role",
        "rolebinding",
        "clusterrole",
        "clusterrolebinding",
    ] {
        plane
            .kubectl(&["get", kind, name, "-n", &format!("{name}-system")], "")
            .unwrap();
    }
}

async fn appears(plane: &ControlPlane, namespace: &str, object: &str) -> Value {
    let found = async || Some(get(plane, namespace, object)).filter(|found| !found.is_null());
    eventually(&format!("{object} exists"), found).await
}

async fn goes(plane: &ControlPlane, object: &str) {
    eventually(&format!("{object} is gone"), async || {
        get(plane, "default", object).is_null()
    })
    .await;
}

struct Operator {
    process: Process,
    port: u16,
    _folder: TempDir,
}

impl Operator {
    /// Runs it as its own service account, and waits until it is ready and has its Lease.
    async fn start(plane: &ControlPlane, name: &str, mut command: Command) -> Self {
        let namespace = format!("{name}-system");
        let account = plane.service_account(&namespace, name).await.unwrap();
        let port = free_port().unwrap();
        command.env("KUBECONFIG", account.kubeconfig());
        command.args([
            "--leader-elect",
            "--http-addr",
            &format!("127.0.0.1:{port}"),
        ]);
        let folder = tempfile::tempdir().unwrap();
        let process = Process::spawn(&command, folder.path().join("log")).unwrap();
        let ready = async || http(port, "GET", "/readyz", "").map_err(|_| process.log());
        eventually("the operator is ready", ready).await;
        appears(plane, &namespace, &format!("lease/{name}")).await;
        Self {
            process,
            port,
            _folder: folder,
        }
    }

    async fn stop(mut self) {
        let kill = format!("kill -TERM {}", self.process.id());
        exits(0, Command::new("sh").args(["-c", &kill]));
        let status = eventually("the operator exits", async || self.process.exit_status()).await;
        assert_eq!(status.code(), Some(0), "{}", self.process.log());
    }
}

fn yedek(name: &str, finalizers: &[&str]) -> Value {
    json!({
        "apiVersion": "ornek.com/v1",
        "kind": "Yedek",
        "metadata": {"name": name, "namespace": "default", "finalizers": finalizers},
        "spec": {"schedule": "0 3 * * *", "image": "busybox"},
    })
}

#[tokio::test]
async fn the_backup_operator() {
    const FINALIZER: &str = "ornek.com/s3-temizle";
    let Some(plane) = ControlPlane::shared() else {
        return;
    };
    install(plane, "backup-operator", &["yedeks.ornek.com"]).await;
    let store = tempfile::tempdir().unwrap();
    let backups = store.path().join("default/old");
    fs::create_dir_all(&backups).unwrap();
    fs::write(backups.join("backup"), "data").unwrap();
    create(plane, &yedek("old", &[FINALIZER]));
    plane
        .kubectl(
            &["delete", "yedek/old", "-n", "default", "--wait=false"],
            "",
        )
        .unwrap();
    create(plane, &yedek("new", &[]));

    let url = format!("file://{}", store.path().display());
    let operator = Operator::start(
        plane,
        "backup-operator",
        command(BACKUP_OPERATOR, &["--store", &url]),
    )
    .await;
    goes(plane, "yedek/old").await;
    assert!(!backups.exists());

    let cron_job = appears(plane, "default", "cronjob/new-yedek").await;
    assert!(is_managed_by(&cron_job, "backup-operator"));
    assert_eq!(cron_job["metadata"]["ownerReferences"][0]["kind"], "Yedek");
    let job = &cron_job["spec"]["jobTemplate"];
    let pod = &job["spec"]["template"];
    assert_eq!(job["metadata"]["labels"], json!({"ornek.com/yedek": "new"}));
    assert_eq!(pod["metadata"]["labels"], json!({"ornek.com/yedek": "new"}));
    let container = &pod["spec"]["containers"][0];
    assert_eq!(container["name"], "backup");
    assert_eq!(
        container["env"],
        json!([{"name": "BACKUP_URL", "value": format!("{url}/default/new/")}])
    );
    assert_eq!(
        get(plane, "default", "yedek/new")["metadata"]["finalizers"],
        json!([FINALIZER])
    );
    metrics::assert_served(operator.port, &["yedek"]);
    operator.stop().await;
}

fn template(kind: &str, metadata: &Value) -> Value {
    json!({
        "apiVersion": "rbac.crdsmith.io/v1",
        "kind": kind,
        "metadata": metadata,
        "spec": {"clusterRoleName": "view", "subjects": [{"kind": "Group", "name": "viewers"}]},
    })
}

fn labels(plane: &ControlPlane, template: &str) -> Value {
    let template = get(plane, "default", template);
    json!({
        "app.kubernetes.io/managed-by": "rbac-operator",
        "rbac.crdsmith.io/template-uid": template["metadata"]["uid"],
    })
}

#[tokio::test]
async fn the_rbac_operator() {
    const FINALIZER: &str = "rbac.crdsmith.io/bindings";
    let Some(plane) = ControlPlane::shared() else {
        return;
    };
    let crds = [
        "rolebindingtemplates.rbac.crdsmith.io",
        "clusterrolebindingtemplates.rbac.crdsmith.io",
    ];
    install(plane, "rbac-operator", &crds).await;
    for object in [
        "service/rbac-operator-webhook",
        "validatingadmissionpolicy/no-escalation.rbac.crdsmith.io",
        "validatingadmissionpolicybinding/no-escalation.rbac.crdsmith.io",
    ] {
        assert!(
            !get(plane, "rbac-operator-system", object).is_null(),
            "{object}"
        );
    }
    let mut old = template(
        "RoleBindingTemplate",
        &json!({"name": "old", "namespace": "default"}),
    );
    old["metadata"]["finalizers"] = json!([FINALIZER]);
    old["spec"]["autoCleanup"] = json!(true);
    create(plane, &old);
    let binding = json!({
        "apiVersion": "rbac.authorization.k8s.io/v1",
        "kind": "RoleBinding",
        "metadata": {"name": "rbt:default:old", "namespace": "default", "labels": labels(plane, "rbt/old")},
        "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "view"},
        "subjects": [{"kind": "Group", "name": "viewers"}],
    });
    create(plane, &binding);
    plane
        .kubectl(&["delete", "rbt/old", "-n", "default", "--wait=false"], "")
        .unwrap();
    create(
        plane,
        &template(
            "RoleBindingTemplate",
            &json!({"name": "new", "namespace": "default"}),
        ),
    );
    create(
        plane,
        &template("ClusterRoleBindingTemplate", &json!({"name": "new"})),
    );

    let addr = format!("127.0.0.1:{}", free_port().unwrap());
    let url = format!("https://{addr}/convert");
    let command = command(
        RBAC_OPERATOR,
        &["--webhook-addr", &addr, "--webhook-url", &url],
    );
    let operator = Operator::start(plane, "rbac-operator", command).await;
    goes(plane, "rbt/old").await;
    goes(plane, "rolebinding/rbt:default:old").await;

    for (template, binding) in [
        ("rbt/new", "rolebinding/rbt:default:new"),
        ("crbt/new", "clusterrolebinding/crbt:new"),
    ] {
        let binding = appears(plane, "default", binding).await;
        assert_eq!(binding["metadata"]["labels"], labels(plane, template));
        assert!(is_managed_by(&binding, "rbac-operator"));
    }
    assert_eq!(
        get(plane, "default", "rbt/new")["metadata"]["finalizers"],
        json!([FINALIZER])
    );
    appears(
        plane,
        "rbac-operator-system",
        "secret/conversion-webhook-cert",
    )
    .await;
    metrics::assert_served(
        operator.port,
        &["rolebindingtemplate", "clusterrolebindingtemplate"],
    );
    operator.stop().await;
}
