//! Decides each field's presence, from its markers and its serde keys.
//!
//! The serde impls and the shape are all emitted from this one decision, so they can't disagree.

use crdsmith_rules::markers::Key;
use crdsmith_rules::presence::{Absent, Presence, Written};
use syn::ExprPath;

use crate::model::{Field, Item, Marker, Markers, SerdeDefault, spelled_as};

/// Where the value of an absent field comes from.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    /// Its type's `Default`, by `optional` or `#[serde(default)]`.
    Type,
    /// The `default` marker.
    Marker(&'a Marker),
    /// `#[serde(default = "function")]`.
    Function(&'a ExprPath),
    /// Its value in the struct's own default.
    Container(&'a SerdeDefault),
}

/// What a field declares. Its type may yet give its absence a meaning, as an `Option` does.
pub fn of<'a>(item: &'a Item, field: &'a Field) -> Presence<Source<'a>> {
    let absent = absent(item, field);
    Presence {
        absent,
        is_marked_required: field.markers.has(Key::Required),
        written: written(item, field, absent),
        null_is_absent: null_is_absent(field),
    }
}

/// The source of the value, if the field declares one.
pub fn source<'a>(item: &'a Item, field: &'a Field) -> Option<Source<'a>> {
    match absent(item, field) {
        Absent::Implied(source) | Absent::Defaulted(source) => Some(source),
        _ => None,
    }
}

fn absent<'a>(item: &'a Item, field: &'a Field) -> Absent<Source<'a>> {
    if let Some(marker) = field.markers.find(Key::Default) {
        return Absent::Defaulted(Source::Marker(marker));
    }
    if let Some(default) = &field.serde.default {
        return match &default.function {
            // Only serde's `with` can write the value, so it can't go in the schema.
            Some(function) if field.serde.opaque.is_some() => {
                Absent::Implied(Source::Function(function))
            }
            Some(function) => Absent::Defaulted(Source::Function(function)),
            None => Absent::Implied(Source::Type),
        };
    }
    if field.markers.has(Key::Optional) || item.is_metadata(field) {
        return Absent::Implied(Source::Type);
    }
    if let Some(container) = &item.serde.default
        && field.serde.flatten.is_none()
    {
        return Absent::Implied(Source::Container(container));
    }
    if is_hidden_option(field) {
        return Absent::Implied(Source::Type);
    }
    Absent::Invalid
}

fn written(item: &Item, field: &Field, absent: Absent<Source<'_>>) -> Written {
    let is_required = field.markers.has(Key::Required);
    let is_flattened = field.serde.flatten.is_some();
    // Leaving such a `None` out would mean something else.
    let writes_null =
        field.markers.has(Key::Nullable) && (is_required || field.markers.has(Key::Default));
    let must_be_written = item.is_metadata(field) || writes_null;

    // On a required field it is recorded even so, for the const check to refuse.
    if field.serde.skip_serializing_if.is_some() && (!must_be_written || is_required) {
        return Written::UnlessSkipped;
    }
    match absent {
        _ if must_be_written || is_flattened => Written::Always,
        _ if is_hidden_option(field) => Written::UnlessNone,
        Absent::Implied(Source::Type | Source::Container(_)) if !is_required => {
            Written::UnlessImplied
        }
        _ if field.serde.opaque.is_some() => Written::Always,
        _ => Written::UnlessNone,
    }
}

fn null_is_absent(field: &Field) -> bool {
    let serde_default = field.serde.default.as_ref();
    let has_bare_serde_default = serde_default.is_some_and(|default| default.function.is_none());
    let is_optional = field.markers.has(Key::Optional) || has_bare_serde_default;
    is_optional
        && field.markers.has(Key::Nullable)
        && !field.markers.has(Key::Default)
        && field.serde.opaque.is_none()
}

/// serde's `with` hides an `Option` from the usual handling of absent fields and of `None`.
fn is_hidden_option(field: &Field) -> bool {
    field.serde.opaque.is_some() && spelled_as(&field.ty, "Option")
}
