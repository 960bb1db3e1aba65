use crdsmith::custom_resource;

#[custom_resource]
pub struct Hub {
    pub scaling: Option<Scaling>,
    pub hosts: Vec<String>,
}

#[custom_resource]
pub struct Scaling {
    pub replicas: i32,
    pub surge: Option<i32>,
}

#[custom_resource(convert(hub = Hub))]
pub struct Unmarked {
    pub replicas: Option<i32>,
    pub host: Option<String>,
}

#[custom_resource(convert(hub = Hub))]
pub struct LeavesOneOut {
    #[cr(convert(rename = scaling.replicas))]
    pub replicas: Option<i32>,
    pub hosts: Vec<String>,
}

#[custom_resource(convert(hub = Hub, hub_only(scaling.surge)))]
pub struct Astray {
    #[cr(convert(rename = scaling.replica))]
    pub replicas: Option<i32>,
    #[cr(convert(rename = hosts.first))]
    pub host: String,
}

#[custom_resource(convert(hub = Hub))]
pub struct NeedsAValue {
    #[cr(convert(rename = scaling.replicas))]
    pub replicas: Option<i32>,
    #[cr(convert(rename = scaling.surge))]
    pub surge: i32,
    pub hosts: Vec<String>,
}

#[custom_resource(convert(hub = Hub))]
pub struct Twice {
    pub scaling: Option<Scaling>,
    #[cr(convert(rename = scaling.surge))]
    pub surge: Option<i32>,
    pub hosts: Vec<String>,
}

#[custom_resource(convert(hub = Hub, hub_only(scaling)))]
pub struct HasAPart {
    #[cr(convert(rename = scaling.replicas))]
    pub replicas: Option<i32>,
    pub hosts: Vec<String>,
}

#[custom_resource(convert(hub = Hub, hub_only(scaling)))]
pub struct HoldsThem {
    pub network: Network,
}

#[custom_resource]
pub struct Network {
    pub hosts: Vec<String>,
}

#[custom_resource(convert(within = String))]
pub struct WithinNoStruct {
    pub hosts: Vec<String>,
}

fn main() {}
