//! What the macro can tell of `convert(..)` without seeing the hub: the `positions` of its parts,
//! the `company` that each keeps, and the `joint` fields of a `with`.

mod company;
mod joint;
mod positions;

use crdsmith_rules::markers::Key;
use crdsmith_rules::{Finding, Problem};
use syn::Type;

use crate::errors::Errors;
use crate::model::{Item, Marker, Markers};
use crate::syntax::first_span;

/// Checks every `convert(..)` in the item.
pub fn check(item: &Item, errors: &mut Errors) {
    positions::check(item, errors);
    company::check(item, errors);
    for fields in item.field_lists() {
        joint::check(fields, errors);
    }
    check_hub(item, errors);
}

/// An item with any `convert(..)` in it must name its hub.
fn check_hub(item: &Item, errors: &mut Errors) {
    match item.hub() {
        Some(Type::Path(_)) => {}
        Some(other) => errors.push(Finding::new(
            Problem::MalformedMarker,
            first_span(other),
            "`hub` and `within` take a type's name",
            "",
        )),
        // The marker that was refused may have named it.
        None if item.has_failed => {}
        None => {
            if let Some(convert) = first_convert(item) {
                let name = item.name();
                errors.push(Finding::new(
                    Problem::MissingMarker,
                    convert.name_span,
                    format!("`{name}` doesn't name its counterpart in the hub version"),
                    format!("put `#[cr(convert(hub = v1::{name}))]`, or the like, on the type"),
                ));
            }
        }
    }
}

fn first_convert(item: &Item) -> Option<&Marker> {
    let on_variants = item.variants().iter().map(|variant| &variant.markers);
    let on_fields = item.fields().map(|field| &field.markers);
    std::iter::once(&item.markers)
        .chain(on_variants)
        .chain(on_fields)
        .find_map(|markers| markers.find(Key::Convert))
}
