//! Registers families: metrics of one name, with a member for each set of labels.

use prometheus_client::metrics::family::Family;
use prometheus_client::registry::{Metric, Registry};

pub(super) type Labels = Vec<(&'static str, String)>;

/// Registers a family whose members start at their default.
pub(super) fn register<M: Default>(
    registry: &mut Registry,
    name: &str,
    help: &str,
) -> Family<Labels, M>
where
    Family<Labels, M>: Metric,
{
    register_with(registry, name, help, M::default)
}

/// Registers a family whose members `new` makes.
pub(super) fn register_with<M>(
    registry: &mut Registry,
    name: &str,
    help: &str,
    new: fn() -> M,
) -> Family<Labels, M>
where
    Family<Labels, M>: Metric,
{
    let family = Family::<Labels, M>::new_with_constructor(new);
    registry.register(name, help, family.clone());
    family
}
