//! Winds down a Yedek's Jobs, before its backups are deleted.
//!
//! The CronJob is suspended, so that no more Jobs start, and then the active ones are looked for.
//! All of it asks the server and not a cache, since what follows can't be undone.

use std::collections::BTreeSet;

use crdsmith::controller::{Context, Excerpt, Key, ResourceExt, Result, controller_of};
use crdsmith::kube::api::{ListParams, Patch};
use k8s_openapi::api::batch::v1 as batch;
use k8s_openapi::api::core::v1::ObjectReference;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::cron_job::{self, YEDEK_LABEL};

// Only what is read here is decoded, so that an odd time in some Job holds up no deletion.
type CronJob = Excerpt<batch::CronJob, Progress<CronJobStatus>>;
type Job = Excerpt<batch::Job, Progress<JobStatus>>;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
struct Progress<Status: Default> {
    #[serde(default)]
    status: Status,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
struct CronJobStatus {
    active: Vec<ObjectReference>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
struct JobStatus {
    conditions: Vec<JobCondition>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
struct JobCondition {
    r#type: String,
    status: String,
}

/// Suspends the CronJob, and returns the names of the Jobs that may still write a backup.
#[crdsmith::rbac(resource = Job, verbs(list))]
pub async fn wind_down(yedek: &Key, ctx: &Context) -> Result<BTreeSet<String>> {
    let key = Key::of(&cron_job::named(yedek));
    // Foreground deletion takes the CronJob first, so it may be missing.
    let found = ctx.get::<CronJob>(&key).await?;
    let is_foreign = found
        .as_ref()
        .is_some_and(|cron_job| has_another_controller(cron_job, yedek));

    let mut active = BTreeSet::new();
    if found.is_some() && !is_foreign {
        let suspend = Patch::Merge(json!({ "spec": { "suspend": true } }));
        let suspended: CronJob = ctx.patch(&key, &suspend).await?;
        let listed = suspended.fields.status.active;
        active.extend(listed.into_iter().filter_map(|job| job.name));
    }

    // The CronJob's list lags, and lacks Jobs that were started by hand.
    let mut jobs = Vec::new();
    let all = ListParams::default();
    ctx.for_each::<Job>(key.namespace(), &all, |job| {
        // One that doesn't decode is not known to have finished.
        jobs.push(job.unwrap_or_else(|odd| Job::new(odd.metadata, Progress::default())));
    })
    .await?;
    for job in jobs {
        let is_ours = has_label_of(&job, yedek) || (!is_foreign && is_child_of(&job, &key));
        if has_finished(&job) {
            active.remove(&job.name_any());
        } else if is_ours {
            active.insert(job.name_any());
        }
    }
    Ok(active)
}

fn has_another_controller(cron_job: &CronJob, yedek: &Key) -> bool {
    controller_of(cron_job).is_some_and(|owner| owner.kind != "Yedek" || owner.name != yedek.name())
}

fn has_label_of(job: &Job, yedek: &Key) -> bool {
    let label = job.labels().get(YEDEK_LABEL);
    label.is_some_and(|name| name == yedek.name())
}

fn is_child_of(job: &Job, cron_job: &Key) -> bool {
    controller_of(job).is_some_and(|owner| owner.kind == "CronJob" && owner.name == cron_job.name())
}

fn has_finished(job: &Job) -> bool {
    job.fields.status.conditions.iter().any(|condition| {
        let is_final = matches!(condition.r#type.as_str(), "Complete" | "Failed");
        is_final && condition.status == "True"
    })
}
