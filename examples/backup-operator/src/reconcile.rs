//! The reconciler.

use std::sync::Arc;
use std::time::Duration;

use crdsmith::controller::{
    Action, Context, Controller, Key, Object, Operation, PartialObjectMeta, Reconciler,
    ResourceExt, Result, condition, set_condition,
};
use k8s_openapi::api::batch::v1::CronJob;

use crate::api::Yedek;
use crate::cron_job;
use crate::store::Store;

const FINALIZER: &str = "ornek.com/s3-temizle";

/// The controller for Yedeks whose backups are in `store`.
#[crdsmith::rbac(manager)]
#[crdsmith::rbac(resource = Yedek, verbs(get, list, watch, patch))]
#[crdsmith::rbac(resource = Yedek, subresource = "status", verbs(patch))]
#[crdsmith::rbac(resource = Yedek, subresource = "finalizers", verbs(update))]
#[crdsmith::rbac(resource = CronJob, verbs(get, list, watch, create, patch, delete))]
pub fn controller(store: Store) -> Controller<impl Reconciler<Object = Yedek>> {
    // No watch tells when a store is back, so the retries stay close together.
    let (first, longest) = (Duration::from_millis(250), Duration::from_secs(30));
    Controller::new("yedek", Backups { store })
        .owns::<CronJob>()
        .workers(4)
        .backoff(first, longest)
}

struct Backups {
    store: Store,
}

impl Reconciler for Backups {
    type Object = Yedek;

    async fn reconcile(&self, yedek: Arc<Yedek>, ctx: &Context) -> Result<Action> {
        let (reason, result) = if yedek.metadata.deletion_timestamp.is_none() {
            ("CronJobFailed", self.schedule(&yedek, ctx).await)
        } else {
            let waiting = async |jobs| not_ready(&yedek, "WaitingForJobs", jobs, ctx).await;
            ("CleanupFailed", self.clean_up(&*yedek, ctx, waiting).await)
        };
        // A lost race is retried at once, and is nothing to tell the user.
        if let Err(error) = &result
            && !error
                .api_status()
                .is_some_and(|status| status.is_conflict())
        {
            ctx.warning(&*yedek, reason, error.to_string());
            not_ready(&yedek, reason, error.to_string(), ctx).await?;
        }
        result
    }

    async fn undecodable(
        &self,
        yedek: Arc<PartialObjectMeta<Yedek>>,
        ctx: &Context,
    ) -> Result<Action> {
        if yedek.metadata.deletion_timestamp.is_none() {
            return Ok(Action::done());
        }
        let result = self.clean_up(&*yedek, ctx, async |_| Ok(())).await;
        result.inspect_err(|error| ctx.warning(&*yedek, "CleanupFailed", error.to_string()))
    }
}

impl Backups {
    async fn schedule(&self, yedek: &Yedek, ctx: &Context) -> Result<Action> {
        ctx.add_finalizer(yedek, FINALIZER).await?;
        let key = Key::of(yedek);
        let url = self.store.url(&key);
        let spec = cron_job::spec(yedek, &url)?;
        let kept = ctx
            .create_or_update(yedek, cron_job::named(&key), |child| {
                child.spec = spec.clone()
            })
            .await;
        // Only a change to the Yedek can mend a schedule that the server refuses.
        let (child, operation) = kept.map_err(|error| match error.api_status() {
            Some(status) if status.is_invalid() => error.terminal(),
            _ => error,
        })?;
        if operation != Operation::Unchanged {
            ctx.event(
                yedek,
                format!("{operation:?}"),
                format!("{operation:?} CronJob {}", child.name_any()),
            );
        }
        let reason = if yedek.spec.suspend {
            "Suspended"
        } else {
            "Scheduled"
        };
        let ready = condition(
            yedek,
            "Ready",
            true,
            reason,
            format!("CronJob {} is up to date", child.name_any()),
        );
        let runs = child.status.unwrap_or_default();
        ctx.update_status(yedek, |yedek| {
            let status = yedek.status.get_or_insert_default();
            status.backup_url = Some(url.clone());
            status.last_schedule_time = runs
                .last_schedule_time
                .clone()
                .or(status.last_schedule_time.take());
            status.last_successful_time = runs
                .last_successful_time
                .clone()
                .or(status.last_successful_time.take());
            set_condition(&mut status.conditions, ready.clone());
        })
        .await?;
        Ok(Action::requeue_after(Duration::from_hours(1)))
    }

    /// Needs only metadata. The garbage collector takes the CronJob once the finalizer is gone.
    async fn clean_up(
        &self,
        yedek: &impl Object,
        ctx: &Context,
        waiting: impl AsyncFnOnce(String) -> Result<()>,
    ) -> Result<Action> {
        // The cache may lag, and by now the prefix may belong to a new Yedek of the same name.
        let key = Key::of(yedek);
        let live = ctx.get::<PartialObjectMeta<Yedek>>(&key).await?;
        if !live.is_some_and(|live| {
            live.uid() == yedek.uid() && live.finalizers().iter().any(|f| f == FINALIZER)
        }) {
            return Ok(Action::done());
        }
        let jobs = Vec::from_iter(cron_job::wind_down(&key, ctx).await?);
        if !jobs.is_empty() {
            waiting(format!("these Jobs are still active: {}", jobs.join(", "))).await?;
            return Ok(Action::requeue_after(Duration::from_secs(5)));
        }
        self.store.delete(&key).await?;
        ctx.remove_finalizer(yedek, FINALIZER).await?;
        Ok(Action::done())
    }
}

async fn not_ready(yedek: &Yedek, reason: &str, message: String, ctx: &Context) -> Result<()> {
    let ready = condition(yedek, "Ready", false, reason, message);
    let edit = |yedek: &mut Yedek| {
        _ = set_condition(
            &mut yedek.status.get_or_insert_default().conditions,
            ready.clone(),
        )
    };
    ctx.update_status(yedek, edit).await.map(drop)
}
