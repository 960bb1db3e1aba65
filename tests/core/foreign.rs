//! Kubernetes' own types, and other types that have only `JsonSchema`.

use std::collections::{BTreeMap, BTreeSet};

use crdsmith::custom_resource;
use crdsmith_gen::__private::crds::generate;
use k8s_openapi::api::core::v1::{Container, PodTemplateSpec};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, LabelSelector};
use k8s_openapi::apimachinery::pkg::runtime::RawExtension;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::support::{checked, decode, diagnostics, encode, fields_of, kind, root, schema_of};

#[test]
fn kubernetes_types_get_their_markers_back() {
    #[custom_resource(max_desc_len = 0)]
    struct Known {
        port: IntOrString,
        gpu: Quantity,
        size: Option<Quantity>,
        config: Option<RawExtension>,
        selector: Option<LabelSelector>,
        #[cr(optional)]
        conditions: Vec<Condition>,
        #[cr(optional, list_type = "atomic")]
        history: Vec<Condition>,
        #[cr(optional)]
        containers: Vec<Container>,
    }
    kind!(Holder, Known);
    checked(&[root::<Holder>()]);
    let fields = fields_of::<Known>();
    let either = json!([{"type": "integer"}, {"type": "string"}]);
    assert_eq!(
        fields["port"],
        json!({"x-kubernetes-int-or-string": true, "anyOf": either})
    );
    assert_eq!(
        (
            &fields["gpu"]["anyOf"],
            fields["gpu"]["pattern"].is_string()
        ),
        (&either, true)
    );
    assert_eq!(
        fields["config"]["x-kubernetes-preserve-unknown-fields"],
        true
    );
    assert_eq!(fields["selector"]["x-kubernetes-map-type"], "atomic");
    assert_eq!(
        fields["conditions"]["x-kubernetes-list-map-keys"],
        json!(["type"])
    );
    assert_eq!(fields["history"].get("x-kubernetes-list-map-keys"), None);
    let ports = &fields["containers"]["items"]["properties"]["ports"];
    assert_eq!(
        ports["x-kubernetes-list-map-keys"],
        json!(["containerPort", "protocol"])
    );
    assert_eq!(ports["items"]["properties"]["protocol"]["default"], "TCP");
    assert_eq!(
        encode(&decode::<Known>(json!({"port": 8080, "gpu": 1}))),
        json!({"port": 8080, "gpu": "1"})
    );
}

#[test]
fn a_pod_template_keeps_its_labels_and_is_named_as_heavy() {
    #[custom_resource]
    struct Heavy {
        replicas: i32,
        template: PodTemplateSpec,
    }
    #[custom_resource]
    struct Light {
        /// Stays.
        #[cr(max_desc_len = 0)]
        template: PodTemplateSpec,
        selector: LabelSelector,
    }
    kind!(Big, Heavy);
    kind!(Small, Light);
    kind!(Allowed, Heavy, allow(large_crd));
    let template = fields_of::<Light>()["template"].take();
    let kept: Vec<_> = template["properties"]["metadata"]["properties"]
        .as_object()
        .unwrap()
        .keys()
        .collect();
    assert_eq!(
        kept,
        ["annotations", "finalizers", "labels", "name", "namespace"]
    );
    assert_eq!(
        (
            &template["description"],
            template["properties"]["spec"].get("description")
        ),
        (&json!("Stays."), None)
    );
    assert!(
        fields_of::<Light>()["selector"]["properties"]["matchLabels"]["description"].is_string()
    );

    let warning = diagnostics(&[root::<Big>()]);
    // The sizes are k8s-openapi's, and the line is this file's.
    insta::assert_snapshot!(warning.replace(|c: char| c.is_ascii_digit(), "#"));
    checked(&[root::<Small>()]);
    checked(&[root::<Allowed>()]);
    assert_eq!(generate([root::<Big>()], Some(0)).diagnostics, []);
}

/// Someone else's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Theirs {
    pub small: u8,
    pub maybe: Option<Level>,
    pub set: BTreeSet<String>,
    #[serde(default)]
    pub nested: Blank,
    pub shape: Shape,
    pub address: std::net::IpAddr,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Blank {
    pub note: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub enum Level {
    /// Documented, so schemars writes `oneOf`.
    Low,
    High,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(tag = "type")]
pub enum Shape {
    Dot,
    Circle { radius: u32 },
}

#[test]
fn a_foreign_schema_is_made_structural() {
    #[custom_resource]
    struct Mine {
        one: Theirs,
        #[cr(max_properties = 2, values(description = ""))]
        many: Option<BTreeMap<String, Theirs>>,
    }
    kind!(Mixed, Mine);
    checked(&[root::<Mixed>()]);
    let schema = schema_of::<Mine>();
    assert_eq!(schema["required"], json!(["one"]));
    let one = &schema["properties"]["one"];
    let fields = &schema["properties"]["one"]["properties"];
    assert_eq!(one["required"], json!(["address", "set", "shape", "small"]));
    assert_eq!(
        fields["small"],
        json!({"type": "integer", "format": "int32", "minimum": 0, "maximum": 255})
    );
    assert_eq!(
        (&fields["maybe"]["enum"], fields["maybe"].get("oneOf")),
        (&json!(["High", "Low"]), None)
    );
    assert_eq!(fields["set"]["x-kubernetes-list-type"], "set");
    assert_eq!(fields["nested"]["default"], json!({}));
    assert_eq!(fields["shape"]["oneOf"][1]["required"], json!(["radius"]));
    assert_eq!(fields["address"], schema_of::<std::net::IpAddr>());
    assert_eq!(
        schema["properties"]["many"]["additionalProperties"]["properties"],
        *fields
    );
}

#[test]
fn a_field_that_no_tested_server_has_gets_its_keys_too() {
    #[custom_resource(max_desc_len = 0)]
    struct Known {
        pod: k8s_openapi::api::core::v1::PodSpec,
    }
    kind!(Holder, Known);
    checked(&[root::<Holder>()]);
    let responders = &fields_of::<Known>()["pod"]["properties"]["evictionResponders"];
    assert_eq!(responders["x-kubernetes-list-map-keys"], json!(["name"]));
    assert_eq!(responders["items"]["x-kubernetes-map-type"], "atomic");
}
