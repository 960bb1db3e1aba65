//! The attributes that hold markers, and the user's `#[derive(..)]`.

use crdsmith_rules::markers::Key;
use crdsmith_rules::{Finding, Problem};
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::{Attribute, DeriveInput, Meta, Path, Token};

use super::host::Host;
use super::marker;
use crate::errors::{Errors, from_syn};
use crate::model::{Marker, Markers, Value};
use crate::syntax::{attributes_named, ends_in, first_span, member_attributes};

/// The markers in the attribute's own parentheses, and in the `#[cr(..)]` lines under it.
pub fn type_markers(
    arguments: TokenStream,
    attributes: &[Attribute],
    errors: &mut Errors,
) -> Vec<Marker> {
    let mut markers = Vec::new();
    marker::parse_into(&mut markers, arguments, Host::Type, errors);
    for repeat in attributes.iter().filter(|attribute| is_repeat(attribute)) {
        errors.push(Finding::new(
            Problem::DuplicateMarker,
            first_span(repeat.path()),
            "`#[custom_resource]` stands twice on this type",
            "write `#[cr(..)]` for more markers",
        ));
    }
    add_cr_markers(&mut markers, attributes, Host::Type, errors);
    markers
}

/// `#[custom_resource]` on a field or a variant, which has these `markers`.
pub fn warn_of_repeats(attributes: &[Attribute], markers: &[Marker], errors: &mut Errors) {
    for repeat in attributes.iter().filter(|attribute| is_repeat(attribute)) {
        let warning = Finding::new(
            Problem::UnreadAttribute,
            first_span(repeat.path()),
            "`#[custom_resource]` does nothing on a field or a variant, nor do the markers in it",
            "write `#[cr(..)]`",
        );
        errors.allowing(markers, |errors| errors.push(warning));
    }
}

/// The markers in every `#[cr(..)]`.
pub fn cr_markers(attributes: &[Attribute], host: Host, errors: &mut Errors) -> Vec<Marker> {
    let mut markers = Vec::new();
    add_cr_markers(&mut markers, attributes, host, errors);
    markers
}

fn add_cr_markers(
    markers: &mut Vec<Marker>,
    attributes: &[Attribute],
    host: Host,
    errors: &mut Errors,
) {
    for attribute in attributes_named(attributes, "cr") {
        match &attribute.meta {
            Meta::List(list) => marker::parse_into(markers, list.tokens.clone(), host, errors),
            meta => errors.push(Finding::new(
                Problem::MalformedMarker,
                first_span(meta),
                "`cr` takes markers in parentheses",
                "write `#[cr(max_length = 63)]`, for example",
            )),
        }
    }
}

/// The path by which the user's crate knows crdsmith.
pub fn crate_path(markers: &[Marker]) -> Path {
    match markers.find(Key::Crate).map(|marker| &marker.value) {
        Some(Value::Path(path)) => path.path.clone(),
        _ => syn::parse_quote!(::crdsmith),
    }
}

/// The crate's path for `#[derive(DeepClone)]`, which takes no other marker.
pub fn crate_path_of_derive(input: &DeriveInput, errors: &mut Errors) -> Path {
    let markers = cr_markers(&input.attrs, Host::Type, errors);
    let on_the_type = markers
        .iter()
        .filter(|marker| marker.key != Key::Crate)
        .map(|marker| marker.name_span);
    let on_members = attributes_named(member_attributes(input), "cr")
        .map(|attribute| first_span(attribute.path()));
    for span in on_the_type.chain(on_members) {
        errors.push(Finding::new(
            Problem::MisplacedMarker,
            span,
            "`#[derive(DeepClone)]` takes no marker but `crate`",
            "write `#[custom_resource]` in place of the derive, or above it",
        ));
    }
    crate_path(&markers)
}

/// The entries of every `#[derive(..)]`.
pub fn derives(attributes: &[Attribute], errors: &mut Errors) -> Vec<Path> {
    let mut paths = Vec::new();
    for attribute in attributes_named(attributes, "derive") {
        match attribute.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated) {
            Ok(list) => paths.extend(list),
            Err(error) => errors.push(from_syn(Problem::MalformedMarker, &error)),
        }
    }
    paths
}

/// Removes the attributes that the model now holds, and refuses those that nothing would read.
///
/// `#[schemars(..)]` has a reader if the user implements `JsonSchema`.
pub fn strip(attributes: &mut Vec<Attribute>, schemars_is_read: bool, errors: &mut Errors) {
    attributes.retain(|attribute| {
        let path = attribute.path();
        let is_unread = (path.is_ident("schemars") && !schemars_is_read) || path.is_ident("kube");
        if is_unread {
            errors.push(Finding::new(
                Problem::UnknownMarker,
                first_span(path),
                format!("crdsmith doesn't read `#[{}(..)]`", path.to_token_stream()),
                "write markers in `#[cr(..)]`, such as `#[cr(max_length = 63)]`",
            ));
        }
        !is_unread && !is_in_model(attribute)
    });
}

fn is_in_model(attribute: &Attribute) -> bool {
    let path = attribute.path();
    is_repeat(attribute) || path.is_ident("cr") || path.is_ident("serde") || path.is_ident("derive")
}

/// Whether it is a second `#[custom_resource]`. rustc has removed the one that is being expanded.
fn is_repeat(attribute: &Attribute) -> bool {
    ends_in(attribute.path(), "custom_resource")
}
