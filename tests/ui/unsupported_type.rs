//! Types that no structural schema describes.

use crdsmith::custom_resource;

type Pair = (String, i32);

#[custom_resource]
struct Spec {
    a: Vec<Pair>,
    b: std::collections::BTreeMap<u16, String>,
    c: u128,
    d: std::collections::BTreeMap<Name, String>,
}

#[custom_resource(max_length = 3)]
#[derive(Eq, PartialOrd, Ord)]
struct Name(String);

#[custom_resource]
struct Unit;

#[custom_resource]
struct Tuple(i32, i32);

#[custom_resource]
enum Never {}

fn main() {}
