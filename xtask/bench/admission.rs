//! Admission reviews, beside decoding and encoding their objects.

use std::hint::black_box;

use crdsmith::admission::{Defaulter, Hooks, Request, Validator, Verdict};
use crdsmith_net::{Connection, Terms};
use futures::FutureExt;
use k8s_openapi::api::core::v1::Pod;
use kube::{Config, ResourceExt};
use rbac_operator::api::v1::RoleBindingTemplate;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use xtask::result::Result;

use crate::measure::side_by_side;
use crate::row::Row;

struct Templates;
struct Labels;
struct Sidecars;
struct Pulls;

#[crdsmith::validator(manager = "bench")]
impl Validator for Templates {
    type Object = RoleBindingTemplate;

    async fn validate(
        &self,
        template: &Self::Object,
        _: &Request<Self::Object>,
    ) -> crdsmith::admission::Result<Verdict> {
        black_box(template);
        Ok(Verdict::default())
    }
}

#[crdsmith::defaulter(manager = "bench")]
impl Defaulter for Templates {
    type Object = RoleBindingTemplate;

    async fn set_defaults(
        &self,
        template: &mut Self::Object,
        _: &Request<Self::Object>,
    ) -> crdsmith::admission::Result<()> {
        template.spec.cluster_role_name = "edit".into();
        Ok(())
    }
}

#[crdsmith::defaulter(manager = "bench", name = "labels")]
impl Defaulter for Labels {
    type Object = Pod;

    async fn set_defaults(
        &self,
        pod: &mut Pod,
        _: &Request<Pod>,
    ) -> crdsmith::admission::Result<()> {
        pod.labels_mut().insert("tier".into(), "web".into());
        pod.spec.get_or_insert_default().priority_class_name = Some("web".into());
        Ok(())
    }
}

#[crdsmith::defaulter(manager = "bench", name = "sidecars")]
impl Defaulter for Sidecars {
    type Object = Pod;

    async fn set_defaults(
        &self,
        pod: &mut Pod,
        _: &Request<Pod>,
    ) -> crdsmith::admission::Result<()> {
        let containers = &mut pod.spec.get_or_insert_default().containers;
        containers.push(Default::default());
        Ok(())
    }
}

#[crdsmith::defaulter(manager = "bench", name = "pulls")]
impl Defaulter for Pulls {
    type Object = Pod;

    async fn set_defaults(
        &self,
        pod: &mut Pod,
        _: &Request<Pod>,
    ) -> crdsmith::admission::Result<()> {
        for container in &mut pod.spec.get_or_insert_default().containers {
            container.image_pull_policy = Some("Always".into());
        }
        Ok(())
    }
}

/// `template` is a `RoleBindingTemplate` in `v1`.
#[tokio::main(flavor = "current_thread")]
pub async fn rows(template: &Value) -> Result<Vec<Row>> {
    let template = &as_sent(template.clone());
    let mut edited = template.clone();
    edited["spec"]["clusterRoleName"] = json!("edit");
    let pod = as_sent(pod());
    let templates = |work, add, objects: &[&Value]| row::<RoleBindingTemplate>(work, add, objects);
    let in_list = row::<Pod>(
        "the same for a field of each container",
        |hooks| hooks.add_defaulter(Pulls),
        &[&pod],
    )?;
    Ok(vec![
        templates(
            "a validator's review of a create",
            |hooks| hooks.add_validator(Templates),
            &[template],
        )?,
        templates(
            "the same of an update",
            |hooks| hooks.add_validator(Templates),
            &[&edited, template],
        )?,
        templates(
            "a defaulter's review that sets a field",
            |hooks| hooks.add_defaulter(Templates),
            &[template],
        )?,
        row::<Pod>(
            "the same for two fields of a Pod",
            |hooks| hooks.add_defaulter(Labels),
            &[&pod],
        )?,
        row::<Pod>(
            "the same for a container more",
            |hooks| hooks.add_defaulter(Sidecars),
            &[&pod],
        )?,
        // Each item must also be found in the request, and be shown to be the same one.
        Row {
            target: 2.0,
            ..in_list
        },
    ])
}

