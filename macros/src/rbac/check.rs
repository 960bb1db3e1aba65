//! Refuses a rule that the server would refuse, or would accept and never apply.

use crdsmith_rules::names::{is_dns_label, is_dns_subdomain};
use crdsmith_rules::{Finding, Problem};
use proc_macro2::{Span, TokenTree};
use quote::ToTokens;
use syn::LitStr;

use super::model::{GRAMMAR, Marker};
use super::verbs;
use crate::errors::Errors;

/// A key that says what a rule is about.
struct Subject {
    key: &'static str,
    needs: &'static [&'static str],
    may_have: &'static [&'static str],
}

/// The first of these that a marker has is its subject.
const SUBJECTS: [Subject; 5] = [
    Subject {
        key: "resource",
        needs: &["verbs"],
        may_have: NARROWING_KEYS,
    },
    Subject {
        key: "resources",
        needs: &["group", "verbs"],
        may_have: NARROWING_KEYS,
    },
    Subject {
        key: "group",
        needs: &["resources", "verbs"],
        may_have: NARROWING_KEYS,
    },
    Subject {
        key: "urls",
        needs: &["verbs"],
        may_have: &[],
    },
    Subject {
        key: "manager",
        needs: &[],
        may_have: &["namespace"],
    },
];
const NARROWING_KEYS: &[&str] = &["subresource", "resource_names", "namespace"];
const KEYS_OF_ANY_SUBJECT: &[&str] = &["role_name", "allow", "crate"];

impl Subject {
    fn admits(&self, key: &str) -> bool {
        key == self.key
            || self.needs.contains(&key)
            || self.may_have.contains(&key)
            || KEYS_OF_ANY_SUBJECT.contains(&key)
    }
}

/// The strings of one key, and what each must be.
struct TextCheck<'a> {
    texts: &'a [LitStr],
    is_valid: fn(&str) -> bool,
    noun: &'a str,
    help: &'a str,
}

/// Checks that the keys go together, and each of their values.
pub fn marker(marker: &Marker, errors: &mut Errors) {
    check_keys(marker, errors);
    verbs::check(marker, errors);
    check_texts(marker, errors);
    refuse_second_subresource(marker, errors);
    refuse_self(marker, errors);
}

fn check_keys(marker: &Marker, errors: &mut Errors) {
    let subject = SUBJECTS
        .iter()
        .find(|subject| marker.given.has(subject.key));
    // What was unreadable may be the key that seems to be missing.
    if !marker.given.is_garbled {
        refuse_missing_keys(marker, subject, errors);
    }
    let Some(subject) = subject else {
        return;
    };
    for key in marker
        .given
        .keys
        .iter()
        .filter(|key| !subject.admits(key.name))
    {
        errors.push(Finding::new(
            Problem::InvalidRbac,
            key.span,
            format!("`{}` doesn't go with `{}`", key.name, subject.key),
            "remove it, or give it an `#[rbac(..)]` of its own",
        ));
    }
}

fn refuse_missing_keys(marker: &Marker, subject: Option<&Subject>, errors: &mut Errors) {
    let Some(subject) = subject else {
        errors.push(Finding::new(
            Problem::MissingMarker,
            Span::call_site(),
            "`rbac` names no resource",
            "write `resource = CronJob`, or `group` and `resources`, or `urls`",
        ));
        return;
    };
    for missing in subject.needs.iter().filter(|key| !marker.given.has(key)) {
        errors.push(Finding::new(
            Problem::MissingMarker,
            marker
                .given
                .span_of(subject.key)
                .unwrap_or_else(Span::call_site),
            format!("`{}` needs `{missing}` beside it", subject.key),
            GRAMMAR.usage(missing),
        ));
    }
}

