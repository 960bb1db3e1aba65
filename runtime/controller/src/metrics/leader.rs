//! The metric of leader election.

use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;

use super::families::register;

/// Registers the gauge that is 1 while this replica holds the Lease.
pub(crate) fn register_leader(registry: &mut Registry, lease: &str) -> Gauge {
    let name = "leader_election_master_status";
    let family = register::<Gauge>(registry, name, "Whether this replica leads");
    family.get_or_create_owned(&vec![("name", lease.to_owned())])
}
