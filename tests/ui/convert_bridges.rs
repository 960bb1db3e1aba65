use std::collections::BTreeMap;

use crdsmith::custom_resource;

#[custom_resource]
pub struct Hub {
    pub hosts: Vec<String>,
    pub ports: Vec<Port>,
    pub name: Option<String>,
}

#[custom_resource]
pub struct Port {
    pub name: String,
    pub number: i32,
}

#[custom_resource(convert(hub = Hub))]
pub struct Unmarked {
    pub hosts: Option<String>,
    pub ports: BTreeMap<String, i32>,
    pub name: String,
}

#[custom_resource(convert(hub = Hub))]
pub struct Unfit {
    #[cr(convert(first_of = hosts))]
    pub host: String,
    #[cr(convert(keyed_by = id))]
    pub ports: BTreeMap<String, i32>,
    #[cr(convert(widen))]
    pub name: Option<String>,
}

#[custom_resource(convert(hub = Hub))]
pub struct WrongSorts {
    #[cr(convert(first_of = hosts))]
    pub hosts: Vec<String>,
    #[cr(convert(keyed_by = name))]
    pub ports: String,
    #[cr(convert(or = 7))]
    pub name: String,
}

#[custom_resource(convert(hub = Hub))]
pub struct BadCompany {
    #[cr(convert(first_of = hosts, rename = hosts))]
    pub host: Option<String>,
    #[cr(convert(fallback(spoke = [])))]
    pub ports: Vec<Port>,
    #[cr(convert(spoke_fields(name, nothing), with = name))]
    pub name: Option<String>,
}

#[custom_resource]
pub struct Pair {
    #[cr(min_items = 2)]
    pub hosts: Vec<String>,
}

#[custom_resource(convert(hub = Pair))]
pub struct OneOfAPair {
    #[cr(convert(first_of = hosts))]
    pub host: String,
}

mod name {}

fn main() {}
