//! Names the variants of an enum, so that as few as possible need a `rename`.

use std::collections::HashSet;

use crdsmith_rules::case::Case;

use super::words::{Scope, is_pascal, pascal};

const SYMBOLS: [(&str, &str); 15] = [
    ("", "Empty"),
    ("*", "Wildcard"),
    ("=", "Equal"),
    ("==", "DoubleEqual"),
    ("!=", "NotEqual"),
    ("=~", "Matches"),
    ("!~", "DoesNotMatch"),
    ("<", "Less"),
    ("<=", "LessOrEqual"),
    (">", "Greater"),
    (">=", "GreaterOrEqual"),
    ("+", "Plus"),
    ("-", "Minus"),
    ("/", "Slash"),
    ("!", "Not"),
];

#[derive(Default)]
pub struct Variants {
    pub rename_all: Option<&'static str>,
    /// Each one's name, and whether it needs a `rename`.
    pub names: Vec<(String, bool)>,
}

pub fn name(values: &[String]) -> Variants {
    let written: HashSet<_> = values.iter().map(String::as_str).collect();
    let wanted: Vec<_> = values
        .iter()
        .map(|value| (identifier(value, &written), is_pascal(value)))
        .collect();
    let names = Scope::default().take_all(&wanted);
    let renames = |case: Case| {
        names
            .iter()
            .zip(values)
            .map(move |(name, value)| case.of_variant(name) != *value)
    };
    let rules = std::iter::once((None, Case::Pascal))
        .chain(Case::NAMES.map(|(name, case)| (Some(name), case)));
    let fewest = rules.min_by_key(|(_, case)| renames(*case).filter(|rename| *rename).count());
    let (rename_all, case) = fewest.unwrap_or((None, Case::Pascal));
    Variants {
        rename_all,
        names: names.iter().cloned().zip(renames(case)).collect(),
    }
}

fn identifier(value: &str, written: &HashSet<&str>) -> String {
    if is_pascal(value) && (value.len() == 1 || value.contains(char::is_lowercase)) {
        return value.to_owned();
    }
    let name = pascal(value);
    match SYMBOLS.iter().find(|(symbol, _)| *symbol == value) {
        Some((_, word)) => (*word).to_owned(),
        None if name.is_empty() || name == "Self" => name + "Value",
        None if name.starts_with(char::is_numeric) => {
            format!(
                "{}{name}",
                if value.starts_with('-') { "Minus" } else { "V" }
            )
        }
        // Some APIs take both `Drop` and `drop`.
        None if written.contains(name.as_str()) && value == name.to_lowercase() => {
            name + "Lowercase"
        }
        None if written.contains(name.as_str()) && value == name.to_uppercase() => {
            name + "Uppercase"
        }
        None => name,
    }
}
