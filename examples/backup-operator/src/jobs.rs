//! Winds down a Yedek's Jobs, before its backups are deleted.
//!
//! The CronJob is suspended, so that no more Jobs start, and then the active ones are looked for.
//! All of it asks the server and not a cache, since what follows can't be undone.

use std::collections::BTreeSet;

use crdsmith::controller::{Api, Context, Key, ResourceExt, Result, controller_of};
use crdsmith::kube::api::{ListParams, Patch};
use k8s_openapi::api::batch::v1::{CronJob, Job};
use serde_json::json;

use crate::cron_job::{self, YEDEK_LABEL};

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
    if let Some(cron_job) = found
        && !is_foreign
    {
        let suspended = suspend(cron_job, ctx).await?;
        active = listed_as_active(suspended);
    }

    // The CronJob's list lags, and lacks Jobs that were started by hand.
    let namespace = key.namespace().unwrap_or_default();
    let jobs = Api::<Job>::namespaced(ctx.client().clone(), namespace);
    for job in jobs.list(&ListParams::default()).await? {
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

/// Returns the CronJob as it is once suspended.
async fn suspend(cron_job: CronJob, ctx: &Context) -> Result<CronJob> {
    if cron_job.spec.suspend == Some(true) {
        return Ok(cron_job);
    }
    let patch = Patch::Merge(json!({ "spec": { "suspend": true } }));
    Ok(ctx.patch(&Key::of(&cron_job), &patch).await?)
}

fn listed_as_active(cron_job: CronJob) -> BTreeSet<String> {
    let status = cron_job.status.unwrap_or_default();
    let jobs = status.active.unwrap_or_default();
    jobs.into_iter().filter_map(|job| job.name).collect()
}

fn has_label_of(job: &Job, yedek: &Key) -> bool {
    let label = job.labels().get(YEDEK_LABEL);
    label.is_some_and(|name| name == yedek.name())
}

fn is_child_of(job: &Job, cron_job: &Key) -> bool {
    controller_of(job).is_some_and(|owner| owner.kind == "CronJob" && owner.name == cron_job.name())
}

fn has_finished(job: &Job) -> bool {
    let Some(status) = &job.status else {
        return false;
    };
    status.conditions.iter().flatten().any(|condition| {
        let is_final = matches!(condition.type_.as_str(), "Complete" | "Failed");
        is_final && condition.status == "True"
    })
}
