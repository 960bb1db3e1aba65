//! The operator's binary.

use clap::Parser;
use crdsmith::controller::Result;
use rbac_operator::{Args, run};

// The work is waiting for the API server, and each thread costs memory.
#[tokio::main(worker_threads = 2)]
async fn main() -> Result<()> {
    run(Args::parse()).await
}
