//! Reads the `impl` that a marker stands on.
//!
//! Its body is never parsed, so a mistake in that is rustc's to report.

use crdsmith_rules::{Finding, Problem};
use proc_macro2::{Group, Span, TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Ident, Path, Token, Type};

use super::model::Phase;
use crate::errors::Errors;

/// An `impl Validator for T`, or its like.
pub struct Handler {
    pub ty: Type,
    pub handler_trait: Path,
    methods: Vec<Ident>,
}

impl Handler {
    /// The method with this name, if the `impl` has it.
    pub fn method(&self, name: &str) -> Option<&Ident> {
        self.methods.iter().find(|method| *method == name)
    }

    /// The operations for which it has a method.
    pub fn operations(&self, phase: &Phase) -> Vec<&'static str> {
        let all = phase.operations.iter();
        let answered = all.filter(|(_, method)| self.method(method).is_some());
        answered.map(|(operation, _)| *operation).collect()
    }
}

/// `None` if `item` is no `impl` of a trait for one type, which is reported.
pub fn read(phase: &Phase, item: TokenStream, errors: &mut Errors) -> Option<Handler> {
    let handler = parse.parse2(item).ok();
    if handler.is_none() {
        let marker = phase.grammar.name;
        let handler_trait = phase.handler_trait;
        errors.push(Finding::new(
            Problem::MisplacedMarker,
            Span::call_site(),
            format!("`{marker}` goes on an `impl` of `{handler_trait}` that has no parameters"),
            format!("write `impl {handler_trait} for MyHook {{ .. }}`, once for each kind"),
        ));
    }
    handler
}

fn parse(input: ParseStream<'_>) -> syn::Result<Handler> {
    Attribute::parse_outer(input)?;
    input.parse::<Token![impl]>()?;
    let handler_trait = input.parse()?;
    input.parse::<Token![for]>()?;
    let ty = input.parse()?;
    let body: Group = input.parse()?;
    Ok(Handler {
        ty,
        handler_trait,
        methods: methods(body.stream()),
    })
}

fn methods(body: TokenStream) -> Vec<Ident> {
    let tokens = Vec::from_iter(body);
    let name_after_fn = |pair: &[TokenTree]| match pair {
        [TokenTree::Ident(keyword), TokenTree::Ident(name)] if keyword == "fn" => {
            Some(name.clone())
        }
        _ => None,
    };
    tokens.windows(2).filter_map(name_after_fn).collect()
}
