//! The reconciler: what one pass over a Yedek does.
//!
//! While the Yedek lives, a pass keeps its CronJob as the spec says. Once it is being deleted, a
//! pass waits for its Jobs, deletes its backups, and then takes off the finalizer that held it.
//! Either way, a failure shows as `Ready=False` and a `Warning` Event, and is retried.

use std::sync::Arc;
use std::time::Duration;

use crdsmith::controller::{
    Action, Context, Controller, Error, Key, Object, Operation, PartialObjectMeta, Reconciler,
    ResourceExt, Result, condition, set_condition, tracing,
};
use k8s_openapi::api::batch::v1::CronJob;

use crate::api::Yedek;
use crate::store::Store;
use crate::{cron_job, jobs, uninstall};

const FINALIZER: &str = "ornek.com/s3-temizle";

/// The controller for Yedeks whose backups are in `store`.
#[crdsmith::rbac(manager)]
#[crdsmith::rbac(resource = Yedek, verbs(get, list, watch, patch))]
#[crdsmith::rbac(resource = Yedek, subresource = "status", verbs(patch))]
#[crdsmith::rbac(resource = Yedek, subresource = "finalizers", verbs(update))]
#[crdsmith::rbac(resource = CronJob, verbs(get, list, watch, create, patch, delete))]
pub fn controller(store: Store) -> Controller<impl Reconciler<Object = Yedek>> {
    Controller::new("yedek", Backups { store })
        .owns::<CronJob>()
        .workers(4)
        // No watch tells when a store is back, so the retries stay close together.
        .backoff(Duration::from_millis(250), Duration::from_secs(30))
}

struct Backups {
    store: Store,
}

impl Reconciler for Backups {
    type Object = Yedek;

    async fn reconcile(&self, yedek: Arc<Yedek>, ctx: &Context) -> Result<Action> {
        if yedek.metadata.deletion_timestamp.is_some() {
            let on_wait = async |message| not_ready(&yedek, "WaitingForJobs", message, ctx).await;
            let result = self.clean_up(&*yedek, ctx, on_wait).await;
            return report_failure(&yedek, "CleanupFailed", result, ctx).await;
        }
        let result = self.schedule(&yedek, ctx).await;
        report_failure(&yedek, "CronJobFailed", result, ctx).await
    }

    /// A Yedek that doesn't decode can still be deleted, though its status can't be written.
    async fn undecodable(
        &self,
        yedek: Arc<PartialObjectMeta<Yedek>>,
        ctx: &Context,
    ) -> Result<Action> {
        if yedek.metadata.deletion_timestamp.is_none() {
            return Ok(Action::done());
        }
        let result = self.clean_up(&*yedek, ctx, async |_| Ok(())).await;
        if let Err(error) = &result {
            ctx.warning(&*yedek, "CleanupFailed", error.to_string());
        }
        result
    }
}

impl Backups {
    async fn schedule(&self, yedek: &Yedek, ctx: &Context) -> Result<Action> {
        // This comes first, as no finalizer can be added once deletion has begun.
        if ctx.add_finalizer(yedek, FINALIZER).await?
            && let Err(error) = self.store.prepare(&Key::of(yedek)).await
        {
            ctx.warning(yedek, "StoreUnwritable", error.to_string());
        }
        let backup_url = self.store.url(&Key::of(yedek));
        let cron_job = keep_cron_job(yedek, &backup_url, ctx).await?;
        ready(yedek, cron_job, &backup_url, ctx).await?;
        Ok(Action::requeue_after(Duration::from_hours(1)))
    }

    /// Deletes the backups once no Job is active. Until then, `on_wait` is told which are.
    ///
    /// It needs only metadata. The garbage collector takes the CronJob once the finalizer is gone.
    async fn clean_up(
        &self,
        yedek: &impl Object,
        ctx: &Context,
        on_wait: impl AsyncFnOnce(String) -> Result<()>,
    ) -> Result<Action> {
        // The cache may lag, and by now the prefix may belong to a new Yedek of the same name.
        if !still_has_finalizer(yedek, ctx).await? {
            return Ok(Action::done());
        }
        if uninstall::is_to_blame(yedek.meta(), ctx).await? {
            tracing::warn!("its CRD is being deleted, so its backups stay");
            ctx.remove_finalizer(yedek, FINALIZER).await?;
            return Ok(Action::done());
        }
        let key = Key::of(yedek);
        let active = jobs::wind_down(&key, ctx).await?;
        if !active.is_empty() {
            let names = Vec::from_iter(active).join(", ");
            on_wait(format!("these Jobs are still active: {names}")).await?;
            return Ok(Action::requeue_after(Duration::from_secs(5)));
        }
        self.store.delete(&key).await?;
        ctx.remove_finalizer(yedek, FINALIZER).await?;
        Ok(Action::done())
    }
}

