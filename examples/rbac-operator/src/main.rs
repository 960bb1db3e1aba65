//! The operator's binary.

use clap::Parser;

// The work is waiting for the API server, and each thread costs memory.
#[tokio::main(worker_threads = 2)]
async fn main() -> crdsmith::controller::Result<()> {
    rbac_operator::run(rbac_operator::Args::parse()).await
}
