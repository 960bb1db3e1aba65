//! Runs the backup operator.

use backup_operator::{Schedules, Store, controller};
use clap::Parser;
use crdsmith::controller::{Manager, Options, Result};

/// Keeps a CronJob for each Yedek, and deletes its backups when the Yedek is deleted.
#[derive(Parser)]
#[command(version)]
struct Flags {
    /// Where backups are kept: file:///folder, or s3://bucket/path in a build with the feature `s3`
    #[arg(long, value_name = "URL")]
    store: Store,

    /// Serve the admission hook that refuses a bad schedule
    #[arg(long)]
    admission: bool,

    #[command(flatten)]
    manager: Options,
}

#[tokio::main]
async fn main() -> Result<()> {
    let flags = Flags::parse();
    let mut manager = Manager::new("backup-operator", flags.manager).await?;
    manager.add(controller(flags.store));
    if flags.admission {
        manager.add_validator(Schedules);
    }
    manager.run().await
}
