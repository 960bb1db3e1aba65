//! Decides each field's presence, from its markers and its serde keys.
//!
//! The serde impls and the shape are all emitted from this one decision, so they can't disagree.

use crdsmith_rules::markers::Key;
use crdsmith_rules::presence::{Absent, Presence, Written};
use quote::quote;
use syn::ExprPath;

use crate::model::{Field, Item, Marker, Markers, SerdeDefault};
use crate::syntax::{mentions, spelled_as, spelled_as_option};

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
    if item.is_in_dialect() {
        return as_serde_has_it(field, absent);
    }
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

/// The source that serde's own keys give the field, if any.
pub fn serde_source<'a>(item: &'a Item, field: &'a Field) -> Option<Source<'a>> {
    if field.is_flattened() {
        return None;
    }
    match &field.serde.default {
        Some(default) => Some(
            default
                .function
                .as_ref()
                .map_or(Source::Type, Source::Function),
        ),
        None => item.serde.default.as_ref().map(Source::Container),
    }
}

/// In kube-derive's dialect, only `skip_serializing_if` leaves a field out.
fn as_serde_has_it<'a>(field: &Field, absent: Absent<Source<'a>>) -> Presence<Source<'a>> {
    Presence {
        absent,
        is_marked_required: field.markers.has(Key::Required),
        written: match field.serde.skip_serializing_if {
            Some(_) => Written::UnlessSkipped,
            None => Written::Always,
        },
        null_is_absent: false,
    }
}

/// Whether the source's value is written, and so is in the schema, may show only when it is run.
fn absent_in_dialect<'a>(item: &Item, field: &Field, source: Source<'a>) -> Absent<Source<'a>> {
    if field.serde.skip_serializing_if.is_none() && may_reach_the_schema(item, field, source) {
        Absent::Defaulted(source)
    } else {
        Absent::Implied(source)
    }
}

