//! From tokens to the model. What can't be parsed is reported and left out, and parsing goes on.

mod docs;
mod hints;
mod json;
mod marker;
mod serde;

use crdsmith_rules::markers::Key;
use crdsmith_rules::problem::Problem;
use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{Attribute, DeriveInput, Member, Meta, Path, Token, Type};

pub use self::hints::belongs;
use self::marker::Site;
use crate::errors::Errors;
use crate::model::{Case, Data, Field, Fields, Item, Marker, Markers, Style, Value, Variant};

/// The struct or enum under the attribute.
pub fn input(tokens: TokenStream, errors: &mut Errors) -> Option<DeriveInput> {
    let input = syn::parse2::<DeriveInput>(tokens)
        .ok()
        .filter(|input| !matches!(input.data, syn::Data::Union(_)));
    if input.is_none() {
        errors.push(
            Span::call_site(),
            Problem::MisplacedMarker,
            "`#[custom_resource]` goes on a struct or an enum",
            "",
        );
    }
    input
}

pub fn item(arguments: TokenStream, mut input: DeriveInput, errors: &mut Errors) -> Item {
    let before = errors.len();
    let markers = type_markers(arguments, &input.attrs, errors);
    let serde = serde::on_type(&input.attrs, errors);
    let derives = derives(&input.attrs, errors);
    let failed = errors.len() > before;
    let doc = docs::parse(&input.attrs);
    let own_schema = markers
        .names(Key::SkipDerive)
        .any(|name| name == "JsonSchema");

    let (ident, (_, generics, _)) = (&input.ident, input.generics.split_for_impl());
    let mut parser = Parser {
        self_type: quote!(#ident #generics),
        own_schema,
        errors,
    };
    parser.strip(&mut input.attrs);
    let data = match &mut input.data {
        syn::Data::Enum(data) => {
            // The keys of an object are camelCase; names that are values stay as written.
            let is_external = serde.tag.is_none() && serde.untagged.is_none();
            let has_data = data
                .variants
                .iter()
                .any(|variant| !matches!(variant.fields, syn::Fields::Unit));
            let case = serde
                .rename_all
                .or((is_external && has_data).then_some(Case::Camel));
            Data::Enum(
                data.variants
                    .iter_mut()
                    .map(|v| parser.variant(v, case, serde.rename_all_fields))
                    .collect(),
            )
        }
        syn::Data::Struct(data) => Data::Struct(parser.fields(&mut data.fields, serde.rename_all)),
        syn::Data::Union(_) => Data::Struct(Fields {
            style: Style::Unit,
            list: Vec::new(),
        }),
    };
    Item {
        input,
        krate: crate_path(&markers),
        doc,
        markers,
        derives,
        serde,
        data,
        failed,
        shapeless: false,
    }
}

/// The markers in the attribute's own parentheses, and in the `#[cr(..)]` lines under it.
pub fn type_markers(
    arguments: TokenStream,
    attributes: &[Attribute],
    errors: &mut Errors,
) -> Vec<Marker> {
    let mut markers = Vec::new();
    marker::parse_into(&mut markers, arguments, Site::Type, errors);
    for attribute in attributes.iter().filter(|attribute| is_repeat(attribute)) {
        let message = "`#[custom_resource]` stands twice on this type";
        errors.push(
            first_span(attribute.path()),
            Problem::DuplicateMarker,
            message,
            "write `#[cr(..)]` for more markers",
        );
    }
    cr_markers(markers, attributes, Site::Type, errors)
}

pub fn crate_path(markers: &[Marker]) -> Path {
    match markers.find(Key::Crate) {
        Some(Marker {
            value: Value::Path(path),
            ..
        }) => path.path.clone(),
        _ => syn::parse_quote!(::crdsmith),
    }
}

/// The crate's path for `#[derive(DeepClone)]`, which takes no other marker.
pub fn derive_crate(input: &DeriveInput, errors: &mut Errors) -> Path {
    let markers = cr_markers(Vec::new(), &input.attrs, Site::Type, errors);
    let inner = inner_attributes(input).filter(|attribute| attribute.path().is_ident("cr"));
    let others = markers
        .iter()
        .filter(|marker| marker.key != Key::Crate)
        .map(|marker| marker.name_span);
    for span in others.chain(inner.map(|attribute| first_span(attribute.path()))) {
        let help = "write `#[custom_resource]` in place of the derive, or above it";
        errors.push(
            span,
            Problem::MisplacedMarker,
            "`#[derive(DeepClone)]` takes no marker but `crate`",
            help,
        );
    }
    crate_path(&markers)
}

/// The attributes of every variant and field.
pub fn inner_attributes(input: &DeriveInput) -> impl Iterator<Item = &Attribute> {
    let (fields, variants) = match &input.data {
        syn::Data::Struct(data) => (Some(&data.fields), None),
        syn::Data::Enum(data) => (None, Some(&data.variants)),
        syn::Data::Union(_) => (None, None),
    };
    let variants = variants.into_iter().flatten();
    let fields = fields
        .into_iter()
        .chain(variants.clone().map(|variant| &variant.fields))
        .flatten();
    variants
        .flat_map(|variant| &variant.attrs)
        .chain(fields.flat_map(|field| &field.attrs))
}

/// The span of the first token. Stable Rust can't join spans.
pub fn first_span(tokens: &impl ToTokens) -> Span {
    tokens
        .to_token_stream()
        .into_iter()
        .next()
        .map_or_else(Span::call_site, |token| token.span())
}

fn is_repeat(attribute: &Attribute) -> bool {
    attribute
        .path()
        .segments
        .last()
        .is_some_and(|last| last.ident == "custom_resource")
}

fn cr_markers(
    mut markers: Vec<Marker>,
    attributes: &[Attribute],
    site: Site,
    errors: &mut Errors,
) -> Vec<Marker> {
    for attribute in attributes
        .iter()
        .filter(|attribute| attribute.path().is_ident("cr"))
    {
        match &attribute.meta {
            Meta::List(list) => marker::parse_into(&mut markers, list.tokens.clone(), site, errors),
            meta => {
                let help = "write `#[cr(max_length = 63)]`, for example";
                errors.push(
                    first_span(meta),
                    Problem::MalformedMarker,
                    "`cr` takes markers in parentheses",
                    help,
                );
            }
        }
    }
    markers
}

fn derives(attributes: &[Attribute], errors: &mut Errors) -> Vec<Path> {
    let mut paths = Vec::new();
    for attribute in attributes
        .iter()
        .filter(|attribute| attribute.path().is_ident("derive"))
    {
        match attribute.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated) {
            Ok(list) => paths.extend(list),
            Err(error) => errors.push(
                error.span(),
                Problem::MalformedMarker,
                error.to_string(),
                "",
            ),
        }
    }
    paths
}

