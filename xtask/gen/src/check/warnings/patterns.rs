//! Patterns that match everything or nothing, or something else than they seem to.
//!
//! What a pattern matches is decided on its automaton. Where its anchors are is read from its tree.

use crdsmith_patterns::regex;
use crdsmith_rules::Problem;
use crdsmith_rules::pattern::to_rust;
use crdsmith_schema::value::quote;
use regex_syntax::hir::{Class, Hir, HirKind, Look};

use super::allowance::Allowance;

/// A finding whose place the caller knows.
pub(super) type Flaw = crdsmith_rules::Finding<()>;

/// What is wrong with a valid pattern, wherever it is used.
pub(super) fn flaw(pattern: &str, allowance: &mut Allowance) -> Option<Flaw> {
    if let Some(bare) = inside_slashes(pattern) {
        let message = "the slashes around this pattern are a part of it, so a text must have them";
        let help = format!("leave them out: `{}`", quote(bare));
        return Some(Flaw::new(Problem::MiswrittenPattern, (), message, help));
    }
    if let Some(flaw) = typo(pattern) {
        return Some(flaw);
    }
    let Some(shortest) = allowance.shortest_match(pattern).ok()? else {
        let message = "no text matches this pattern";
        let help = "look for a `^` or a `$` with text on the wrong side; `\\$` is a dollar sign";
        return Some(Flaw::new(Problem::ImpossibleConstraint, (), message, help));
    };
    if shortest.is_empty() && allowance.includes("", pattern) {
        let message = "every text matches this pattern, since it may match an empty part";
        return Some(Flaw::new(
            Problem::VacuousConstraint,
            (),
            message,
            anchor_it(pattern),
        ));
    }
    half_anchored(pattern)
}

/// What is inside a pattern that is written as in JavaScript.
fn inside_slashes(pattern: &str) -> Option<&str> {
    let without_flags = pattern.trim_end_matches(['g', 'i', 'm', 's', 'u']);
    let bare = without_flags.strip_prefix('/')?.strip_suffix('/')?;
    let is_a_path = bare.contains('/') && !bare.starts_with('^');
    (bare.contains(['[', '\\', '^', '$']) && !is_a_path).then_some(bare)
}

/// A slip of the pen that leaves a pattern valid.
struct Typo {
    /// Finds it in the text of a pattern.
    finder: &'static str,
    message: &'static str,
    help: &'static str,
}

const TYPOS: [Typo; 3] = [
    Typo {
        finder: r"[^\\]\{(\d*, +\d+|,\d+)\}",
        message: "a count with a space in it, or with no minimum, is plain text to the server",
        help: "write it as in `{0,5}`",
    },
    Typo {
        finder: r"(^|[^\\])\\\\[dws][+*{]",
        message: "the backslash is doubled, so a text must have a backslash and a letter there",
        help: "write one backslash in a raw string, or two in a plain one",
    },
    Typo {
        finder: r"\[[^\]]*A-z",
        message: "the range `A-z` also has the signs between `Z` and `a`, such as `[` and `^`",
        help: "write `A-Za-z`",
    },
];

fn typo(pattern: &str) -> Option<Flaw> {
    let is_in_it = |typo: &&Typo| regex(typo.finder).is_ok_and(|finder| finder.is_match(pattern));
    let typo = TYPOS.iter().find(is_in_it)?;
    Some(Flaw::new(
        Problem::MiswrittenPattern,
        (),
        typo.message,
        typo.help,
    ))
}

fn anchor_it(pattern: &str) -> String {
    let bare = pattern.strip_prefix('^').unwrap_or(pattern);
    let bare = match bare.strip_suffix('$') {
        Some(rest) if !rest.ends_with('\\') => rest,
        _ => bare,
    };
    let anchored = if bare.contains('|') {
        format!("^({bare})$")
    } else {
        format!("^{bare}$")
    };
    format!("anchor the whole of it: `{}`", quote(&anchored))
}

fn tree(pattern: &str) -> Option<Hir> {
    regex_syntax::parse(&to_rust(pattern).ok()?).ok()
}

fn starts_anchored(tree: &Hir) -> bool {
    let looks = tree.properties().look_set_prefix();
    looks.contains(Look::Start) || looks.contains(Look::StartLF)
}

fn ends_anchored(tree: &Hir) -> bool {
    let looks = tree.properties().look_set_suffix();
    looks.contains(Look::End) || looks.contains(Look::EndLF)
}

