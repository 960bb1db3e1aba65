//! Refuses a rule that the server would refuse, or would accept and never apply.

use crdsmith_rules::names::{is_dns_label, is_dns_subdomain};
use crdsmith_rules::problem::Problem;
use crdsmith_rules::text::nearest;
use proc_macro2::{Span, TokenTree};
use quote::ToTokens;
use syn::LitStr;

use super::parse::{Marker, usage};
use crate::errors::{Errors, alternatives};

/// The server takes any word, but these are the ones that it asks about.
const RESOURCE_VERBS: [&str; 17] = [
    "get",
    "list",
    "watch",
    "create",
    "update",
    "patch",
    "delete",
    "deletecollection",
    "bind",
    "escalate",
    "impersonate",
    "approve",
    "sign",
    "attest",
    "use",
    "proxy",
    "*",
];
const URL_VERBS: [&str; 8] = [
    "get", "head", "post", "put", "patch", "delete", "options", "*",
];

/// The keys that say what a rule is about, each with the keys that it needs and those that it may have.
const SUBJECTS: [(&str, &[&str], &[&str]); 5] = [
    (
        "resource",
        &["verbs"],
        &["subresource", "resource_names", "namespace"],
    ),
    (
        "resources",
        &["group", "verbs"],
        &["subresource", "resource_names", "namespace"],
    ),
    (
        "group",
        &["resources", "verbs"],
        &["subresource", "resource_names", "namespace"],
    ),
    ("urls", &["verbs"], &[]),
    ("manager", &[], &["namespace"]),
];

pub fn marker(marker: &Marker, errors: &mut Errors) {
    keys(marker, errors);
    verbs(marker, errors);
    let mut valid = |texts: &[LitStr], test: fn(&str) -> bool, noun: &str, help: &str| {
        for text in texts.iter().filter(|text| !test(&text.value())) {
            errors.push(
                text.span(),
                Problem::InvalidRbac,
                format!("`{}` is not {noun}", text.value()),
                help,
            );
        }
    };
    let label = "use at most 63 lower-case letters, digits and `-`";
    valid(
        marker.group.as_slice(),
        is_group,
        "an API group",
        "leave the version out; the core group is `\"\"`",
    );
    valid(
        &marker.resources,
        is_resource,
        "a resource",
        "use the plural in lower case, as in `\"cronjobs\"`",
    );
    valid(
        marker.subresource.as_slice(),
        is_dns_label,
        "a subresource",
        &usage("subresource"),
    );
    valid(
        &marker.resource_names,
        is_exact,
        "an object's name",
        "names match exactly; leave the key out to grant all",
    );
    valid(
        &marker.urls,
        is_url,
        "a path",
        "start it with `/`; a `*` may only come last",
    );
    valid(
        marker.namespace.as_slice(),
        is_dns_label,
        "a namespace's name",
        label,
    );
    valid(
        marker.manager.as_slice(),
        is_dns_label,
        "an operator's name",
        label,
    );
    valid(
        marker.role_name.as_slice(),
        is_role_name,
        "a role's name",
        "leave out `/` and `%`",
    );
    if let (Some(subresource), true) = (
        &marker.subresource,
        marker.resources.iter().any(|r| r.value().contains('/')),
    ) {
        let message = "`resources` names a subresource already";
        errors.push(
            subresource.span(),
            Problem::InvalidRbac,
            message,
            "keep one of the two",
        );
    }
    let mut words = marker.resource.iter().flat_map(ToTokens::to_token_stream);
    if let Some(word) =
        words.find(|token| matches!(token, TokenTree::Ident(word) if word == "Self"))
    {
        errors.push(
            word.span(),
            Problem::InvalidRbac,
            "`rbac` can't see through `Self`",
            "name the type itself",
        );
    }
}

fn keys(marker: &Marker, errors: &mut Errors) {
    let Some((subject, needed, optional)) = SUBJECTS.iter().find(|(key, ..)| marker.has(key))
    else {
        if !marker.garbled {
            let help = "write `resource = CronJob`, or `group` and `resources`, or `urls`";
            errors.push(
                Span::call_site(),
                Problem::MissingMarker,
                "`rbac` names no resource",
                help,
            );
        }
        return;
    };
    for key in needed
        .iter()
        .filter(|key| !marker.garbled && !marker.has(key))
    {
        let span = marker.span_of(subject).unwrap_or_else(Span::call_site);
        errors.push(
            span,
            Problem::MissingMarker,
            format!("`{subject}` needs `{key}` beside it"),
            usage(key),
        );
    }
    for (key, span) in &marker.keys {
        if ![&[*subject, "role_name", "crate"], *needed, *optional]
            .iter()
            .any(|allowed| allowed.contains(key))
        {
            let help = "remove it, or give it an `#[rbac(..)]` of its own";
            errors.push(
                *span,
                Problem::InvalidRbac,
                format!("`{key}` doesn't go with `{subject}`"),
                help,
            );
        }
    }
}

fn verbs(marker: &Marker, errors: &mut Errors) {
    let known: &[&str] = if marker.has("urls") {
        &URL_VERBS
    } else {
        &RESOURCE_VERBS
    };
    let either = |verb: &str| marker.garbled && URL_VERBS.contains(&verb);
    for (verb, span) in marker.verbs.iter().map(|verb| (verb.value(), verb.span())) {
        if known.contains(&verb.as_str()) || either(&verb) {
            continue;
        }
        let help = match nearest(&verb, known) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None if verb == "apply" => {
                "server-side apply takes `patch`, and `create` for a new object".into()
            }
            None => format!("use {}", alternatives(known.iter().copied())),
        };
        let of = if marker.has("urls") { " for URLs" } else { "" };
        errors.push(
            span,
            Problem::UnknownVerb,
            format!("there is no verb `{verb}`{of}"),
            help,
        );
    }
}

fn is_group(text: &str) -> bool {
    matches!(text, "" | "*") || is_dns_subdomain(text)
}

fn is_resource(text: &str) -> bool {
    let (resource, subresource) = text
        .split_once('/')
        .map_or((text, None), |(resource, sub)| (resource, Some(sub)));
    // `pods/*` looks like a wildcard and matches nothing.
    (resource == "*" || is_dns_label(resource))
        && subresource.is_none_or(|sub| !sub.is_empty() && sub != "*")
}

/// A signer's name may end in `/*`, which is the one pattern that the server knows.
fn is_exact(text: &str) -> bool {
    !text.is_empty() && !text.trim_end_matches("/*").contains('*')
}

fn is_url(text: &str) -> bool {
    (text == "*" || text.starts_with('/')) && !text.trim_end_matches('*').contains('*')
}

fn is_role_name(text: &str) -> bool {
    !matches!(text, "" | "." | "..") && !text.contains(['/', '%'])
}
