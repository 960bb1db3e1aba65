//! The CronJob that a Yedek asks for.
//!
//! Its whole spec is built here, so that any edit to it is undone. The server's defaults are
//! spelled out, so that even an operator that has just started can see that nothing differs.

use crdsmith::controller::{Key, ResourceExt, Result};
use k8s_openapi::api::batch::v1::{CronJob, CronJobSpec};
use serde_json::{Value, json};

use crate::api::{Yedek, YedekSpec};

/// On a Job, the name of its Yedek. It outlasts the Job's owner reference.
pub const YEDEK_LABEL: &str = "ornek.com/yedek";

/// A CronJob that has only its name and namespace.
pub fn named(yedek: &Key) -> CronJob {
    let mut cron_job = CronJob::default();
    cron_job.metadata.name = Some(format!("{}-yedek", yedek.name()));
    cron_job.metadata.namespace = yedek.namespace().map(str::to_owned);
    cron_job
}

/// The spec of a CronJob whose Jobs write under `backup_url`.
pub fn spec(yedek: &Yedek, backup_url: &str) -> Result<CronJobSpec> {
    let metadata = json!({ "labels": { YEDEK_LABEL: yedek.name_any() } });
    let pod = json!({
        "containers": [container(&yedek.spec, backup_url)],
        "restartPolicy": "OnFailure",
        "dnsPolicy": "ClusterFirst",
        "schedulerName": "default-scheduler",
        "securityContext": {},
        "terminationGracePeriodSeconds": 30,
    });
    let spec = json!({
        "schedule": yedek.spec.schedule,
        "suspend": yedek.spec.suspend,
        "concurrencyPolicy": "Forbid",
        "successfulJobsHistoryLimit": 3,
        "failedJobsHistoryLimit": 1,
        "jobTemplate": {
            "metadata": metadata,
            "spec": { "template": { "metadata": metadata, "spec": pod } },
        },
    });
    Ok(serde_json::from_value(spec)?)
}

fn container(spec: &YedekSpec, backup_url: &str) -> Value {
    // The server stores an empty command as none.
    let command = (!spec.command.is_empty()).then_some(&spec.command);
    json!({
        "name": "backup",
        "image": spec.image,
        "command": command,
        "env": [{ "name": "BACKUP_URL", "value": backup_url }],
        "imagePullPolicy": pull_policy(&spec.image),
        "resources": {},
        "terminationMessagePath": "/dev/termination-log",
        "terminationMessagePolicy": "FallbackToLogsOnError",
    })
}

/// An image is pulled each time, unless a tag or a digest pins it.
fn pull_policy(image: &str) -> &'static str {
    // A colon before the last slash is that of the registry's port.
    let name = image.rsplit_once('/').map_or(image, |(_, name)| name);
    let is_pinned = name.contains(':') && !name.ends_with(":latest");
    if is_pinned { "IfNotPresent" } else { "Always" }
}

#[cfg(test)]
mod tests {
    use super::pull_policy;

    #[test]
    fn only_a_tag_or_a_digest_pins_an_image() {
        assert_eq!(pull_policy("dump:17"), "IfNotPresent");
        assert_eq!(pull_policy("tools/dump@sha256:0123"), "IfNotPresent");
        assert_eq!(pull_policy("dump"), "Always");
        assert_eq!(pull_policy("dump:latest"), "Always");
        assert_eq!(pull_policy("registry:5000/dump"), "Always");
    }
}
