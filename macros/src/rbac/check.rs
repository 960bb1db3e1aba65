//! Refuses a rule that the server would refuse, or would accept and never apply.

use crdsmith_rules::{Finding, Problem};
use proc_macro2::{Span, TokenTree};
use quote::ToTokens;
use syn::LitStr;

use super::model::{GRAMMAR, Marker};
use super::verbs;
use crate::errors::Errors;
use crate::expression::Text;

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

/// Checks that the keys go together, and each of their values.
pub fn marker(marker: &Marker, errors: &mut Errors) {
    check_keys(marker, errors);
    verbs::check(marker, errors);
    marker.named().check(errors);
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

fn refuse_second_subresource(marker: &Marker, errors: &mut Errors) {
    let names_a_subresource = |resource: &LitStr| resource.value().contains('/');
    let mut literals = marker.resources.iter().filter_map(Text::literal);
    if let Some(subresource) = &marker.subresource
        && literals.any(names_a_subresource)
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
