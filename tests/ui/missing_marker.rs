//! Markers that need another.

use crdsmith::custom_resource;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

#[custom_resource(root, group = "example.com", print_column(name = "A"), conversion_webhook(service = "a"))]
struct Backup {
    metadata: ObjectMeta,
    #[cr(schemaless)]
    a: String,
    #[serde(with = "elsewhere")]
    b: String,
    #[cr(rule(message = "no"))]
    c: String,
}

#[custom_resource]
#[serde(from = "String")]
struct Parsed(i32);

fn main() {}
