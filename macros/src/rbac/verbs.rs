//! The verbs that the API server asks about, up to Kubernetes 1.36. It stores any other word too.

use crdsmith_rules::text::{did_you_mean, nearest};
use crdsmith_rules::{Finding, Problem};

use super::model::Marker;
use crate::errors::Errors;
use crate::hints::alternatives;

/// Those of a request for a resource.
const REQUEST_VERBS: [&str; 8] = [
    "get",
    "list",
    "watch",
    "create",
    "update",
    "patch",
    "delete",
    "deletecollection",
];
/// Those that the server asks about beside a request's own.
const SPECIAL_VERBS: [&str; 11] = [
    "bind",
    "escalate",
    "impersonate",
    "approve",
    "sign",
    "attest",
    "use",
    "proxy",
    "unsafe-delete-ignore-read-errors",
    "request-serviceaccounts-token-audience",
    "*",
];
const URL_VERBS: [&str; 8] = [
    "get", "head", "post", "put", "patch", "delete", "options", "*",
];
/// The modes of constrained impersonation.
const MODES: [&str; 4] = [
    "user-info",
    "serviceaccount",
    "arbitrary-node",
    "associated-node",
];

/// Refuses each verb that would grant nothing, unless the marker allows it.
pub fn check(marker: &Marker, errors: &mut Errors) {
    if marker.allows_unknown_verb {
        return;
    }
    let is_for_urls = marker.given.has("urls");
    let words = if is_for_urls {
        URL_VERBS.to_vec()
    } else {
        [&REQUEST_VERBS[..], &SPECIAL_VERBS].concat()
    };
    for literal in &marker.verbs {
        let verb = literal.value();
        // What was unreadable may have been `urls`.
        let may_be_for_urls = marker.given.is_garbled && URL_VERBS.contains(&verb.as_str());
        if words.contains(&verb.as_str()) || is_compound(&verb, &words) || may_be_for_urls {
            continue;
        }
        let scope = if is_for_urls { " for URLs" } else { "" };
        errors.push(Finding::new(
            Problem::UnknownVerb,
            literal.span(),
            format!("there is no verb `{verb}`{scope}"),
            help(&verb, &words),
        ));
    }
}

/// Whether it is a verb of constrained impersonation, or of a device driver on a node.
fn is_compound(verb: &str, words: &[&str]) -> bool {
    let parts: Vec<&str> = verb.split(':').collect();
    match parts[..] {
        ["impersonate", mode] => MODES.contains(&mode),
        ["impersonate-on", mode, word] => MODES.contains(&mode) && words.contains(&word),
        ["associated-node" | "arbitrary-node", word] => matches!(word, "update" | "patch"),
        _ => false,
    }
}

fn help(verb: &str, words: &[&str]) -> String {
    if let Some(meant) = nearest(verb, words) {
        return did_you_mean(meant);
    }
    if verb == "apply" {
        return "server-side apply takes `patch`, and `create` for a new object".to_owned();
    }
    format!("use {}", alternatives(words.iter().copied()))
}

#[cfg(test)]
mod tests {
    use proc_macro2::TokenStream;
    use quote::quote;

    use super::*;
    use crate::rbac::parse;

    fn errors_of(arguments: TokenStream) -> usize {
        let mut errors = Errors::default();
        let marker = parse::marker(arguments, &mut errors);
        check(&marker, &mut errors);
        errors.count()
    }

    #[test]
    fn the_verbs_of_newer_servers_are_known() {
        let newer = quote!(verbs(
            "unsafe-delete-ignore-read-errors",
            "request-serviceaccounts-token-audience",
            "impersonate:user-info",
            "impersonate-on:serviceaccount:list",
            "associated-node:patch",
        ));
        assert_eq!(errors_of(newer), 0);
        let wrong = quote!(verbs("impersonate:user", "impersonate-on:user-info:lsit"));
        assert_eq!(errors_of(wrong), 2);
    }

    #[test]
    fn allow_lifts_any_other_verb_and_nothing_else() {
        assert_eq!(errors_of(quote!(verbs(launch), allow(unknown_verb))), 0);
        assert_eq!(errors_of(quote!(verbs(get), allow(invalid_rbac))), 1);
    }
}
