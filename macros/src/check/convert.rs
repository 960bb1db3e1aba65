//! The parts of `convert(..)`, against their position and each other.
//!
//! The marker table lets `convert(..)` stand anywhere with any part. Which parts make sense depends
//! on the form of the type, the variant or the field, and is decided here.

use crdsmith_rules::markers::Key;
use crdsmith_rules::{Finding, Problem};
use syn::{Member, Type};

use crate::errors::Errors;
use crate::model::{Field, Item, Marker, Markers, Name, Style, Value, Variant};
use crate::syntax::first_span;

/// What the names in `hub_only(..)` are.
#[derive(Clone, Copy, PartialEq, Eq)]
enum HubOnly {
    Fields,
    Variants,
}

/// Checks every `convert(..)` in the item.
pub fn check(item: &Item, errors: &mut Errors) {
    let hub_only = if item.is_enum() {
        HubOnly::Variants
    } else {
        HubOnly::Fields
    };
    check_parts(&item.markers, admitted_on_type(item), hub_only, errors);
    for variant in item.variants() {
        let admitted = admitted_on_variant(item, variant);
        check_parts(&variant.markers, admitted, HubOnly::Fields, errors);
    }
    for field in item.fields() {
        let admitted = admitted_on_field(item, field);
        check_parts(&field.markers, admitted, HubOnly::Fields, errors);
        refuse_conflicts(field, errors);
    }
    check_hub(item, errors);
}

fn admitted_on_type(item: &Item) -> &'static [Key] {
    let has_members = item.is_enum() || item.object_fields().is_some();
    if has_members && !item.replaces_schema() {
        &[Key::Hub, Key::HubOnly]
    } else {
        &[Key::Hub]
    }
}

fn admitted_on_variant(item: &Item, variant: &Variant) -> &'static [Key] {
    if variant.is_skipped() || item.replaces_schema() {
        return &[];
    }
    match variant.fields.style {
        Style::Tuple => &[Key::Rename],
        Style::Named | Style::Unit => &[Key::Rename, Key::HubOnly],
    }
}

fn admitted_on_field(item: &Item, field: &Field) -> &'static [Key] {
    if field.is_skipped() || item.replaces_schema() || item.is_metadata(field) {
        return &[];
    }
    if item.newtype().is_some() || matches!(field.member, Member::Unnamed(_)) {
        return &[Key::With];
    }
    &[Key::Rename, Key::SpokeOnly, Key::With]
}

fn check_parts(markers: &[Marker], admitted: &[Key], hub_only: HubOnly, errors: &mut Errors) {
    let mut seen = Vec::new();
    for part in markers.convert() {
        if !admitted.contains(&part.key) {
            errors.push(Finding::new(
                Problem::MisplacedMarker,
                part.name_span,
                format!("`{}` can't stand here", part.key.name()),
                where_it_goes(part.key),
            ));
        } else if part.key == Key::HubOnly
            && let Value::Names(names) = &part.value
        {
            for name in names {
                if seen.contains(&&name.ident) {
                    errors.push(Finding::new(
                        Problem::DuplicateMarker,
                        name.ident.span(),
                        format!("`{}` is named twice", name.ident),
                        "remove one",
                    ));
                }
                seen.push(&name.ident);
                check_shown_as(name, hub_only, errors);
            }
        }
    }
}

fn where_it_goes(key: Key) -> &'static str {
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

/// A variant of the hub's must show as one of ours, and a field can't.
fn check_shown_as(name: &Name, hub_only: HubOnly, errors: &mut Errors) {
    let ident = &name.ident;
    match &name.shown_as {
        None if hub_only == HubOnly::Variants => errors.push(Finding::new(
            Problem::MalformedMarker,
            ident.span(),
            format!("`{ident}` needs a variant to show as in this version"),
            format!("write `{ident} = Other`"),
        )),
        Some(shown_as) if hub_only == HubOnly::Fields => errors.push(Finding::new(
            Problem::MalformedMarker,
            shown_as.span(),
            "only a variant shows as another; a field is kept in an annotation",
            format!("write `hub_only({ident})`"),
        )),
        _ => {}
    }
}

fn refuse_conflicts(field: &Field, errors: &mut Errors) {
    let parts = field.markers.convert();
    let with = parts.find(Key::With);
    if parts.has(Key::SpokeOnly)
        && let Some(other) = parts.find(Key::Rename).or(with)
    {
        let name = other.key.name();
        let message =
            format!("`{name}` is for a field that the hub has, and `spoke_only` says it lacks it");
        errors.push(Finding::new(
            Problem::ConflictingMarkers,
            other.name_span,
            message,
            "remove one of them",
        ));
    } else if let Some(with) = with
        && let Some(key) = &field.serde.opaque
    {
        let message = format!(
            "`with` reads and writes the field by its type, so it would bypass serde's `{key}`"
        );
        errors.push(Finding::new(
            Problem::ConflictingMarkers,
            with.name_span,
            message,
            "move serde's key into a newtype",
        ));
    }
}

/// An item with any `convert(..)` in it must name its hub.
fn check_hub(item: &Item, errors: &mut Errors) {
    match item.hub() {
        Some(Type::Path(_)) => {}
        Some(other) => errors.push(Finding::new(
            Problem::MalformedMarker,
            first_span(other),
            "`hub` takes a type's name",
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
