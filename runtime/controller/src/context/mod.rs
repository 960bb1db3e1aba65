//! What a pass talks to the cluster through.
//!
//! `handle` defines the [`Context`], and `requests` gives it plain reads and writes. The helpers
//! for `children`, `finalizers` and `status` share one way to write, which `guarded` explains, and
//! lay each `edit` onto what is stored. Those that `apply` and `prune`
//! share with `children` what an owner may do, in `owning`. Both ways to write a status check its
//! `reasons`. Every write goes into the pass's `journal`, which the next pass over the key waits on.

mod apply;
mod children;
mod edit;
mod finalizers;
mod guarded;
mod handle;
mod journal;
mod owning;
mod prune;
mod reasons;
mod requests;
mod status;

pub use self::apply::Applicable;
pub use self::handle::Context;
pub(crate) use self::handle::Services;
pub(crate) use self::journal::Memory;
pub use self::owning::Operation;
