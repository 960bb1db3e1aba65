//! Roots that Kubernetes can't serve.

use crdsmith::custom_resource;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

const VERSION: &str = "example.com/v1";

#[custom_resource(root, group = "backups", version = "v1", short_name = "a;b", label("a" = "1+2"))]
struct Names {
    metadata: ObjectMeta,
}

#[custom_resource(root, group = "example.com", version = "v1", subresource(status))]
struct NoStatus {
    #[cr(max_properties = 1)]
    metadata: ObjectMeta,
}

#[custom_resource(root, group = "example.com", version = "v1", subresource(status))]
struct OtherMetadata {
    metadata: String,
}

#[custom_resource(root, group = "example.com", version = "v1", subresource(status))]
struct RequiredStatus {
    metadata: ObjectMeta,
    status: String,
}

#[custom_resource(root, group = "example.com", version = "v1")]
struct NoMetadata {}

#[custom_resource(root, group = "example.com", version = VERSION)]
struct FromConst {
    metadata: ObjectMeta,
}

#[custom_resource(root, group = "example.com", version = "v1")]
enum NoStruct {
    A,
}

fn main() {}
