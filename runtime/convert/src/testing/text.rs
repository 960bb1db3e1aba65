//! Random strings for a schema's format, pattern and length.

use crdsmith_rules::facts::Measure;
use fastrand::Rng;
use regex_syntax::hir::{Class, Hir, HirKind};

use super::sample::size;
use crdsmith_schema::openapi::Schema;

pub(super) fn string(schema: &Schema, rng: &mut Rng) -> String {
    let own = schema
        .pattern
        .as_deref()
        .and_then(|pattern| crdsmith_rules::pattern::to_rust(pattern).ok());
    let pattern = schema
        .format
        .as_deref()
        .and_then(format_pattern)
        .or(own.as_deref());
    let len = size(schema, Measure::Length, 6, rng);
    let Some(pattern) = pattern.and_then(|pattern| regex_syntax::parse(pattern).ok()) else {
        // Few letters, so that equal values turn up, and some that need escaping.
        return (0..len)
            .filter_map(|_| rng.choice(['a', 'a', 'b', 'Z', '0', '-', ' ', '"', '/', 'é']))
            .collect();
    };
    let mut bytes = Vec::new();
    push_match(
        &pattern,
        u32::try_from(len).unwrap_or(u32::MAX),
        rng,
        &mut bytes,
    );
    String::from_utf8_lossy(&bytes).into_owned()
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
            bytes.extend(rng.choice(class.ranges()).map(|range| range.start()))
        }
        HirKind::Class(Class::Unicode(class)) => {
            let printable: Vec<_> = (' '..='~')
                .filter(|c| class.iter().any(|r| (r.start()..=r.end()).contains(c)))
                .collect();
            let chosen = rng
                .choice(printable)
                .or_else(|| rng.choice(class.ranges()).map(|range| range.start()));
            bytes.extend(chosen.map(String::from).unwrap_or_default().bytes());
        }
        HirKind::Repetition(repeat) => {
            let most = repeat
                .max
                .unwrap_or(u32::MAX)
                .min(repeat.min.saturating_add(spread));
            (0..rng.u32(repeat.min..=most))
                .for_each(|_| push_match(&repeat.sub, spread, rng, bytes));
        }
        HirKind::Capture(group) => push_match(&group.sub, spread, rng, bytes),
        HirKind::Concat(parts) => parts
            .iter()
            .for_each(|part| push_match(part, spread, rng, bytes)),
        HirKind::Alternation(choices) => {
            push_match(&choices[rng.usize(..choices.len())], spread, rng, bytes)
        }
    }
}
