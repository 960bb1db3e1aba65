//! The hub.

use crdsmith::custom_resource;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

#[custom_resource(root, group = "convert.example.com", version = "v1")]
#[cr(storage_version, subresource(status))]
pub struct Worker {
    pub metadata: ObjectMeta,
    pub spec: Spec,
    pub status: Option<Status>,
}

#[custom_resource]
pub struct Spec {
    pub cluster_name: String,
    pub provider: Option<String>,
    pub address: Option<String>,
    #[cr(optional, max_items = 8, list_type = "set")]
    pub hosts: Vec<String>,
    #[cr(optional, max_items = 8)]
    pub images: Vec<String>,
    #[cr(optional, max_items = 8, list_type = "map", list_map_key = "name")]
    pub zones: Vec<Zone>,
    #[cr(optional, max_items = 8)]
    pub args: Vec<Arg>,
    #[cr(optional)]
    pub email_addresses: Vec<String>,
    #[cr(optional)]
    pub uris: Vec<String>,
    pub renew_before_seconds: Option<u32>,
    pub subject: Option<Subject>,
    pub private_key: Option<PrivateKey>,
    pub scaling: Option<Scaling>,
    pub deletion: Option<Deletion>,
    pub bootstrap: Option<Bootstrap>,
    pub min_ready_seconds: Option<i32>,
}

#[custom_resource]
pub struct Zone {
    pub name: String,
    pub control_plane: Option<bool>,
    pub weight: Option<u8>,
}

#[custom_resource]
pub struct Arg {
    pub name: String,
    pub value: String,
}

#[custom_resource]
pub struct Subject {
    #[cr(optional)]
    pub organizations: Vec<String>,
    #[cr(optional)]
    pub countries: Vec<String>,
    pub serial_number: Option<String>,
}

#[custom_resource]
pub struct PrivateKey {
    pub rotation: Option<Rotation>,
    pub algorithm: Option<Algorithm>,
    pub encoding: Option<Encoding>,
    pub size: Option<i64>,
}

#[custom_resource]
pub enum Rotation {
    Never,
    Always,
}

#[custom_resource]
#[serde(rename_all = "UPPERCASE")]
pub enum Algorithm {
    Rsa,
    Ecdsa,
    Ed25519,
}

#[custom_resource]
#[serde(rename_all = "UPPERCASE")]
pub enum Encoding {
    Pkcs1,
    Pkcs8,
}

#[custom_resource]
pub struct Scaling {
    #[cr(default = 1)]
    pub replicas: i32,
    pub surge: Option<u16>,
}

#[custom_resource]
pub struct Deletion {
    pub drain_seconds: Option<i32>,
    pub detach_seconds: Option<i32>,
    pub node_seconds: Option<i32>,
}

#[custom_resource]
pub struct Bootstrap {
    pub config_name: Option<String>,
    pub secret_name: Option<String>,
}

#[custom_resource]
pub struct Status {
    #[cr(optional, max_items = 8, list_type = "map", list_map_key = "type")]
    pub conditions: Vec<Condition>,
    pub initialization: Option<Initialization>,
    pub node_name: Option<String>,
    pub observed_generation: Option<i64>,
    pub deprecated: Option<Deprecated>,
}

#[custom_resource]
pub struct Condition {
    pub r#type: String,
    pub status: bool,
}

#[custom_resource]
pub struct Initialization {
    pub secret_created: Option<bool>,
    pub provisioned: Option<bool>,
}

#[custom_resource]
pub struct Deprecated {
    pub v1beta1: Option<Legacy>,
}

#[custom_resource]
pub struct Legacy {
    #[cr(optional)]
    pub conditions: Vec<Condition>,
    pub failure_reason: Option<String>,
    pub failure_message: Option<String>,
}
