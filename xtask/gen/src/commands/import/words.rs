//! Makes Rust identifiers from any text.
//!
//! Text is [`split`] into ASCII words, which are joined again in the case that Rust wants. A
//! [`Scope`] then keeps the names apart.

use std::collections::HashMap;

use crdsmith_rules::case::{Case, capitalised};

/// A longer name would not fit on a line with its type.
pub const LONGEST: usize = 60;

/// Rust's keywords, of every edition, reserved ones included.
const KEYWORDS: &str = "abstract as async await become box break const continue crate do dyn else \
    enum extern false final fn for gen if impl in let loop macro match mod move mut override priv \
    pub ref return self static struct super trait true try type typeof unsafe unsized use virtual \
    where while yield";

/// Words that end in `s` and are no plurals.
const MASS_NOUNS: &str = "tls dns cors aws https os series kubernetes";

/// The ending of a plural, and that of its singular. The first that fits holds.
const ENDINGS: [(&str, &str); 13] = [
    ("ies", "y"),
    ("sses", "ss"),
    ("tuses", "tus"),
    ("liases", "lias"),
    ("xes", "x"),
    ("aches", "ache"),
    ("ches", "ch"),
    ("shes", "sh"),
    ("ss", "ss"),
    ("us", "us"),
    ("is", "is"),
    ("s", ""),
    ("List", ""),
];

/// Whether `word` is one of `words`, which have blanks between them.
pub fn is_among(word: &str, words: &str) -> bool {
    words.split_whitespace().any(|other| other == word)
}

/// The ASCII words of `text`. `podIPs` has two, and so have `TLSConfig` and `x-ray`.
pub fn split(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let runs = text.split(|c: char| !c.is_ascii_alphanumeric());
    for run in runs.filter(|run| !run.is_empty()) {
        let bytes = run.as_bytes();
        let mut start = 0;
        for index in 1..bytes.len() {
            let word = &bytes[start..index];
            if bytes[index].is_ascii_uppercase() && capital_ends(word, &bytes[index + 1..]) {
                words.push(&run[start..index]);
                start = index;
            }
        }
        words.push(&run[start..]);
    }
    words
}

/// Whether a capital that stands between `word` and `after` starts a new word.
fn capital_ends(word: &[u8], after: &[u8]) -> bool {
    let last = word[word.len() - 1];
    if last.is_ascii_lowercase() {
        return true;
    }
    match after {
        // The tail of an acronym, as in `IPs` and `IPv6`.
        [b's'] | [b's', b'A'..=b'Z', ..] | [b'v', b'0'..=b'9', ..] => false,
        [b'a'..=b'z', ..] => true,
        _ => last.is_ascii_digit() && word.iter().any(u8::is_ascii_lowercase),
    }
}

/// `text` in PascalCase. It may be empty, or start with a digit.
pub fn pascal(text: &str) -> String {
    let mut name = String::new();
    for word in split(text) {
        // `1.2` must not become `12`.
        if name.ends_with(|c: char| c.is_ascii_digit())
            && word.starts_with(|c: char| c.is_ascii_digit())
        {
            name.push('_');
        }
        name += &capitalised(&word.to_ascii_lowercase());
    }
    shortened(name)
}

fn shortened(mut name: String) -> String {
    name.truncate(LONGEST);
    name.trim_end_matches('_').to_owned()
}

/// Whether `text` is fit to be the name of a type or a variant as it is.
pub fn is_pascal(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_uppercase())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && text != "Self"
}

/// The name of a field or a module. `fallback` stands for text with no words, and goes before a
/// leading digit.
pub fn snake(text: &str, fallback: &str) -> String {
    let name = shortened(split(text).join("_").to_ascii_lowercase());
    if name.is_empty() {
        fallback.to_owned()
    } else if name.starts_with(|c: char| c.is_ascii_digit()) {
        format!("{fallback}_{name}")
    } else if is_among(&name, KEYWORDS) {
        name + "_"
    } else {
        name
    }
}

/// The wire name that a field has unless it is renamed.
pub fn camel(field: &str) -> String {
    Case::Camel.of_field(field)
}

/// The name of one of the things that a field named `text` holds many of.
pub fn singular(text: &str) -> String {
    if let Some(last_word) = split(text).last()
        && is_among(&last_word.to_ascii_lowercase(), MASS_NOUNS)
    {
        return text.to_owned();
    }
    let with_ending = |(many, one): &(&str, &str)| Some(text.strip_suffix(many)?.to_owned() + one);
    match ENDINGS.iter().find_map(with_ending) {
        Some(one) if one.len() > 1 => one,
        _ => text.to_owned(),
    }
}

/// The name that a field or a variant would like.
pub struct Wish {
    /// The identifier.
    pub name: String,
    /// Whether it spells the wire name with no `rename`. If so, it chooses first.
    pub is_exact: bool,
}

/// The names that are taken in one scope, each with the last number that was put after it.
#[derive(Default)]
pub struct Scope(HashMap<String, usize>);

impl Scope {
    /// A scope in which these names are taken.
    pub fn new<'a>(reserved: impl IntoIterator<Item = &'a str>) -> Self {
        let taken = reserved.into_iter().map(|name| (name.to_owned(), 1));
        Self(taken.collect())
    }

    /// Whether `name` is taken.
    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// Takes `name`, with a number after it if it is taken already.
    pub fn take(&mut self, name: &str) -> String {
        let stem = name.trim_end_matches('_');
        let needs_gap = name.starts_with(char::is_lowercase) || stem.ends_with(char::is_numeric);
        let gap = if needs_gap { "_" } else { "" };
        let mut free = name.to_owned();
        while self.has(&free) {
            let count = self.0.entry(name.to_owned()).or_default();
            *count += 1;
            free = format!("{stem}{gap}{count}");
        }
        self.0.insert(free.clone(), 1);
        free
    }

    /// A name for each of `wishes`, in their order.
    pub fn take_all(&mut self, wishes: &[Wish]) -> Vec<String> {
        let mut turns: Vec<_> = wishes.iter().enumerate().collect();
        turns.sort_by_key(|(_, wish)| !wish.is_exact);
        let mut names = vec![String::new(); wishes.len()];
        for (index, wish) in turns {
            names[index] = self.take(&wish.name);
        }
        names
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_acronym_is_one_word_with_its_tail() {
        assert_eq!(split("podIPs"), ["pod", "IPs"]);
        assert_eq!(split("TLSConfig"), ["TLS", "Config"]);
        assert_eq!(split("useIPv6-x"), ["use", "IPv6", "x"]);
        assert_eq!(split("sha256ID"), ["sha256", "ID"]);
    }

    #[test]
    fn any_text_gives_an_identifier() {
        let names = ["type", "3d", "*", "maxTTL"].map(|text| snake(text, "field"));
        assert_eq!(names, ["type_", "field_3d", "field", "max_ttl"]);
        assert_eq!(pascal("v1.2"), "V1_2");
    }

    #[test]
    fn only_a_plural_loses_its_ending() {
        let names = ["policies", "statuses", "address", "clientTLS", "as"].map(singular);
        assert_eq!(names, ["policy", "status", "address", "clientTLS", "as"]);
    }

    #[test]
    fn an_exact_name_chooses_first() {
        let wish = |is_exact| Wish {
            name: "size".to_owned(),
            is_exact,
        };
        let names = Scope::default().take_all(&[wish(false), wish(true)]);
        assert_eq!(names, ["size_2", "size"]);
    }
}
