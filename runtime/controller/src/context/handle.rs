//! The context itself: what it holds, how it begins and ends, and its Events.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard};

use crdsmith_net::{Connection, Kind};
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
    pub connection: Connection,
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
/// # #[tokio::main]
/// # async fn main() -> Result<()> {
/// # let Some(plane) = crdsmith_envtest::ControlPlane::start_or_skip() else { return Ok(()) };
/// # furnish(&Context::for_test("furnisher", plane.client())).await
/// # }
/// ```
#[derive(Clone)]
pub struct Context {
    services: Arc<Services>,
    journal: Arc<Mutex<Journal>>,
    /// Whether an owner that is being deleted may still get a new child.
    pub(super) creates_while_deleting: bool,
}

impl Context {
    /// A context that remembers nothing.
    pub(crate) fn new(services: Arc<Services>) -> Self {
        Self {
            services,
            journal: Arc::default(),
            creates_while_deleting: false,
        }
    }

    /// Waits for the caches to show what `memory` expects, then starts a pass.
    pub(crate) async fn begin(&self, memory: Memory) {
        let journal = Journal::begin(memory).await;
        *self.journal() = journal;
    }

    /// Ends the pass, and returns what the next one must know.
    pub(crate) fn end(&self) -> Memory {
        std::mem::take(&mut *self.journal()).end()
    }

    /// The client, for what the other methods don't cover. Its requests have a deadline too, but one
    /// odd object fails its lists, and the next pass doesn't wait for writes made with it.
    #[must_use]
    pub fn client(&self) -> &Client {
        self.services.connection.client()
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

    pub(crate) fn services(&self) -> &Services {
        &self.services
    }

    pub(super) fn field_manager(&self) -> &str {
        &self.services.name
    }

    pub(super) fn journal(&self) -> MutexGuard<'_, Journal> {
        lock(&self.journal)
    }

    /// Makes the next pass wait until every cache of the resource shows this write.
    pub(super) fn expect(&self, kind: &Kind, write: Write, meta: &ObjectMeta) {
        let expectations = self.informers().survey().expect(kind, write, meta);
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
