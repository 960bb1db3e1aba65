//! Rules for the names and the other text in a CRD, outside its schemas.
//!
//! Each is a `const fn` named for its marker, since a name may be a `const` that only rustc can read.

mod dns;
mod marker;
mod metadata;
mod operator;
mod resource;
mod webhook;

pub use self::dns::{is_dns_label, is_dns_subdomain};
pub use self::marker::text_of;
pub use self::metadata::*;
pub use self::operator::{Noun, api_group, timeout_seconds};
pub use self::resource::*;
pub use self::webhook::*;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::message::Verdict;

    fn sorts(rule: fn(&str) -> Verdict<'_>, good: &[&str], bad: &[&str]) {
        good.iter()
            .for_each(|text| assert_eq!(rule(text), Ok(()), "{text}"));
        bad.iter()
            .for_each(|text| assert!(rule(text).is_err(), "{text}"));
    }

    #[test]
    fn sorts_good_from_bad() {
        sorts(
            group,
            &["a.b", "1.x-y.io"],
            &["", "apps", "A.b", "a..b", "a.b.", "a-.b", "a.b/v1", "é.b"],
        );
        sorts(
            version,
            &["v1", "a-1"],
            &["", "1", "V1", "v1.0", "a.b/v1", &"v".repeat(64)],
        );
        sorts(kind, &["Foo", "a-B1"], &["", "1A", "A_b", "É"]);
        sorts(
            label_key,
            &["a", "a.b/C_d"],
            &["", "/a", "a/", "A.b/c", "a/b/c", "_a"],
        );
        sorts(annotation_key, &["A.b/c"], &["a b"]);
        sorts(label_value, &["", "1.2-a"], &["1+2", "-a"]);
        sorts(
            deprecation_warning,
            &["Use v1 – é"],
            &["", "a\nb", "a\u{a0}b", &"é".repeat(129)],
        );
        sorts(
            webhook_path,
            &["", "/", "/a/b.c/"],
            &["a", "//", "/a//", "/A", "/a_b"],
        );
        sorts(
            webhook_url,
            &["https://a:1/b", "HTTPS://a?#"],
            &["http://a", "https:///a", "https://u@a", "https://a?b"],
        );
    }

    #[test]
    fn offers_a_fix() {
        let help = |verdict: Verdict<'_>| verdict.unwrap_err().help().to_string();
        assert_eq!(
            help(category("Data_protection")),
            "write `category = \"data-protection\"`"
        );
        assert_eq!(
            help(short_name("bk;bkp")),
            "repeat the marker: `short_name = \"bk\", short_name = \"bkp\"`"
        );
    }

    #[test]
    fn makes_plurals() {
        let plurals = [
            "Policy", "Gateway", "Ingress", "Box", "Patch", "Mesh", "Path", "Y",
        ]
        .map(default_plural);
        assert_eq!(
            plurals,
            [
                "policies",
                "gateways",
                "ingresses",
                "boxes",
                "patches",
                "meshes",
                "paths",
                "ys"
            ]
        );
    }
}
