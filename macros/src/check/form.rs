//! Whether a structural schema can describe what serde makes of the item.

use crdsmith_rules::Problem;
use proc_macro2::Span;
use quote::ToTokens;

use crate::emit::is_cut;
use crate::errors::Errors;
use crate::model::{Data, Fields, Item, Style, Variant};
use crate::parse::mentions;

pub fn check(item: &Item, errors: &mut Errors) {
    if let Some(parameter) = item.input.generics.lifetimes().next() {
        let (message, help) = (
            "a custom resource owns its data, so it can't borrow",
            "use owned types, such as `String`",
        );
        errors.push(
            parameter.lifetime.ident.span(),
            Problem::UnsupportedType,
            message,
            help,
        );
    }
    if item.replaces_schema() {
        return;
    }
    if let (Some(key), false) = (&item.serde.opaque, item.failed) {
        let message = format!(
            "with serde's `{key}`, the wire form is another type's, which crdsmith can't see"
        );
        errors.push(
            key.span(),
            Problem::MissingMarker,
            message,
            "add `#[cr(schema_as = ThatType)]`",
        );
    }
    match &item.data {
        Data::Struct(fields) => structure(item, fields, errors),
        Data::Enum(variants) => enumeration(item, variants, errors),
    }
    for fields in item.field_lists() {
        distinct(
            fields
                .on_wire()
                .filter(|field| fields.style == Style::Named && field.serde.flatten.is_none())
                .map(|field| (field.name(), field.wire.as_str(), field.wire_span)),
            errors,
        );
        // A generic type has no `static` to break the cycle with, so rustc would report it first, and at length.
        let is_itself = |name: &proc_macro2::Ident| name == item.ident();
        for field in fields
            .on_wire()
            .filter(|field| item.is_generic() && !is_cut(&field.markers))
        {
            if mentions(field.ty.to_token_stream(), &is_itself) {
                let message = format!(
                    "`{}` contains itself, and a CRD's schema can't be recursive",
                    item.name()
                );
                let help = "cut the cycle with `schemaless, preserve_unknown_fields`, in `items(..)` for a list";
                errors.push(field.span, Problem::RecursiveType, message, help);
            }
        }
        if let (Some(span), Some(_)) = (
            fields.on_wire().find_map(|field| field.serde.flatten),
            item.serde.deny_unknown_fields,
        ) {
            let message = "serde's `flatten` doesn't work with `deny_unknown_fields`";
            errors.push(
                span,
                Problem::ConflictingMarkers,
                message,
                "remove `deny_unknown_fields`: the server prunes them",
            );
        }
    }
}

fn structure(item: &Item, fields: &Fields, errors: &mut Errors) {
    let (serde, name) = (&item.serde, item.name());
    let for_enums = [
        serde.tag.as_ref().map(syn::LitStr::span),
        serde.content.as_ref().map(syn::LitStr::span),
        serde.untagged,
    ];
    for span in for_enums
        .into_iter()
        .flatten()
        .chain(serde.rename_all_fields.map(|_| item.ident().span()))
    {
        let message = "`tag`, `content`, `untagged` and `rename_all_fields` are for enums";
        errors.push(span, Problem::SerdeKey, message, "remove it");
    }
    match (fields.style, serde.transparent, fields.on_wire().count()) {
        (Style::Unit, ..) => {
            let message = format!("`{name}` is null on the wire, which the server drops");
            errors.push(
                item.ident().span(),
                Problem::UnsupportedType,
                message,
                format!("write `struct {name} {{}}`"),
            );
        }
        (_, _, 1) | (Style::Named, None, _) => {}
        (Style::Tuple, None, _) => tuple(item.ident().span(), &name, errors),
        (_, Some(span), _) => errors.push(
            span,
            Problem::SerdeKey,
            "`transparent` needs exactly one field",
            "",
        ),
    }
}

