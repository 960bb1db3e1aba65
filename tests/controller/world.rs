//! A kind to reconcile, a namespace for each test, and a manager that runs in the test's process.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use crdsmith::controller::{
    Action, Api, Context, Controller, Key, Manager, Object, Options, Reconciler, ResourceExt,
    Result, WatchOptions,
};
use crdsmith::custom_resource;
use crdsmith_envtest::{Identity, Request};
use crdsmith_tests::{ControlPlane, control_plane, eventually, new_namespace};
use k8s_openapi::NamespaceResourceScope;
use k8s_openapi::api::core::v1::ConfigMap;
use k8s_openapi::api::events::v1::Event;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, ObjectMeta, Time};
use kube::CustomResourceExt;
use kube::api::{DeleteParams, ListParams, Patch, PatchParams, PostParams};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::sync::{OnceCell, oneshot};
use tokio::task::JoinHandle;

#[custom_resource(
    root,
    group = "controller.crdsmith.io",
    version = "v1",
    subresource(status)
)]
pub struct Widget {
    pub metadata: ObjectMeta,
    pub spec: WidgetSpec,
    pub status: Option<WidgetStatus>,
}

#[custom_resource]
#[derive(Default)]
pub struct WidgetSpec {
    pub mode: Option<Mode>,
    #[cr(default = 5)]
    pub interval: i32,
}

#[custom_resource]
pub enum Mode {
    Fast,
    Slow,
}

#[custom_resource]
#[derive(Default)]
pub struct WidgetStatus {
    pub phase: Option<String>,
    pub last_sync_time: Option<Time>,
    #[cr(optional)]
    pub conditions: Vec<Condition>,
}

/// The CRD of some other release of the operator: it takes any spec and status, and fills no default.
async fn install(plane: &ControlPlane) {
    let mut crd = serde_json::to_value(Widget::crd()).unwrap();
    for part in ["spec", "status"] {
        crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"][part] =
            json!({ "type": "object", "x-kubernetes-preserve-unknown-fields": true });
    }
    plane
        .install_crds(&[serde_json::from_value(crd).unwrap()])
        .await
        .unwrap();
}

pub struct World<'a> {
    pub plane: &'a ControlPlane,
    pub namespace: String,
    /// Who the manager is, so that the audit log tells its requests from the test's.
    pub operator: Identity,
}

impl World<'static> {
    pub async fn new() -> Option<Self> {
        static INSTALLED: OnceCell<()> = OnceCell::const_new();
        let plane = control_plane()?;
        INSTALLED.get_or_init(|| install(plane)).await;
        Some(Self::within(plane).await)
    }
}

impl<'a> World<'a> {
    pub async fn on(plane: &'a ControlPlane) -> Self {
        install(plane).await;
        Self::within(plane).await
    }

    async fn within(plane: &'a ControlPlane) -> Self {
        let namespace = new_namespace(plane, "controller").await;
        Self {
            plane,
            operator: plane.user(&namespace, &["system:masters"]).unwrap(),
            namespace,
        }
    }

    pub fn api<K: Object<Scope = NamespaceResourceScope>>(&self) -> Api<K> {
        Api::namespaced(self.plane.client(), &self.namespace)
    }

    pub fn key(&self, name: &str) -> Key {
        Key::namespaced(&self.namespace, name)
    }

    pub fn watch(&self) -> WatchOptions {
        WatchOptions::default().namespace(&self.namespace)
    }

    pub fn options(&self) -> Options {
        let mut options = Options::default();
        options.watch = self.watch();
        options.system_namespace = Some(self.namespace.clone());
        options.no_webhook = true;
        options.http_addr = Some(([127, 0, 0, 1], 0).into());
        options
    }

    pub fn manager(&self) -> Manager {
        self.manager_with(self.options())
    }

    pub fn manager_with(&self, options: Options) -> Manager {
        Manager::with_client("tester", options, self.operator.client()).unwrap()
    }

    pub fn run<R: Reconciler>(&self, controller: Controller<R>) -> Running {
        let mut manager = self.manager();
        manager.add(controller);
        Running::start(manager)
    }

    /// A context as a pass would get it, for the test to use itself.
    pub async fn context(&self) -> (Context, Running) {
        lend_context(self.manager()).await
    }

    /// Sends a JSON patch as it is written, which `serde_json` may be unable to hold.
    pub fn spoil(&self, object: &str, patch: &str) {
        let arguments = [
            "--type=json",
            "--patch-file=/dev/stdin",
            "-n",
            &self.namespace,
        ];
        let command = [&["patch", object], &arguments[..]].concat();
        self.plane.kubectl(&command, patch).unwrap();
    }

    pub fn kubectl(&self, arguments: &[&str]) -> String {
        let command = [arguments, &["-n", &self.namespace]].concat();
        self.plane.kubectl(&command, "").unwrap()
    }

    /// Merges a patch into a status, as another writer would.
    pub fn patch_status(&self, object: &str, patch: &str) {
        self.kubectl(&[
            "patch",
            object,
            "--subresource=status",
            "--type=merge",
            "-p",
            patch,
        ]);
    }

