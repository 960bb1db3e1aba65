//! Asks the API server for its verdict.

use crdsmith_gen::__private::check::{self, Finding};
use crdsmith_rules::Kubernetes;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::Client;
use kube::api::PostParams;
use kube::core::{Request, Status};
use serde_json::{Value, json};

/// The JSON pointer of the schema in a CRD that [`crd`] made.
pub const SCHEMA: &str = "/spec/versions/0/schema/openAPIV3Schema";

/// A cluster-scoped CRD of the kind `Thing`, with one version.
pub fn crd(group: &str, schema: Value) -> Value {
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("things.{group}")},
        "spec": {
            "group": group,
            "scope": "Cluster",
            "names": {"kind": "Thing", "plural": "things"},
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}}],
        },
    })
}

/// The schema of an object with these fields.
pub fn object_of(fields: Value) -> Value {
    json!({"type": "object", "properties": fields})
}

/// An object for a CRD that [`crd`] made.
pub fn thing(group: &str, spec: Value) -> Value {
    json!({"apiVersion": format!("{group}/v1"), "kind": "Thing", "metadata": {"name": "a"}, "spec": spec})
}

pub fn decode(crd: &Value) -> CustomResourceDefinition {
    serde_json::from_value(crd.clone()).unwrap_or_else(|error| panic!("{error}: {crd}"))
}

/// Our reasons to refuse a CRD.
pub fn errors(crd: &Value) -> Vec<Finding> {
    errors_for(crd, Kubernetes::DEFAULT)
}

/// Those that `validate --kubernetes` gives.
pub fn errors_for(crd: &Value, oldest: Kubernetes) -> Vec<Finding> {
    check::crd_for(&decode(crd), oldest)
        .into_iter()
        .filter(Finding::is_error)
        .collect()
}

/// Sets the value at a pointer, making the objects on the way. It does nothing if something else is in the way.
pub fn set(document: &mut Value, pointer: &str, value: Value) {
    let mut here = document;
    for step in crdsmith_gen::__private::input::pointer_steps(pointer) {
        here = match step.parse::<usize>() {
            Ok(index) if here.get(index).is_some() => &mut here[index],
            _ if here.is_object() || here.is_null() => &mut here[step],
            _ => return,
        };
    }
    *here = value;
}

/// Creates `body` at `path`, with strict field validation.
pub async fn create(
    client: &Client,
    path: &str,
    body: &Value,
    dry_run: bool,
) -> Result<Value, Box<Status>> {
    let mut request = Request::new(path)
        .create(&PostParams::default(), body.to_string().into_bytes())
        .unwrap();
    let query = if dry_run { "&dryRun=All" } else { "" };
    *request.uri_mut() = format!("{path}?fieldValidation=Strict{query}")
        .parse()
        .unwrap();
    match client.request(request).await {
        Ok(created) => Ok(created),
        Err(kube::Error::Api(status)) if matches!(status.code, 400 | 422 | 500) => Err(status),
        // On some invalid CRDs the server's handler fails and hangs up, as with a selectable field beside a `$ref`.
        Err(kube::Error::Service(error)) if client.apiserver_version().await.is_ok() => {
            Err(Status::failure(&error.to_string(), "HungUp").boxed())
        }
        Err(error) => panic!("the server gave no verdict: {error}\n{body}"),
    }
}

pub async fn dry_run_crd(client: &Client, crd: &Value) -> Result<Value, Box<Status>> {
    create(
        client,
        "/apis/apiextensions.k8s.io/v1/customresourcedefinitions",
        crd,
        true,
    )
    .await
}

pub async fn dry_run_thing(client: &Client, thing: &Value) -> Result<Value, Box<Status>> {
    create(
        client,
        &format!("/apis/{}/things", thing["apiVersion"].as_str().unwrap()),
        thing,
        true,
    )
    .await
}

/// The paths of the fields that a refusal names.
pub fn refused_fields(verdict: Result<Value, Box<Status>>) -> Vec<String> {
    let Err(status) = verdict else {
        return Vec::new();
    };
    let causes = status
        .details
        .unwrap_or_else(|| panic!("{}", status.message))
        .causes;
    causes.into_iter().map(|cause| cause.field).collect()
}

/// Fails with the shortest of the disagreements, if there are any.
pub fn assert_agreement(mut disagreements: Vec<String>, cases: usize) {
    disagreements.sort_by_key(String::len);
    let shown = disagreements[..disagreements.len().min(25)].join("\n\n");
    assert!(
        disagreements.is_empty(),
        "{} of {cases} cases disagree:\n\n{shown}",
        disagreements.len()
    );
}
