//! What an item's Rust says against the schema that was built for it.
//!
//! `absence` holds each `Default` and each default to the others. `hidden` looks at what the schema
//! doesn't show: the type behind a `schema_as`, and that of a map's keys. `dialect` finds what
//! kube-derive's schemas don't let through.

mod absence;
mod dialect;
mod hidden;

pub use self::hidden::of_key;
use super::draft::Draft;
use crate::shape::{Field, Item, Warning};
use crate::trace::{Fault, Origin};

/// Adds what the macro found in `item`, and what is wrong with `draft`, its schema.
pub fn of_item(item: &'static Item, draft: &mut Draft) {
    let origin = Origin::of(item);
    for warning in item
        .warnings
        .iter()
        .filter(|warning| !is_moot(item, warning))
    {
        let origin = origin.at(warning.site);
        let fault = Fault::new(warning.problem, origin, warning.message, warning.help);
        draft.trace.fault(fault);
    }
    let mut faults = absence::of_item(item, &draft.schema);
    faults.extend(hidden::of_schema_as(item.markers, origin, &draft.schema));
    for fault in faults {
        draft.trace.fault(fault);
    }
}

/// Adds what is wrong with one field, whose schema is `draft`.
pub fn of_field(item: &'static Item, field: &'static Field, draft: &mut Draft) {
    let origin = Origin::of_field(item, field);
    if item.is_in_dialect() {
        for fault in dialect::of_field(item, field, draft) {
            draft.trace.fault(fault);
        }
    }
    let of_type = hidden::of_schema_as(field.markers, origin, &draft.schema);
    if let Some(fault) = of_type.or_else(|| absence::of_field(field, origin, draft)) {
        draft.trace.fault(fault);
    }
}

/// The macro can't see that a field's type has a default, or is an `Option`. Either is written as
/// serde would have it.
fn is_moot(item: &Item, warning: &Warning) -> bool {
    let mut fields = (0..item.variant_count()).flat_map(|variant| item.fields(variant));
    let field = fields.find(|field| Some(field.site()) == warning.field);
    field.is_some_and(|field| field.is_option() || field.presence().default().is_some())
}
