//! Controllers: what wakes a reconciler, and how its passes are run.

mod builder;
mod pass;
mod queue;

use std::sync::Arc;
use std::time::Duration;

use kube::core::PartialObjectMeta;

pub use self::builder::Controller;
pub(super) use self::builder::Runnable;
pub(super) use self::pass::supervise;
use super::context::Context;
use super::error::Result;
use super::object::{Key, Object};

/// What to do after a pass that succeeded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Action {
    requeue_after: Option<Duration>,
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

/// Brings the cluster in line with one object at a time. Each pass calls one of the three methods, and any of them
/// may be written as an `async fn`.
///
/// A pass that fails, panics or times out is retried with backoff, unless its error is
/// [`terminal`](super::Error::terminal). A pass may be cut off at any `await`, and two leaders may overlap briefly, so
/// it must be safe to repeat.
pub trait Reconciler: Send + Sync + 'static {
    /// The kind that it reconciles.
    type Object: Object;

    /// Handles an object that exists, which includes one that is being deleted and waits for finalizers.
    fn reconcile(
        &self,
        object: Arc<Self::Object>,
        ctx: &Context,
    ) -> impl Future<Output = Result<Action>> + Send;

    /// Handles a key whose object is gone, or has left the informer's selection. By default it does nothing.
    ///
    /// It isn't called for what is deleted while no replica leads, so cleanup that must happen needs a finalizer.
    fn deleted(&self, key: &Key, ctx: &Context) -> impl Future<Output = Result<Action>> + Send {
        let _ = (key, ctx);
        async { Ok(Action::done()) }
    }

    /// Handles an object that exists but doesn't decode, which has been logged and has got a `Warning` Event. By
    /// default it does nothing. A reconciler with a finalizer should clean up here too, or such an object can never be
    /// deleted.
    fn undecodable(
        &self,
        object: Arc<PartialObjectMeta<Self::Object>>,
        ctx: &Context,
    ) -> impl Future<Output = Result<Action>> + Send {
        let _ = (object, ctx);
        async { Ok(Action::done()) }
    }
}
