//! Reads a label selector as kubectl's `--selector` is written.

use crdsmith_rules::names::{label_key, label_value};

/// One of a selector's parts, all of which must hold.
#[derive(Debug, PartialEq)]
pub struct Requirement {
    pub key: String,
    /// As the server spells it.
    pub operator: &'static str,
    pub values: Vec<String>,
}

/// The signs that compare with one value, each before any that it contains.
const SIGNS: [(&str, &str); 3] = [("!=", "NotIn"), ("==", "In"), ("=", "In")];

/// The parts of `selector`, or what is wrong with the first bad one.
pub fn parse(selector: &str) -> Result<Vec<Requirement>, String> {
    let mut is_in_set = false;
    let ends_part = |character: char| {
        if matches!(character, '(' | ')') {
            is_in_set = character == '(';
        }
        character == ',' && !is_in_set
    };
    selector.split(ends_part).map(requirement).collect()
}

fn requirement(part: &str) -> Result<Requirement, String> {
    let part = part.trim();
    if let Some((head, set)) = part.split_once('(') {
        return of_set(head, set)
            .unwrap_or_else(|| Err(format!("`{part}` is not `key in (..)` or `key notin (..)`")));
    }
    for (sign, operator) in SIGNS {
        if let Some((key, value)) = part.split_once(sign) {
            return checked(key, operator, &[value]);
        }
    }
    match part.strip_prefix('!') {
        Some(key) => checked(key, "DoesNotExist", &[]),
        None => checked(part, "Exists", &[]),
    }
}

/// `head` and `set` are what stands before and after the opening parenthesis.
fn of_set(head: &str, set: &str) -> Option<Result<Requirement, String>> {
    let (key, word) = head.trim_end().rsplit_once(char::is_whitespace)?;
    let operator = match word {
        "in" => "In",
        "notin" => "NotIn",
        _ => return None,
    };
    let values = set.strip_suffix(')').filter(|set| !set.trim().is_empty())?;
    Some(checked(key, operator, &Vec::from_iter(values.split(','))))
}

fn checked(key: &str, operator: &'static str, values: &[&str]) -> Result<Requirement, String> {
    let key = key.trim().to_owned();
    if label_key(&key).is_err() {
        return Err(format!("`{key}` is not a label's key"));
    }
    let values = Vec::from_iter(values.iter().map(|value| value.trim().to_owned()));
    if let Some(value) = values.iter().find(|value| label_value(value).is_err()) {
        return Err(format!("`{value}` is not a label's value"));
    }
    Ok(Requirement {
        key,
        operator,
        values,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_is_read_however_it_is_spaced() {
        let parts = parse("a=1, b == 2,c!=,d in (x, y) ,e notin(z),example.com/f, !g").unwrap();
        let spell =
            |part: &Requirement| format!("{} {} {:?}", part.key, part.operator, part.values);
        let expected = [
            r#"a In ["1"]"#,
            r#"b In ["2"]"#,
            r#"c NotIn [""]"#,
            r#"d In ["x", "y"]"#,
            r#"e NotIn ["z"]"#,
            "example.com/f Exists []",
            "g DoesNotExist []",
        ];
        assert_eq!(Vec::from_iter(parts.iter().map(spell)), expected);
    }

    #[test]
    fn a_bad_part_is_named() {
        let fault = |selector| parse(selector).unwrap_err();
        assert_eq!(fault("a=1,"), "`` is not a label's key");
        assert_eq!(fault("a: 1"), "`a: 1` is not a label's key");
        assert_eq!(fault("a=b c"), "`b c` is not a label's value");
        for set in ["a in ()", "a in (b", "a of (b)", "(b)"] {
            assert!(fault(set).starts_with(&format!("`{set}` is not `key in")));
        }
    }
}
