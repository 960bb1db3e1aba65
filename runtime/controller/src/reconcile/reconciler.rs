//! The logic that a user writes, and what it answers.

use std::sync::Arc;
use std::time::Duration;

use kube::core::PartialObjectMeta;

use crate::context::Context;
use crate::error::Result;
use crate::object::{Key, Object};

/// What to do after a pass that succeeded.
///
/// ```
/// use std::time::Duration;
///
/// use crdsmith::controller::Action;
///
/// /// Nothing in the cluster changes when a token expires, so the pass sets a timer.
/// fn until_expiry(time_left: Option<Duration>) -> Action {
///     match time_left {
///         Some(time_left) => Action::requeue_after(time_left / 2),
///         None => Action::done(),
///     }
/// }
///
/// let action = until_expiry(Some(Duration::from_mins(10)));
/// assert_eq!(action, Action::requeue_after(Duration::from_mins(5)));
/// assert_eq!(until_expiry(None), Action::default());
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Action {
    pub(super) requeue_after: Option<Duration>,
}

impl Action {
    /// Waits for the next change.
    #[must_use]
    pub const fn done() -> Self {
        Self {
            requeue_after: None,
        }
    }

    /// Runs again after `delay`, or at the next change if that comes first.
    #[must_use]
    pub const fn requeue_after(delay: Duration) -> Self {
        Self {
            requeue_after: Some(delay),
        }
    }
}

/// Brings the cluster in line with one object at a time. Each pass calls one of the three methods,
/// and any of them may be written as an `async fn`.
///
/// A pass that fails, panics or times out is retried with backoff, unless its error is
/// [`terminal`](crate::Error::terminal). A pass may be cut off at any `await`, and two leaders may
/// overlap briefly, so it must be safe to repeat.
///
/// The example of [`Manager`](crate::Manager) runs one. What it decides is best kept in plain
/// functions, which a test can call with no cluster:
///
/// ```
/// use std::sync::Arc;
///
/// use crdsmith::controller::{Action, Context, Reconciler, ResourceExt, Result};
/// use k8s_openapi::api::core::v1::ConfigMap;
///
/// struct Sweeper;
///
/// impl Reconciler for Sweeper {
///     type Object = ConfigMap;
///
///     async fn reconcile(&self, map: Arc<ConfigMap>, ctx: &Context) -> Result<Action> {
///         if is_litter(&map) {
///             ctx.delete(&*map).await?;
///         }
///         Ok(Action::done())
///     }
/// }
///
/// fn is_litter(map: &ConfigMap) -> bool {
///     map.labels().contains_key("example.com/scratch") && map.data.is_none()
/// }
///
/// let mut map = ConfigMap::default();
/// assert!(!is_litter(&map));
/// map.labels_mut().insert("example.com/scratch".into(), "true".into());
/// assert!(is_litter(&map));
/// ```
pub trait Reconciler: Send + Sync + 'static {
    /// The kind that it reconciles.
    type Object: Object;

    /// Handles an object that exists, which includes one that is being deleted and waits for
    /// finalizers.
    fn reconcile(
        &self,
        object: Arc<Self::Object>,
        ctx: &Context,
    ) -> impl Future<Output = Result<Action>> + Send;

    /// Handles a key whose object is gone, or has left the informer's selection. By default it does
    /// nothing.
    ///
    /// It isn't called for what is deleted while no replica leads, so cleanup that must happen
    /// needs a finalizer.
    fn deleted(&self, key: &Key, ctx: &Context) -> impl Future<Output = Result<Action>> + Send {
        let _ = (key, ctx);
        async { Ok(Action::done()) }
    }

    /// Handles an object that exists but doesn't decode, which has been logged and has got a
    /// `Warning` Event. By default it does nothing. A reconciler with a finalizer should clean up
    /// here too, or such an object can never be deleted.
    fn undecodable(
        &self,
        object: Arc<PartialObjectMeta<Self::Object>>,
        ctx: &Context,
    ) -> impl Future<Output = Result<Action>> + Send {
        let _ = (object, ctx);
        async { Ok(Action::done()) }
    }
}