    /// Creates an object that is written as JSON.
    pub fn create_raw(&self, object: &Value) {
        let create = ["create", "-n", &self.namespace, "-f", "-"];
        self.plane.kubectl(&create, &object.to_string()).unwrap();
    }

    /// Lets the user do anything in the namespace.
    pub fn grant_all(&self, user: &str) {
        self.kubectl(&[
            "create",
            "rolebinding",
            "all",
            "--clusterrole=cluster-admin",
            "--user",
            user,
        ]);
    }

    pub async fn widget(&self, name: &str) -> Widget {
        self.api()
            .create(
                &PostParams::default(),
                &Widget::new(name, WidgetSpec::default()),
            )
            .await
            .unwrap()
    }

    /// Stores a widget as written, which the Rust type may be unable to say.
    pub fn raw_widget(&self, metadata: Value, spec: Value) {
        let widget = json!({ "apiVersion": "controller.crdsmith.io/v1", "kind": "Widget", "metadata": metadata, "spec": spec });
        self.create_raw(&widget);
    }

    pub fn stored_widget(&self, name: &str) -> Value {
        let text = self
            .plane
            .kubectl(
                &["get", "-n", &self.namespace, "widget", name, "-o", "json"],
                "",
            )
            .unwrap();
        serde_json::from_str(&text).unwrap()
    }

    pub async fn create(&self, map: &ConfigMap) -> ConfigMap {
        self.api()
            .create(&PostParams::default(), map)
            .await
            .unwrap()
    }

    pub async fn patch<K: Object<Scope = NamespaceResourceScope>>(&self, name: &str, patch: Value) {
        self.api::<K>()
            .patch_metadata(name, &PatchParams::default(), &Patch::Merge(patch))
            .await
            .unwrap();
    }

    /// Changes a widget in a way that means nothing.
    pub async fn touch(&self, name: &str) {
        let note = fastrand::u64(..).to_string();
        self.patch::<Widget>(
            name,
            json!({ "metadata": { "annotations": { "touched": note } } }),
        )
        .await;
    }

    pub async fn delete<K: Object<Scope = NamespaceResourceScope>>(&self, name: &str) {
        self.api::<kube::core::PartialObjectMeta<K>>()
            .delete(name, &DeleteParams::default())
            .await
            .unwrap();
    }

    pub async fn events(&self) -> Vec<Event> {
        self.api::<Event>()
            .list(&ListParams::default())
            .await
            .unwrap()
            .items
    }

    /// The manager's requests about `resource`, once the audit log has caught up.
    pub async fn requests(&self, resource: &str) -> Vec<Request> {
        let mark = format!("mark-{}", fastrand::u64(..));
        Api::<ConfigMap>::namespaced(self.operator.client(), "default")
            .get_opt(&mark)
            .await
            .unwrap();
        let logged = eventually("the audit log has caught up", async || {
            Some(self.plane.requests(self.operator.name()).unwrap())
                .filter(|all| all.iter().any(|r| r.name == mark))
        });
        logged
            .await
            .into_iter()
            .filter(|request| request.resource == resource && request.name != mark)
            .collect()
    }

    pub async fn writes(&self, resource: &str) -> usize {
        self.requests(resource)
            .await
            .iter()
            .filter(|request| request.is_write())
            .count()
    }

    /// Waits until a controller with one worker has dealt with every change to a widget so far: its one watch brings
    /// a new widget after those. The second makes way for a pass that an earlier one's end has asked for.
    pub async fn settle(&self, passes: &Log<String>) {
        for _ in 0..2 {
            let name = format!("sentinel-{}", fastrand::u64(..));
            self.widget(&name).await;
            passes.sees(&name, 1).await;
        }
    }
}

pub async fn lend_context(mut manager: Manager) -> (Context, Running) {
    let handed = Log::<Context>::new();
    manager.add_periodic_task("lend", std::time::Duration::MAX, move |ctx| {
        handed.push(ctx);
        std::future::pending()
    });
    let running = Running::start(manager);
    (handed.first(1).await.remove(0), running)
}

pub fn config_map(namespace: &str, name: &str) -> ConfigMap {
    let metadata = ObjectMeta {
        namespace: Some(namespace.into()),
        name: Some(name.into()),
        ..ObjectMeta::default()
    };
    ConfigMap {
        metadata,
        ..ConfigMap::default()
    }
}

pub fn is_sentinel(widget: &Widget) -> bool {
    widget.name_any().starts_with("sentinel-")
}

/// A manager in the background. Dropping it is a crash.
pub struct Running {
    addr: SocketAddr,
    stop: Option<oneshot::Sender<()>>,
    task: JoinHandle<Result<()>>,
}

impl Running {
    pub fn start(manager: Manager) -> Self {
        let (stop, stopped) = oneshot::channel();
        let addr = manager.http_addr().unwrap();
        Self {
            addr,
            stop: Some(stop),
            task: tokio::spawn(manager.run_until(async { drop(stopped.await) })),
        }
    }

