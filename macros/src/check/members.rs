//! The markers on a field or a variant, against their position and against serde's keys.

use crdsmith_rules::markers::{Key, Position};
use crdsmith_rules::{Finding, Problem};

use super::list;
use crate::errors::Errors;
use crate::model::{Field, Item, Marker, Markers, MemberSerde, Variant};
use crate::syntax::ends_in;

/// Checks a variant's own attributes, and not those of its fields.
pub fn check_variant(variant: &Variant, errors: &mut Errors) {
    for marker in variant.markers.each(Key::SchemaAs) {
        errors.push(list::misplaced(marker));
    }
    list::check(&variant.markers, false, errors);
    refuse_alias(&variant.serde, errors);
}

/// Checks a field's attributes. If a marker is misplaced, nothing more is said.
pub fn check_field(item: &Item, field: &Field, errors: &mut Errors) {
    errors.allowing(&field.markers, |errors| {
        if errors.fails(|errors| check_positions(item, field, errors)) {
            return;
        }
        list::check(&field.markers, field.has_failed, errors);
        refuse_alias(&field.serde, errors);
        refuse_unseen_wire_form(item, field, errors);
        if let Some(default) = field.markers.find(Key::Default) {
            check_default_against_serde(default, &field.serde, errors);
        }
    });
}

fn check_positions(item: &Item, field: &Field, errors: &mut Errors) {
    for marker in &field.markers {
        if matches!(marker.key, Key::Allow | Key::Convert) {
            continue;
        }
        if let Some(reason) = why_pointless(item, field, marker.key) {
            errors.push(Finding::new(
                Problem::MisplacedMarker,
                marker.name_span,
                format!("`{}` does nothing here: {reason}", marker.key.name()),
                "remove it",
            ));
        } else if marker.key == Key::SchemaDefault && !item.is_in_dialect() {
            errors.push(Finding::new(
                Problem::MisplacedMarker,
                marker.name_span,
                "`schema_default` is for kube-derive's dialect: elsewhere Rust has each default too",
                "write `#[serde(default = \"..\")]` or `#[cr(default)]`",
            ));
        } else if marker.key.spec().position == Position::Metadata && !item.is_metadata(field) {
            errors.push(list::misplaced(marker));
        }
    }
}

/// Why a marker that may stand on fields would be dropped on this one.
fn why_pointless(item: &Item, field: &Field, key: Key) -> Option<&'static str> {
    if field.is_skipped() {
        return Some("the field is skipped, so it is not in the schema");
    }
    if item.replaces_schema() {
        return Some(
            "the type's own `schemaless`, `schema_as` or `schema_with` replaces its fields",
        );
    }

    let is_about_presence = matches!(key, Key::Optional | Key::Required | Key::SchemaDefault);
    let is_for_metadata = key.spec().position == Position::Metadata;
    if item.is_metadata(field) && !is_for_metadata && !is_about_presence {
        return Some(
            "the server lets a schema constrain only `name(..)` and `generate_name(..)` \
             of a root's metadata",
        );
    }
    if field.is_flattened() && (is_about_presence || is_about_the_whole_value(key)) {
        return Some("a flattened field has no property of its own");
    }

    let has_no_name = field.wire.is_empty() && field.serde.rename.is_none();
    let is_content = has_no_name || item.serde.transparent.is_some();
    // A default on a newtype's content is the type's own.
    let needs_absence = is_about_presence || (key == Key::Default && item.newtype().is_none());
    if is_content && needs_absence {
        return Some("this is the whole content of its type or variant, so it can't be absent");
    }
    None
}

/// Whether a marker needs a property to stand on, and can't be merged into the parent object.
fn is_about_the_whole_value(key: Key) -> bool {
    matches!(
        key,
        Key::Default
            | Key::Nullable
            | Key::Immutable
            | Key::Example
            | Key::Title
            | Key::Description
            | Key::EnumValues
    )
}

fn refuse_alias(serde: &MemberSerde, errors: &mut Errors) {
    if let Some(span) = serde.alias {
        let message = "the schema has only the main name, \
                       so the server refuses or drops an alias before serde sees it";
        let help = "remove it; to rename what is in use, add a version";
        errors.push(Finding::new(Problem::SerdeAlias, span, message, help));
    }
}

fn refuse_unseen_wire_form(item: &Item, field: &Field, errors: &mut Errors) {
    let Some(key) = &field.serde.opaque else {
        return;
    };
    // schemars takes the field's own type for the wire form of such a function.
    let is_as_its_type = item.is_in_dialect() && key != "with";
    let is_described = is_as_its_type || field.markers.cut().is_some() || item.replaces_schema();
    if !is_described && !field.has_failed {
        errors.push(Finding::new(
            Problem::MissingMarker,
            key.span(),
            format!("crdsmith can't see what serde's `{key}` puts on the wire"),
            "say so with `#[cr(schema_as = String)]` or another type, or with `schemaless`",
        ));
    }
}

fn check_default_against_serde(marker: &Marker, serde: &MemberSerde, errors: &mut Errors) {
    if let Some(default) = &serde.default
        && default.function.is_some()
    {
        errors.push(Finding::new(
            Problem::ConflictingMarkers,
            default.span,
            "the field has a `default` marker too",
            "keep one: each serves both serde and the schema",
        ));
    }
    if let Some(test) = &serde.skip_serializing_if
        && !ends_in(&test.path, "is_none")
    {
        let message = "the server would put this default in place of each value \
                       that `skip_serializing_if` leaves out";
        errors.push(Finding::new(
            Problem::ConflictingMarkers,
            marker.name_span,
            message,
            "remove `skip_serializing_if`",
        ));
    }
}