struct Parser<'a> {
    self_type: TokenStream,
    /// The user derives `JsonSchema`, so `#[schemars]` attributes have a reader.
    own_schema: bool,
    errors: &'a mut Errors,
}

impl Parser<'_> {
    /// Removes the attributes that the model now holds.
    fn strip(&mut self, attributes: &mut Vec<Attribute>) {
        attributes.retain(|attribute| {
            let path = attribute.path();
            let unread = (path.is_ident("schemars") && !self.own_schema) || path.is_ident("kube");
            if unread {
                let message = format!("crdsmith doesn't read `#[{}(..)]`", path.to_token_stream());
                let help = "write markers in `#[cr(..)]`, such as `#[cr(max_length = 63)]`";
                self.errors
                    .push(first_span(path), Problem::UnknownMarker, message, help);
            }
            !(unread
                || is_repeat(attribute)
                || ["cr", "serde", "derive"]
                    .iter()
                    .any(|name| path.is_ident(name)))
        });
    }

    fn variant(
        &mut self,
        variant: &mut syn::Variant,
        case: Option<Case>,
        field_case: Option<Case>,
    ) -> Variant {
        let markers = cr_markers(Vec::new(), &variant.attrs, Site::Variant, self.errors);
        let serde = serde::on_variant(&variant.attrs, self.errors);
        let doc = docs::parse(&variant.attrs);
        self.strip(&mut variant.attrs);
        let name = variant.ident.unraw().to_string();
        let (wire, wire_span) = match &serde.rename {
            Some(rename) => (rename.value(), rename.span()),
            None => (
                case.map_or_else(|| name.clone(), |case| case.of_variant(&name)),
                variant.ident.span(),
            ),
        };
        let fields = self.fields(&mut variant.fields, serde.rename_all.or(field_case));
        Variant {
            ident: variant.ident.clone(),
            wire,
            wire_span,
            doc,
            markers,
            serde,
            fields,
        }
    }

    fn fields(&mut self, fields: &mut syn::Fields, case: Option<Case>) -> Fields {
        let style = match fields {
            syn::Fields::Named(_) => Style::Named,
            syn::Fields::Unnamed(_) => Style::Tuple,
            syn::Fields::Unit => Style::Unit,
        };
        let case = case.unwrap_or(Case::Camel);
        Fields {
            style,
            list: fields
                .iter_mut()
                .enumerate()
                .map(|(at, field)| self.field(field, at, case))
                .collect(),
        }
    }

    fn field(&mut self, field: &mut syn::Field, index: usize, case: Case) -> Field {
        let before = self.errors.len();
        let markers = cr_markers(Vec::new(), &field.attrs, Site::Field, self.errors);
        let serde = serde::on_field(&field.attrs, self.errors);
        let doc = docs::parse(&field.attrs);
        self.strip(&mut field.attrs);
        let (member, span, name) = match &field.ident {
            Some(ident) => (
                Member::Named(ident.clone()),
                ident.span(),
                case.of_field(&ident.unraw().to_string()),
            ),
            None => (
                Member::Unnamed(index.into()),
                first_span(&field.ty),
                String::new(),
            ),
        };
        let (wire, wire_span) = serde
            .rename
            .as_ref()
            .map_or((name, span), |rename| (rename.value(), rename.span()));
        let is_pub = matches!(field.vis, syn::Visibility::Public(_));
        let (ty, failed) = (self.without_self(&field.ty), self.errors.len() > before);
        Field {
            member,
            span,
            wire,
            wire_span,
            ty,
            is_pub,
            doc,
            markers,
            serde,
            failed,
        }
    }

    fn without_self(&self, ty: &Type) -> Type {
        let tokens = ty.to_token_stream();
        if !mentions(tokens.clone(), &|ident| ident == "Self") {
            return ty.clone();
        }
        syn::parse2(replace_self(tokens, &self.self_type)).unwrap_or_else(|_| ty.clone())
    }
}

/// Whether any identifier in `tokens` passes `test`.
pub fn mentions(tokens: TokenStream, test: &dyn Fn(&proc_macro2::Ident) -> bool) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(ident) => test(&ident),
        TokenTree::Group(group) => mentions(group.stream(), test),
        _ => false,
    })
}

fn replace_self(tokens: TokenStream, with: &TokenStream) -> TokenStream {
    let replace = |token| match token {
        TokenTree::Ident(ident) if ident == "Self" => with.clone(),
        TokenTree::Group(group) => {
            Group::new(group.delimiter(), replace_self(group.stream(), with)).into_token_stream()
        }
        token => token.into(),
    };
    tokens.into_iter().map(replace).collect()
}
