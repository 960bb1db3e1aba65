//! The version before the timeouts and the status were regrouped.

use std::collections::BTreeMap;

use crdsmith::custom_resource;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use super::v1;

#[custom_resource(root, group = "convert.example.com", version = "v1beta1")]
#[cr(subresource(status), convert(hub = v1::Worker))]
pub struct Worker {
    pub metadata: ObjectMeta,
    pub spec: Spec,
    pub status: Option<Status>,
}

#[custom_resource(convert(hub = v1::Spec))]
pub struct Spec {
    pub cluster_name: String,
    pub provider: Option<String>,
    pub address: Option<String>,
    #[cr(optional, max_items = 8, list_type = "set")]
    pub hosts: Vec<String>,
    #[cr(convert(first_of = images))]
    pub image: Option<String>,
    #[cr(optional, max_properties = 8, convert(rename = zones, keyed_by = name))]
    pub failure_domains: BTreeMap<String, Zone>,
    #[cr(optional, max_properties = 8, convert(rename = args, keyed_by = name))]
    pub extra_args: BTreeMap<String, String>,
    #[cr(optional)]
    pub email_addresses: Vec<String>,
    #[cr(optional)]
    pub uris: Vec<String>,
    pub renew_before_seconds: Option<u32>,
    pub subject: Option<v1::Subject>,
    pub private_key: Option<v1::PrivateKey>,
    #[cr(default = 1, convert(rename = scaling.replicas))]
    pub replicas: i32,
    #[cr(convert(rename = scaling.surge, widen))]
    pub max_surge: Option<u8>,
    #[cr(convert(rename = deletion.drain_seconds))]
    pub node_drain_seconds: Option<i32>,
    #[cr(convert(rename = deletion.detach_seconds))]
    pub volume_detach_seconds: Option<i32>,
    pub bootstrap: Option<Bootstrap>,
}

#[custom_resource(convert(hub = v1::Zone, elsewhere(name), hub_only(weight)))]
pub struct Zone {
    pub control_plane: Option<bool>,
}

#[custom_resource(convert(hub = v1::Bootstrap))]
pub struct Bootstrap {
    pub config_name: Option<String>,
    #[cr(convert(rename = secret_name))]
    pub data_secret_name: Option<String>,
    #[cr(convert(within = v1::Spec))]
    pub min_ready_seconds: Option<i32>,
    #[cr(convert(within = v1::Spec, rename = deletion.node_seconds))]
    pub node_deletion_seconds: Option<i32>,
}

#[custom_resource(convert(hub = v1::Status))]
pub struct Status {
    #[cr(optional, convert(rename = deprecated.v1beta1.conditions))]
    pub conditions: Vec<v1::Condition>,
    #[cr(convert(rename = deprecated.v1beta1.failure_reason))]
    pub failure_reason: Option<String>,
    #[cr(convert(rename = deprecated.v1beta1.failure_message))]
    pub failure_message: Option<String>,
    #[cr(optional, convert(rename = initialization.secret_created))]
    pub bootstrap_ready: bool,
    #[cr(optional, convert(rename = initialization.provisioned))]
    pub infrastructure_ready: bool,
    pub node_ref: Option<NodeRef>,
    pub observed_generation: Option<i64>,
    pub v1: Option<Preview>,
}

#[custom_resource(convert(within = v1::Status))]
pub struct NodeRef {
    #[cr(convert(rename = node_name))]
    pub name: String,
    #[cr(convert(spoke_only))]
    pub uid: Option<String>,
}

#[custom_resource(convert(within = v1::Status))]
pub struct Preview {
    #[cr(optional, max_items = 8, list_type = "map", list_map_key = "type")]
    pub conditions: Vec<v1::Condition>,
}
