//! An enum's tagging, and whether its variants fit one schema under it.

use crdsmith_rules::{Finding, Problem};
use proc_macro2::Span;

use super::wire_names::WireNames;
use crate::errors::Errors;
use crate::model::{Item, Style, TypeSerde, Variant};

/// Checks the enum's serde keys, and each variant that is on the wire.
pub fn check(item: &Item, errors: &mut Errors) {
    let serde = &item.serde;
    check_tagging(serde, errors);
    refuse_struct_keys(serde, errors);

    if item.variants_on_wire().next().is_none() {
        errors.push(Finding::new(
            Problem::UnsupportedType,
            item.ident().span(),
            "an enum with no variants has no values",
            "add one",
        ));
    }
    if serde.untagged.is_none() {
        let mut names = WireNames::default();
        for variant in item.variants_on_wire() {
            let rust = variant.ident.to_string();
            names.claim(rust, &variant.wire, variant.wire_span, errors);
        }
    }

    let first_with_data = item
        .variants_on_wire()
        .find(|variant| variant.fields.style != Style::Unit);
    for variant in item.variants_on_wire() {
        match variant.fields.style {
            Style::Unit => check_unit_variant(serde, variant, first_with_data, errors),
            Style::Tuple => check_tuple_variant(variant, errors),
            Style::Named => check_struct_variant(serde, variant, errors),
        }
    }
}

/// A struct or a variant that has several fields and no names for them.
pub fn tuple_on_the_wire(span: Span, name: &str) -> Finding<Span> {
    Finding::new(
        Problem::UnsupportedType,
        span,
        format!("`{name}` is a tuple on the wire, which a CRD's schema can't describe"),
        format!("name its fields: `{name} {{ .. }}`"),
    )
}

fn check_tagging(serde: &TypeSerde, errors: &mut Errors) {
    if serde.tag.is_some()
        && let Some(span) = serde.untagged
    {
        let message = "an enum can't have a `tag` and be `untagged`";
        errors.push(Finding::new(Problem::SerdeKey, span, message, ""));
        return;
    }
    let Some(content) = &serde.content else {
        return;
    };
    let message = match &serde.tag {
        None => "`content` needs a `tag`",
        Some(tag) if tag.value() == content.value() => "`tag` and `content` need different names",
        Some(_) => return,
    };
    errors.push(Finding::new(Problem::SerdeKey, content.span(), message, ""));
}

fn refuse_struct_keys(serde: &TypeSerde, errors: &mut Errors) {
    let default = serde.default.as_ref().map(|default| default.span);
    for span in serde.transparent.into_iter().chain(default) {
        let message = "serde's `transparent` and `default` are for structs";
        errors.push(Finding::new(Problem::SerdeKey, span, message, ""));
    }
}

fn check_unit_variant(
    serde: &TypeSerde,
    variant: &Variant,
    first_with_data: Option<&Variant>,
    errors: &mut Errors,
) {
    let name = &variant.ident;
    if serde.untagged.is_some() {
        errors.push(Finding::new(
            Problem::VariantConflict,
            name.span(),
            format!("untagged, `{name}` is null on the wire, which the server drops"),
            "remove it and make the field an `Option`, or add a tag",
        ));
    } else if serde.tag.is_none()
        && let Some(other) = first_with_data
    {
        let other = &other.ident;
        let message = format!(
            "`{name}` is a string on the wire and `{other}` an object, and a schema has one type"
        );
        let help = format!(
            "write `{name} {{}}`, or add a tag: `#[serde(tag = \"type\", content = \"value\")]`"
        );
        let problem = Problem::VariantConflict;
        errors.push(Finding::new(problem, name.span(), message, help));
    }
}

fn check_tuple_variant(variant: &Variant, errors: &mut Errors) {
    let is_newtype = matches!(variant.fields.list.as_slice(), [only] if !only.is_skipped());
    if !is_newtype {
        let name = &variant.ident;
        errors.push(tuple_on_the_wire(name.span(), &name.to_string()));
    }
}

/// An internal tag is one more field among the variant's own.
fn check_struct_variant(serde: &TypeSerde, variant: &Variant, errors: &mut Errors) {
    let tag = match &serde.tag {
        Some(tag) if serde.content.is_none() => tag.value(),
        _ => return,
    };
    let name = &variant.ident;
    for field in variant.fields.properties() {
        if field.wire == tag {
            errors.push(Finding::new(
                Problem::WireNameClash,
                field.wire_span,
                format!("`{tag}` is the enum's tag, and a field of `{name}` too"),
                "rename one of them",
            ));
        }
    }
}
