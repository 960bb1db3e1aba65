//! The context itself: what it holds, how it begins and ends, and its Events.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard};

use k8s_openapi::jiff::Timestamp;
use kube::Client;
use kube::core::ObjectMeta;

use super::journal::{Journal, Memory};
use crate::cache::{InformerFactory, Write};
use crate::events::{EventType, Recorder, Report};
use crate::object::Object;
use crate::support::lock;

/// What every pass of one operator shares.
pub(crate) struct Services {
    /// The operator's name, which is also its field manager.
    pub name: String,
    pub client: Client,
    pub informers: InformerFactory,
    pub events: Recorder,
}

/// One pass's way to the cluster.
///
/// It remembers what the pass writes, and the next pass over the same key waits until the caches
/// show those writes. So a reconciler that writes through it never mistakes a child that it has
/// just made for a missing one.
///
/// Reconcilers get one for each pass, and periodic tasks for each run:
///
/// ```
/// use crdsmith::controller::{Context, Key, Operation, Result};
/// use k8s_openapi::api::core::v1::{ConfigMap, Namespace, NamespaceCondition};
///
/// async fn furnish(ctx: &Context) -> Result<()> {
///     let owner: Namespace = ctx.get(&Key::cluster("default")).await?.unwrap();
///
///     let mut initial = ConfigMap::default();
///     initial.metadata.namespace = Some("default".into());
///     initial.metadata.name = Some("settings".into());
///     let edit = |map: &mut ConfigMap| map.data = Some([("mode".into(), "fast".into())].into());
///     let (_, first) = ctx.create_or_update(&owner, initial.clone(), edit).await?;
///     let (settings, second) = ctx.create_or_update(&owner, initial, edit).await?;
///     assert_eq!(first, Operation::Created);
///     assert_eq!(second, Operation::Unchanged);
///
///     assert!(ctx.add_finalizer(&settings, "example.com/keep").await?);
///     assert!(ctx.remove_finalizer(&settings, "example.com/keep").await?);
///
///     let furnished = NamespaceCondition {
///         type_: "Furnished".into(),
///         status: "True".into(),
///         ..NamespaceCondition::default()
///     };
///     let report = |namespace: &mut Namespace| {
///         namespace.status.get_or_insert_default().conditions = Some(vec![furnished.clone()]);
///     };
///     assert!(ctx.update_status(&owner, report).await?);
///     ctx.event(&owner, "Furnished", "made its settings");
///     Ok(())
/// }
/// # use std::time::Duration;
/// # use crdsmith::controller::{Manager, Options};
/// # use crdsmith_envtest::ControlPlane;
/// # #[tokio::main]
/// # async fn main() -> Result<()> {
/// # let Some(plane) = ControlPlane::start_or_skip() else { return Ok(()) };
/// # let mut manager = Manager::with_client("furnisher", Options::default(), plane.client())?;
/// # let (sender, mut contexts) = tokio::sync::mpsc::unbounded_channel();
/// # manager.add_periodic_task("lend", Duration::from_hours(1), move |ctx| {
/// #     _ = sender.send(ctx);
/// #     std::future::pending()
/// # });
/// # manager
/// #     .run_until(async {
/// #         let ctx = contexts.recv().await.unwrap();
/// #         furnish(&ctx).await.unwrap();
/// #     })
/// #     .await
/// # }
/// ```
#[derive(Clone)]
pub struct Context {
    services: Arc<Services>,
    journal: Arc<Mutex<Journal>>,
}

impl Context {
    /// Waits for the caches to show what `memory` expects, then starts a pass.
    pub(crate) async fn begin(services: Arc<Services>, memory: Memory) -> Self {
        let journal = Journal::begin(memory).await;
        Self {
            services,
            journal: Arc::new(Mutex::new(journal)),
        }
    }

    /// Ends the pass, and returns what the next one must know.
    pub(crate) fn end(self) -> Memory {
        std::mem::take(&mut *self.journal()).end()
    }

    /// The plain client, for what the other methods don't cover. The next pass doesn't wait for
    /// writes made with it.
    #[must_use]
    pub fn client(&self) -> &Client {
        &self.services.client
    }

    /// The manager's caches.
    #[must_use]
    pub fn informers(&self) -> &InformerFactory {
        &self.services.informers
    }

    /// Records a `Normal` Event about `object`. `reason` is one CamelCase word, and `note` is cut
    /// at 1 KiB.
    ///
    /// Events are sent in the background, so this neither waits nor fails. One that the server
    /// refuses is logged. The example of [`Context`] records one.
    ///
    /// ```
    /// use crdsmith::controller::Context;
    /// use k8s_openapi::api::apps::v1::Deployment;
    ///
    /// fn report_scaling(ctx: &Context, web: &Deployment, replicas: i32) {
    ///     ctx.event(web, "Scaled", format!("now has {replicas} replicas"));
    ///     if replicas == 0 {
    ///         ctx.warning(web, "Unavailable", "no replica is left");
    ///     }
    /// }
    /// ```
    pub fn event<K: Object>(&self, object: &K, reason: impl Into<String>, note: impl Into<String>) {
        self.report(object, EventType::Normal, reason.into(), note.into());
    }

    /// Records a `Warning`, as [`event`](Self::event) does. A repeat raises the first one's count.
    pub fn warning<K: Object>(
        &self,
        object: &K,
        reason: impl Into<String>,
        note: impl Into<String>,
    ) {
        self.report(object, EventType::Warning, reason.into(), note.into());
    }

    fn report<K: Object>(&self, object: &K, type_: EventType, reason: String, note: String) {
        self.services.events.record(Report {
            regarding: object.object_ref(&()),
            type_,
            reason,
            note,
            time: Timestamp::now(),
        });
    }

    pub(super) fn field_manager(&self) -> &str {
        &self.services.name
    }

    pub(super) fn journal(&self) -> MutexGuard<'_, Journal> {
        lock(&self.journal)
    }

    /// Makes the next pass wait until every cache of the resource shows this write.
    pub(super) fn expect<K: Object>(&self, write: Write, meta: &ObjectMeta) {
        let expectations = self.informers().expect::<K>(write, meta);
        self.journal().expect(expectations);
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context")
            .field("operator", &self.services.name)
            .finish_non_exhaustive()
    }
}
