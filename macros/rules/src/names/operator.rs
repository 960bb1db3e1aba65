//! The texts and numbers in an operator's own markers: `#[rbac]` and those of a hook.

use super::dns::{LABEL, is_dns_label, is_dns_subdomain};
use crate::message::Arg::{Int, Text, Words};
use crate::message::{Verdict, fail};
use crate::problem::Problem;
use crate::text::{contains, ends_with, eq, is_one_of, split_once, starts_with};

/// With `validate-` before it, a hook's name must still be a DNS label.
const MAX_HOOK_NAME: usize = LABEL - "validate-".len();

/// What a text names.
#[derive(Clone, Copy, Debug)]
pub enum Noun {
    /// An API group, in a rule.
    Group,
    /// A resource, which may have a subresource.
    Resource,
    /// A subresource by itself.
    Subresource,
    /// One object.
    Object,
    /// A path that is no resource.
    Url,
    /// A namespace.
    Namespace,
    /// An operator.
    Operator,
    /// A role.
    Role,
    /// An admission hook.
    Hook,
}

impl Noun {
    /// Fails with `problem` unless `text` can name one.
    pub const fn check(self, problem: Problem, text: &str) -> Verdict<'_> {
        if self.admits(text) {
            return Ok(());
        }
        let args = [Text(text), Words(self.words())];
        fail(problem, "`{0}` is not {1}", self.help(), &args)
    }

    const fn admits(self, text: &str) -> bool {
        match self {
            Self::Group => is_one_of(text, &["", "*"]) || is_dns_subdomain(text),
            Self::Resource => is_resource(text),
            Self::Subresource | Self::Namespace | Self::Operator => is_dns_label(text),
            // A signer's name may end in `/*`, which is the one pattern that the server knows.
            Self::Object => !text.is_empty() && !contains(without_trailing(text, "/*"), b'*'),
            Self::Url => {
                let is_absolute = eq(text, "*") || starts_with(text, "/");
                is_absolute && !contains(without_trailing(text, "*"), b'*')
            }
            Self::Role => {
                !is_one_of(text, &["", ".", ".."]) && !contains(text, b'/') && !contains(text, b'%')
            }
            Self::Hook => is_dns_label(text) && text.len() <= MAX_HOOK_NAME,
        }
    }

    const fn words(self) -> &'static str {
        match self {
            Self::Group => "an API group",
            Self::Resource => "a resource",
            Self::Subresource => "a subresource",
            Self::Object => "an object's name",
            Self::Url => "a path",
            Self::Namespace => "a namespace's name",
            Self::Operator => "an operator's name",
            Self::Role => "a role's name",
            Self::Hook => "a hook's name",
        }
    }

    const fn help(self) -> &'static str {
        match self {
            Self::Group => "leave the version out; the core group is `\"\"`",
            Self::Resource => "use the plural in lower case, as in `\"cronjobs\"`",
            Self::Subresource => "write `subresource = \"status\"`",
            Self::Object => "names match exactly; leave the key out to grant all",
            Self::Url => "start it with `/`; a `*` may only come last",
            Self::Namespace | Self::Operator => "use at most 63 lower-case letters, digits and `-`",
            Self::Role => "leave out `/` and `%`",
            Self::Hook => "use at most 54 lower-case letters, digits and `-`",
        }
    }
}

/// A rule's group as the server knows it. `core` is kubebuilder's name for the one that has none.
pub const fn api_group(written: &str) -> &str {
    if eq(written, "core") { "" } else { written }
}

/// A hook's `timeout_seconds`.
pub const fn timeout_seconds(seconds: i64) -> Verdict<'static> {
    if matches!(seconds, 1..=30) {
        return Ok(());
    }
    let message = "the server can't wait for {0} seconds";
    fail(
        Problem::InvalidHook,
        message,
        "use 1 to 30",
        &[Int(seconds)],
    )
}

const fn is_resource(text: &str) -> bool {
    let resource = match split_once(text, b'/') {
        // `pods/*` looks like a wildcard and matches nothing.
        Some((_, subresource)) if is_one_of(subresource, &["", "*"]) => return false,
        Some((resource, _)) => resource,
        None => text,
    };
    eq(resource, "*") || is_dns_label(resource)
}

const fn without_trailing<'a>(mut text: &'a str, ending: &str) -> &'a str {
    while ends_with(text, ending) {
        text = text.split_at(text.len() - ending.len()).0;
    }
    text
}

#[cfg(test)]
mod tests {
    use super::Noun::{Object, Resource, Url};

    #[test]
    fn a_star_stands_only_where_the_server_reads_it() {
        for text in ["*", "*/scale", "pods/log"] {
            assert!(Resource.admits(text), "{text}");
        }
        for text in ["pods/*", "pods/", "Pods"] {
            assert!(!Resource.admits(text), "{text}");
        }
        assert!(Object.admits("example.com/*") && !Object.admits("tls-*"));
        assert!(Url.admits("*") && Url.admits("/debug/*"));
        assert!(!Url.admits("/*/health") && !Url.admits("metrics"));
    }
}
