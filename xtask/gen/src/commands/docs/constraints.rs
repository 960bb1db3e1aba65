//! Says in words what one schema node demands.

use serde_json::Value;

use super::markdown::{code, prose};
use crate::io::view::{
    EMBEDDED, LIST_KEYS, LIST_TYPE, MAP_TYPE, PRESERVE, RULES, View, is_int_or_string,
};

/// Keywords whose value speaks for itself.
const LABELLED: [(&str, &str); 10] = [
    ("multipleOf", "Multiple of"),
    ("minLength", "Minimum length"),
    ("maxLength", "Maximum length"),
    ("minItems", "Minimum items"),
    ("maxItems", "Maximum items"),
    ("minProperties", "Minimum keys"),
    ("maxProperties", "Maximum keys"),
    ("allOf", "Matches all of"),
    ("oneOf", "Matches exactly one of"),
    ("not", "Does not match"),
];

/// One line of Markdown for each constraint of `schema` itself.
pub fn constraints(schema: &Value) -> Vec<String> {
    let json = |value: &Value| code(&value.to_string());
    let labelled = |key: &str, label: &str| {
        schema
            .get(key)
            .map(|value| format!("{label}: {}", json(value)))
    };
    let when = |holds: bool, text: &str| holds.then(|| text.to_owned());
    let mut lines = Vec::new();
    lines.extend(labelled("default", "Default"));
    let members: Vec<_> = schema.list("enum").iter().map(json).collect();
    lines.extend(when(
        !members.is_empty(),
        &format!("One of: {}", members.join(", ")),
    ));
    lines.extend(labelled(
        "minimum",
        if schema.flag("exclusiveMinimum") {
            "Greater than"
        } else {
            "Minimum"
        },
    ));
    lines.extend(labelled(
        "maximum",
        if schema.flag("exclusiveMaximum") {
            "Less than"
        } else {
            "Maximum"
        },
    ));
    lines.extend(
        LABELLED
            .iter()
            .filter_map(|(key, label)| labelled(key, label)),
    );
    lines.extend(
        labelled("anyOf", "Matches any of").filter(|_| !is_int_or_string(&schema["anyOf"])),
    );
    lines.extend(
        schema["pattern"]
            .as_str()
            .map(|pattern| format!("Pattern: {}", code(pattern))),
    );
    let keys: Vec<_> = schema.texts(LIST_KEYS).map(code).collect();
    lines.extend(when(
        !keys.is_empty(),
        &format!("Unique by {}", keys.join(", ")),
    ));
    lines.extend(when(schema[LIST_TYPE] == "set", "No duplicates"));
    lines.extend(when(
        schema[LIST_TYPE] == "atomic" || schema[MAP_TYPE] == "atomic",
        "Applied as a whole",
    ));
    lines.extend(when(schema.flag("nullable"), "May be `null`"));
    lines.extend(when(schema.flag(PRESERVE), "Unknown fields are kept"));
    lines.extend(when(
        schema.flag(EMBEDDED),
        "A resource, with its own `apiVersion` and `kind`",
    ));
    for rule in schema.list(RULES) {
        let message = prose(rule.text("message"));
        let gap = if message.is_empty() { "" } else { ": " };
        lines.push(format!("Rule {}{gap}{message}", code(rule.text("rule"))));
    }
    lines.extend(labelled("example", "Example"));
    lines.extend(
        schema["externalDocs"]["url"]
            .as_str()
            .map(|url| format!("See {}", code(url))),
    );
    lines
}
