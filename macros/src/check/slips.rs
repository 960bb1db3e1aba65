//! The warnings that one item's source shows: what builds and installs, and is hardly what its
//! author meant.

use crdsmith_rules::markers::Key;
use crdsmith_rules::presence::Written;
use crdsmith_rules::{Finding, Problem};
use syn::ext::IdentExt;

use crate::errors::Errors;
use crate::model::{DocLine, Field, Item, JsonValue, Markers, Value, Variant};
use crate::presence;
use crate::syntax::{ends_in, first_span, last_name};

/// How the markers of Go's generators begin, after their `+`.
const GO_MARKERS: [&str; 11] = [
    "kubebuilder:",
    "k8s:",
    "optional",
    "required",
    "nullable",
    "default=",
    "listType=",
    "listMapKey=",
    "mapType=",
    "structType=",
    "groupName=",
];

/// Checks the item and each of its members, under their own `allow`s.
pub fn check(item: &Item, errors: &mut Errors) {
    markers_in_doc(&item.doc, errors);
    for variant in item.variants_on_wire() {
        errors.allowing(&variant.markers, |errors| {
            markers_in_doc(&variant.doc, errors);
            if item.serde.untagged.is_none() {
                cut_acronym(variant, errors);
            }
            for field in variant.fields.on_wire() {
                check_field(item, field, errors);
            }
        });
    }
    if !item.is_enum() {
        for field in item.fields().filter(|field| !field.is_skipped()) {
            check_field(item, field, errors);
        }
    }
}

fn check_field(item: &Item, field: &Field, errors: &mut Errors) {
    errors.allowing(&field.markers, |errors| {
        markers_in_doc(&field.doc, errors);
        omitting_serde_default(item, field, errors);
        skipped_zero(field, errors);
        underived_default(item, field, errors);
    });
}

/// What stands in a code block is being talked about.
fn markers_in_doc(doc: &[DocLine], errors: &mut Errors) {
    let mut is_in_code = false;
    for attribute in doc {
        let DocLine::Text(text, span) = attribute else {
            continue;
        };
        for line in text.lines().map(str::trim) {
            is_in_code ^= line.starts_with("```");
            if !is_in_code && is_marker(line) {
                let message = format!("`{line}` is only text here, and joins the description");
                let help = "write the marker in `#[cr(..)]`, outside the comment";
                let problem = Problem::KubebuilderComment;
                errors.push(Finding::new(problem, *span, message, help));
            }
        }
    }
}

fn is_marker(line: &str) -> bool {
    let uncommented = line.trim_start_matches(['/', ' ']);
    match uncommented.strip_prefix('+') {
        Some(name) => GO_MARKERS.iter().any(|start| name.starts_with(start)),
        None => uncommented.starts_with("#[cr(") && uncommented.ends_with(")]"),
    }
}

/// serde's `rename_all` takes each capital for the start of a word.
fn cut_acronym(variant: &Variant, errors: &mut Errors) {
    let name = variant.ident.unraw().to_string();
    let wire = &variant.wire;
    if variant.serde.rename.is_some() || *wire == name {
        return;
    }
    let is_cut_into_words = wire.len() > name.len();
    let is_camel_case = wire.get(1..) == name.get(1..) && *wire != name.to_uppercase();
    let mut starts = name.char_indices().map(|(offset, _)| &name[offset..]);
    let is_cut = if is_cut_into_words {
        starts.any(begins_with_acronym)
    } else {
        is_camel_case && begins_with_acronym(&name)
    };
    if is_cut {
        errors.push(Finding::new(
            Problem::AcronymName,
            variant.ident.span(),
            format!("`{name}` is `{wire}` on the wire"),
            "spell the acronym as a word, or name it with `#[serde(rename = \"..\")]`",
        ));
    }
}

/// The capital of `XRay` begins a word, but that of `IPv4` does not.
fn begins_with_acronym(name: &str) -> bool {
    match name.as_bytes() {
        [b'I', b'P', b'v', ..] => true,
        [b'A'..=b'Z', b'A'..=b'Z', b'a'..=b'z', ..] => false,
        [b'A'..=b'Z', b'A'..=b'Z', ..] => true,
        _ => false,
    }
}

fn omitting_serde_default(item: &Item, field: &Field, errors: &mut Errors) {
    let Some(default) = &field.serde.default else {
        return;
    };
    let is_omitted = presence::of(item, field).written == Written::UnlessImplied;
    let is_meant = field.markers.has(Key::Optional);
    if is_omitted && !is_meant && item.supplies("Serialize") {
        let name = field.name();
        let warning = Finding::new(
            Problem::SerdeDefault,
            default.span,
            format!(
                "unlike serde, crdsmith leaves `{name}` out when it has its `Default`, \
                 so a merge patch can't reset it"
            ),
            "write `#[cr(default)]` to have it always written, \
             or `#[cr(optional)]` to keep leaving it out",
        );
        errors.push(warning.against(field.span, ""));
    }
}

