//! The parts of `convert(..)`, against their position.
//!
//! The marker table lets `convert(..)` stand anywhere with any part. Which parts make sense depends
//! on the form of the type, the variant or the field, and is decided here.

use crdsmith_rules::markers::Key;
use crdsmith_rules::{Finding, Problem};
use syn::Member;

use crate::check::list::misplaced_with;
use crate::errors::Errors;
use crate::model::{Field, Item, Marker, Markers, Name, Style, Variant};

/// What the names in `hub_only(..)` are.
#[derive(Clone, Copy, PartialEq, Eq)]
enum HubOnly {
    Fields,
    Variants,
}

pub(super) fn check(item: &Item, errors: &mut Errors) {
    let hub_only = if item.is_enum() {
        HubOnly::Variants
    } else {
        HubOnly::Fields
    };
    check_parts(&item.markers, admitted_on_type(item), hub_only, errors);
    for variant in item.variants() {
        let admitted = admitted_on_variant(item, variant);
        check_parts(&variant.markers, admitted, HubOnly::Fields, errors);
        if let Some(name) = variant.markers.name_in_hub() {
            refuse_path(name, errors);
        }
    }
    for field in item.fields() {
        let admitted = admitted_on_field(item, field);
        check_parts(&field.markers, admitted, HubOnly::Fields, errors);
    }
}

fn admitted_on_type(item: &Item) -> &'static [Key] {
    if item.replaces_schema() {
        &[Key::Hub]
    } else if item.is_enum() || item.is_root() {
        &[Key::Hub, Key::HubOnly]
    } else if item.object_fields().is_some() {
        &[Key::Hub, Key::HubOnly, Key::Within, Key::Elsewhere]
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
        return &[Key::With, Key::Fallback, Key::Widen, Key::KeyedBy];
    }
    &[
        Key::Rename,
        Key::SpokeOnly,
        Key::With,
        Key::Within,
        Key::Widen,
        Key::FirstOf,
        Key::KeyedBy,
        Key::MapKey,
        Key::Or,
        Key::SpokeFields,
        Key::HubFields,
        Key::Fallback,
    ]
}

fn check_parts(markers: &[Marker], admitted: &[Key], hub_only: HubOnly, errors: &mut Errors) {
    let mut seen = Vec::new();
    for part in markers.convert() {
        if !admitted.contains(&part.key) {
            errors.push(misplaced_with(part, where_it_goes(part.key)));
        } else if matches!(part.key, Key::HubOnly | Key::Elsewhere | Key::HubFields) {
            for name in part.paths() {
                let text = name.text();
                if seen.contains(&text) {
                    errors.push(Finding::new(
                        Problem::DuplicateMarker,
                        name.ident.span(),
                        format!("`{text}` is named twice"),
                        "remove one",
                    ));
                }
                seen.push(text);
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
        Key::Elsewhere => "it goes on a struct that is no root",
        Key::Within => "it goes on a struct that is no root, or on a named field",
        Key::With | Key::Fallback | Key::Widen | Key::KeyedBy => {
            "it goes on a field that is on the wire"
        }
        _ => "it goes on a named field that is on the wire",
    }
}

/// A variant of the hub's must show as one of ours, and a field can't.
fn check_shown_as(name: &Name, hub_only: HubOnly, errors: &mut Errors) {
    let ident = &name.ident;
    if hub_only == HubOnly::Variants {
        refuse_path(name, errors);
    }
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

/// Only a field is inside another.
fn refuse_path(name: &Name, errors: &mut Errors) {
    if let Some(parent) = name.parents.first() {
        errors.push(Finding::new(
            Problem::MalformedMarker,
            parent.span(),
            "a variant is named without a path",
            format!("write `{}`", name.ident),
        ));
    }
}