/// `objects` are the new one and, for an update, the old.
fn row<K: DeserializeOwned + Serialize>(
    work: &str,
    add: fn(&mut Hooks) -> &mut Hooks,
    objects: &[&Value],
) -> Result<Row> {
    // Only scaling would use it.
    let unused = Config::new("https://127.0.0.1:1".parse()?);
    let mut hooks = Hooks::new("bench");
    add(&mut hooks);
    let route = hooks
        .into_routes(&Connection::open(unused, Terms::default())?)
        .remove(0);

    let body = review(objects[0], objects.get(1).copied());
    let answer = || route.review(black_box(&body)).now_or_never();
    let response: Value = serde_json::from_slice(&answer().ok_or("the review waits")??)?;
    if response["response"]["allowed"] != true {
        return Err(format!("{work}: {response}").into());
    }
    let texts = Vec::from_iter(objects.iter().map(ToString::to_string));
    let recode = || {
        for text in &texts {
            let object = serde_json::from_str::<K>(black_box(text));
            drop(black_box(
                object.and_then(|object| serde_json::to_vec(&object)),
            ));
        }
    };
    let beside = match objects.len() {
        1 => "decoding and encoding its object",
        _ => "the same for its two objects",
    };
    Ok(Row::of_times(
        work,
        beside,
        side_by_side(answer, recode),
        1.5,
    ))
}

/// `object` with the `managedFields` that the server gives it before it asks any hook.
fn as_sent(mut object: Value) -> Value {
    let labels = field_set(&object["metadata"]["labels"]);
    let fields =
        json!({ "f:metadata": { "f:labels": labels }, "f:spec": field_set(&object["spec"]) });
    object["metadata"]["managedFields"] = json!([{
        "manager": "kubectl", "operation": "Update", "apiVersion": object["apiVersion"],
        "time": "2030-01-02T03:04:05Z", "fieldsType": "FieldsV1", "fieldsV1": fields,
    }]);
    object
}

/// The fields of `value`. Of these objects' lists, only a Pod's named ones have keys.
fn field_set(value: &Value) -> Value {
    let mut set = json!({});
    for (name, field) in value.as_object().into_iter().flatten() {
        set[format!("f:{name}")] = if name == "subjects" {
            json!({})
        } else {
            field_set(field)
        };
    }
    for item in value.as_array().into_iter().flatten() {
        if let Some(name) = item.get("name") {
            set[format!("k:{}", json!({ "name": name }))] = field_set(item);
        }
    }
    set
}

/// A review as the server writes one, in its order of fields.
fn review(object: &Value, old: Option<&Value>) -> String {
    let kind = json!({ "group": "example.com", "version": "v1", "kind": object["kind"] });
    let resource = json!({ "group": "example.com", "version": "v1", "resource": "objects" });
    let operation = if old.is_some() { "UPDATE" } else { "CREATE" };
    let old = json!(old);
    format!(
        r#"{{"kind":"AdmissionReview","apiVersion":"admission.k8s.io/v1","request":{{"uid":"5d1f7c1e-7a52-4c0b-9d58-0a4f2f6b1c33","kind":{kind},"resource":{resource},"requestKind":{kind},"requestResource":{resource},"name":"a","namespace":"default","operation":"{operation}","userInfo":{{"username":"ada","groups":["system:authenticated"]}},"object":{object},"oldObject":{old},"dryRun":false,"options":{{"kind":"CreateOptions","apiVersion":"meta.k8s.io/v1"}}}}}}"#
    )
}

/// A Pod with two containers, as a ReplicaSet creates it.
fn pod() -> Value {
    let container = |name: &str| {
        let variable = |n| json!({ "name": format!("SETTING_{n}"), "value": format!("value-{n}") });
        let probe =
            json!({ "httpGet": { "path": "/healthz", "port": "http" }, "periodSeconds": 10 });
        json!({
            "name": name, "image": "example.com/web:1.2.3", "args": ["--port=8080", "--verbose"],
            "env": Vec::from_iter((0..8).map(variable)),
            "ports": [{ "name": "http", "containerPort": 8080, "protocol": "TCP" }],
            "resources": { "requests": { "cpu": "10m", "memory": "64Mi" }, "limits": { "memory": "256Mi" } },
            "livenessProbe": probe, "readinessProbe": probe,
            "volumeMounts": [{ "name": "config", "mountPath": "/etc/web", "readOnly": true }],
            "securityContext": { "allowPrivilegeEscalation": false, "capabilities": { "drop": ["ALL"] } },
        })
    };
    let owner =
        json!({ "apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "web-5d8f", "uid": "1" });
    json!({
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {
            "generateName": "web-5d8f-", "namespace": "default",
            "labels": { "app": "web", "pod-template-hash": "5d8f" }, "ownerReferences": [owner],
        },
        "spec": {
            "containers": [container("web"), container("logs")],
            "volumes": [{ "name": "config", "configMap": { "name": "web" } }],
            "restartPolicy": "Always", "serviceAccountName": "web",
        },
    })
}
