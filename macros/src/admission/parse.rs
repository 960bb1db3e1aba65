//! Reads the value of each key of the two markers.

use crdsmith_rules::Problem;
use proc_macro2::TokenStream;
use syn::parse::ParseStream;
use syn::{Ident, LitStr, Token};

use super::model::{Condition, Marker, Phase};
use super::selector::{self, Requirement};
use crate::errors::Errors;
use crate::keyed::{allowance, assigned, words};

/// Whatever can be read of the marker.
pub fn marker(phase: &Phase, arguments: TokenStream, errors: &mut Errors) -> Marker {
    let mut marker = Marker::default();
    let read = |key: &str, input: ParseStream<'_>| read_value(key, input, &mut marker);
    marker.given = phase.grammar.read(arguments, errors, read);
    marker
}

fn read_value(key: &str, input: ParseStream<'_>, marker: &mut Marker) -> syn::Result<()> {
    match key {
        "operations" => marker.operations = words(input)?,
        "subresources" => marker.subresources = words(input)?,
        "failure_policy" => marker.failure_policy = Some(assigned(input)?),
        "timeout_seconds" => marker.timeout_seconds = Some(assigned(input)?),
        "namespace_selector" => marker.namespace_selector = assigned_selector(input)?,
        "object_selector" => marker.object_selector = assigned_selector(input)?,
        "match_condition" => marker.match_conditions.push(condition(input)?),
        "side_effects" => marker.side_effects = Some(assigned(input)?),
        "reinvocation_policy" => marker.reinvocation_policy = Some(assigned(input)?),
        "name" => marker.name = Some(assigned(input)?),
        "manager" => marker.manager = Some(assigned(input)?),
        "system_namespaces" | "optional" => {}
        "allow" => marker.allows_unchecked_scale = allowance(input, Problem::UncheckedScale)?,
        "crate" => marker.krate = Some(assigned(input)?),
        _ => unreachable!("`{key}` is in the table of keys, and has no reader"),
    }
    Ok(())
}

fn assigned_selector(input: ParseStream<'_>) -> syn::Result<Vec<Requirement>> {
    let text: LitStr = assigned(input)?;
    selector::parse(&text.value()).map_err(|fault| syn::Error::new(text.span(), fault))
}

/// `(name = "..", expr = "..")`, in either order.
fn condition(input: ParseStream<'_>) -> syn::Result<Condition> {
    let content;
    let parentheses = syn::parenthesized!(content in input);
    let mut name = None;
    let mut expr = None;
    while !content.is_empty() {
        let key: Ident = content.parse()?;
        let slot = match key.to_string().as_str() {
            "name" if name.is_none() => &mut name,
            "expr" if expr.is_none() => &mut expr,
            _ => {
                return Err(syn::Error::new(
                    key.span(),
                    "it takes one `name` and one `expr`",
                ));
            }
        };
        *slot = Some(assigned(&content)?);
        if !content.is_empty() {
            content.parse::<Token![,]>()?;
        }
    }
    let lacking = || syn::Error::new(parentheses.span.join(), "it needs a `name` and an `expr`");
    let (name, expr) = name.zip(expr).ok_or_else(lacking)?;
    Ok(Condition { name, expr })
}

#[cfg(test)]
mod tests {
    use super::super::model::VALIDATOR;
    use super::*;
    use crate::keyed::assert_examples_parse;

    #[test]
    fn every_key_reads_its_own_example() {
        assert_examples_parse(&VALIDATOR.grammar, |example, errors| {
            marker(&VALIDATOR, example, errors).given
        });
    }
}
