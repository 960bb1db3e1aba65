use crdsmith::custom_resource;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, Time};

#[custom_resource]
pub struct Hub {
    pub count: i64,
    pub ports: Option<Vec<i32>>,
    pub when: Time,
    pub limit: Option<i32>,
    pub inner: Inner,
    pub range: Range<i32>,
}

#[custom_resource]
pub struct Inner {}

#[custom_resource]
pub struct OldInner {}

#[custom_resource]
pub struct Range<T> {
    pub from: T,
}

#[custom_resource(convert(hub = Hub))]
pub struct Spoke {
    pub count: i32,
    pub ports: Option<Vec<String>>,
    pub when: LabelSelector,
    pub limit: i32,
    pub inner: OldInner,
    pub range: Range<String>,
}

fn main() {}
