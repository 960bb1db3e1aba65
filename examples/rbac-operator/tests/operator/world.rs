//! One control plane and one operator for all the tests, and the words that they are written in.

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Command;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use crdsmith::kube::api::{Api, DynamicObject, ListParams, Patch, PatchParams, PostParams};
use crdsmith::kube::{Client, Resource, ResourceExt};
pub use crdsmith_envtest::eventually;
use crdsmith_envtest::{ControlPlane, Process, Request, free_port};
use k8s_openapi::api::authorization::v1::SubjectAccessReview;
use k8s_openapi::api::core::v1::Namespace;
use k8s_openapi::api::rbac::v1::{ClusterRole, ClusterRoleBinding, RoleBinding};
use rbac_operator::api::v1::{ClusterRoleBindingTemplate, RoleBindingTemplate};
pub use serde_json::{Value, json};
use tokio::sync::{OnceCell, RwLock};

use crate::objects::{api, binding, object, spec};

pub const CONFIG: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/config");
pub const ACCOUNT: &str = "system:serviceaccount:rbac-operator-system:rbac-operator";
pub const GUARD: &str = "no-escalation.rbac.crdsmith.io";
pub const UID_LABEL: &str = "rbac.crdsmith.io/template-uid";
/// The tests' ClusterRoles. Each lets its holder `get` the resource of its own name, and nothing else.
pub const ROLES: [&str; 2] = ["pods", "secrets"];

static TURN: RwLock<()> = RwLock::const_new(());
static INSTALLED: OnceCell<()> = OnceCell::const_new();
/// Whether a test that had the world alone may have left it changed.
static DISTURBED: AtomicBool = AtomicBool::new(true);
static RESTORING: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());
static OPERATOR: Mutex<Option<Operator>> = Mutex::new(None);

/// A running copy of the binary.
pub struct Operator {
    pub process: Process,
    port: u16,
}

impl Operator {
    /// The status line and the body of a GET, or nothing while it doesn't listen.
    pub fn get(&self, path: &str) -> String {
        let mut answer = String::new();
        let _ = TcpStream::connect(("127.0.0.1", self.port)).and_then(|mut stream| {
            write!(stream, "GET {path} HTTP/1.0\r\n\r\n")?;
            stream.read_to_string(&mut answer)
        });
        answer
    }
}

/// One test's handle on the cluster. The test keeps to names that end in its own number.
pub struct World {
    pub plane: &'static ControlPlane,
    pub client: Client,
    id: usize,
    _turn: Box<dyn Send + Sync>,
}

impl World {
    /// For a test that runs beside others.
    pub async fn shared() -> Option<Self> {
        Some(Self::enter(ControlPlane::shared()?, Box::new(TURN.read().await)).await)
    }

    /// For a test that stops the operator, removes the guard or counts requests. It starts with no templates.
    pub async fn alone() -> Option<Self> {
        let world = Self::enter(ControlPlane::shared()?, Box::new(TURN.write().await)).await;
        world.kubectl("delete rbt,crbt --all --all-namespaces --wait=false");
        let namespaced = world.api::<RoleBindingTemplate>("");
        let cluster = world.api::<ClusterRoleBindingTemplate>("");
        for api in [namespaced, cluster] {
            eventually("no template is left", async || {
                api.list(&ListParams::default())
                    .await
                    .unwrap()
                    .items
                    .is_empty()
            })
            .await;
        }
        DISTURBED.store(true, Ordering::SeqCst);
        Some(world)
    }

