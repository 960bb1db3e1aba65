//! Names the variants of an enum, so that as few as possible need a `rename`.
//!
//! Each value gets an identifier first. Then the `rename_all` is chosen that spells the most of
//! them.

use std::collections::HashSet;

use crdsmith_rules::case::Case;

use super::words::{Scope, Wish, is_pascal, pascal};

/// Names for the values that have no letters.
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

/// The variants of one enum.
#[derive(Default)]
pub struct Variants {
    /// The enum's `rename_all`, if one helps.
    pub rename_all: Option<&'static str>,
    /// A variant for each value, in their order.
    pub list: Vec<Variant>,
}

/// One variant.
pub struct Variant {
    /// Its identifier.
    pub name: String,
    /// Its value, if it needs a `rename` to have it.
    pub rename: Option<String>,
}

/// The variants for these values.
pub fn name(values: &[String]) -> Variants {
    let written: HashSet<_> = values.iter().map(String::as_str).collect();
    let wish = |value: &String| Wish {
        name: identifier(value, &written),
        is_exact: is_pascal(value),
    };
    let wishes: Vec<_> = values.iter().map(wish).collect();
    let names = Scope::default().take_all(&wishes);

    let renames = |case: Case| {
        let pairs = names.iter().zip(values);
        let differing = pairs.filter(|(name, value)| case.of_variant(name) != **value);
        differing.count()
    };
    let mut rename_all = None;
    let mut best = Case::Pascal;
    for (rule, case) in Case::NAMES {
        if renames(case) < renames(best) {
            rename_all = Some(rule);
            best = case;
        }
    }

    let mut list = Vec::new();
    for (name, value) in names.into_iter().zip(values) {
        let rename = (best.of_variant(&name) != *value).then(|| value.clone());
        list.push(Variant { name, rename });
    }
    Variants { rename_all, list }
}

/// The name that would suit `value`, among all that are `written` in its enum.
fn identifier(value: &str, written: &HashSet<&str>) -> String {
    if is_pascal(value) && (value.len() == 1 || value.contains(char::is_lowercase)) {
        return value.to_owned();
    }
    if let Some((_, word)) = SYMBOLS.iter().find(|(symbol, _)| *symbol == value) {
        return (*word).to_owned();
    }
    let name = pascal(value);
    if name.is_empty() || name == "Self" {
        return name + "Value";
    }
    if name.starts_with(char::is_numeric) {
        let prefix = if value.starts_with('-') { "Minus" } else { "V" };
        return format!("{prefix}{name}");
    }
    // Some APIs take both `Drop` and `drop`.
    let is_other_value = written.contains(name.as_str());
    if is_other_value && value == name.to_lowercase() {
        return name + "Lowercase";
    }
    if is_other_value && value == name.to_uppercase() {
        return name + "Uppercase";
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rule_that_spells_the_most_is_chosen() {
        let variants = name(&["read-only", "fast", "<=", "-1"].map(str::to_owned));
        assert_eq!(variants.rename_all, Some("kebab-case"));
        let names: Vec<_> = variants.list.iter().map(|v| v.name.as_str()).collect();
        assert_eq!(names, ["ReadOnly", "Fast", "LessOrEqual", "Minus1"]);
        let renames: Vec<_> = variants.list.iter().map(|v| v.rename.as_deref()).collect();
        assert_eq!(renames, [None, None, Some("<="), Some("-1")]);
    }
}
