//! `spoke_fields(..)`: the fields that one `with` converts together.

use crdsmith_rules::markers::Key;
use crdsmith_rules::{Finding, Problem};
use proc_macro2::{Ident, Span};

use crate::errors::Errors;
use crate::model::{Field, Fields, Markers};

pub(super) fn check(fields: &Fields, errors: &mut Errors) {
    let mut taken: Vec<&Ident> = Vec::new();
    for lead in fields.on_wire() {
        let Some(marker) = lead.markers.convert().find(Key::SpokeFields) else {
            continue;
        };
        let count_before = errors.count();
        for name in marker.names() {
            if let Some(finding) = unfit(fields, lead, name, &taken) {
                errors.push(finding);
            }
            taken.push(name);
        }
        let mut named = marker.names().filter_map(|name| fields.named(name));
        if errors.count() == count_before && !named.any(|field| field.member == lead.member) {
            errors.push(Finding::new(
                Problem::MalformedMarker,
                marker.name_span,
                "`spoke_fields` leaves out the field that it stands on",
                format!("add `{}` to it", lead.name()),
            ));
        }
    }
}

/// Why `lead` can't take the field of this name along.
fn unfit(fields: &Fields, lead: &Field, name: &Ident, taken: &[&Ident]) -> Option<Finding<Span>> {
    let finding = |problem, complaint: &str, help| {
        let message = format!("`{name}` {complaint}");
        Some(Finding::new(problem, name.span(), message, help))
    };
    let Some(field) = fields.named(name) else {
        let help = "write the Rust name of a field beside this one";
        return finding(Problem::UnknownHubName, "is no field of this version", help);
    };
    if taken.contains(&name) {
        return finding(Problem::DuplicateMarker, "is named twice", "remove one");
    }
    if field.member == lead.member {
        return None;
    }
    if field.markers.has(Key::Convert) {
        let complaint = "has a `convert(..)` of its own, but this `with` converts it";
        return finding(Problem::ConflictingMarkers, complaint, "remove that");
    }
    let key = field.serde.opaque.as_ref()?;
    let complaint = format!("is read and written by its type, which would bypass serde's `{key}`");
    let help = "move serde's key into a newtype";
    finding(Problem::ConflictingMarkers, &complaint, help)
}