    async fn enter(plane: &'static ControlPlane, turn: Box<dyn Send + Sync>) -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let world = Self {
            plane,
            client: plane.client(),
            id: COUNT.fetch_add(1, Ordering::Relaxed),
            _turn: turn,
        };
        let _restoring = RESTORING.lock().await;
        INSTALLED.get_or_init(async || world.install().await).await;
        if DISTURBED.load(Ordering::SeqCst) {
            plane.start_api_server().unwrap();
            world.restore_guard().await;
            world.start_operator(&[]).await;
            DISTURBED.store(false, Ordering::SeqCst);
        }
        world
    }

    async fn install(&self) {
        self.plane
            .kubectl(&["apply", "--server-side", "-k", CONFIG], "")
            .unwrap();
        self.plane.await_crds().await.unwrap();
        self.plane.start_controllers().unwrap();
        for role in ROLES {
            self.create_role(
                role,
                json!([{"apiGroups": [""], "resources": [role], "verbs": ["get"]}]),
            )
            .await;
        }
    }

    /// Applies the guard, and waits until the server enforces it.
    pub async fn restore_guard(&self) {
        let guard = format!("{CONFIG}/guard/policy.yaml");
        self.plane
            .kubectl(
                &["apply", "--server-side", "--force-conflicts", "-f", &guard],
                "",
            )
            .unwrap();
        let rules =
            json!([{"apiGroups": ["rbac.crdsmith.io"], "resources": ["*"], "verbs": ["*"]}]);
        self.create_role("template-author", rules).await;
        self.bind("", "template-author", "prober").await;
        eventually("the guard is enforced", async || {
            let answer = self.probe_guard().await;
            answer.is_err_and(|error| error.to_string().contains("you need permission"))
        })
        .await;
    }

    /// Deletes the guard's policy or its binding, whichever `api` is for, and waits until the server has let go of it.
    ///
    /// The server reloads its policies once a second, and until then a deleted one would pass for its successor.
    pub async fn remove_guard(&self, api: &Api<DynamicObject>) {
        api.delete(GUARD, &Default::default()).await.unwrap();
        eventually("the guard is lifted", async || self.probe_guard().await).await;
    }

    /// Tries a template from an author who can bind no role.
    async fn probe_guard(&self) -> crdsmith::kube::Result<DynamicObject> {
        let api =
            api::<RoleBindingTemplate>(self.plane.user("prober", &[]).unwrap().client(), "default");
        let probe = object::<RoleBindingTemplate>(
            json!({"metadata": {"name": "probe"}, "spec": spec("pods", &[], Value::Null)}),
        );
        let dry_run = PostParams {
            dry_run: true,
            ..PostParams::default()
        };
        api.create(&dry_run, &probe).await
    }

    /// Starts a copy of the operator, and waits until it is ready.
    pub async fn spawn_operator(&self, flags: &[&str]) -> Operator {
        let account = self
            .plane
            .service_account("rbac-operator-system", "rbac-operator")
            .await
            .unwrap();
        let port = free_port().unwrap();
        let webhook = free_port().unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_rbac-operator"));
        command.env("KUBECONFIG", account.kubeconfig()).args(flags);
        command.args([
            format!("--http-addr=127.0.0.1:{port}"),
            format!("--webhook-addr=127.0.0.1:{webhook}"),
        ]);
        // Copies that disagree on the URL would take turns to change it.
        if !flags.contains(&"--leader-elect") {
            command.arg(format!("--webhook-url=https://127.0.0.1:{webhook}/convert"));
        }
        let process = Process::spawn(&command, account.kubeconfig().with_extension("log")).unwrap();
        let mut operator = Operator { process, port };
        eventually("the operator is ready", async || {
            assert_eq!(
                operator.process.exit_status(),
                None,
                "{}",
                operator.process.log()
            );
            if operator.get("/readyz").contains(" 200 ") {
                Ok(())
            } else {
                Err(operator.process.log())
            }
        })
        .await;
        operator
    }

    pub async fn start_operator(&self, flags: &[&str]) {
        self.kill_operator();
        let operator = self.spawn_operator(flags).await;
        *OPERATOR.lock().unwrap_or_else(PoisonError::into_inner) = Some(operator);
    }

    pub fn kill_operator(&self) {
        *OPERATOR.lock().unwrap_or_else(PoisonError::into_inner) = None;
    }

    /// Every write that the operator has asked for.
    pub fn writes(&self) -> Vec<Request> {
        self.plane
            .requests(ACCOUNT)
            .unwrap()
            .into_iter()
            .filter(Request::is_write)
            .collect()
    }

    /// Waits until the operator has made at least `passes` over RoleBindingTemplates, and has nothing left to do.
    pub async fn idle_after(&self, passes: usize) {
        eventually("the operator is idle", async || {
            let metrics = OPERATOR.lock().unwrap().as_ref().unwrap().get("/metrics");
            let sum = |name: &str, label: &str| -> f64 {
                let lines = metrics
                    .lines()
                    .filter(|line| line.starts_with(name) && line.contains(label));
                lines
                    .map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap())
                    .sum()
            };
            let done = sum(
                "controller_runtime_reconcile_total",
                "\"rolebindingtemplate\"",
            ) >= passes as f64;
            done && sum("workqueue_depth", "") + sum("controller_runtime_active_workers", "") == 0.0
        })
        .await;
    }

    pub fn kubectl(&self, line: &str) -> String {
        self.plane
            .kubectl(&line.split(' ').collect::<Vec<_>>(), "")
            .unwrap_or_else(|error| panic!("{line}: {error}"))
    }

    /// `word`, made this test's own.
    pub fn name(&self, word: &str) -> String {
        format!("{word}-{}", self.id)
    }

    /// The administrator's API for `K`, in a namespace or with `""` in all.
    pub fn api<K: Resource<DynamicType = ()>>(&self, namespace: &str) -> Api<DynamicObject> {
        api::<K>(self.client.clone(), namespace)
    }

    pub async fn create<K: Resource<DynamicType = ()>>(
        &self,
        namespace: &str,
        value: Value,
    ) -> DynamicObject {
        self.api::<K>(namespace)
            .create(&PostParams::default(), &object::<K>(value))
            .await
            .unwrap()
    }

    pub async fn patch<K: Resource<DynamicType = ()>>(
        &self,
        namespace: &str,
        name: &str,
        patch: Value,
    ) {
        self.api::<K>(namespace)
            .patch(name, &PatchParams::default(), &Patch::Merge(patch))
            .await
            .unwrap();
    }

    pub async fn delete<K: Resource<DynamicType = ()>>(&self, namespace: &str, name: &str) {
        self.api::<K>(namespace)
            .delete(name, &Default::default())
            .await
            .unwrap();
    }

    async fn apply<K: Resource<DynamicType = ()>>(&self, namespace: &str, value: Value) {
        let object = object::<K>(value);
        self.api::<K>(namespace)
            .patch(
                &object.name_any(),
                &PatchParams::apply("test"),
                &Patch::Apply(&object),
            )
            .await
            .unwrap();
    }

    pub async fn create_role(&self, name: &str, rules: Value) {
        self.apply::<ClusterRole>("", json!({"metadata": {"name": name}, "rules": rules}))
            .await;
    }

    /// Binds a ClusterRole to a user directly, in a namespace or with `""` in all.
    pub async fn bind(&self, namespace: &str, role: &str, user: &str) {
        let binding = binding(&format!("{role}-{user}"), role, &[user]);
        if namespace.is_empty() {
            self.apply::<ClusterRoleBinding>("", binding).await;
        } else {
            self.apply::<RoleBinding>(namespace, binding).await;
        }
    }

    /// The label key that this test's selectors use.
    pub fn key(&self) -> String {
        self.name("test")
    }

    /// A selector for the namespaces that this test has given `value`.
    pub fn selector(&self, value: &str) -> Value {
        json!({"matchLabels": {self.key(): value}})
    }

    /// Creates a namespace whose label has `value`, or with `None` is absent.
    pub async fn namespace(&self, word: &str, value: impl Into<Option<&str>>) -> String {
        let labels: BTreeMap<_, _> = value
            .into()
            .map(|value| (self.key(), value))
            .into_iter()
            .collect();
        self.create::<Namespace>(
            "",
            json!({"metadata": {"name": self.name(word), "labels": labels}}),
        )
        .await
        .name_any()
    }

    pub async fn label(&self, namespace: &str, value: impl Into<Option<&str>>) {
        self.patch::<Namespace>(
            "",
            namespace,
            json!({"metadata": {"labels": {self.key(): value.into()}}}),
        )
        .await;
    }

    /// Whether the server lets `user` use one of [`ROLES`] in a namespace, or with `""` in all.
    pub async fn can(&self, user: &str, role: &str, namespace: &str) -> bool {
        let attributes = json!({"verb": "get", "resource": role, "namespace": namespace});
        self.allows(user, attributes).await
    }

    pub async fn allows(&self, user: &str, attributes: Value) -> bool {
        let review =
            json!({"metadata": {}, "spec": {"user": user, "resourceAttributes": attributes}});
        self.create::<SubjectAccessReview>("", review).await.data["status"]["allowed"] == true
    }

    pub async fn gains(&self, user: &str, role: &str, namespace: &str) {
        eventually(
            &format!("{user} can get {role} in {namespace:?}"),
            async || self.can(user, role, namespace).await,
        )
        .await;
    }

    pub async fn loses(&self, user: &str, role: &str, namespace: &str) {
        eventually(
            &format!("{user} can't get {role} in {namespace:?}"),
            async || !self.can(user, role, namespace).await,
        )
        .await;
    }
}

impl Drop for World {
    fn drop(&mut self) {
        if std::thread::panicking()
            && let Some(operator) = &*OPERATOR.lock().unwrap_or_else(PoisonError::into_inner)
        {
            eprintln!("the operator's log:\n{}", operator.process.log());
        }
    }
}
