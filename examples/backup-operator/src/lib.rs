//! A small operator: keeps a CronJob for each backup.
//!
//! Read it in this order: `api` declares the kind, `reconcile` is what a pass does, and `cron_job`
//! builds the CronJob. When a Yedek is deleted, `jobs` finds what is still running, and `store`
//! deletes the backups, unless `uninstall` says that it goes only with its CRD. At `admission`, a
//! schedule that is no `cron` line is refused.

mod admission;
pub mod api;
mod cron;
mod cron_job;
mod jobs;
mod reconcile;
mod store;
mod uninstall;

pub use admission::Schedules;
pub use reconcile::controller;
pub use store::Store;

// The generators write this crate's `config/` and `docs/` beside its `Cargo.toml`.
crdsmith::output_root!();
