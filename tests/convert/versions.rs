//! The warnings on versions that a CRD alone shows, as `validate` gives them too.

use crdsmith::custom_resource;
use crdsmith_gen::__private::check;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde_json::{Value, json};

use crate::kinds::printed;

#[custom_resource(
    root,
    group = "convert.example.com",
    version = "v1",
    kind = "Shown",
    storage_version
)]
#[cr(print_column(name = "Host", path = ".spec.hostName"))]
pub struct Shown {
    pub metadata: ObjectMeta,
    pub spec: Spec,
    pub status: Option<Status>,
}

#[custom_resource]
pub struct Spec {
    pub host_name: String,
    pub replicas: i32,
}

#[custom_resource]
pub struct Status {
    pub replicas: i32,
}

#[custom_resource(
    root,
    group = "convert.example.com",
    version = "v1beta1",
    kind = "Shown"
)]
#[cr(convert(hub = Shown), selectable_field = ".spec.host")]
#[cr(subresource(
    status,
    scale(spec_path = ".spec.replicas", status_path = ".status.replicas")
))]
#[cr(print_column(name = "Server", path = ".spec.host"))]
#[cr(print_column(name = "Replicas", path = ".spec.replicas"))]
#[cr(print_column(name = "Legacy", path = ".spec.legacy"))]
pub struct OldShown {
    pub metadata: ObjectMeta,
    pub spec: OldSpec,
    pub status: Option<Status>,
}

#[custom_resource(convert(hub = Spec))]
pub struct OldSpec {
    #[cr(convert(rename = host_name))]
    pub host: String,
    pub replicas: i32,
    #[cr(convert(spoke_only))]
    pub legacy: Option<bool>,
}

#[test]
fn a_lost_subresource_or_column_is_shown_but_not_one_that_moved_or_went_with_its_field() {
    insta::assert_snapshot!(printed("Shown"));
}

/// A version whose objects have these fields.
fn version(name: &str, fields: Value) -> Value {
    let schema = json!({ "type": "object", "properties": fields });
    json!({ "name": name, "served": true, "storage": name == "v1", "schema": { "openAPIV3Schema": schema } })
}

fn messages(versions: [Value; 2], conversion: Value) -> Vec<String> {
    let names = json!({ "kind": "Thing", "plural": "things" });
    let spec = json!({
        "group": "example.com", "names": names, "scope": "Namespaced", "versions": versions, "conversion": conversion,
    });
    let crd = json!({ "metadata": { "name": "things.example.com" }, "spec": spec });
    let findings = check::crd(&serde_json::from_value(crd).unwrap());
    findings
        .into_iter()
        .map(|finding| finding.message)
        .collect()
}

fn bounded_and_not() -> [Value; 2] {
    let mut strict = version("v1", json!({ "size": { "type": "integer", "maximum": 9 } }));
    strict["schema"]["openAPIV3Schema"]["required"] = json!(["size"]);
    [
        strict,
        version("v1beta1", json!({ "size": { "type": "integer" } })),
    ]
}

#[test]
fn with_no_webhook_the_schemas_are_compared() {
    let expected = [
        "`v1beta1` lets a write leave out this field, which is required in `v1`",
        "`v1beta1` lets a write pass by the `maximum` of `v1`",
    ];
    assert_eq!(messages(bounded_and_not(), Value::Null), expected);
}

#[test]
fn nothing_is_said_of_a_version_that_is_converted_or_not_served() {
    let webhook = json!({ "clientConfig": { "url": "https://example.com" }, "conversionReviewVersions": ["v1"] });
    let conversion = json!({ "strategy": "Webhook", "webhook": webhook });
    assert_eq!(messages(bounded_and_not(), conversion), [""; 0]);

    let mut versions = bounded_and_not();
    versions[1]["served"] = false.into();
    assert_eq!(messages(versions, Value::Null), [""; 0]);
}

#[test]
fn versions_whose_fields_have_moved_await_a_webhook() {
    let mut versions = bounded_and_not();
    for (version, name) in versions.iter_mut().zip(["new", "old"]) {
        version["schema"]["openAPIV3Schema"]["properties"][name] = json!({ "type": "string" });
    }
    assert_eq!(messages(versions, Value::Null), [""; 0]);
}

#[test]
fn a_version_with_no_columns_still_shows_the_age() {
    let mut old = version("v1beta1", json!({}));
    old["additionalPrinterColumns"] =
        json!([{ "name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp" }]);
    assert_eq!(
        messages([version("v1", json!({})), old], Value::Null),
        [""; 0]
    );
}
