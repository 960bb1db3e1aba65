//! Types that contain themselves.

use crdsmith::custom_resource;

#[custom_resource]
struct Node {
    children: Vec<Node>,
}

#[custom_resource]
struct Even {
    next: Option<Box<Odd>>,
}

#[custom_resource]
struct Odd {
    next: std::collections::BTreeMap<String, Even>,
}

#[custom_resource]
struct Tree<T> {
    value: T,
    children: Vec<Self>,
}

fn main() {}
