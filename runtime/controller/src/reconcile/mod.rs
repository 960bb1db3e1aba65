//! Controllers: what wakes a reconciler, and how its passes are run.
//!
//! The user writes a `reconciler` and sets it up with the `builder`. On the leader, `runnable`
//! subscribes to the caches, whose notices become `wakes`. The `queue` decides which key runs when,
//! and each run is a `pass`.

mod builder;
mod pass;
mod queue;
mod reconciler;
mod runnable;
mod wakes;

pub use self::builder::Controller;
pub(crate) use self::pass::dispatch;
pub use self::reconciler::{Action, Reconciler};
pub(crate) use self::runnable::Runnable;
