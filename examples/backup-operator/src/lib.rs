//! The tutorial operator: keeps a CronJob for each backup.

pub mod api;
mod cron_job;
mod reconcile;
mod store;

pub use reconcile::controller;
pub use store::Store;

crdsmith::output_root!();
