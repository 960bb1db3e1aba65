//! A CEL expression, as the demands that a `const` check holds the shapes to.
//!
//! It is parsed and typed here, without a schema, because `const` code is slow. What is left to
//! check is that each path which it reads exists, and has a kind that the expression can use.

use crdsmith_cel::{Access, Expect, Pair, Read, Step};
use crdsmith_rules::markers::Key;
use crdsmith_rules::{Finding, Problem};
use proc_macro2::TokenStream;
use quote::quote;
use syn::LitStr;

use crate::errors::Errors;
use crate::model::{Marker, Markers};

/// What `asserts::expression` takes after the address, unless the expression has a mistake.
///
/// `text` is the value of `expr` or of `message_expression`, and `rule` has that and its siblings.
pub fn arguments(
    key: Key,
    text: &LitStr,
    rule: &[Marker],
    errors: &mut Errors,
) -> Option<TokenStream> {
    let source = text.value();
    // `check` has reported an empty one.
    if source.trim().is_empty() {
        return None;
    }
    let is_condition = key == Key::Expr;
    let expect = if is_condition {
        Expect::Bool
    } else {
        Expect::String
    };
    let optional_old_self = rule.find(Key::OptionalOldSelf);
    let demands = match crdsmith_cel::demands(&source, expect, optional_old_self.is_some()) {
        Ok(demands) => demands,
        Err(mistakes) => {
            for mistake in mistakes {
                errors.push_in_string(text, mistake);
            }
            return None;
        }
    };

    let is_transition = is_condition && demands.old_self.is_some();
    if is_condition
        && !is_transition
        && let Some(marker) = optional_old_self
    {
        errors.push(Finding::new(
            Problem::InvalidRule,
            marker.name_span,
            "`optional_old_self` is for a rule that reads `oldSelf`",
            "remove it",
        ));
    }
    let reads = demands.reads.iter().map(|each| read(each, &source));
    let uses = demands.pairs.iter().map(operator_use);
    Some(quote!(&[#(#reads),*], &[#(#uses),*], #is_transition))
}

/// A `Read`.
fn read(read: &Read, source: &str) -> TokenStream {
    let steps = read.steps.iter().map(step);
    let text = source.get(read.range.clone()).unwrap_or_default();
    let guarded = read.steps.last().is_none_or(|step| step.guarded);
    let kinds = read.kinds.bits();
    let used_as = read.kinds.to_string();
    quote! {
        __cr::Read {
            steps: &[#(#steps),*],
            text: #text,
            guarded: #guarded,
            kinds: #kinds,
            used_as: #used_as
        }
    }
}

/// A `Step`.
fn step(step: &Step) -> TokenStream {
    match &step.access {
        Access::Field(name) => quote!(__cr::Step::Field(#name)),
        Access::Index => quote!(__cr::Step::Index),
        Access::Each => quote!(__cr::Step::Each),
    }
}

/// A `Use`: two reads that meet in one operator.
fn operator_use(pair: &Pair) -> TokenStream {
    let left = pair.left;
    let right = pair.right;
    let operator = &pair.operator;
    let allowed = pair.allowed.map(|kinds| kinds.bits());
    quote! {
        __cr::Use { left: #left, right: #right, operator: #operator, allowed: [#(#allowed),*] }
    }
}
