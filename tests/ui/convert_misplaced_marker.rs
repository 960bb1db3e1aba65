use crdsmith::custom_resource;

#[custom_resource]
pub struct Hub {
    pub size: Option<i32>,
}

#[custom_resource]
pub struct NoHub {
    #[cr(convert(rename = size))]
    pub count: Option<i32>,
}

#[custom_resource(convert(hub = Hub, spoke_only, hub_only(size = other)))]
pub struct Spoke {
    #[cr(convert(spoke_only, rename = size))]
    pub count: Option<i32>,
}

#[custom_resource]
pub enum Mode {
    Full,
    Snapshot,
}

#[custom_resource(convert(hub = Mode, hub_only(Snapshot)))]
pub enum OldMode {
    Full,
    #[cr(convert(spoke_only))]
    Tape,
}

fn main() {}
