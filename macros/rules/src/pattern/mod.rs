//! Regular expressions, as Go's `regexp` package reads them.
//!
//! Rust's `regex` crate is close to it, but accepts more (`(?x)`, `a{2000}`), accepts less (`\Q..\E`, a bare `{`) and
//! gives `\d`, `\w`, `\s`, `\b` and `[a&&b]` other meanings. So one parser both judges a pattern and rewrites it.

mod class;
mod cursor;
mod parser;
mod repetition;
mod unicode;

pub(crate) use self::class::control_escape;
pub use self::parser::{MAX_DEPTH, newer_class, to_rust};
use crate::finding::SyntaxError;
use crate::kubernetes::Kubernetes;

/// The first release that may be built with a Go which takes `\p{Letter}` and `\p{greek}`.
pub const LOOSE_CLASS_NAMES: Kubernetes = Kubernetes::v1(34);
/// What to write for an older one.
pub const EXACT_CLASS_NAMES: &str =
    r"write a category's short name or a script's exact one, as in `\p{L}` and `\p{Greek}`";

/// Whether the server accepts a pattern.
pub fn check(pattern: &str) -> Result<(), SyntaxError> {
    to_rust(pattern).map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn accepts_what_go_accepts() {
        for pattern in [
            "",
            "a{",
            "a{,3}",
            "a{01}",
            "^*",
            "()",
            "(|a)",
            "(?)",
            "[]a]",
            "[a-]",
            r"[\d-a]",
            "[[:alpha:]]",
            "[[:a]",
            r"\Qa(",
            r"\_",
            r"\08",
            r"\12",
            r"\pL\p{^Greek}",
            "(?P<a>x)(?<b>y)",
            "(a{10}){100}",
            "((a{999}){0}){2}",
            "a*?",
        ] {
            assert_eq!(check(pattern), Ok(()), "{pattern}");
        }
    }

    #[test]
    fn points_at_what_go_refuses() {
        for (pattern, wrong) in [
            ("^a{1,1024}$", "{1,1024}"),
            ("(a{10}){101}", "{101}"),
            ("a{2,1}", "{2,1}"),
            ("(?x) a", "(?x"),
            ("(?!a)", "(?!"),
            ("(?i-)", "(?i-)"),
            ("a++", "++"),
            ("*.a", "*"),
            ("(a)\\1", "\\1"),
            ("a\\Z", "\\Z"),
            ("\\é", "\\é"),
            ("[z-a]", "z-a"),
            ("[a-\\d]", "\\d"),
            ("[[:word2:]]", "[:word2:]"),
            ("\\p{Emoji}", "\\p{Emoji}"),
            ("a[b", "["),
            ("(a(b)", "("),
            ("a)", ")"),
        ] {
            assert_eq!(&pattern[check(pattern).expect_err(pattern).place], wrong);
        }
    }

    #[test]
    fn refuses_deep_nesting() {
        let nested = |depth| format!("{}a{}", "(".repeat(depth), ")".repeat(depth));
        assert_eq!(check(&nested(MAX_DEPTH - 1)), Ok(()));
        assert!(check(&nested(MAX_DEPTH)).is_err());
    }
}
