//! The kind `Yedek`, which is Turkish for backup.
//!
//! The CRD is generated from these types: a doc comment becomes a description, and a `#[cr]` marker
//! becomes something that the API server checks or shows.

use crdsmith::custom_resource;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, ObjectMeta, Time};

/// A scheduled backup. Deleting it deletes the backups that it has made.
#[custom_resource(root, group = "ornek.com", version = "v1", subresource(status))]
#[cr(print_column(name = "Schedule", path = ".spec.schedule"))]
#[cr(print_column(
    name = "Ready",
    path = ".status.conditions[?(@.type==\"Ready\")].status"
))]
#[cr(
    print_column(
        name = "Last backup",
        path = ".status.lastSuccessfulTime",
        type = "date"
    ),
    print_column(age)
)]
pub struct Yedek {
    /// The name has at most 46 characters, because the CronJob's adds `-yedek` and may have 52.
    #[cr(name(max_length = 46))]
    pub metadata: ObjectMeta,
    /// What to run, and when.
    pub spec: YedekSpec,
    /// How the backups are going.
    pub status: Option<YedekStatus>,
}

/// What to run, and when.
#[custom_resource]
pub struct YedekSpec {
    /// When to run, in cron format, such as `0 3 * * *`.
    #[cr(min_length = 1)]
    pub schedule: String,
    /// The image that makes the backup. It should write under the URL in the variable `BACKUP_URL`.
    #[cr(min_length = 1)]
    pub image: String,
    /// Replaces the image's entrypoint.
    #[cr(optional)]
    pub command: Vec<String>,
    /// Starts no more backups while it is true.
    #[cr(optional)]
    pub suspend: bool,
}

/// How the backups are going.
#[custom_resource]
#[derive(Default)]
pub struct YedekStatus {
    /// Where the backups go.
    pub backup_url: Option<String>,
    /// When a backup was last started.
    pub last_schedule_time: Option<Time>,
    /// When a backup last succeeded.
    pub last_successful_time: Option<Time>,
    /// `Ready` tells whether the CronJob is as the spec says and, during deletion, what the Yedek is waiting for.
    #[cr(optional, list_type = "map", list_map_key = "type")]
    pub conditions: Vec<Condition>,
}
