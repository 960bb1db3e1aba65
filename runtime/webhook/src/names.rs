//! What the webhook is called in a cluster, and which CRDs it looks after there.

/// The field manager of its writes, and the `managed-by` label of its Secret.
pub(crate) const FIELD_MANAGER: &str = "crdsmith";

/// The names of the CRDs that the webhook converts for, sorted. With none, there is no need to run
/// it.
///
/// ```
/// use crdsmith::custom_resource;
/// use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
///
/// #[custom_resource(root, group = "ops.example.com", version = "v1", storage_version)]
/// pub struct Backup {
///     pub metadata: ObjectMeta,
///     pub cron_schedule: String,
/// }
///
/// mod v1alpha1 {
/// #   use super::{ObjectMeta, custom_resource};
///     #[custom_resource(root, group = "ops.example.com", version = "v1alpha1")]
///     #[cr(convert(hub = super::Backup))]
///     pub struct Backup {
///         pub metadata: ObjectMeta,
///         #[cr(convert(rename = cron_schedule))]
///         pub schedule: String,
///     }
/// }
///
/// fn main() {
///     assert_eq!(crdsmith::webhook::crd_names(), ["backups.ops.example.com"]);
/// }
/// ```
#[must_use]
pub fn crd_names() -> Vec<String> {
    crdsmith_convert::crd_names()
}
