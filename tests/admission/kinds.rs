//! The kinds that the tests hook.

use crdsmith::custom_resource;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

#[custom_resource(root, group = "admission.example.com", version = "v1")]
#[cr(subresource(
    status,
    scale(spec_path = ".spec.replicas", status_path = ".status.replicas")
))]
pub struct Widget {
    pub metadata: ObjectMeta,
    #[cr(optional)]
    pub spec: WidgetSpec,
    pub status: Option<WidgetStatus>,
}

#[custom_resource]
#[derive(Default)]
pub struct WidgetSpec {
    pub replicas: Option<i32>,
    pub size: Option<i32>,
    pub note: Option<String>,
    pub listener: Option<Listener>,
    #[cr(immutable)]
    pub limits: Option<Limits>,
    #[cr(preserve_unknown_fields)]
    pub free: Option<serde_json::Value>,
}

#[custom_resource]
pub struct Listener {
    pub port: u16,
}

#[custom_resource]
pub struct Limits {
    pub timeout: Option<i32>,
}

#[custom_resource]
pub struct WidgetStatus {
    pub replicas: Option<i32>,
}

/// A kind with three versions, of which the oldest is no longer served.
pub mod v2 {
    use super::{ObjectMeta, custom_resource};

    #[custom_resource(root, group = "admission.example.com", version = "v2", storage_version)]
    pub struct Backup {
        pub metadata: ObjectMeta,
        pub schedule: String,
    }
}

pub mod v1 {
    use super::{ObjectMeta, custom_resource, v2};

    #[custom_resource(root, group = "admission.example.com", version = "v1")]
    #[cr(convert(hub = v2::Backup))]
    pub struct Backup {
        pub metadata: ObjectMeta,
        #[cr(convert(rename = schedule))]
        pub cron: String,
    }
}

pub mod v1alpha1 {
    use super::{ObjectMeta, custom_resource, v2};

    #[custom_resource(root, group = "admission.example.com", version = "v1alpha1")]
    #[cr(unserved_version, convert(hub = v2::Backup))]
    pub struct Backup {
        pub metadata: ObjectMeta,
        pub schedule: String,
    }
}

/// The same kind's name in another group.
pub mod other {
    use super::{ObjectMeta, custom_resource};

    #[custom_resource(root, group = "other.example.com", version = "v1")]
    pub struct Backup {
        pub metadata: ObjectMeta,
        pub schedule: String,
    }
}
