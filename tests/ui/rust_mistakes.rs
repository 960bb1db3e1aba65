//! Mistakes that are Rust's, and not Kubernetes'. Each is one error.

use crdsmith::custom_resource;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

#[custom_resource(root group = "example.com", version = "v1")]
struct MissingComma {
    metadata: ObjectMeta,
    spec: i32,
}

fn make() -> MissingComma {
    MissingComma::new("a", 1)
}

#[custom_resource]
struct MissingBrackets {
    #[cr(enum_values = "a", "b")]
    name: String,
}

#[custom_resource]
struct Borrowed<'a> {
    name: &'a str,
}

#[custom_resource]
struct BorrowedForEver {
    name: &'static str,
}

#[custom_resource]
struct Unsized {
    name: str,
    size: i32,
}

#[custom_resource]
struct FieldTwice {
    size: i32,
    size: String,
}

#[custom_resource]
enum VariantTwice {
    Fast,
    Fast,
}

#[custom_resource]
#[cr(max_length = 63)]
type Alias = String;

#[custom_resource]
fn function() {}

#[derive(Clone)]
#[custom_resource]
struct DerivedAbove {
    size: i32,
}

fn usual_name() -> &'static str {
    "a"
}

#[custom_resource]
struct DefaultOfAnotherType {
    #[serde(default = "usual_name")]
    name: String,
}

#[custom_resource]
struct FunctionNotCalled {
    #[cr(default = usual_name)]
    name: String,
}

fn main() {}