/// `^a|b$`, which looks anchored as a whole.
fn half_anchored(pattern: &str) -> Option<Flaw> {
    let tree = tree(pattern)?;
    let HirKind::Alternation(choices) = tree.kind() else {
        return None;
    };
    let first = choices.first()?;
    let last = choices.last()?;
    // `^[^a]|[^a]$` and `^-|-$` look at both ends of a text, on purpose.
    let is_one_character = |choice: &Hir| {
        choice.properties().minimum_len() == Some(1)
            && choice
                .properties()
                .maximum_len()
                .is_some_and(|len| len <= 4)
    };
    let tests_both_ends = choices.iter().all(is_one_character) && !choices.iter().all(is_a_word);
    let is_anchored = |choice: &Hir| starts_anchored(choice) && ends_anchored(choice);
    if !starts_anchored(first)
        || !ends_anchored(last)
        || choices.iter().all(is_anchored)
        || tests_both_ends
    {
        return None;
    }
    let message = "`^` and `$` hold only for the alternative that they stand in, so a text may \
                   have anything before or after the others";
    Some(Flaw::new(
        Problem::MiswrittenPattern,
        (),
        message,
        anchor_it(pattern),
    ))
}

/// Whether it is letters and digits, apart from its anchors.
fn is_a_word(tree: &Hir) -> bool {
    match tree.kind() {
        HirKind::Literal(text) => text.0.iter().all(u8::is_ascii_alphanumeric),
        HirKind::Look(_) => true,
        HirKind::Concat(parts) => parts.iter().all(is_a_word),
        _ => false,
    }
}

/// `[a-z]+`, which lists the characters of a text but lets any others stand beside them.
pub(super) fn open_end(pattern: &str) -> Option<Flaw> {
    let tree = tree(pattern)?;
    let is_open_before = !starts_anchored(&tree) && lists_characters(edge(&tree, <[Hir]>::first));
    let is_open_after = !ends_anchored(&tree) && lists_characters(edge(&tree, <[Hir]>::last));
    let side = match (starts_anchored(&tree), ends_anchored(&tree)) {
        _ if !is_open_before && !is_open_after => return None,
        (false, false) => "before and after",
        (false, true) => "before",
        (true, _) => "after",
    };
    let message =
        format!("a pattern may match any part of a text, so anything may stand {side} this");
    Some(Flaw::new(
        Problem::MiswrittenPattern,
        (),
        message,
        anchor_it(pattern),
    ))
}

/// The first or the last part of a pattern, as `pick` chooses.
fn edge(tree: &Hir, pick: fn(&[Hir]) -> Option<&Hir>) -> &Hir {
    match tree.kind() {
        HirKind::Capture(group) => edge(&group.sub, pick),
        HirKind::Concat(parts) => pick(parts).map_or(tree, |part| edge(part, pick)),
        _ => tree,
    }
}

/// Whether it repeats a few chosen characters. `.*` and `[^/]+` say instead that anything may come.
fn lists_characters(tree: &Hir) -> bool {
    let mut sizes = Vec::new();
    class_sizes(tree, &mut sizes);
    let is_repeated = matches!(tree.kind(), HirKind::Repetition(_));
    let has_anchor = !tree.properties().look_set().is_empty();
    is_repeated
        && !has_anchor
        && sizes
            .iter()
            .max()
            .is_some_and(|size| (3..=128).contains(size))
}

/// Adds how many characters each class in `tree` has.
fn class_sizes(tree: &Hir, sizes: &mut Vec<usize>) {
    if let HirKind::Class(Class::Unicode(class)) = tree.kind() {
        sizes.push(class.ranges().iter().map(|range| range.len()).sum());
    }
    for part in tree.kind().subs() {
        class_sizes(part, sizes);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn problem(pattern: &str) -> Option<Problem> {
        let flaw = flaw(pattern, &mut Allowance::default()).or_else(|| open_end(pattern));
        flaw.map(|flaw| flaw.problem)
    }

    #[test]
    fn flawed_patterns_are_told_apart() {
        for pattern in ["[a-z]*", "^[a-z]*", ".*", "a?$", "^a|", "^(?s).*$"] {
            assert_eq!(
                problem(pattern),
                Some(Problem::VacuousConstraint),
                "{pattern}"
            );
        }
        for pattern in ["^a$b", "a^b", "^$[0-9]+$"] {
            assert_eq!(
                problem(pattern),
                Some(Problem::ImpossibleConstraint),
                "{pattern}"
            );
        }
        for pattern in [
            "^a|b$", "^on|off$", "^a$|b$", "/^a$/i", "/[a-z]+/", "[a-z]+", r"^v\d+", r"\d{4}$",
        ] {
            assert_eq!(
                problem(pattern),
                Some(Problem::MiswrittenPattern),
                "{pattern}"
            );
        }
    }

    #[test]
    fn patterns_that_are_open_on_purpose_pass() {
        let patterns = [
            "^[a-z]*$",
            "^$|^a+$",
            "^(a|b)$",
            "^https?://",
            "^https?",
            r"\.ya?ml$",
            ".+",
            r"\S",
            "[A-Z]",
            "^/[^/]+",
            "^.*$",
            "^-|-$",
            "/api/",
            r"^C:\\dir$",
            r"^\{1, 5}$",
            "^a|^b",
            r"^\d+($|/)",
        ];
        for pattern in patterns {
            assert_eq!(problem(pattern), None, "{pattern}");
        }
    }
}