/// schemars puts each of serde's defaults in the schema, unless it is `None`, another takes its
/// place, or no bound of the item's says that it can be written.
pub fn may_reach_the_schema(item: &Item, field: &Field, source: Source<'_>) -> bool {
    let is_none = matches!(source, Source::Type) && spelled_as_option(&field.ty);
    let generics = &item.input.generics;
    let clause = &generics.where_clause;
    let is_bound = || mentions(quote!(#generics #clause), &|name| name == "Serialize");
    let can_be_written = !item.is_generic_in(&field.ty) || is_bound();
    can_be_written && !is_none && !field.markers.has(Key::SchemaDefault)
}

fn absent<'a>(item: &'a Item, field: &'a Field) -> Absent<Source<'a>> {
    if let Some(marker) = field.markers.find(Key::Default) {
        return Absent::Defaulted(Source::Marker(marker));
    }
    if item.is_in_dialect()
        && let Some(source) = serde_source(item, field)
    {
        return absent_in_dialect(item, field, source);
    }
    if let Some(default) = &field.serde.default {
        return match &default.function {
            // Only serde's `with` can write the value, so it can't go in the schema.
            Some(function) if field.is_opaque() => Absent::Implied(Source::Function(function)),
            Some(function) => Absent::Defaulted(Source::Function(function)),
            None => Absent::Implied(Source::Type),
        };
    }
    if field.markers.has(Key::Optional) || item.is_metadata(field) {
        return Absent::Implied(Source::Type);
    }
    if let Some(container) = &item.serde.default
        && !field.is_flattened()
    {
        return Absent::Implied(Source::Container(container));
    }
    if is_hidden_option(field) && !item.is_in_dialect() {
        return Absent::Implied(Source::Type);
    }
    Absent::Invalid
}

fn written(item: &Item, field: &Field, absent: Absent<Source<'_>>) -> Written {
    let is_required = field.markers.has(Key::Required);
    // Leaving such a `None` out would mean something else.
    let writes_null =
        field.markers.has(Key::Nullable) && (is_required || field.markers.has(Key::Default));
    let must_be_written = item.is_metadata(field) || writes_null;

    // `skip_serializing_if` yields to that, except on a required field. There it is a mistake,
    // which the `const` check can report only if the shape shows it.
    let overrides_skipping = must_be_written && !is_required;
    if field.serde.skip_serializing_if.is_some() && !overrides_skipping {
        return Written::UnlessSkipped;
    }
    if must_be_written || field.is_flattened() {
        return Written::Always;
    }
    if is_hidden_option(field) {
        return Written::UnlessNone;
    }
    let implies_a_value = matches!(absent, Absent::Implied(Source::Type | Source::Container(_)));
    if implies_a_value && !is_required {
        return Written::UnlessImplied;
    }
    if field.is_opaque() {
        return Written::Always;
    }
    Written::UnlessNone
}

fn null_is_absent(field: &Field) -> bool {
    let serde_default = field.serde.default.as_ref();
    let has_bare_serde_default = serde_default.is_some_and(|default| default.function.is_none());
    let is_optional = field.markers.has(Key::Optional) || has_bare_serde_default;
    is_optional
        && field.markers.has(Key::Nullable)
        && !field.markers.has(Key::Default)
        && !field.is_opaque()
}

/// serde's `with` hides an `Option` from the usual handling of absent fields and of `None`.
fn is_hidden_option(field: &Field) -> bool {
    field.is_opaque() && spelled_as(&field.ty, "Option")
}

#[cfg(test)]
mod tests {
    use proc_macro2::TokenStream;

    use super::*;
    use crate::errors::Errors;
    use crate::parse;

    /// The presence of a struct's only field, without its value.
    fn declared(field: TokenStream) -> Presence<()> {
        let input = syn::parse_quote!(struct Spec { #field });
        let item = parse::item(TokenStream::new(), input, &mut Errors::default());
        let field = item.fields().next().unwrap();
        Presence::unpack(of(&item, field).pack())
    }

    #[test]
    fn a_bare_field_leaves_it_to_its_type() {
        assert_eq!(declared(quote!(a: Option<u8>)), Presence::REQUIRED);
    }

    #[test]
    fn an_optional_field_omits_its_zero_unless_it_is_required() {
        let optional = declared(quote!(#[cr(optional)] a: u8));
        assert_eq!(optional.absent, Absent::Implied(()));
        assert_eq!(optional.written, Written::UnlessImplied);

        let required = declared(quote!(#[cr(required)] #[serde(default)] a: u8));
        assert!(required.is_required());
        assert_eq!(required.written, Written::UnlessNone);
    }

    #[test]
    fn a_null_is_written_where_absence_would_mean_the_default() {
        let defaulted = declared(quote!(#[cr(nullable, default = 1)] a: Option<u8>));
        assert_eq!(defaulted.absent, Absent::Defaulted(()));
        assert_eq!(defaulted.written, Written::Always);
        assert!(!defaulted.null_is_absent);
        assert!(declared(quote!(#[cr(nullable, optional)] a: u8)).null_is_absent);
    }

    #[test]
    fn skipping_yields_to_a_null_unless_the_field_is_required() {
        let written = |markers: TokenStream| {
            let skipping = quote!(#[serde(skip_serializing_if = "Option::is_none")]);
            declared(quote!(#[cr(#markers)] #skipping a: Option<u8>)).written
        };
        assert_eq!(written(quote!(nullable)), Written::UnlessSkipped);
        assert_eq!(written(quote!(nullable, default = 1)), Written::Always);
        assert_eq!(written(quote!(nullable, required)), Written::UnlessSkipped);
    }

    #[test]
    fn a_default_function_reaches_the_schema_unless_with_hides_it() {
        let seen = declared(quote!(#[serde(default = "f")] a: u8));
        assert_eq!(seen.absent, Absent::Defaulted(()));

        let hidden = declared(quote!(#[serde(default = "f", with = "m")] a: u8));
        assert_eq!(hidden.absent, Absent::Implied(()));
        assert_eq!(hidden.written, Written::Always);
    }

    #[test]
    fn an_option_behind_with_is_still_optional() {
        let hidden = declared(quote!(#[serde(with = "m")] a: Option<u8>));
        assert_eq!(hidden.absent, Absent::Implied(()));
        assert_eq!(hidden.written, Written::UnlessNone);
    }
}
