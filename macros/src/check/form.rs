//! Whether a structural schema can describe what serde makes of the item.
//!
//! Such a schema has one type at each point, and no tuples or references. An item that fails here
//! gets no shape.

use crdsmith_rules::{Finding, Problem};
use proc_macro2::Span;
use quote::ToTokens;
use syn::{LitStr, Type, TypeReference};

use super::enums;
use super::wire_names::WireNames;
use crate::errors::Errors;
use crate::lean;
use crate::model::{Data, Fields, Item, Markers, Style};
use crate::syntax::{names_unqualified, spelled_as, type_arguments};

/// Checks the item's generics, its serde keys and the layout of its members.
pub fn check(item: &Item, errors: &mut Errors) {
    if let Some(parameter) = item.input.generics.lifetimes().next() {
        errors.push(borrows(parameter.lifetime.ident.span()));
    }
    refuse_references(item, errors);
    if item.replaces_schema() {
        return;
    }
    if let Some(key) = &item.serde.opaque
        && !item.has_failed
    {
        let message = format!(
            "with serde's `{key}`, the wire form is another type's, which crdsmith can't see"
        );
        errors.push(Finding::new(
            Problem::MissingMarker,
            key.span(),
            message,
            "add `#[cr(schema_as = ThatType)]`",
        ));
    }
    match &item.data {
        Data::Struct(fields) => {
            refuse_enum_keys(item, errors);
            check_struct_style(item, fields, errors);
        }
        Data::Enum(_) => enums::check(item, errors),
    }
    for fields in item.field_lists() {
        check_wire_names(fields, errors);
        refuse_generic_recursion(item, fields, errors);
        check_flatten(item, fields, errors);
    }
}

/// serde's derives can borrow a `&'static str`, and the lean impls can't. Without a lifetime it is
/// rustc's own error.
fn refuse_references(item: &Item, errors: &mut Errors) {
    for field in item.fields().filter(|field| !field.is_skipped()) {
        if let Some(reference) = reference_in(&field.ty)
            && reference.lifetime.is_some()
            && lean::plain_fields(item).is_some()
            && item.supplies("Deserialize")
        {
            errors.push(borrows(reference.and_token.span));
        }
    }
}

/// The reference that a type is, or that it holds in an `Option` or a `Vec`.
fn reference_in(ty: &Type) -> Option<&TypeReference> {
    if let Type::Reference(reference) = ty {
        return Some(reference);
    }
    let reference = type_arguments(ty).find_map(reference_in)?;
    (spelled_as(ty, "Option") || spelled_as(ty, "Vec")).then_some(reference)
}

fn borrows(span: Span) -> Finding<Span> {
    Finding::new(
        Problem::UnsupportedType,
        span,
        "a custom resource owns its data, so it can't borrow",
        "use owned types, such as `String`",
    )
}

fn refuse_enum_keys(item: &Item, errors: &mut Errors) {
    let serde = &item.serde;
    let spans = [
        serde.tag.as_ref().map(LitStr::span),
        serde.content.as_ref().map(LitStr::span),
        serde.untagged,
        serde.rename_all_fields.map(|_| item.ident().span()),
    ];
    for span in spans.into_iter().flatten() {
        let message = "`tag`, `content`, `untagged` and `rename_all_fields` are for enums";
        errors.push(Finding::new(Problem::SerdeKey, span, message, "remove it"));
    }
}

fn check_struct_style(item: &Item, fields: &Fields, errors: &mut Errors) {
    let name = item.name();
    if fields.style == Style::Unit {
        errors.push(Finding::new(
            Problem::UnsupportedType,
            item.ident().span(),
            format!("`{name}` is null on the wire, which the server drops"),
            format!("write `struct {name} {{}}`"),
        ));
        return;
    }
    if fields.on_wire().count() == 1 {
        return;
    }
    if let Some(span) = item.serde.transparent {
        let message = "`transparent` needs exactly one field";
        errors.push(Finding::new(Problem::SerdeKey, span, message, ""));
    } else if fields.style == Style::Tuple {
        errors.push(enums::tuple_on_the_wire(item.ident().span(), &name));
    }
}

fn check_wire_names(fields: &Fields, errors: &mut Errors) {
    if fields.style != Style::Named {
        return;
    }
    let mut names = WireNames::default();
    for field in fields.properties() {
        names.claim(field.name(), &field.wire, field.wire_span, errors);
    }
}

/// A generic type has no `static` to break the cycle with, so rustc would report it first, and at
/// length. A cycle through a path such as `crate::Tree` is left to rustc, as that may be a namesake.
fn refuse_generic_recursion(item: &Item, fields: &Fields, errors: &mut Errors) {
    if !item.is_generic() {
        return;
    }
    for field in fields.on_wire() {
        let names_the_item = names_unqualified(field.ty.to_token_stream(), item.ident());
        if names_the_item && field.markers.cut().is_none() {
            let name = item.name();
            let help = "cut the cycle with `schemaless, preserve_unknown_fields`, \
                        in `items(..)` for a list";
            errors.push(Finding::new(
                Problem::RecursiveType,
                field.span,
                format!("`{name}` contains itself, and a CRD's schema can't be recursive"),
                help,
            ));
        }
    }
}

fn check_flatten(item: &Item, fields: &Fields, errors: &mut Errors) {
    if item.serde.deny_unknown_fields.is_some()
        && let Some(span) = fields.on_wire().find_map(|field| field.serde.flatten)
    {
        errors.push(Finding::new(
            Problem::ConflictingMarkers,
            span,
            "serde's `flatten` doesn't work with `deny_unknown_fields`",
            "remove `deny_unknown_fields`: the server prunes them",
        ));
    }
}
