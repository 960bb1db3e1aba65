//! The markers on a type, against the sort of type that it is.

use crdsmith_rules::markers::{Key, Position};
use crdsmith_rules::text::{did_you_mean, nearest_of};
use crdsmith_rules::{Finding, Problem};
use syn::ext::IdentExt;

use super::list;
use crate::errors::Errors;
use crate::hints::alternatives;
use crate::model::{Field, Fields, Item, Marker, Markers, SUPPLIED};

/// Checks the type's own markers. What only a root has is left to `root`.
pub fn check(item: &Item, errors: &mut Errors) {
    check_positions(item, errors);
    check_skipped_derives(item, errors);
    list::check(&item.markers, item.has_failed, errors);
}

fn check_positions(item: &Item, errors: &mut Errors) {
    for marker in &item.markers {
        match marker.key.spec().position {
            Position::Root if !item.is_root() => {
                let name = marker.key.name();
                let owner = item.name();
                errors.push(Finding::new(
                    Problem::MisplacedMarker,
                    marker.name_span,
                    format!("`{name}` is for a root, and `{owner}` is not marked as one"),
                    "add `root`, or move the marker there",
                ));
                // The others would all say the same.
                break;
            }
            Position::Struct => match item.object_fields() {
                Some(fields) if !item.replaces_schema() => {
                    check_choice(item, fields, marker, errors);
                }
                _ => errors.push(list::misplaced(marker)),
            },
            _ => {}
        }
    }
}

fn check_skipped_derives(item: &Item, errors: &mut Errors) {
    let skippable = || SUPPLIED.into_iter().chain(["new"]);
    for name in item.markers.names(Key::SkipDerive) {
        if !skippable().any(|known| name == known) {
            errors.push(Finding::new(
                Problem::MalformedMarker,
                name.span(),
                format!("`#[custom_resource]` supplies no `{name}`"),
                format!("name {}", alternatives(skippable())),
            ));
        }
    }
}

/// The field names in `exactly_one_of(..)` and its like.
fn check_choice(item: &Item, fields: &Fields, marker: &Marker, errors: &mut Errors) {
    let rust_names: Vec<String> = fields.properties().map(Field::name).collect();
    let mut seen = Vec::new();
    for ident in marker.names() {
        let name = ident.unraw().to_string();
        if seen.contains(&name) {
            errors.push(Finding::new(
                Problem::DuplicateMarker,
                ident.span(),
                format!("`{name}` is named twice"),
                "remove one",
            ));
        } else if !rust_names.contains(&name) {
            errors.push(Finding::new(
                Problem::MalformedMarker,
                ident.span(),
                format!("`{}` has no field `{name}` on the wire", item.name()),
                unknown_field_help(&name, fields, &rust_names),
            ));
        }
        seen.push(name);
    }
    if let [only] = seen.as_slice() {
        let name = marker.key.name();
        errors.push(Finding::new(
            Problem::MalformedMarker,
            marker.name_span,
            format!("`{name}` is a choice, and `{only}` is the only field that it names"),
            "name the others too",
        ));
    }
}

fn unknown_field_help(name: &str, fields: &Fields, rust_names: &[String]) -> String {
    if let Some(field) = fields.properties().find(|field| field.wire == name) {
        return format!("use the Rust name: `{}`", field.name());
    }
    let nearest = nearest_of(name, rust_names.iter().map(String::as_str));
    nearest.map(did_you_mean).unwrap_or_default()
}
