//! Reviews without a server, and a server with its webhook.

use std::net::SocketAddr;

use crdsmith::webhook::{Options, Server};
use crdsmith_tests::{ControlPlane, control_plane, eventually, new_namespace};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition as Crd;
use kube::api::{
    Api, ApiResource, DynamicObject, GroupVersionKind, Patch, PatchParams, PostParams,
};
use serde_json::{Value, json};
use tokio::sync::{Mutex, MutexGuard};
use tokio::task::JoinHandle;

pub const PREFIX: &str = "format1.kept.crdsmith.io/";
pub const GATES: &str = "gates.convert.example.com";
pub const TEMPLATES: &str = "rolebindingtemplates.rbac.crdsmith.io";

pub fn gate(version: &str, spec: Value) -> Value {
    let api_version = format!("convert.example.com/{version}");
    json!({ "apiVersion": api_version, "kind": "Gate", "metadata": { "name": "front" }, "spec": spec })
}

pub fn question(objects: &[&Value], desired: &str) -> Value {
    let request = json!({ "uid": "42", "desiredAPIVersion": desired, "objects": objects });
    json!({ "apiVersion": "apiextensions.k8s.io/v1", "kind": "ConversionReview", "request": request })
}

/// One object through a whole review; an error is the message that the client would see.
pub fn try_convert(object: &Value, version: &str) -> Result<Value, String> {
    let group = object["apiVersion"]
        .as_str()
        .unwrap()
        .split('/')
        .next()
        .unwrap();
    let body = question(&[object], &format!("{group}/{version}")).to_string();
    let answer = crdsmith_convert::review(body.as_bytes()).unwrap();
    let mut response = serde_json::from_slice::<Value>(&answer.body).unwrap()["response"].take();
    match response["result"]["status"].as_str() {
        Some("Success") => Ok(response["convertedObjects"][0].take()),
        _ => Err(response["result"]["message"].as_str().unwrap().to_owned()),
    }
}

pub fn convert(object: &Value, version: &str) -> Value {
    try_convert(object, version).unwrap()
}

/// The names of the annotations that keep values, without their prefix.
pub fn kept(object: &Value) -> Vec<&str> {
    let keys = object["metadata"]["annotations"]
        .as_object()
        .into_iter()
        .flat_map(|annotations| annotations.keys());
    keys.filter_map(|key| Some(key.split_once(PREFIX)?.1))
        .collect()
}

pub fn with_kept(mut object: Value, name: &str, text: &str) -> Value {
    object["metadata"]["annotations"][format!("{PREFIX}{name}")] = text.into();
    object
}

pub fn crd(name: &str) -> Crd {
    crdsmith::crds()
        .into_iter()
        .find(|crd| crd.metadata.name.as_deref() == Some(name))
        .unwrap()
}

/// A webhook on loopback, which stops when this is dropped.
pub struct Webhook {
    pub addr: SocketAddr,
    task: JoinHandle<()>,
}

impl Drop for Webhook {
    fn drop(&mut self) {
        self.task.abort();
    }
}

/// For a free port, with the CRDs pointed there.
pub fn local_options() -> Options {
    let mut options = Options::default();
    options.addr = ([127, 0, 0, 1], crdsmith_envtest::free_port().unwrap()).into();
    options.url = Some(format!("https://{}/convert", options.addr));
    options
}

/// The shared control plane, for one test at a time: each webhook points the CRDs at itself.
pub struct Cluster {
    pub plane: &'static ControlPlane,
    pub namespace: String,
    crd: Crd,
    _turn: MutexGuard<'static, ()>,
}

impl Cluster {
    /// With `crd` newly installed, and no object of its kind.
    pub async fn with(crd: Crd) -> Option<Self> {
        static TURN: Mutex<()> = Mutex::const_new(());
        let plane = control_plane()?;
        let turn = TURN.lock().await;
        let crds = Api::<Crd>::all(plane.client());
        let name = crd.metadata.name.clone().unwrap();
        // The last test's webhook has gone, and the server reads every object before it deletes a CRD.
        let none = Patch::Merge(
            json!({ "spec": { "conversion": { "strategy": "None", "webhook": null } } }),
        );
        if crds
            .patch(&name, &PatchParams::default(), &none)
            .await
            .is_ok()
        {
            crds.delete(&name, &Default::default()).await.unwrap();
            eventually("the old CRD has gone", async || {
                crds.get_opt(&name).await.unwrap().is_none()
            })
            .await;
        }
        plane
            .install_crds(std::slice::from_ref(&crd))
            .await
            .unwrap();
        Some(Self {
            plane,
            namespace: new_namespace(plane, "convert").await,
            crd,
            _turn: turn,
        })
    }