fn tuple(span: Span, name: &str, errors: &mut Errors) {
    let message = format!("`{name}` is a tuple on the wire, which a CRD's schema can't describe");
    errors.push(
        span,
        Problem::UnsupportedType,
        message,
        format!("name its fields: `{name} {{ .. }}`"),
    );
}

fn enumeration(item: &Item, variants: &[Variant], errors: &mut Errors) {
    let serde = &item.serde;
    let variants: Vec<&Variant> = variants
        .iter()
        .filter(|variant| variant.serde.skip.is_none())
        .collect();
    let mut key = |span, message: &str| errors.push(span, Problem::SerdeKey, message, "");
    match (&serde.tag, &serde.content, serde.untagged) {
        (Some(_), _, Some(span)) => key(span, "an enum can't have a `tag` and be `untagged`"),
        (None, Some(content), _) => key(content.span(), "`content` needs a `tag`"),
        (Some(tag), Some(content), _) if tag.value() == content.value() => {
            key(content.span(), "`tag` and `content` need different names");
        }
        _ => {}
    }
    for span in serde
        .transparent
        .into_iter()
        .chain(serde.default.as_ref().map(|default| default.span))
    {
        key(span, "serde's `transparent` and `default` are for structs");
    }
    if variants.is_empty() {
        errors.push(
            item.ident().span(),
            Problem::UnsupportedType,
            "an enum with no variants has no values",
            "add one",
        );
    }
    if serde.untagged.is_none() {
        distinct(
            variants.iter().map(|variant| {
                (
                    variant.ident.to_string(),
                    variant.wire.as_str(),
                    variant.wire_span,
                )
            }),
            errors,
        );
    }
    let with_data = variants
        .iter()
        .find(|variant| variant.fields.style != Style::Unit);
    for variant in &variants {
        let (name, span) = (&variant.ident, variant.ident.span());
        match (variant.fields.style, &serde.tag, serde.untagged, with_data) {
            (Style::Tuple, ..)
                if variant.fields.list.len() != 1 || variant.fields.on_wire().count() != 1 =>
            {
                tuple(span, &name.to_string(), errors);
            }
            (Style::Unit, _, Some(_), _) => {
                let message =
                    format!("untagged, `{name}` is null on the wire, which the server drops");
                errors.push(
                    span,
                    Problem::VariantConflict,
                    message,
                    "remove it and make the field an `Option`, or add a tag",
                );
            }
            (Style::Unit, None, _, Some(other)) => {
                let message = format!(
                    "`{name}` is a string on the wire and `{}` an object, and a schema has one type",
                    other.ident
                );
                let help = format!(
                    "write `{name} {{}}`, or add a tag: `#[serde(tag = \"type\", content = \"value\")]`"
                );
                errors.push(span, Problem::VariantConflict, message, help);
            }
            (Style::Named, Some(tag), ..) if serde.content.is_none() => {
                for field in variant
                    .fields
                    .on_wire()
                    .filter(|field| field.wire == tag.value() && field.serde.flatten.is_none())
                {
                    let message = format!(
                        "`{}` is the enum's tag, and a field of `{name}` too",
                        field.wire
                    );
                    errors.push(
                        field.wire_span,
                        Problem::WireNameClash,
                        message,
                        "rename one of them",
                    );
                }
            }
            _ => {}
        }
    }
}

/// Each is a Rust name, its wire name, and where that comes from.
fn distinct<'a>(names: impl Iterator<Item = (String, &'a str, Span)>, errors: &mut Errors) {
    let mut seen = std::collections::HashMap::new();
    for (rust, wire, span) in names {
        if let Some(earlier) = seen.insert(wire, rust.clone()) {
            let message = format!("`{rust}` and `{earlier}` are both `{wire}` on the wire");
            errors.push(
                span,
                Problem::WireNameClash,
                message,
                "rename one, in Rust or with `#[serde(rename = \"..\")]`",
            );
        }
    }
}
