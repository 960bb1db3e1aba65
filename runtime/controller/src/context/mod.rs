//! What a pass talks to the cluster through.
//!
//! `handle` defines the [`Context`], and `requests` gives it plain reads and writes. The helpers
//! for `children`, `finalizers` and `status` share one way to write, which `guarded` explains.
//! Every write goes into the pass's `journal`, which the next pass over the key waits on.

mod children;
mod finalizers;
mod guarded;
mod handle;
mod journal;
mod merge_patch;
mod requests;
mod status;

pub use self::children::Operation;
pub use self::handle::Context;
pub(crate) use self::handle::Services;
pub(crate) use self::journal::Memory;
