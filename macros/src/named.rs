//! A text in `#[rbac]` or in a hook's marker, with what it must name.
//!
//! One rule judges it either way: the macro applies it to a literal, and `const` code to a const.

use crdsmith_rules::Problem;
use crdsmith_rules::names::Noun;
use proc_macro2::TokenStream;
use quote::{format_ident, quote_spanned};

use crate::errors::Errors;
use crate::expression::Text;

/// The texts of one marker.
pub struct Named<'a> {
    /// What a wrong one is reported as.
    problem: Problem,
    texts: Vec<(Noun, &'a Text)>,
}

impl<'a> Named<'a> {
    /// With no text yet.
    pub fn new(problem: Problem) -> Self {
        let texts = Vec::new();
        Self { problem, texts }
    }

    /// With these texts too, each of which names a `noun`.
    pub fn with(mut self, noun: Noun, texts: impl IntoIterator<Item = &'a Text>) -> Self {
        self.texts
            .extend(texts.into_iter().map(|text| (noun, text)));
        self
    }

    /// Reports each wrong literal.
    pub fn check(&self, errors: &mut Errors) {
        for (noun, text) in &self.texts {
            if let Some(literal) = text.literal() {
                errors.judge(literal.span(), noun.check(self.problem, &literal.value()));
            }
        }
    }

    /// A check for each const. `__cr` must be in scope.
    pub fn const_checks(&self) -> TokenStream {
        let problem = format_ident!("{}", format!("{:?}", self.problem));
        let consts = self
            .texts
            .iter()
            .filter(|(_, text)| text.literal().is_none());
        let checks = consts.map(|(noun, text)| {
            let noun = format_ident!("{}", format!("{noun:?}"));
            quote_spanned! {text.span()=>
                const _: () = __cr::asserts::enforce(
                    __cr::names::Noun::#noun.check(__cr::Problem::#problem, #text)
                );
            }
        });
        checks.collect()
    }
}
