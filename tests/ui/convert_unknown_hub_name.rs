use crdsmith::custom_resource;

#[custom_resource]
pub struct Hub {
    pub cron_schedule: String,
    pub retention_days: Option<i32>,
}

#[custom_resource(convert(hub = Hub, hub_only(retension_days)))]
pub struct Spoke {
    #[cr(convert(rename = cronSchedule))]
    pub schedule: String,
}

#[custom_resource]
pub enum Mode {
    Full,
    Incremental,
    Snapshot,
}

#[custom_resource(convert(hub = Mode, hub_only(Snapshot = Ful)))]
pub enum OldMode {
    Full,
    #[cr(convert(rename = Incremetal))]
    Delta,
}

fn main() {}
