//! The tutorial operator: keeps a CronJob for each backup.
