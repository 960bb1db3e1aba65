//! Random sizes for strings, lists and maps.

use crdsmith_rules::facts::{Measure, Sizes};
use crdsmith_schema::openapi::{Schema, SchemaExt};
use fastrand::Rng;

/// A size within the schema's bounds, and at most `spread` above the least.
pub(super) fn size(schema: &Schema, measure: Measure, spread: usize, rng: &mut Rng) -> usize {
    let to_size = |bound: i64| usize::try_from(bound).unwrap_or(usize::MAX);
    let Sizes { min, max } = schema.sizes(measure);
    let least = min.map_or(0, to_size);
    let allowed = max.map_or(usize::MAX, to_size);
    let most = allowed.clamp(least, least.saturating_add(spread));
    rng.usize(least..=most)
}
