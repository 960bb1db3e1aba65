//! The parts of `convert(..)` against their place and each other.

use crdsmith_rules::Problem;
use crdsmith_rules::markers::Key;
use syn::Type;

use crate::errors::Errors;
use crate::model::{Data, Field, Item, Marker, Markers, Style, Value};
use crate::parse::first_span;

pub fn check(item: &Item, errors: &mut Errors) {
    let is_enum = matches!(item.data, Data::Enum(_)) && !item.replaces_schema();
    let has_members = is_enum || item.object_fields().is_some() && !item.replaces_schema();
    site(
        &item.markers,
        if has_members {
            &[Key::Hub, Key::HubOnly]
        } else {
            &[Key::Hub]
        },
        is_enum,
        errors,
    );
    for variant in item.variants() {
        let admitted: &[Key] = match variant.fields.style {
            _ if variant.serde.skip.is_some() || !is_enum => &[],
            Style::Tuple => &[Key::Rename],
            _ => &[Key::Rename, Key::HubOnly],
        };
        site(&variant.markers, admitted, false, errors);
    }
    let fields = || {
        item.field_lists()
            .into_iter()
            .flat_map(|fields| &fields.list)
    };
    fields().for_each(|field| on_field(item, field, errors));

    let inner = item
        .variants()
        .iter()
        .map(|variant| &variant.markers)
        .chain(fields().map(|field| &field.markers));
    let first = std::iter::once(&item.markers)
        .chain(inner)
        .find_map(|markers| markers.find(Key::Convert));
    match (item.hub(), first) {
        (Some(Type::Path(_)), _) | (None, None) => {}
        (Some(other), _) => errors.push(
            first_span(other),
            Problem::MalformedMarker,
            "`hub` takes a type's name",
            "",
        ),
        (None, Some(_)) if item.failed => {}
        (None, Some(marker)) => {
            let message = format!(
                "`{}` doesn't name its counterpart in the hub version",
                item.name()
            );
            let help = format!(
                "put `#[cr(convert(hub = v1::{}))]`, or the like, on the type",
                item.name()
            );
            errors.push(marker.name_span, Problem::MissingMarker, message, help);
        }
    }
}

fn on_field(item: &Item, field: &Field, errors: &mut Errors) {
    let admitted: &[Key] =
        if field.serde.skip.is_some() || item.replaces_schema() || item.is_metadata(field) {
            &[]
        } else if item.newtype().is_some() || matches!(field.member, syn::Member::Unnamed(_)) {
            &[Key::With]
        } else {
            &[Key::Rename, Key::SpokeOnly, Key::With]
        };
    site(&field.markers, admitted, false, errors);
    let parts = field.markers.convert();
    if let (true, Some(other)) = (
        parts.has(Key::SpokeOnly),
        parts.find(Key::Rename).or(parts.find(Key::With)),
    ) {
        let message = format!(
            "`{}` is for a field that the hub has, and `spoke_only` says it lacks it",
            other.key.name()
        );
        errors.push(
            other.name_span,
            Problem::ConflictingMarkers,
            message,
            "remove one of them",
        );
    } else if let (Some(with), Some(key)) = (parts.find(Key::With), &field.serde.opaque) {
        let message = format!(
            "`with` reads and writes the field by its type, so it would bypass serde's `{key}`"
        );
        errors.push(
            with.name_span,
            Problem::ConflictingMarkers,
            message,
            "move serde's key into a newtype",
        );
    }
}

/// `takes_pairs` tells whether `hub_only` names variants here, and not fields.
fn site(markers: &[Marker], admitted: &[Key], takes_pairs: bool, errors: &mut Errors) {
    let mut seen = Vec::new();
    for part in markers.convert() {
        if !admitted.contains(&part.key) {
            let message = format!("`{}` can't stand here", part.key.name());
            errors.push(
                part.name_span,
                Problem::MisplacedMarker,
                message,
                place_of(part.key),
            );
            continue;
        }
        let (Key::HubOnly, Value::Names(names)) = (part.key, &part.value) else {
            continue;
        };
        for (name, shown) in names {
            if seen.contains(&name) {
                errors.push(
                    name.span(),
                    Problem::DuplicateMarker,
                    format!("`{name}` is named twice"),
                    "remove one",
                );
            }
            seen.push(name);
            match (shown, takes_pairs) {
                (None, true) => {
                    let message = format!("`{name}` needs a variant to show as in this version");
                    errors.push(
                        name.span(),
                        Problem::MalformedMarker,
                        message,
                        format!("write `{name} = Other`"),
                    );
                }
                (Some(shown), false) => {
                    let message =
                        "only a variant shows as another; a field is kept in an annotation";
                    errors.push(
                        shown.span(),
                        Problem::MalformedMarker,
                        message,
                        format!("write `hub_only({name})`"),
                    );
                }
                _ => {}
            }
        }
    }
}

fn place_of(key: Key) -> &'static str {
    match key {
        Key::Hub => "it goes on the type",
        Key::HubOnly => "it goes on the struct, the enum or the variant whose counterpart has more",
        Key::Rename => "it goes on a variant, or on a named field that is on the wire",
        Key::SpokeOnly => {
            "it goes on a named field; for a variant that the hub lacks, write `rename = ShownAs`"
        }
        _ => "it goes on a field that is on the wire",
    }
}
