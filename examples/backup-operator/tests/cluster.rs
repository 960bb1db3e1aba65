//! A control plane with the operator installed and running.

use std::io::Write;
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{fs, thread};

use crdsmith_envtest::{ControlPlane, Identity, Process, eventually};
use serde_json::{Value, json};
use tokio::sync::OnceCell;

pub const CONFIG: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/config");
pub const OPERATOR: &str = env!("CARGO_BIN_EXE_backup-operator");

pub struct Cluster {
    pub plane: &'static ControlPlane,
    pub account: &'static Identity,
    pub namespace: String,
    /// What the next operator gets as `--store`.
    pub store_url: String,
    folder: tempfile::TempDir,
    operators: Vec<Process>,
    /// The operator watches every namespace, so the tests take turns.
    _turn: tokio::sync::MutexGuard<'static, ()>,
}

/// Installs `config/`, and gives the operator's service account.
pub async fn install(plane: &ControlPlane) -> Identity {
    let apply = ["apply", "--server-side", "-k", CONFIG];
    plane.kubectl(&apply, "").unwrap();
    plane.await_crds().await.unwrap();

    let namespace = "backup-operator-system";
    let name = "backup-operator";
    // `service_account` would make a missing one.
    let get = ["get", "serviceaccount", name, "-n", namespace];
    plane.kubectl(&get, "").unwrap();
    plane.start_controllers().unwrap();
    plane.service_account(namespace, name).await.unwrap()
}

impl Cluster {
    pub async fn new(namespace: &str) -> Option<Self> {
        static ACCOUNT: OnceCell<Identity> = OnceCell::const_new();
        static TURN: LazyLock<tokio::sync::Mutex<()>> = LazyLock::new(Default::default);
        let plane = ControlPlane::shared()?;
        let turn = TURN.lock().await;
        let account = ACCOUNT.get_or_init(|| install(plane)).await;
        let folder = tempfile::tempdir().unwrap();
        plane
            .kubectl(&["create", "namespace", namespace], "")
            .unwrap();
        fs::create_dir(folder.path().join("store")).unwrap();
        Some(Self {
            plane,
            account,
            namespace: namespace.into(),
            store_url: format!("file://{}/store", folder.path().display()),
            folder,
            operators: Vec::new(),
            _turn: turn,
        })
    }

    pub fn start_operator(&mut self, flags: &[&str]) {
        self.start_operator_with(flags, |_| {});
    }

    pub fn start_operator_with(&mut self, flags: &[&str], adjust: impl FnOnce(&mut Command)) {
        let mut command = Command::new(OPERATOR);
        command
            .env("KUBECONFIG", self.account.kubeconfig())
            .env("RUST_LOG", "info,crdsmith=debug");
        command.args(["--store", &self.store_url]).args(flags);
        adjust(&mut command);
        let log = self
            .folder
            .path()
            .join(format!("operator-{}.log", self.operators.len()));
        self.operators.push(Process::spawn(&command, log).unwrap());
    }

    /// Sends the operator a signal, and gives its exit code.
    pub async fn signal(&mut self, operator: usize, signal: &str) -> Option<i32> {
        let operator = &mut self.operators[operator];
        assert!(
            Command::new("sh")
                .args(["-c", &format!("kill -{signal} {}", operator.id())])
                .status()
                .unwrap()
                .success()
        );
        eventually("the operator exits", async || operator.exit_status())
            .await
            .code()
    }

    pub fn log(&self, operator: usize) -> String {
        self.operators[operator].log()
    }

    /// What the newest operator serves at `/metrics`. It needs `--http-addr`.
    pub fn metrics(&self) -> String {
        let log = self.log(self.operators.len() - 1);
        let addr = log.split_once("addr=").unwrap().1.lines().next().unwrap();
        let mut stream = TcpStream::connect(addr).unwrap();
        stream.write_all(b"GET /metrics HTTP/1.0\r\n\r\n").unwrap();
        std::io::read_to_string(stream).unwrap()
    }

