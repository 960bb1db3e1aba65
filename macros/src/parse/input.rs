//! The tokens under the attribute, which may not be a struct or an enum, or not a sound one.
//!
//! rustc reports a mistake of syntax before it calls the macro, and then passes the tokens on as
//! they are. An item whose members don't parse is therefore no error of ours: it is taken as one
//! with no members, so that it still gets its traits. A mistake that rustc would report at each of
//! our uses is reported here, and mended.

use crdsmith_rules::{Finding, Problem};
use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, Data, DeriveInput, Field, Fields, Token, Type, Visibility};

use crate::errors::Errors;
use crate::model::Refusal;
use crate::syntax::{fields, first_span, mentions};

/// A struct or an enum.
pub struct Input {
    pub tree: DeriveInput,
    pub refusal: Option<Refusal>,
}

/// The struct or the enum under the attribute. Anything else is reported.
pub fn input(tokens: TokenStream, errors: &mut Errors) -> Option<Input> {
    let input = match syn::parse2::<DeriveInput>(tokens.clone()) {
        Ok(tree) if matches!(tree.data, Data::Union(_)) => None,
        Ok(tree) => Some(Input {
            tree,
            refusal: None,
        }),
        Err(error) => without_members(tokens.clone(), error),
    };
    if input.is_none() {
        errors.push(misplaced(tokens));
    }
    input
}

/// The tokens of what is no struct or enum, without the `#[cr(..)]` that rustc would not know.
pub fn without_markers(tokens: TokenStream) -> TokenStream {
    let parser = |input: ParseStream<'_>| {
        let mut attributes = input.call(Attribute::parse_outer)?;
        attributes.retain(|attribute| !attribute.path().is_ident("cr"));
        let rest: TokenStream = input.parse()?;
        Ok(quote!(#(#attributes)* #rest))
    };
    parser.parse2(tokens.clone()).unwrap_or(tokens)
}

fn misplaced(tokens: TokenStream) -> Finding<Span> {
    let parser = |input: ParseStream<'_>| {
        input.call(Attribute::parse_outer)?;
        input.parse::<Visibility>()?;
        input.parse::<Token![type]>()?;
        input.parse::<TokenStream>()
    };
    let help = match parser.parse2(tokens) {
        Ok(_) => "an alias needs none; to give it markers, write a newtype: `struct Name(String);`",
        Err(_) => "",
    };
    let message = "`#[custom_resource]` goes on a struct or an enum";
    Finding::new(Problem::MisplacedMarker, Span::call_site(), message, help)
}

/// The item up to its body, if that much parses.
fn without_members(tokens: TokenStream, error: syn::Error) -> Option<Input> {
    let tokens = Vec::from_iter(tokens);
    let is_body = |token: &TokenTree| match token {
        TokenTree::Group(group) => {
            matches!(group.delimiter(), Delimiter::Brace | Delimiter::Parenthesis)
        }
        _ => false,
    };
    let (head, body) = tokens.split_at(tokens.iter().rposition(is_body)?);
    let tree: DeriveInput = syn::parse2(quote!(#(#head)* {})).ok()?;
    if matches!(tree.data, Data::Union(_)) {
        return None;
    }
    let body = quote!(#(#body)*);
    let refusal = Some(Refusal::Syntax { body, error });
    Some(Input { tree, refusal })
}

/// Reports and mends a name that stands twice and a type that has no size, and notes a parameter
/// that is not used. Any `cfg` has been resolved by now.
pub fn mend(input: &mut Input, errors: &mut Errors) {
    if input.refusal.is_none() {
        input.refusal = unused_parameter(&input.tree).map(Refusal::UnusedParameter);
    }
    match &mut input.tree.data {
        Data::Struct(data) => mend_fields(&mut data.fields, errors),
        Data::Enum(data) => {
            drop_repeats(&mut data.variants, |variant| Some(&variant.ident), errors);
            for variant in &mut data.variants {
                mend_fields(&mut variant.fields, errors);
            }
        }
        Data::Union(_) => {}
    }
}

fn mend_fields(fields: &mut Fields, errors: &mut Errors) {
    if let Fields::Named(fields) = fields {
        drop_repeats(&mut fields.named, |field| field.ident.as_ref(), errors);
    }
    for field in fields {
        own_the_value(field, errors);
    }
}

fn drop_repeats<T>(
    members: &mut Punctuated<T, Token![,]>,
    name_of: fn(&T) -> Option<&Ident>,
    errors: &mut Errors,
) {
    let mut seen: Vec<String> = Vec::new();
    for member in std::mem::take(members) {
        if let Some(ident) = name_of(&member) {
            let name = ident.to_string();
            if seen.contains(&name) {
                let message = format!("`{name}` is declared twice");
                let help = "rename one, or remove it";
                errors.push(Finding::new(
                    Problem::WireNameClash,
                    ident.span(),
                    message,
                    help,
                ));
                continue;
            }
            seen.push(name);
        }
        members.push(member);
    }
}

fn own_the_value(field: &mut Field, errors: &mut Errors) {
    let (owned, help): (Type, _) = match &field.ty {
        Type::Path(path) if path.path.is_ident("str") => {
            (syn::parse_quote!(::std::string::String), "write `String`")
        }
        Type::Slice(slice) => {
            let item = &slice.elem;
            (syn::parse_quote!(::std::vec::Vec<#item>), "write `Vec<..>`")
        }
        _ => return,
    };
    let message = "this type has no size, so a field can't hold it";
    let span = first_span(&field.ty);
    errors.push(Finding::new(Problem::UnsupportedType, span, message, help));
    field.ty = owned;
}

/// A bound may put a parameter to use, and so may a macro in a field's type.
fn unused_parameter(tree: &DeriveInput) -> Option<Ident> {
    let generics = &tree.generics;
    generics.type_params().next()?;
    let mut uses = generics.where_clause.to_token_stream();
    uses.extend(
        generics
            .type_params()
            .map(|parameter| parameter.bounds.to_token_stream()),
    );
    uses.extend(fields(tree).map(|field| field.ty.to_token_stream()));
    let mut names = generics.type_params().map(|parameter| &parameter.ident);
    let unused = names.find(|name| !mentions(uses.clone(), &|word| word == *name))?;
    (!uses.to_string().contains('!')).then(|| unused.clone())
}
