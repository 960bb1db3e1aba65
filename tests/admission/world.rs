//! One operator with its namespace, and a manager for it that runs in the test's process.

use std::io::Write;
use std::net::SocketAddr;
use std::process::Stdio;
use std::time::Duration;

use crdsmith::admission::{FieldError, Result, Verdict};
use crdsmith::controller::{Manager, Options};
use crdsmith_envtest::{Identity, free_port};
use crdsmith_gen::__private::rbac::roles;
use crdsmith_schema::registry;
use crdsmith_tests::{ControlPlane, control_plane};
use kube::CustomResourceExt;
use serde_json::{Value, json};
use tokio::sync::{OnceCell, oneshot};
use tokio::task::JoinHandle;

use crate::kinds::Widget;

pub struct World<'a> {
    pub plane: &'a ControlPlane,
    /// The operator's, its namespace's, and the value of that namespace's label `test`.
    pub name: &'static str,
    pub port: u16,
}

/// What kubectl printed, and whether it succeeded.
#[derive(Debug)]
pub struct Printed {
    pub is_ok: bool,
    pub out: String,
    pub err: String,
}

impl Printed {
    #[track_caller]
    pub fn ok(self) -> Self {
        assert!(self.is_ok, "{}", self.err);
        self
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.ok().out).unwrap()
    }

    #[track_caller]
    pub fn refused_with(self, words: &str) {
        assert!(!self.is_ok && self.err.contains(words), "{self:?}");
    }
}

impl World<'static> {
    pub async fn new(name: &'static str) -> Option<Self> {
        static INSTALLED: OnceCell<()> = OnceCell::const_new();
        let plane = control_plane()?;
        let install = async || plane.install_crds(&[Widget::crd()]).await.unwrap();
        INSTALLED.get_or_init(install).await;
        Some(Self::on(plane, name))
    }
}

impl<'a> World<'a> {
    pub fn on(plane: &'a ControlPlane, name: &'static str) -> Self {
        let port = free_port().unwrap();
        let world = Self { plane, name, port };
        world.namespace(name);
        world.namespace(&format!("{name}-system"));
        world
    }

    /// Makes a namespace that this operator's hooks select.
    pub fn namespace(&self, name: &str) {
        let metadata = json!({ "name": name, "labels": { "test": self.name } });
        let namespace = json!({ "apiVersion": "v1", "kind": "Namespace", "metadata": metadata });
        self.create(&namespace).ok();
    }

    pub fn options(&self) -> Options {
        let mut options = Options::default();
        options.webhook.addr = SocketAddr::from(([127, 0, 0, 1], self.port));
        options.webhook_shutdown_delay = Duration::ZERO;
        options
    }

    /// The same, with the URL of its own port.
    pub fn options_with_url(&self) -> Options {
        let mut options = self.options();
        options.webhook.url = Some(format!("https://127.0.0.1:{}/convert", self.port));
        options
    }

    pub fn manager(&self, options: Options) -> Manager {
        Manager::with_client(self.name, options, self.plane.client()).unwrap()
    }

    /// Installs the operator's hooks, serves those that `add` adds, and waits until they are called.
    pub async fn serve(&self, add: impl FnOnce(&mut Manager) -> &mut Manager) -> Running {
        self.serve_with(self.manager(self.options()), add).await
    }

    pub async fn serve_with(
        &self,
        mut manager: Manager,
        add: impl FnOnce(&mut Manager) -> &mut Manager,
    ) -> Running {
        add(&mut manager);
        self.plane
            .install_webhooks(self.name, self.port)
            .await
            .unwrap();
        let running = Running::start(manager);
        self.plane.await_webhooks(self.name).await.unwrap();
        running
    }

    /// A user with only the roles that are generated under the operator's name.
    pub fn account(&self) -> Identity {
        let name = self.name;
        let markers = registry::rbac_markers().filter(|marker| marker.role() == name);
        for role in roles(&Vec::from_iter(markers)) {
            self.plane
                .kubectl(&["create", "-f", "-"], &role.to_string())
                .unwrap();
        }
        let to_user = format!("--user={name} --namespace={name}-system");
        self.run(&format!(
            "create clusterrolebinding {name} --clusterrole={name} {to_user}"
        ))
        .ok();
        self.run(&format!(
            "create rolebinding {name} --role={name} {to_user}"
        ))
        .ok();
        self.plane.user(name, &[]).unwrap()
    }

    /// Runs kubectl in the operator's namespace, with these space-separated arguments.
    pub fn run(&self, line: &str) -> Printed {
        self.run_with(line, "")
    }

    pub fn run_with(&self, line: &str, input: &str) -> Printed {
        let mut command = self.plane.kubectl_command();
        command
            .args(["--namespace", self.name])
            .args(line.split(' '));
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        child
            .stdin
            .take()
            .unwrap()
            .write_all(input.as_bytes())
            .unwrap();
        let output = child.wait_with_output().unwrap();
        Printed {
            is_ok: output.status.success(),
            out: String::from_utf8(output.stdout).unwrap(),
            err: String::from_utf8(output.stderr).unwrap(),
        }
    }

    pub fn create(&self, object: &Value) -> Printed {
        self.run_with("create -o json -f -", &object.to_string())
    }

    /// `object` may have flags after it.
    pub fn patch(&self, object: &str, patch: &Value) -> Printed {
        let line = format!("patch {object} --type=merge -o json --patch-file=/dev/stdin");
        self.run_with(&line, &patch.to_string())
    }

    pub fn get(&self, object: &str) -> Value {
        self.run(&format!("get {object} -o json")).json()
    }
}

/// A manager that runs until it is stopped or dropped.
pub struct Running {
    stop: Option<oneshot::Sender<()>>,
    task: JoinHandle<crdsmith::controller::Result<()>>,
}

impl Running {
    pub fn start(manager: Manager) -> Self {
        let (stop, stopped) = oneshot::channel();
        let task = tokio::spawn(manager.run_until(async { _ = stopped.await }));
        let stop = Some(stop);
        Self { stop, task }
    }

    pub fn ask_to_stop(&mut self) {
        self.stop = None;
    }

    pub async fn stop(mut self) {
        self.ask_to_stop();
        (&mut self.task).await.unwrap().unwrap();
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.task.abort();
    }
}

pub fn widget(name: &str, spec: &Value) -> Value {
    json!({
        "apiVersion": "admission.example.com/v1",
        "kind": "Widget",
        "metadata": { "name": name },
        "spec": spec,
    })
}

pub fn pod(name: &str) -> Value {
    let spec = json!({ "containers": [{ "name": "main", "image": "busybox" }] });
    json!({ "apiVersion": "v1", "kind": "Pod", "metadata": { "name": name }, "spec": spec })
}

/// Refuses with these words, if `is_bad`.
pub fn refuse_if(is_bad: bool, why: &str) -> Result<Verdict> {
    let mut verdict = Verdict::default();
    if is_bad {
        verdict.refuse(FieldError::forbidden("spec", why));
    }
    Ok(verdict)
}
