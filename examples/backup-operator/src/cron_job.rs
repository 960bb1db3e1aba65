//! The CronJob of a Yedek, and its Jobs.

use std::collections::BTreeSet;

use crdsmith::controller::{Api, Context, Key, ResourceExt, Result, controller_of};
use crdsmith::kube::api::{ListParams, Patch};
use k8s_openapi::api::batch::v1::{CronJob, CronJobSpec, Job};
use serde_json::json;

use crate::api::Yedek;

/// On a Job, the name of its Yedek. It outlasts the Job's owner reference.
const LABEL: &str = "ornek.com/yedek";

fn name(yedek: &Key) -> String {
    format!("{}-yedek", yedek.name())
}

/// A CronJob that has only its name.
pub fn named(yedek: &Key) -> CronJob {
    let mut cron_job = CronJob::default();
    cron_job.metadata.name = Some(name(yedek));
    cron_job.metadata.namespace = yedek.namespace().map(Into::into);
    cron_job
}

/// The whole spec, so that any edit to it is undone. The server's defaults are spelled out, so that even an operator
/// that has just started can see that nothing differs.
pub fn spec(yedek: &Yedek, backup_url: &str) -> Result<CronJobSpec> {
    let spec = &yedek.spec;
    let pinned = spec
        .image
        .rsplit('/')
        .next()
        .is_some_and(|image| image.contains(':') && !image.ends_with(":latest"));
    let container = json!({
        "name": "backup",
        "image": spec.image,
        "command": Some(&spec.command).filter(|command| !command.is_empty()),
        "env": [{ "name": "BACKUP_URL", "value": backup_url }],
        "imagePullPolicy": if pinned { "IfNotPresent" } else { "Always" },
        "resources": {},
        "terminationMessagePath": "/dev/termination-log",
        "terminationMessagePolicy": "FallbackToLogsOnError",
    });
    let pod = json!({
        "containers": [container],
        "restartPolicy": "OnFailure",
        "dnsPolicy": "ClusterFirst",
        "schedulerName": "default-scheduler",
        "securityContext": {},
        "terminationGracePeriodSeconds": 30,
    });
    let metadata = json!({ "labels": { LABEL: yedek.name_any() } });
    Ok(serde_json::from_value(json!({
        "schedule": spec.schedule,
        "suspend": spec.suspend,
        "concurrencyPolicy": "Forbid",
        "successfulJobsHistoryLimit": 3,
        "failedJobsHistoryLimit": 1,
        "jobTemplate": { "metadata": metadata, "spec": { "template": { "metadata": metadata, "spec": pod } } },
    }))?)
}

/// Suspends the CronJob, and returns the names of the Jobs that may still write a backup.
///
/// It asks the server and not a cache, since what follows can't be undone. Foreground deletion takes the CronJob
/// first, so it may be missing.
#[crdsmith::rbac(resource = Job, verbs(list))]
pub async fn wind_down(yedek: &Key, ctx: &Context) -> Result<BTreeSet<String>> {
    let key = Key::of(&named(yedek));
    let mut cron_job = ctx.get::<CronJob>(&key).await?;
    let foreign = cron_job.take_if(|it| {
        controller_of(it).is_some_and(|by| by.kind != "Yedek" || by.name != yedek.name())
    });
    if cron_job
        .as_ref()
        .is_some_and(|cron_job| cron_job.spec.suspend != Some(true))
    {
        cron_job = Some(
            ctx.patch(&key, &Patch::Merge(json!({ "spec": { "suspend": true } })))
                .await?,
        );
    }
    let listed = cron_job
        .and_then(|cron_job| cron_job.status?.active)
        .unwrap_or_default();
    let mut active: BTreeSet<_> = listed.into_iter().filter_map(|job| job.name).collect();

    // The CronJob's list lags, and lacks Jobs that were started by hand.
    let jobs = Api::<Job>::namespaced(ctx.client().clone(), key.namespace().unwrap_or_default());
    for job in jobs.list(&ListParams::default()).await? {
        let child =
            controller_of(&job).is_some_and(|by| by.kind == "CronJob" && by.name == key.name());
        if has_finished(&job) {
            active.remove(&job.name_any());
        } else if child && foreign.is_none()
            || job
                .labels()
                .get(LABEL)
                .is_some_and(|name| name == yedek.name())
        {
            active.insert(job.name_any());
        }
    }
    Ok(active)
}

fn has_finished(job: &Job) -> bool {
    let mut conditions = job
        .status
        .iter()
        .flat_map(|status| status.conditions.iter().flatten());
    conditions.any(|condition| {
        matches!(&*condition.type_, "Complete" | "Failed") && condition.status == "True"
    })
}
