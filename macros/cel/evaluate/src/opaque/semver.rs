//! Semantic versions.

use std::cmp::Ordering;

/// A version without its build metadata, which no function can see.
#[derive(Debug)]
pub struct Semver {
    /// Major, minor and patch.
    pub(crate) numbers: [u64; 3],
    pre_release: Vec<Identifier>,
}

/// A part of a pre-release, in order of precedence.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Identifier {
    Number(u64),
    Word(String),
}

impl Semver {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let version = match text.split_once('+') {
            Some((version, build)) if build.split('.').all(is_word) => version,
            Some(_) => return None,
            None => text,
        };
        let Some((core, pre_release)) = version.split_once('-') else {
            return Self::new(version, Vec::new());
        };
        let identifiers: Option<Vec<_>> = pre_release.split('.').map(identifier).collect();
        Self::new(core, identifiers?)
    }

    /// Drops a `v` and leading zeros first, and fills in a missing minor or patch number.
    pub(crate) fn parse_leniently(text: &str) -> Option<Self> {
        let text = text.strip_prefix('v').unwrap_or(text);
        let mut parts: Vec<String> = text.splitn(3, '.').map(trim_zeros).collect();
        if parts.len() < 3 && parts.last()?.contains(['+', '-']) {
            return None;
        }
        parts.resize(3, "0".to_owned());
        Self::parse(&parts.join("."))
    }

    fn new(core: &str, pre_release: Vec<Identifier>) -> Option<Self> {
        let numbers: Option<Vec<u64>> = core.split('.').map(number).collect();
        let numbers = numbers?.try_into().ok()?;
        Some(Self {
            numbers,
            pre_release,
        })
    }

    pub(crate) fn compare(&self, other: &Self) -> Ordering {
        self.numbers
            .cmp(&other.numbers)
            .then(self.is_release().cmp(&other.is_release()))
            .then_with(|| self.pre_release.cmp(&other.pre_release))
    }

    fn is_release(&self) -> bool {
        self.pre_release.is_empty()
    }
}

/// Drops leading zeros, but leaves a part of two bytes or more a digit to start with.
fn trim_zeros(part: &str) -> String {
    if part.len() < 2 {
        return part.to_owned();
    }
    let trimmed = part.trim_start_matches('0');
    if trimmed.starts_with(|first: char| first.is_ascii_digit()) {
        trimmed.to_owned()
    } else {
        format!("0{trimmed}")
    }
}

fn identifier(part: &str) -> Option<Identifier> {
    if part.bytes().all(|byte| byte.is_ascii_digit()) {
        return number(part).map(Identifier::Number);
    }
    is_word(part).then(|| Identifier::Word(part.to_owned()))
}

fn is_word(text: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'-';
    !text.is_empty() && text.bytes().all(is_allowed)
}

/// A number with no sign and no leading zero.
fn number(text: &str) -> Option<u64> {
    let number: u64 = text.parse().ok()?;
    (number.to_string() == text).then_some(number)
}
