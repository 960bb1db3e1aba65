//! Says in words what one schema node demands.
//!
//! A constraint whose value speaks for itself is found in the marker table and labelled from its
//! marker's name, so a new one needs nothing here. The others each have their own sentence.

use crdsmith_rules::case::capitalised;
use crdsmith_rules::markers::{Key, TABLE};
use crdsmith_schema::openapi::{Schema, SchemaExt};

use super::markdown::{code, code_list};
use super::presence;
use super::prose::prose;
use crate::spelling::written_keyword;

/// The constraints that a reader, or an editor, can't take just as they are written.
const NOT_PLAIN: [Key; 5] = [
    Key::Minimum,
    Key::ExclusiveMinimum,
    Key::Maximum,
    Key::ExclusiveMaximum,
    Key::Pattern,
];

/// The markers that constrain a value and whose own value speaks for itself.
pub fn plain_constraints() -> impl Iterator<Item = Key> {
    let constraints = TABLE.iter().filter(|spec| spec.constrains.is_some());
    constraints
        .map(|spec| spec.key)
        .filter(|key| !NOT_PLAIN.contains(key))
}

/// One line of Markdown for each constraint of `schema` itself.
pub fn constraints(schema: &Schema) -> Vec<String> {
    let mut lines = Vec::new();
    lines.extend(labelled(schema, Key::Default));
    let members = schema.members();
    if !members.is_empty() {
        let members = members.iter().map(|member| member.0.to_string());
        lines.push(format!("One of: {}", code_list(members)));
    }

    let keys = [Key::Minimum, Key::Maximum]
        .into_iter()
        .chain(plain_constraints());
    lines.extend(keys.filter_map(|key| labelled(schema, key)));
    let combined = presence::read(schema);
    lines.extend(combined.sentences.into_iter().map(|sentence| sentence.text));
    for key in [Key::AllOf, Key::OneOf, Key::Not, Key::AnyOf] {
        lines.extend(labelled(&combined.rest, key));
    }
    if let Some(pattern) = &schema.pattern {
        lines.push(format!("Pattern: {}", code(pattern)));
    }

    lines.extend(handling(schema));
    for rule in schema.rules() {
        let message = prose(rule.message.as_deref().unwrap_or_default());
        let gap = if message.is_empty() { "" } else { ": " };
        lines.push(format!("Rule {}{gap}{message}", code(&rule.rule)));
    }
    lines.extend(labelled(schema, Key::Example));
    if let Some(docs) = &schema.external_docs
        && let Some(url) = &docs.url
    {
        lines.push(format!("See {}", code(url)));
    }
    lines
}

/// How the server merges and stores the value.
fn handling(schema: &Schema) -> Vec<String> {
    let mut lines = Vec::new();
    let keys = schema.list_map_keys();
    if !keys.is_empty() {
        lines.push(format!("Unique by {}", code_list(keys)));
    }
    if schema.list_type() == "set" {
        lines.push("No duplicates".to_owned());
    }
    if schema.list_type() == "atomic" || schema.is_atomic_map() {
        lines.push("Applied as a whole".to_owned());
    }
    if schema.is_nullable() {
        lines.push("May be `null`".to_owned());
    }
    if schema.preserves_unknown() {
        lines.push("Unknown fields are kept".to_owned());
    }
    if schema.is_embedded() {
        lines.push("A resource, with its own `apiVersion` and `kind`".to_owned());
    }
    lines
}

/// The value of a marker's keyword after its label, if `schema` has it.
fn labelled(schema: &Schema, key: Key) -> Option<String> {
    let value = written_keyword(schema, key.keyword())?;
    let label = match key {
        Key::Minimum if schema.bounds().exclusive_minimum => "Greater than",
        Key::Maximum if schema.bounds().exclusive_maximum => "Less than",
        Key::AllOf => "Matches all of",
        Key::AnyOf => "Matches any of",
        Key::OneOf => "Matches exactly one of",
        Key::Not => "Does not match",
        _ => &in_words(key.name()),
    };
    Some(format!("{label}: {}", code(&value.to_string())))
}

/// A marker's name as the start of a sentence.
fn in_words(name: &str) -> String {
    let in_full = |word| match word {
        "min" => "minimum",
        "max" => "maximum",
        "properties" => "keys",
        other => other,
    };
    let words: Vec<_> = name.split('_').map(in_full).collect();
    capitalised(&words.join(" "))
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn each_constraint_has_a_label_and_its_value_as_written() {
        let schema = json!({
            "minimum": 1.0,
            "maximum": 2.5,
            "exclusiveMaximum": true,
            "multipleOf": 2.0,
            "maxLength": 3,
            "minProperties": 1,
            "anyOf": [{"type": "integer"}, {"type": "string"}],
        });
        let expected = [
            "Minimum: `1`",
            "Less than: `2.5`",
            "Multiple of: `2`",
            "Maximum length: `3`",
            "Minimum keys: `1`",
        ];
        assert_eq!(constraints(&from_value(schema).unwrap()), expected);
    }
}
