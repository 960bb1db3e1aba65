//! A control plane of one test's own, with kubectl and Helm.

use std::path::PathBuf;
use std::process::Command;

use crdsmith_envtest::__private::tool_or_skip;
use crdsmith_envtest::{ControlPlane, Pod, eventually};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::releases::Release;
use crate::support::{Run, objects, run};

/// Helm with no cluster, and none of its user's own files.
pub struct Helm {
    program: PathBuf,
    home: TempDir,
}

impl Helm {
    pub fn or_skip() -> Option<Self> {
        Some(Self {
            program: tool_or_skip("helm", "kubernetes-helm=4.2.0")?,
            home: tempfile::tempdir().unwrap(),
        })
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(&self.program);
        command.env_clear().env("HOME", self.home.path());
        command.args(arguments.split(' '));
        command
    }

    pub fn run(&self, arguments: &str, values: &Value) -> Run {
        run(
            self.command(arguments).arg("--values=-"),
            &values.to_string(),
        )
    }

    /// The objects that `helm template` gives.
    #[track_caller]
    pub fn template(&self, arguments: &str, values: &Value) -> Vec<Value> {
        objects(self.run(&format!("template {arguments}"), values).success())
    }
}

pub struct Cluster {
    pub plane: ControlPlane,
    pub helm: Helm,
}

impl Cluster {
    pub fn or_skip() -> Option<Self> {
        Some(Self {
            helm: Helm::or_skip()?,
            plane: ControlPlane::start_or_skip()?,
        })
    }

    pub fn try_kubectl(&self, arguments: &str, stdin: &str) -> Result<String, String> {
        let arguments = Vec::from_iter(arguments.split(' '));
        let answer = self.plane.kubectl(&arguments, stdin);
        answer.map_err(|error| error.to_string())
    }

    #[track_caller]
    pub fn kubectl(&self, arguments: &str) -> String {
        self.try_kubectl(arguments, "").unwrap()
    }

    #[track_caller]
    pub fn get(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.kubectl(&format!("get -ojson {arguments}"))).unwrap()
    }

    pub fn helm(&self, arguments: &str) -> Run {
        let mut command = self.helm.command(arguments);
        run(command.env("KUBECONFIG", self.plane.kubeconfig()), "")
    }

    /// Makes a namespace that enforces `restricted`.
    pub fn restricted(&self, namespace: &str) {
        self.kubectl(&format!("create namespace {namespace}"));
        self.kubectl(&format!(
            "label namespace {namespace} pod-security.kubernetes.io/enforce=restricted"
        ));
    }

    /// Has the server judge the Deployment's pod, which it refuses without its settings.
    pub fn assert_admits_pod(&self, namespace: &str, deployment: &str) {
        let mut template =
            self.get(&format!("deployment/{deployment} -n {namespace}"))["spec"]["template"].take();
        assert!(!template.to_string().contains("runAsUser"));
        template["metadata"]["name"] = json!("trial");
        template["apiVersion"] = json!("v1");
        template["kind"] = json!("Pod");
        let create = format!("create --dry-run=server -n {namespace} -f -");
        self.try_kubectl(&create, &template.to_string()).unwrap();

        template["spec"]["securityContext"] = json!({});
        let refusal = self
            .try_kubectl(&create, &template.to_string())
            .unwrap_err();
        assert!(
            refusal.contains("violates PodSecurity \"restricted"),
            "{refusal}"
        );
    }

    /// Runs the release's binary as this Deployment says. A killed one's Lease would hold up the next.
    pub async fn operate(&self, release: &Release, namespace: &str, deployment: &str) -> Pod {
        self.kubectl(&format!("delete lease --all -n {namespace}"));
        self.plane.await_crds().await.unwrap();
        let program = Command::new(&release.operator);
        let mut pod = self
            .plane
            .start_pod(namespace, deployment, &program)
            .await
            .unwrap();
        pod.ready().await.unwrap();
        pod
    }

    /// Applies an Order, and waits until the operator has made its ConfigMap.
    pub async fn order(&self, version: &str, namespace: &str, name: &str, spec: Value) {
        let order = json!({
            "apiVersion": format!("shop.example.com/{version}"),
            "kind": "Order",
            "metadata": { "name": name, "namespace": namespace },
            "spec": spec,
        });
        let apply = async || self.try_kubectl("apply --server-side -f -", &order.to_string());
        eventually("the order is taken", apply).await;
        let message =
            format!("get configmap {name}-order -n {namespace} -ojsonpath={{.data.message}}");
        let is_kept = async || {
            self.try_kubectl(&message, "")
                .is_ok_and(|text| text == spec["message"])
        };
        eventually("the order is reconciled", is_kept).await;
        self.kubectl(&format!(
            "wait --for=condition=Ready orders.v1.shop.example.com/{name} -n {namespace}"
        ));
    }
}
