use crdsmith::custom_resource;

#[custom_resource]
pub struct Hub {
    #[cr(immutable)]
    pub class: Option<i32>,
    #[cr(immutable, allow(kept_under_rule))]
    pub zone: Option<i32>,
}

#[custom_resource(convert(hub = Hub, hub_only(class, zone)))]
pub struct Spoke {
    #[cr(rule(expr = "self > 0"), convert(spoke_only))]
    pub size: Option<i32>,
}

fn main() {}
