//! A const expression is checked where its value would be.

use crdsmith::custom_resource;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

const KIB: i32 = 1024;
const WORDS: &str = "two words";
const SETT: &str = "sett";

#[custom_resource(root, group = "example.com", version = "v1")]
#[cr(kind = WORDS, scope = SETT, short_name = WORDS)]
struct Backup {
    metadata: ObjectMeta,
}

#[custom_resource]
struct Values {
    #[cr(list_type = SETT)]
    names: Vec<String>,
    #[cr(max_length = 1 - KIB)]
    name: String,
    #[cr(maximum = 2 * KIB)]
    small: u8,
    #[cr(maximum = Self::MAX, default = 60 * 60)]
    seconds: i32,
}

impl Values {
    const MAX: i32 = 60;
}

#[custom_resource]
struct Types {
    #[cr(pattern = KIB)]
    name: String,
    #[cr(maximum = WORDS)]
    size: i32,
}

#[custom_resource]
struct Unquoted {
    #[cr(format = date-time)]
    time: String,
    #[cr(maximum = 2 *)]
    size: i32,
}

#[crdsmith::rbac(group = "", resources = ["pods"], namespace = WORDS, verbs(get))]
fn reconcile() {}

fn main() {}
