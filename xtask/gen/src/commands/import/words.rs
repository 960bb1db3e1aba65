//! Makes Rust identifiers from any text.

use std::collections::HashMap;

use crdsmith_rules::case::Case;

/// A longer name would not fit on a line with its type.
const LONGEST: usize = 60;

/// Those of every edition, reserved ones included.
const KEYWORDS: &str = "abstract as async await become box break const continue crate do dyn else enum extern false \
    final fn for gen if impl in let loop macro match mod move mut override priv pub ref return self static struct super \
    trait true try type typeof unsafe unsized use virtual where while yield";

/// The ASCII words of `text`. `podIPs` has two, and so have `TLSConfig` and `x-ray`.
pub fn split(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for run in text
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|run| !run.is_empty())
    {
        let (bytes, mut start) = (run.as_bytes(), 0);
        for at in (1..bytes.len()).filter(|at| bytes[*at].is_ascii_uppercase()) {
            let starts_word = match &bytes[at + 1..] {
                _ if bytes[at - 1].is_ascii_lowercase() => true,
                // The tail of an acronym, as in `IPs` and `IPv6`.
                [b's'] | [b's', b'A'..=b'Z', ..] | [b'v', b'0'..=b'9', ..] => false,
                [next, ..] if next.is_ascii_lowercase() => true,
                _ => {
                    bytes[at - 1].is_ascii_digit()
                        && bytes[start..at].iter().any(u8::is_ascii_lowercase)
                }
            };
            if starts_word {
                words.push(&run[start..at]);
                start = at;
            }
        }
        words.push(&run[start..]);
    }
    words
}

pub fn capitalised(word: &str) -> String {
    word.chars()
        .take(1)
        .map(|c| c.to_ascii_uppercase())
        .chain(word.chars().skip(1))
        .collect()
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

/// The name of a field or a module. `fallback` stands for text with no words, and goes before a leading digit.
pub fn snake(text: &str, fallback: &str) -> String {
    let name = shortened(split(text).join("_").to_ascii_lowercase());
    if name.is_empty() {
        fallback.to_owned()
    } else if name.starts_with(|c: char| c.is_ascii_digit()) {
        format!("{fallback}_{name}")
    } else if KEYWORDS.split_whitespace().any(|keyword| keyword == name) {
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
    let is_mass_noun = split(text).last().is_some_and(|word| {
        [
            "tls",
            "dns",
            "cors",
            "aws",
            "https",
            "os",
            "series",
            "kubernetes",
        ]
        .contains(&word.to_ascii_lowercase().as_str())
    });
    let one = ENDINGS
        .iter()
        .find_map(|(many, one)| Some(text.strip_suffix(many)?.to_owned() + one));
    one.filter(|one| one.len() > 1 && !is_mass_noun)
        .unwrap_or_else(|| text.to_owned())
}

/// The names that are taken in one scope.
#[derive(Default)]
pub struct Scope(HashMap<String, usize>);

impl Scope {
    pub fn new<'a>(reserved: impl IntoIterator<Item = &'a str>) -> Self {
        Self(
            reserved
                .into_iter()
                .map(|name| (name.to_owned(), 1))
                .collect(),
        )
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// Takes `name`, with a number after it if it is taken already.
    pub fn take(&mut self, name: &str) -> String {
        let stem = name.trim_end_matches('_');
        let gap = if name.starts_with(char::is_lowercase) || stem.ends_with(char::is_numeric) {
            "_"
        } else {
            ""
        };
        let mut free = name.to_owned();
        while self.has(&free) {
            let count = self.0.entry(name.to_owned()).or_default();
            *count += 1;
            free = format!("{stem}{gap}{count}");
        }
        self.0.insert(free.clone(), 1);
        free
    }

    /// A name for each of `wanted`. Those whose flag is set choose first.
    pub fn take_all(&mut self, wanted: &[(String, bool)]) -> Vec<String> {
        let mut order: Vec<_> = (0..wanted.len()).collect();
        order.sort_by_key(|at| !wanted[*at].1);
        let mut names = vec![String::new(); wanted.len()];
        for at in order {
            names[at] = self.take(&wanted[at].0);
        }
        names
    }
}