    /// Also with a webhook that converts.
    pub async fn serving(crd: Crd) -> Option<(Self, Webhook)> {
        let cluster = Self::with(crd).await?;
        let webhook = cluster.webhook(&local_options()).await;
        cluster.await_conversion().await;
        Some((cluster, webhook))
    }

    pub async fn webhook(&self, options: &Options) -> Webhook {
        self.webhook_as(self.plane.client(), options).await
    }

    pub async fn webhook_as(&self, client: kube::Client, options: &Options) -> Webhook {
        let server = Server::bind(client, &self.namespace, options)
            .await
            .unwrap();
        let addr = server.local_addr();
        let readiness = server.readiness();
        let task = tokio::spawn(server.run(std::future::pending()));
        eventually("the webhook is ready", async || readiness.is_ready()).await;
        Webhook { addr, task }
    }

    /// Whether the server can convert now, by a dry run in a version that is not stored.
    pub async fn converts(&self) -> kube::Result<()> {
        let version = &self
            .crd
            .spec
            .versions
            .iter()
            .find(|version| !version.storage)
            .unwrap()
            .name;
        let spec = json!({
            "host": "a", "hostName": "a", "fqdn": "a", "tags": [], "roleName": "a", "clusterRoleName": "a", "subjects": [],
            "clusterName": "a", "cluster": "a", "provider": "a",
        });
        let params = PostParams {
            dry_run: true,
            ..PostParams::default()
        };
        let mut object = self.object(version, spec);
        object["metadata"]["name"] = "probe".into();
        self.api(version)
            .create(&params, &serde_json::from_value(object).unwrap())
            .await
            .map(drop)
    }

    pub async fn await_conversion(&self) {
        eventually("the server converts", async || self.converts().await).await;
    }

    pub async fn installed(&self) -> Crd {
        Api::all(self.plane.client())
            .get(self.crd.metadata.name.as_ref().unwrap())
            .await
            .unwrap()
    }

    pub fn api(&self, version: &str) -> Api<DynamicObject> {
        let spec = &self.crd.spec;
        let kind = GroupVersionKind::gvk(&spec.group, version, &spec.names.kind);
        let resource = ApiResource::from_gvk_with_plural(&kind, &spec.names.plural);
        Api::namespaced_with(self.plane.client(), &self.namespace, &resource)
    }

    /// An object named `front`.
    pub fn object(&self, version: &str, spec: Value) -> Value {
        let api_version = format!("{}/{version}", self.crd.spec.group);
        let kind = &self.crd.spec.names.kind;
        json!({ "apiVersion": api_version, "kind": kind, "metadata": { "name": "front" }, "spec": spec })
    }

    pub async fn get(&self, version: &str) -> Value {
        json!(self.api(version).get("front").await.unwrap())
    }

    pub async fn try_apply(
        &self,
        manager: &str,
        version: &str,
        spec: Value,
    ) -> kube::Result<Value> {
        let patch = Patch::Apply(self.object(version, spec));
        Ok(json!(
            self.api(version)
                .patch("front", &PatchParams::apply(manager), &patch)
                .await?
        ))
    }

    pub async fn apply(&self, manager: &str, version: &str, spec: Value) -> Value {
        self.try_apply(manager, version, spec).await.unwrap()
    }

    pub async fn apply_status(&self, manager: &str, version: &str, status: Value) {
        let mut object = self.object(version, Value::Null);
        object.as_object_mut().unwrap().remove("spec");
        object["status"] = status;
        let params = PatchParams::apply(manager).force();
        self.api(version)
            .patch_status("front", &params, &Patch::Apply(object))
            .await
            .unwrap();
    }

    pub async fn merge(&self, version: &str, patch: Value) {
        let params = PatchParams {
            field_manager: Some("editor".to_owned()),
            ..PatchParams::default()
        };
        self.api(version)
            .patch("front", &params, &Patch::Merge(patch))
            .await
            .unwrap();
    }

    pub async fn put(&self, version: &str, object: Value) {
        let object = serde_json::from_value(object).unwrap();
        self.api(version)
            .replace("front", &PostParams::default(), &object)
            .await
            .unwrap();
    }

    /// Runs blocking work, such as kubectl, while this thread's webhook goes on answering.
    pub async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&ControlPlane) -> T + Send + 'static,
    ) -> T {
        let plane = self.plane;
        tokio::task::spawn_blocking(move || work(plane))
            .await
            .unwrap()
    }
}

pub fn stored_as(mut crd: Crd, storage: &str) -> Crd {
    for version in &mut crd.spec.versions {
        version.storage = version.name == storage;
    }
    crd
}
