//! Copies, JSON, `gen-crds`, conversion and admission, in this process.

use std::collections::BTreeMap;
use std::hint::black_box;

use crdsmith::{DeepClone, custom_resource};
use crdsmith_schema::registry::IsRoot;
use k8s_openapi::api::core::v1::PodTemplateSpec;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use kube::CustomResourceExt;
use rbac_operator::api::v1::RoleBindingTemplate;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use xtask::result::Result;

use crate::measure::side_by_side;
use crate::row::{Pair, Row};
use crate::{admission, conversion};

pub fn rows() -> Result<Vec<Row>> {
    let mut rows = copies()?;
    rows.extend(json()?);
    rows.push(generation()?);
    rows.extend(conversion::rows(&template("a"))?);
    rows.extend(admission::rows(&template("a"))?);
    Ok(rows)
}

/// A template with 20 subjects and 200 namespaces. `tag` makes its texts differ from another's.
fn template(tag: &str) -> Value {
    let subject = |n| {
        let name = format!("user-{tag}-{n}");
        json!({"kind": "User", "apiGroup": "rbac.authorization.k8s.io", "name": name})
    };
    let time = "2026-01-01T00:00:00Z";
    json!({
        "apiVersion": "rbac.crdsmith.io/v1",
        "kind": "RoleBindingTemplate",
        "metadata": {
            "name": tag,
            "namespace": "default",
            "uid": tag,
            "resourceVersion": "1",
            "labels": {"team": tag},
        },
        "spec": {
            "clusterRoleName": "view",
            "autoCleanup": true,
            "targetNamespaces": {"matchLabels": {"team": tag}},
            "subjects": Vec::from_iter((0..20).map(subject)),
        },
        "status": {
            "boundNamespaces": Vec::from_iter((0..200).map(|n| format!("namespace-{tag}-{n}"))),
            "lastSyncTime": time,
            "conditions": [{
                "type": "Ready",
                "status": "True",
                "reason": "Bound",
                "message": "",
                "lastTransitionTime": time,
            }],
        },
    })
}

fn copies() -> Result<Vec<Row>> {
    let [a, b]: [RoleBindingTemplate; 2] =
        serde_json::from_value(json!([template("a"), template("b")]))?;
    let mut reused = a.clone();
    let mut replaced = a.clone();
    // Two sources in turn, so that the target never holds the value already.
    let into = side_by_side(
        || [&b, &a].map(|source| black_box(source).deep_clone_into(black_box(&mut reused))),
        || [&b, &a].map(|source| *black_box(&mut replaced) = black_box(source).clone()),
    );
    Ok(vec![
        Row::of_times(
            "`deep_clone_into` a used target",
            "`Clone`",
            Pair {
                ours: into.ours / 2,
                peer: into.peer / 2,
            },
            0.2,
        ),
        Row::of_times(
            "`deep_clone`",
            "`Clone`",
            side_by_side(|| black_box(&a).deep_clone(), || black_box(&a).clone()),
            1.0,
        ),
    ])
}

/// Small structs with short values, where the impls' own cost shows most.
macro_rules! routes {
    ($module:ident, $(#[$on_type:meta])* optional: $(#[$optional:meta])*) => {
        mod $module {
            use super::*;

            $(#[$on_type])*
            pub struct Route {
                host_name: String,
                labels: BTreeMap<String, String>,
                backends: Vec<Backend>,
            }

            $(#[$on_type])*
            pub struct Backend {
                service_name: String,
                port: i32,
                enabled: bool,
                paths: Vec<String>,
                $(#[$optional])*
                weight: Option<i64>,
                $(#[$optional])*
                namespace: Option<String>,
                $(#[$optional])*
                retry: Option<Retry>,
            }

            $(#[$on_type])*
            pub struct Retry {
                max_attempts: i32,
                backoff_seconds: f64,
            }
        }
    };
}

routes!(ours, #[custom_resource] optional:);
routes!(
    derived,
    #[derive(Serialize, Deserialize)]
    #[serde(rename_all = "camelCase")]
    optional: #[serde(skip_serializing_if = "Option::is_none")]
);

fn json() -> Result<Vec<Row>> {
    let backend = |n: i32| {
        json!({
            "serviceName": format!("service-{n}"),
            "port": 8000 + n,
            "enabled": true,
            "paths": ["/api"],
            "weight": n,
            "retry": {"maxAttempts": 3, "backoffSeconds": 1.5},
        })
    };
    let backends = Vec::from_iter((0..20).map(backend));
    let route = json!({"hostName": "example.com", "labels": {"a": "b"}, "backends": backends});
    // The keys come sorted, as from the API server.
    let text = route.to_string();
    let own: ours::Route = serde_json::from_str(&text)?;
    let peer: derived::Route = serde_json::from_str(&text)?;
    if serde_json::to_string(&own)? != serde_json::to_string(&peer)? {
        return Err("the two sides write different JSON".into());
    }
    let decode = side_by_side(
        || serde_json::from_str::<ours::Route>(black_box(&text)),
        || serde_json::from_str::<derived::Route>(black_box(&text)),
    );
    let encode = side_by_side(
        || serde_json::to_vec(black_box(&own)),
        || serde_json::to_vec(black_box(&peer)),
    );
    Ok(vec![
        Row::of_times("JSON decoding", "serde's derives", decode, 1.15),
        Row::of_times("JSON encoding", "serde's derives", encode, 1.15),
    ])
}

#[custom_resource(root, group = "bench.example.com", version = "v1")]
struct Workload {
    metadata: ObjectMeta,
    spec: WorkloadSpec,
}

#[custom_resource(rule(expr = "self.replicas <= 100"))]
struct WorkloadSpec {
    #[cr(minimum = 0)]
    replicas: i32,
    template: PodTemplateSpec,
}

#[derive(kube::CustomResource, Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
#[kube(group = "bench.example.com", version = "v1", kind = "Peer", namespaced)]
struct PeerSpec {
    #[schemars(range(min = 0))]
    replicas: i32,
    template: PodTemplateSpec,
}

fn generation() -> Result<Row> {
    let ours = || crdsmith_gen::__private::crds::generate([const { &Workload::ROOT }], None);
    let peer = || serde_saphyr::to_string(&Peer::crd());
    // The time of a failure would mean nothing.
    peer()?;
    let times = side_by_side(ours, peer);
    let work = "`gen-crds` on a kind with a pod template";
    let beside = "kube-derive's `crd()` and its YAML";
    Ok(Row::of_times(work, beside, times, 1.5))
}
