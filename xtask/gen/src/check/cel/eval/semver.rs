//! Semantic versions.

use std::cmp::Ordering;

use super::quantity::comparison;
use super::{Outcome, Value, error};

#[derive(Debug)]
pub(in crate::check::cel) struct Semver {
    numbers: [u64; 3],
    pre_release: Vec<Identifier>,
}

/// A part of a pre-release, in order of precedence.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Identifier {
    Number(u64),
    Word(String),
}

pub(super) fn call(name: &str, args: &[Value]) -> Outcome<Option<Value>> {
    Ok(Some(match (name, args) {
        ("isSemver" | "semver", [text, lenient @ ..]) => {
            let (text, lenient) = (text.str()?, lenient.first().map_or(Ok(false), Value::bool)?);
            match if lenient {
                normalise(text).as_deref().and_then(Semver::parse)
            } else {
                Semver::parse(text)
            } {
                parsed if name == "isSemver" => parsed.is_some().into(),
                Some(version) => Value::Semver(version.into()),
                None => return error(format!("`{text}` is not a semantic version")),
            }
        }
        ("major", [Value::Semver(version)]) => version.numbers[0].cast_signed().into(),
        ("minor", [Value::Semver(version)]) => version.numbers[1].cast_signed().into(),
        ("patch", [Value::Semver(version)]) => version.numbers[2].cast_signed().into(),
        (_, [Value::Semver(a), Value::Semver(b)]) => return Ok(comparison(name, a.compare(b))),
        _ => return Ok(None),
    }))
}

/// Drops a `v` and leading zeros, and fills in a missing minor or patch number.
fn normalise(text: &str) -> Option<String> {
    let trim = |part: &str| match part.trim_start_matches('0') {
        _ if part.len() < 2 => part.to_owned(),
        rest if rest.starts_with(|next: char| next.is_ascii_digit()) => rest.to_owned(),
        rest => format!("0{rest}"),
    };
    let mut parts: Vec<String> = text
        .strip_prefix('v')
        .unwrap_or(text)
        .splitn(3, '.')
        .map(trim)
        .collect();
    if parts.len() < 3 && parts.last()?.contains(['+', '-']) {
        return None;
    }
    parts.resize(3, "0".to_owned());
    Some(parts.join("."))
}

fn is_word(text: &str) -> bool {
    !text.is_empty()
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}

fn number(text: &str) -> Option<u64> {
    text.parse()
        .ok()
        .filter(|number: &u64| number.to_string() == text)
}

impl Semver {
    fn parse(text: &str) -> Option<Self> {
        let (text, build) = text.split_once('+').unwrap_or((text, "none"));
        let (core, pre_release) = text
            .split_once('-')
            .map_or((text, None), |(core, rest)| (core, Some(rest)));
        let identifier = |part: &str| match part.bytes().all(|byte| byte.is_ascii_digit()) {
            true => number(part).map(Identifier::Number),
            false => is_word(part).then(|| Identifier::Word(part.to_owned())),
        };
        build.split('.').all(is_word).then_some(Self {
            numbers: core
                .split('.')
                .map(number)
                .collect::<Option<Vec<_>>>()?
                .try_into()
                .ok()?,
            pre_release: pre_release
                .iter()
                .flat_map(|parts| parts.split('.'))
                .map(identifier)
                .collect::<Option<_>>()?,
        })
    }

    pub(super) fn compare(&self, other: &Self) -> Ordering {
        let released = |version: &Self| (version.numbers, version.pre_release.is_empty());
        released(self)
            .cmp(&released(other))
            .then_with(|| self.pre_release.cmp(&other.pre_release))
    }
}