/// Creates the CronJob or sets its spec back, and returns it as the server has it.
async fn keep_cron_job(yedek: &Yedek, backup_url: &str, ctx: &Context) -> Result<CronJob> {
    let spec = cron_job::spec(yedek, backup_url)?;
    let initial = cron_job::named(&Key::of(yedek));
    let (cron_job, operation) = ctx
        .create_or_update(yedek, initial, |cron_job| cron_job.spec = spec.clone())
        .await
        .map_err(terminal_if_invalid)?;
    if operation != Operation::Unchanged {
        let reason = format!("{operation:?}");
        let note = format!("{reason} CronJob {}", cron_job.name_any());
        ctx.event(yedek, reason, note);
    }
    Ok(cron_job)
}

/// Only a change to the Yedek can mend a schedule that the server refuses.
fn terminal_if_invalid(error: Error) -> Error {
    match error.api_status() {
        Some(status) if status.is_invalid() => error.terminal(),
        _ => error,
    }
}

/// Whether the server still has this very Yedek, with our finalizer on it.
async fn still_has_finalizer(yedek: &impl Object, ctx: &Context) -> Result<bool> {
    let key = Key::of(yedek);
    let Some(live) = ctx.get::<PartialObjectMeta<Yedek>>(&key).await? else {
        return Ok(false);
    };
    let has_finalizer = live.finalizers().iter().any(|name| name == FINALIZER);
    Ok(live.uid() == yedek.uid() && has_finalizer)
}

/// Writes the status of a Yedek whose CronJob is in order.
async fn ready(yedek: &Yedek, cron_job: CronJob, backup_url: &str, ctx: &Context) -> Result<()> {
    let reason = if yedek.spec.suspend {
        "Suspended"
    } else {
        "Scheduled"
    };
    let message = format!("CronJob {} is up to date", cron_job.name_any());
    let ready = condition(yedek, "Ready", true, reason, message);
    let runs = cron_job.status.unwrap_or_default();
    ctx.update_status(yedek, |yedek| {
        let status = yedek.status.get_or_insert_default();
        status.backup_url = Some(backup_url.to_owned());
        // A CronJob that was made again has no times yet, and the earlier ones then stay.
        if let Some(time) = &runs.last_schedule_time {
            status.last_schedule_time = Some(time.clone());
        }
        if let Some(time) = &runs.last_successful_time {
            status.last_successful_time = Some(time.clone());
        }
        set_condition(&mut status.conditions, ready.clone());
    })
    .await?;
    Ok(())
}

/// Writes `Ready=False`, and leaves the other fields of the status as they are.
async fn not_ready(yedek: &Yedek, reason: &str, message: String, ctx: &Context) -> Result<()> {
    let not_ready = condition(yedek, "Ready", false, reason, message);
    ctx.update_status(yedek, |yedek| {
        let status = yedek.status.get_or_insert_default();
        set_condition(&mut status.conditions, not_ready.clone());
    })
    .await?;
    Ok(())
}

/// Tells the user if `result` is a failure, and passes it on.
async fn report_failure(
    yedek: &Yedek,
    reason: &str,
    result: Result<Action>,
    ctx: &Context,
) -> Result<Action> {
    if let Err(error) = &result
        && !is_lost_race(error)
    {
        ctx.warning(yedek, reason, error.to_string());
        not_ready(yedek, reason, error.to_string(), ctx).await?;
    }
    result
}

/// A lost race is routine: the retry mends it, so it is nothing to tell the user.
fn is_lost_race(error: &Error) -> bool {
    let status = error.api_status();
    status.is_some_and(|status| status.is_conflict())
}
