use crdsmith::custom_resource;

#[custom_resource]
pub struct Hub {
    pub cron_schedule: String,
    pub retention_days: Option<i32>,
}

#[custom_resource(convert(hub = Hub))]
pub struct LacksOne {
    pub cron_schedule: String,
}

#[custom_resource(convert(hub = Hub, hub_only(retention_days)))]
pub struct HasAnotherName {
    pub schedule: String,
}

#[custom_resource(convert(hub = Hub, hub_only(retention_days)))]
pub struct HasMore {
    pub cron_schedule: String,
    pub compress: Option<bool>,
    #[cr(convert(rename = cron_schedule))]
    pub twice: String,
}

#[custom_resource(convert(hub = Hub, hub_only(retention_days)))]
pub struct HasItAfterAll {
    pub cron_schedule: String,
    pub retention_days: Option<i32>,
}

fn main() {}