    /// How many passes over this Yedek the newest operator has completed.
    pub fn passes(&self, name: &str) -> usize {
        let key = format!("key={}/{name}}}", self.namespace);
        self.log(self.operators.len() - 1)
            .lines()
            .filter(|line| line.contains(&key) && line.contains("reconciled"))
            .count()
    }

    /// How many writes the operator has asked for in this namespace, Events apart, which come late.
    pub fn writes(&self) -> usize {
        let requests = self.plane.requests(self.account.name()).unwrap();
        requests
            .iter()
            .filter(|r| r.is_write() && r.namespace == self.namespace && r.resource != "events")
            .count()
    }

    pub fn store(&self) -> PathBuf {
        self.folder.path().join("store")
    }

    /// Writes a file at `<store>/<namespace>/<path>`.
    pub fn back_up(&self, path: &str) -> PathBuf {
        let file = self.store().join(&self.namespace).join(path);
        fs::create_dir_all(file.parent().unwrap_or(Path::new(""))).unwrap();
        fs::write(&file, "backup").unwrap();
        file
    }

    pub fn kubectl(&self, args: &[&str]) -> String {
        self.plane
            .kubectl(&[args, &["-n", &self.namespace]].concat(), "")
            .unwrap()
    }

    pub fn create(&self, object: &Value) -> Result<String, crdsmith_envtest::Error> {
        self.plane.kubectl(
            &["create", "-n", &self.namespace, "-f", "-"],
            &object.to_string(),
        )
    }

    pub fn patch(&self, object: &str, patch: &Value) {
        let subresource = if patch.get("status").is_some() {
            "--subresource=status"
        } else {
            "--subresource="
        };
        self.kubectl(&[
            "patch",
            object,
            subresource,
            "--type=merge",
            "-p",
            &patch.to_string(),
        ]);
    }

    /// The object, or null.
    pub fn get(&self, object: &str) -> Value {
        let text = self.kubectl(&["get", object, "--ignore-not-found", "-o", "json"]);
        if text.trim().is_empty() {
            Value::Null
        } else {
            serde_json::from_str(&text).unwrap()
        }
    }

    /// Waits until the place in the object holds `expected`, and gives the object. A missing place holds null.
    pub async fn shows(&self, object: &str, pointer: &str, expected: impl Into<Value>) -> Value {
        let expected = expected.into();
        eventually(
            &format!("{object} has {expected} at `{pointer}`"),
            async || {
                let found = self.get(object);
                if *found.pointer(pointer).unwrap_or(&Value::Null) == expected {
                    Ok(found)
                } else {
                    Err(found)
                }
            },
        )
        .await
    }

    /// Waits for the reason of a Yedek's `Ready`, and gives the condition.
    pub async fn says(&self, name: &str, reason: &str) -> Value {
        self.shows(
            &format!("yedek/{name}"),
            "/status/conditions/0/reason",
            reason,
        )
        .await["status"]["conditions"][0]
            .take()
    }

    pub async fn loses(&self, object: &str) {
        self.shows(object, "", Value::Null).await;
    }

    pub async fn schedules(&self, name: &str) {
        self.create(&yedek(name, "0 3 * * *")).unwrap();
        self.says(name, "Scheduled").await;
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        if thread::panicking() {
            for operator in &self.operators {
                eprintln!("{}", operator.log());
            }
            return;
        }
        let requests = self.plane.requests(self.account.name()).unwrap();
        let refused: Vec<_> = requests
            .iter()
            .filter(|request| request.code == 403)
            .collect();
        assert!(
            refused.is_empty(),
            "the generated roles lack something: {refused:?}"
        );
    }
}

pub fn yedek(name: &str, schedule: &str) -> Value {
    let spec = json!({ "schedule": schedule, "image": "busybox" });
    json!({ "apiVersion": "ornek.com/v1", "kind": "Yedek", "metadata": { "name": name }, "spec": spec })
}
