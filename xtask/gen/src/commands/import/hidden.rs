//! The slips of a node that the checks of a CRD don't report, and the compiler would.
//!
//! In a CRD one lint hides those that might follow from it. The compiler judges each marker alone,
//! so once the first is allowed, it finds the next.

use crdsmith_rules::facts::{Measure, Sizes};
use crdsmith_rules::markers::Key;
use crdsmith_rules::{Problem, verdict};
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::value;

use crate::check::has_sound_members;

/// The slips in the keywords of `schema`, each judged alone, with the marker that has it.
pub fn slips(schema: &Schema) -> Vec<(Key, Problem)> {
    let mut slips = Vec::new();
    if !is_satisfiable(schema) {
        slips.push((Key::Maximum, Problem::UnsatisfiableConstraint));
    }
    if !has_sound_members(schema) {
        slips.push((Key::EnumValues, Problem::InvalidEnumValue));
    }
    if let Some(example) = &schema.example
        && !value::check(schema, &example.0).findings.is_empty()
    {
        slips.push((Key::Example, Problem::InvalidExample));
    }
    slips
}

fn is_satisfiable(schema: &Schema) -> bool {
    let kind = schema.value_kind();
    let bounds = schema.bounds();
    let has_sizes = |measure| {
        let Sizes { min, max } = schema.sizes(measure);
        verdict::size_bounds(measure, min, max).is_ok()
    };
    Measure::ALL.into_iter().all(has_sizes)
        && verdict::bounds(&bounds, kind).is_ok()
        && bounds
            .maximum
            .is_none_or(|maximum| verdict::maximum(maximum).is_ok())
        && bounds
            .multiple_of
            .is_none_or(|factor| verdict::multiple_of(factor, kind).is_ok())
}