fn check_texts(marker: &Marker, errors: &mut Errors) {
    const LABEL_HELP: &str = "use at most 63 lower-case letters, digits and `-`";
    let checks = [
        TextCheck {
            texts: marker.group.as_slice(),
            is_valid: is_group,
            noun: "an API group",
            help: "leave the version out; the core group is `\"\"`",
        },
        TextCheck {
            texts: &marker.resources,
            is_valid: is_resource,
            noun: "a resource",
            help: "use the plural in lower case, as in `\"cronjobs\"`",
        },
        TextCheck {
            texts: marker.subresource.as_slice(),
            is_valid: is_dns_label,
            noun: "a subresource",
            help: &GRAMMAR.usage("subresource"),
        },
        TextCheck {
            texts: &marker.resource_names,
            is_valid: is_exact_name,
            noun: "an object's name",
            help: "names match exactly; leave the key out to grant all",
        },
        TextCheck {
            texts: &marker.urls,
            is_valid: is_url,
            noun: "a path",
            help: "start it with `/`; a `*` may only come last",
        },
        TextCheck {
            texts: marker.namespace.as_slice(),
            is_valid: is_dns_label,
            noun: "a namespace's name",
            help: LABEL_HELP,
        },
        TextCheck {
            texts: marker.manager.as_slice(),
            is_valid: is_dns_label,
            noun: "an operator's name",
            help: LABEL_HELP,
        },
        TextCheck {
            texts: marker.role_name.as_slice(),
            is_valid: is_role_name,
            noun: "a role's name",
            help: "leave out `/` and `%`",
        },
    ];
    for check in checks {
        check.run(errors);
    }
}

impl TextCheck<'_> {
    fn run(&self, errors: &mut Errors) {
        for literal in self.texts {
            let text = literal.value();
            if !(self.is_valid)(&text) {
                errors.push(Finding::new(
                    Problem::InvalidRbac,
                    literal.span(),
                    format!("`{text}` is not {}", self.noun),
                    self.help,
                ));
            }
        }
    }
}

fn refuse_second_subresource(marker: &Marker, errors: &mut Errors) {
    let names_a_subresource = |resource: &LitStr| resource.value().contains('/');
    if let Some(subresource) = &marker.subresource
        && marker.resources.iter().any(names_a_subresource)
    {
        errors.push(Finding::new(
            Problem::InvalidRbac,
            subresource.span(),
            "`resources` names a subresource already",
            "keep one of the two",
        ));
    }
}

/// The rule goes in a `static`, where `Self` means nothing.
fn refuse_self(marker: &Marker, errors: &mut Errors) {
    let is_self = |token: &TokenTree| matches!(token, TokenTree::Ident(word) if word == "Self");
    if let Some(word) = marker.resource.to_token_stream().into_iter().find(is_self) {
        errors.push(Finding::new(
            Problem::InvalidRbac,
            word.span(),
            "`rbac` can't see through `Self`",
            "name the type itself",
        ));
    }
}

fn is_group(text: &str) -> bool {
    matches!(text, "" | "*") || is_dns_subdomain(text)
}

fn is_resource(text: &str) -> bool {
    let resource = match text.split_once('/') {
        // `pods/*` looks like a wildcard and matches nothing.
        Some((_, "" | "*")) => return false,
        Some((resource, _)) => resource,
        None => text,
    };
    resource == "*" || is_dns_label(resource)
}

/// A signer's name may end in `/*`, which is the one pattern that the server knows.
fn is_exact_name(text: &str) -> bool {
    !text.is_empty() && !text.trim_end_matches("/*").contains('*')
}

fn is_url(text: &str) -> bool {
    let is_absolute = text == "*" || text.starts_with('/');
    is_absolute && !text.trim_end_matches('*').contains('*')
}

fn is_role_name(text: &str) -> bool {
    !matches!(text, "" | "." | "..") && !text.contains(['/', '%'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_stands_only_where_the_server_reads_it() {
        assert!(is_resource("*") && is_resource("*/scale") && is_resource("pods/log"));
        assert!(!is_resource("pods/*") && !is_resource("pods/") && !is_resource("Pods"));
        assert!(is_exact_name("example.com/*") && !is_exact_name("tls-*"));
        assert!(is_url("*") && is_url("/debug/*"));
        assert!(!is_url("/*/health") && !is_url("metrics"));
    }
}
