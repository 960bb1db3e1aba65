use crdsmith::custom_resource;

#[custom_resource]
pub struct Hub {
    pub image: String,
}

#[custom_resource(convert(hub = Hub, hub_only(image)))]
pub struct Spoke {
    #[cr(convert(spoke_only))]
    pub command: String,
}

fn main() {}
