//! Reads the value of each key of `#[rbac(..)]`.

use crdsmith_rules::Problem;
use proc_macro2::TokenStream;
use syn::parse::ParseStream;

use super::model::{GRAMMAR, Marker};
use crate::errors::Errors;
use crate::keyed::{allowance, assigned, assigned_list, words};

/// Whatever can be read of the marker.
pub fn marker(arguments: TokenStream, errors: &mut Errors) -> Marker {
    let mut marker = Marker::default();
    let read = |key: &str, input: ParseStream<'_>| read_value(key, input, &mut marker);
    marker.given = GRAMMAR.read(arguments, errors, read);
    marker
}

fn read_value(key: &str, input: ParseStream<'_>, marker: &mut Marker) -> syn::Result<()> {
    match key {
        "resource" => marker.resource = Some(assigned(input)?),
        "subresource" => marker.subresource = Some(assigned(input)?),
        "group" => marker.group = Some(assigned(input)?),
        "resources" => marker.resources = assigned_list(input)?,
        "resource_names" => marker.resource_names = assigned_list(input)?,
        "urls" => marker.urls = assigned_list(input)?,
        "verbs" => marker.verbs = words(input)?,
        "namespace" => marker.namespace = Some(assigned(input)?),
        "role_name" => marker.role_name = Some(assigned(input)?),
        "manager" if input.is_empty() => {}
        "manager" => marker.manager = Some(assigned(input)?),
        "allow" => marker.allows_unknown_verb = allowance(input, Problem::UnknownVerb)?,
        "crate" => marker.krate = Some(assigned(input)?),
        _ => unreachable!("`{key}` is in the table of keys, and has no reader"),
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use quote::quote;
    use syn::LitStr;

    use super::*;
    use crate::keyed::assert_examples_parse;

    #[test]
    fn every_key_reads_its_own_example() {
        assert_examples_parse(&GRAMMAR, |example, errors| marker(example, errors).given);
    }

    #[test]
    fn a_verb_is_a_word_a_keyword_a_star_or_a_string() {
        let parsed = marker(quote!(verbs(get, use, *, "list")), &mut Errors::default());
        let verbs: Vec<String> = parsed.verbs.iter().map(LitStr::value).collect();
        assert_eq!(verbs, ["get", "use", "*", "list"]);
    }
}
