//! The markers of a kind with several versions. `stored/gate.rs` has the rest of `convert`.

use crdsmith::custom_resource;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

#[custom_resource(
    root,
    group = "released.example.com",
    version = "v1",
    scope = "Namespaced",
    storage_version
)]
#[cr(conversion_webhook(url = "https://hooks.example.com/convert", ca_bundle = "not PEM"))]
#[cr(allow(invalid_ca_bundle))]
pub struct Policy {
    pub metadata: ObjectMeta,
    pub size: Option<i32>,
}

#[custom_resource(
    root,
    group = "released.example.com",
    version = "v1beta1",
    kind = "Policy"
)]
#[cr(deprecated_version, convert(hub = Policy))]
pub struct Deprecated {
    pub metadata: ObjectMeta,
    #[cr(convert(rename = size))]
    pub count: Option<i32>,
}

#[custom_resource(
    root,
    group = "released.example.com",
    version = "v1alpha2",
    kind = "Policy"
)]
#[cr(unserved_version, convert(hub = Policy, hub_only(size)))]
pub struct Unserved {
    pub metadata: ObjectMeta,
}

#[custom_resource(
    root,
    group = "released.example.com",
    version = "v1alpha1",
    kind = "Policy"
)]
#[cr(skip_version)]
pub struct Skipped {
    pub metadata: ObjectMeta,
}
