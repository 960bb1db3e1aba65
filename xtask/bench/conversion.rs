//! Conversion reviews, beside parsing and rewriting their JSON.

use std::hint::black_box;

use serde_json::{Value, json};
use xtask::result::Result;

use crate::measure::side_by_side;
use crate::row::Row;

/// `template` is a `RoleBindingTemplate` in `v1`.
pub fn rows(template: &Value) -> Result<[Row; 2]> {
    Ok([
        review(
            "one conversion review",
            template,
            "rbac.crdsmith.io/v1alpha1",
        )?,
        review(
            "the same where fields move",
            &pool(),
            "bench.example.com/v1",
        )?,
    ])
}

fn review(work: &'static str, object: &Value, desired: &str) -> Result<Row> {
    let body = json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "ConversionReview",
        "request": { "uid": "1", "desiredAPIVersion": desired, "objects": [object] },
    })
    .to_string();
    let review = || crdsmith_convert::review(black_box(body.as_bytes()));
    if let Some(failure) = review()?.failure {
        return Err(failure.into());
    }
    let rewrite = || {
        serde_json::from_slice::<Value>(black_box(body.as_bytes()))
            .and_then(|json| serde_json::to_vec(&json))
    };
    let times = side_by_side(review, rewrite);
    let beside = "parsing and rewriting the same JSON";
    Ok(Row::of_times(work, beside, times, 1.5))
}

/// Every field of its spec converts in another way. Its metadata is that of one apply.
fn pool() -> Value {
    let names = ["dns", "http", "https", "metrics"];
    let ports = names.map(|name| json!({ "name": name, "number": 80 }));
    let owned_ports: Value = names
        .iter()
        .map(|name| {
            (
                format!(r#"k:{{"name":"{name}"}}"#),
                json!({ ".": {}, "f:name": {}, "f:number": {} }),
            )
        })
        .collect();
    let owned = json!({
        "f:scaling": { "f:replicas": {}, "f:surge": {} }, "f:hosts": {}, "f:ports": owned_ports, "f:timeout": {},
    });
    json!({
        "apiVersion": "bench.example.com/v2",
        "kind": "Pool",
        "metadata": {
            "name": "a", "namespace": "default", "uid": "5d1f7c1e-7a52-4c0b-9d58-0a4f2f6b1c33",
            "generation": 1, "resourceVersion": "1234", "creationTimestamp": "2030-01-02T03:04:05Z",
            "managedFields": [{
                "manager": "kubectl", "operation": "Apply", "apiVersion": "bench.example.com/v2",
                "time": "2030-01-02T03:04:05Z", "fieldsType": "FieldsV1", "fieldsV1": { "f:spec": owned },
            }],
        },
        "spec": { "scaling": { "replicas": 3, "surge": 1 }, "hosts": ["a", "b"], "ports": ports, "timeout": 30 },
    })
}

mod v2 {
    use crdsmith::custom_resource;
    use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

    #[custom_resource(root, group = "bench.example.com", version = "v2", storage_version)]
    pub struct Pool {
        pub metadata: ObjectMeta,
        pub spec: Spec,
    }

    #[custom_resource]
    pub struct Spec {
        pub scaling: Option<Scaling>,
        pub hosts: Vec<String>,
        #[cr(list_type = "map", list_map_key = "name")]
        pub ports: Vec<Port>,
        pub timeout: Option<i64>,
    }

    #[custom_resource]
    pub struct Scaling {
        pub replicas: Option<i32>,
        pub surge: Option<i32>,
    }

    #[custom_resource]
    pub struct Port {
        pub name: String,
        pub number: i32,
    }
}

mod v1 {
    use std::collections::BTreeMap;

    use crdsmith::custom_resource;
    use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

    use super::v2;

    #[custom_resource(root, group = "bench.example.com", version = "v1", convert(hub = v2::Pool))]
    pub struct Pool {
        pub metadata: ObjectMeta,
        pub spec: Spec,
    }

    #[custom_resource(convert(hub = v2::Spec))]
    pub struct Spec {
        #[cr(convert(rename = scaling.replicas))]
        pub replicas: Option<i32>,
        #[cr(convert(rename = scaling.surge))]
        pub surge: Option<i32>,
        #[cr(convert(first_of = hosts))]
        pub host: Option<String>,
        #[cr(convert(keyed_by = name))]
        pub ports: BTreeMap<String, i32>,
        pub limits: Option<Limits>,
    }

    #[custom_resource(convert(within = v2::Spec))]
    pub struct Limits {
        #[cr(convert(widen))]
        pub timeout: Option<i32>,
    }
}
