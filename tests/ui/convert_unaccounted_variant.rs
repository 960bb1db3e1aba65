use crdsmith::custom_resource;

#[custom_resource]
pub enum Hub {
    Full,
    Snapshot,
}

#[custom_resource(convert(hub = Hub))]
pub enum LacksOne {
    Full,
}

#[custom_resource(convert(hub = Hub))]
pub enum HasMore {
    Full,
    Snapshot,
    Tape,
}

fn main() {}
