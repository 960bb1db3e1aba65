use crdsmith::custom_resource;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

#[custom_resource]
pub struct Hub {}

#[custom_resource(convert(hub = Hub))]
pub struct Spoke {}

#[custom_resource(convert(hub = Spoke))]
pub struct ThroughASpoke {}

#[custom_resource(convert(hub = Hub))]
pub enum AnotherSort {
    One,
}

#[custom_resource(root, group = "example.com", version = "v1")]
pub struct Backup {
    pub metadata: ObjectMeta,
}

#[custom_resource(root, group = "example.com", version = "v1alpha1", convert(hub = Backup))]
pub struct Restore {
    pub metadata: ObjectMeta,
}

fn main() {}