    pub fn ask_to_stop(&mut self) {
        self.stop = None;
    }

    pub async fn ended(mut self) -> Result<()> {
        eventually("the manager ends", async || self.task.is_finished()).await;
        (&mut self.task).await.unwrap()
    }

    pub async fn stop(mut self) -> Result<()> {
        self.ask_to_stop();
        self.ended().await
    }

    /// The status code and the body.
    pub async fn get(&self, path: &str) -> (u16, String) {
        let mut stream = tokio::net::TcpStream::connect(self.addr).await.unwrap();
        stream
            .write_all(format!("GET {path} HTTP/1.0\r\n\r\n").as_bytes())
            .await
            .unwrap();
        let mut answer = String::new();
        stream.read_to_string(&mut answer).await.unwrap();
        (
            answer[9..12].parse().unwrap(),
            answer.split_once("\r\n\r\n").unwrap().1.into(),
        )
    }

    /// Waits until the series that starts so has a value that is `wanted`.
    pub async fn measures(&self, series: &str, wanted: impl Fn(f64) -> bool) {
        eventually(series, async || {
            let (_, text) = self.get("/metrics").await;
            let line = text.lines().find(|line| line.starts_with(series));
            let value = line.and_then(|line| line.rsplit(' ').next()?.parse().ok());
            value
                .filter(|value| wanted(*value))
                .ok_or(line.map(str::to_owned))
        })
        .await;
    }

    pub async fn shows_metric(&self, line: &str) {
        eventually(line, async || {
            let (_, text) = self.get("/metrics").await;
            if text.lines().any(|shown| shown == line) {
                Ok(())
            } else {
                Err(text)
            }
        })
        .await;
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.task.abort();
    }
}

/// A reconciler made of a closure.
pub struct Logic<F>(F);

pub fn logic<F, P>(pass: F) -> Logic<F>
where
    F: Fn(Arc<Widget>, Context) -> P,
    P: Future<Output = Result<Action>>,
{
    Logic(pass)
}

impl<F, P> Reconciler for Logic<F>
where
    F: Fn(Arc<Widget>, Context) -> P + Send + Sync + 'static,
    P: Future<Output = Result<Action>> + Send,
{
    type Object = Widget;

    async fn reconcile(&self, widget: Arc<Widget>, ctx: &Context) -> Result<Action> {
        self.0(widget, ctx.clone()).await
    }
}

pub fn idle() -> impl Reconciler<Object = Widget> {
    logic(async |_, _| Ok(Action::done()))
}

/// A controller, and the names that it has finished passes over.
pub fn logged<R: Reconciler>(name: &str, reconciler: R) -> (Controller<R>, &'static Log<String>) {
    let passes = Log::new();
    (
        Controller::new(name, reconciler).after_reconcile(|key, _| passes.push(key.name())),
        passes,
    )
}

/// What happened, in order. It is leaked, so that closures can share it freely.
pub struct Log<T>(Mutex<Vec<T>>);

impl<T: Clone + std::fmt::Debug> Log<T> {
    pub fn new() -> &'static Self {
        Box::leak(Box::new(Self(Mutex::default())))
    }

    pub fn push(&self, entry: impl Into<T>) {
        self.0.lock().unwrap().push(entry.into());
    }

    pub fn all(&self) -> Vec<T> {
        self.0.lock().unwrap().clone()
    }

    /// Waits for `count` entries, and gives the first so many.
    pub async fn first(&self, count: usize) -> Vec<T> {
        let enough = async || {
            self.all()
                .get(..count)
                .map(<[T]>::to_vec)
                .ok_or_else(|| format!("{:?}", self.all()))
        };
        eventually(&format!("the log has {count} entries"), enough).await
    }
}

impl Log<String> {
    pub fn count(&self, entry: &str) -> usize {
        self.all().iter().filter(|logged| *logged == entry).count()
    }

    pub async fn sees(&self, entry: &str, times: usize) {
        let seen = async || {
            if self.count(entry) >= times {
                Ok(())
            } else {
                Err(format!("{:?}", self.all()))
            }
        };
        eventually(&format!("the log has `{entry}` {times} times"), seen).await;
    }
}

/// Holds whoever waits at it until the test opens it.
pub struct Gate(tokio::sync::watch::Sender<bool>);

impl Gate {
    pub fn closed() -> &'static Self {
        Box::leak(Box::new(Self(tokio::sync::watch::Sender::new(false))))
    }

    pub fn open(&self) {
        self.0.send_replace(true);
    }

    pub async fn wait(&self) {
        self.0.subscribe().wait_for(|open| *open).await.unwrap();
    }

    /// For handlers, which aren't async. It needs the multi-threaded runtime, and gives up before the test would.
    pub fn block(&self) {
        let deadline = std::time::Instant::now() + std::time::Duration::from_mins(3);
        tokio::task::block_in_place(|| {
            while !*self.0.borrow() && std::time::Instant::now() < deadline {
                std::thread::sleep(std::time::Duration::from_millis(10));
            }
        });
    }
}
