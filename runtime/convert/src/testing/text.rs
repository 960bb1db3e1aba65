//! Random strings for a schema's format, pattern and length.
//!
//! A format is given a pattern of its own. A string for a pattern is made by going through the
//! pattern's syntax tree, and choosing at each branch and repetition.

use crdsmith_rules::facts::Measure;
use crdsmith_schema::openapi::{Schema, SchemaExt};
use fastrand::Rng;
use regex_syntax::hir::{Class, ClassUnicode, Hir, HirKind};

use super::size::size;

/// Few letters, so that equal values turn up, and some that need escaping.
const LETTERS: [char; 10] = ['a', 'a', 'b', 'Z', '0', '-', ' ', '"', '/', 'é'];

pub(super) fn string(schema: &Schema, rng: &mut Rng) -> String {
    let len = size(schema, Measure::Length, 6, rng);
    let Some(pattern) = pattern_of(schema) else {
        return (0..len).filter_map(|_| rng.choice(LETTERS)).collect();
    };
    let spread = u32::try_from(len).unwrap_or(u32::MAX);
    let mut bytes = Vec::new();
    push_match(&pattern, spread, rng, &mut bytes);
    String::from_utf8_lossy(&bytes).into_owned()
}

/// The pattern for the schema's format, or else its own.
fn pattern_of(schema: &Schema) -> Option<Hir> {
    if let Some(pattern) = format_pattern(schema.format_name()) {
        return regex_syntax::parse(pattern).ok();
    }
    let pattern = crdsmith_rules::pattern::to_rust(schema.pattern.as_deref()?).ok()?;
    regex_syntax::parse(&pattern).ok()
}

/// Matches some of the strings of a format.
fn format_pattern(format: &str) -> Option<&'static str> {
    Some(match format {
        "date-time" | "datetime" => "20[0-9]{2}-0[1-9]-1[0-9]T1[0-9]:[0-5][0-9]:[0-5][0-9]Z",
        "date" => "20[0-9]{2}-0[1-9]-1[0-9]",
        "duration" => "[1-9][0-9]?[smh]",
        "byte" => "([A-Za-z0-9+/]{4})+",
        "uri" => r"https://[a-z]{1,8}\.example/[a-z]*",
        "email" => r"[a-z]{1,8}@example\.com",
        "hostname" | "k8s-long-name" => r"[a-z]{1,8}\.example",
        "k8s-short-name" => "[a-z]+",
        "ipv4" => r"192\.0\.2\.[1-9][0-9]?",
        "ipv6" => "2001:db8::[1-9a-f]{1,4}",
        "cidr" => r"10\.[0-9]\.0\.0/(16|24)",
        "mac" => "02(:[0-9a-f]{2}){5}",
        "uuid" | "uuid3" | "uuid4" | "uuid5" => {
            "[0-9a-f]{8}-[0-9a-f]{4}-[345][0-9a-f]{3}-8[0-9a-f]{3}-[0-9a-f]{12}"
        }
        "bsonobjectid" => "[0-9a-f]{24}",
        "hexcolor" => "#[0-9a-f]{6}",
        _ => return None,
    })
}

/// A repetition runs at most `spread` times more than it must.
fn push_match(pattern: &Hir, spread: u32, rng: &mut Rng, bytes: &mut Vec<u8>) {
    match pattern.kind() {
        HirKind::Empty | HirKind::Look(_) => {}
        HirKind::Literal(literal) => bytes.extend(&literal.0),
        HirKind::Class(Class::Bytes(class)) => {
            if let Some(range) = rng.choice(class.ranges()) {
                bytes.push(range.start());
            }
        }
        HirKind::Class(Class::Unicode(class)) => {
            if let Some(member) = member_of(class, rng) {
                bytes.extend(member.to_string().bytes());
            }
        }
        HirKind::Repetition(repetition) => {
            let allowed = repetition.max.unwrap_or(u32::MAX);
            let most = allowed.min(repetition.min.saturating_add(spread));
            for _ in 0..rng.u32(repetition.min..=most) {
                push_match(&repetition.sub, spread, rng, bytes);
            }
        }
        HirKind::Capture(group) => push_match(&group.sub, spread, rng, bytes),
        HirKind::Concat(parts) => {
            for part in parts {
                push_match(part, spread, rng, bytes);
            }
        }
        HirKind::Alternation(choices) => {
            let choice = &choices[rng.usize(..choices.len())];
            push_match(choice, spread, rng, bytes);
        }
    }
}

/// Printable ASCII, if the class has any.
fn member_of(class: &ClassUnicode, rng: &mut Rng) -> Option<char> {
    let is_member = |c: &char| {
        class
            .iter()
            .any(|range| (range.start()..=range.end()).contains(c))
    };
    let printable: Vec<char> = (' '..='~').filter(is_member).collect();
    if printable.is_empty() {
        return rng.choice(class.ranges()).map(|range| range.start());
    }
    rng.choice(printable)
}
