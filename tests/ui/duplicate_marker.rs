//! A marker or a value twice.

use crdsmith::custom_resource;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

#[custom_resource(root, group = "example.com", version = "v1", short_name = "a", short_name = "a")]
#[cr(label("a" = "1", "a" = "2"), print_column(age), print_column(age))]
struct Backup {
    metadata: ObjectMeta,
    #[cr(max_length = 1)]
    #[cr(max_length = 2)]
    spec: String,
}

fn main() {}