/// Only std's tests for an empty value are known to hold for something else than the default.
fn skipped_zero(field: &Field, errors: &mut Errors) {
    let serde = &field.serde;
    let Some((default, test)) = serde
        .default_function()
        .zip(serde.skip_serializing_if.as_ref())
    else {
        return;
    };
    let skips_zero = ["is_empty", "not"]
        .iter()
        .any(|name| ends_in(&test.path, name));
    let name = last_name(&default.path)
        .map(ToString::to_string)
        .unwrap_or_default();
    let first_word = name.split('_').next().unwrap_or_default();
    let gives_zero =
        matches!(name.as_str(), "new" | "default") || matches!(first_word, "empty" | "no");
    if skips_zero && !gives_zero {
        errors.push(Finding::new(
            Problem::DefaultMismatch,
            first_span(test),
            "each value that this leaves out reads back as the field's default",
            "remove `skip_serializing_if`",
        ));
    }
}

/// A derived `Default` has no bound by which to decode a generic field's marker.
fn underived_default(item: &Item, field: &Field, errors: &mut Errors) {
    let Some(marker) = field.markers.find(Key::Default) else {
        return;
    };
    let is_empty = match &marker.value {
        Value::Json(json) => match &json.value {
            JsonValue::List(items) => items.is_empty(),
            JsonValue::Map(entries) => entries.is_empty(),
            _ => false,
        },
        _ => marker.is_bare(),
    };
    if !is_empty
        && item.is_generic_in(&field.ty)
        && item.derived_default().is_some()
        && !item.is_enum()
    {
        errors.push(Finding::new(
            Problem::DefaultMismatch,
            marker.span(),
            "the derived `Default` can't follow this marker, as the field's type is generic",
            "write a bare `default`, or implement `Default` yourself",
        ));
    }
}

#[cfg(test)]
mod tests {
    use proc_macro2::TokenStream;
    use quote::quote;

    use super::*;
    use crate::parse;

    fn count(tokens: TokenStream) -> usize {
        let mut errors = Errors::default();
        let item = parse::item(
            TokenStream::new(),
            syn::parse2(tokens).unwrap(),
            &mut errors,
        );
        check(&item, &mut errors);
        assert!(errors.is_empty());
        errors.warnings().len()
    }

    #[test]
    fn an_acronym_counts_only_where_it_is_cut() {
        assert_eq!(
            count(quote!(
                enum E {
                    GCS {},
                    IPv4 {},
                    HTTPGet {},
                }
            )),
            3
        );
        assert_eq!(
            count(quote!(
                enum E {
                    S3 {},
                    XRay {},
                    UseTLS {},
                }
            )),
            0
        );
        assert_eq!(
            count(quote!(
                enum E {
                    GCS,
                }
            )),
            0
        );
        let renamed = |case| {
            count(quote!(
                #[serde(rename_all = #case)]
                enum E {
                    UseTLS,
                    TCP,
                }
            ))
        };
        assert_eq!(renamed("snake_case"), 2);
        assert_eq!(renamed("camelCase"), 1);
        assert_eq!(renamed("lowercase") + renamed("UPPERCASE"), 0);
    }

    #[test]
    fn a_marker_is_a_line_of_its_own_outside_code() {
        let documented = |text| count(quote!(#[doc = #text] struct S {}));
        assert_eq!(documented(" Size.\n +optional\n #[cr(minimum = 1)]"), 2);
        assert_eq!(documented(" Go has +optional.\n + a bullet"), 0);
        assert_eq!(documented("```\n+optional\n```"), 0);
    }

    #[test]
    fn an_empty_value_must_not_be_skipped_for_another_default() {
        let with = |default, test| {
            count(quote!(
                struct S {
                    #[serde(default = #default, skip_serializing_if = #test)]
                    a: A,
                }
            ))
        };
        assert_eq!(with("ports", "Vec::is_empty"), 1);
        assert_eq!(with("Vec::new", "Vec::is_empty"), 0);
        assert_eq!(with("ports", "are_the_usual"), 0);
    }

    #[test]
    fn serdes_default_is_fine_where_the_field_is_meant_to_be_left_out() {
        let with = |more| count(quote!(struct S { #[serde(default)] #more a: bool }));
        assert_eq!(with(quote!()), 1);
        assert_eq!(with(quote!(#[cr(optional)])), 0);
        assert_eq!(with(quote!(#[cr(default)])), 0);
        assert_eq!(with(quote!(#[cr(allow(serde_default))])), 0);
        assert_eq!(with(quote!(#[serde(skip_serializing_if = "f")])), 0);
    }
}
