//! Rewords a finding for someone who wrote a CRD in YAML.
//!
//! Findings are written for Rust. A phrase that only makes sense there is replaced whole, and then
//! each code span that holds markers becomes their keywords. A code span may as well quote the
//! user, who may have a field named `max_length`, so one that the CRD itself spells is left alone.

use crdsmith_rules::Problem;
use serde_json::Value;

use super::yaml_markers::{Role, as_yaml};
use crate::check::Finding;

/// Phrases of the checks, and what stands in their stead. Markers in either are translated next.
const PHRASES: &[(&str, &str)] = &[
    ("use the wire name: ", "write the field's name exactly: "),
    ("rules use wire names: ", ""),
    ("the wire name of", "the name of"),
    ("write wire names", "write field names"),
    (
        "the version has a marker of its own",
        "the version goes under `versions`",
    ),
    ("repeat the marker:", "list them:"),
    ("remove the marker", "remove it"),
    ("or the other marker", "or the other keyword"),
    ("give each its own `version`", "give each its own `name`"),
    (
        "give `service` and `namespace`, or give `url`",
        "give either `service` or `url`",
    ),
    (
        r#"`service = "..", namespace = ".."`"#,
        "`service: {name: .., namespace: ..}`",
    ),
    ("must be structs", "must be objects"),
    ("for structs", "for objects"),
    ("for a struct or a map", "for an object"),
    ("on their struct", "on their object"),
    (
        "use a struct or `RawExtension`",
        "write `type: object`, with `properties`",
    ),
    ("use a struct", "write `type: object`"),
    (
        "use a `Vec`, or describe the items",
        "add `items`, with their schema",
    ),
    (
        "use a map, with a `rule`",
        "use `additionalProperties`, with a `rule`",
    ),
    (
        "replace `schemaless` or `Value` with a type",
        "give each of those schemas a `type`",
    ),
    ("the rule or `immutable`", "the rule"),
    (
        "make the field an `Option`, or mark it `optional`",
        "remove it from `required`",
    ),
    (
        "add `subresource(status)` to the root",
        "add `subresource(status)` to the version",
    ),
    (", or leave `type` out", ""),
    ("with a `list_map_key`", "with `list_map_key`"),
    ("and a `list_map_key`", "and `list_map_key`"),
    ("or a `list_map_key`", "or `list_map_key`"),
    ("a `rule`", "a CEL rule"),
    (
        "put `max_desc_len = 0` on the fields that embed large types",
        "remove the descriptions inside large embedded types",
    ),
];

/// Problems whose words quote no field of the user's, so each marker in them is ours.
const ABOUT_KEYWORDS: &[Problem] = &[
    Problem::ExclusiveWithoutBound,
    Problem::InapplicableConstraint,
    Problem::InvalidListType,
    Problem::InvalidMapType,
    Problem::InvalidPattern,
    Problem::UnknownFormat,
];

/// Rewords a finding in `crd`.
pub(super) fn reword(finding: &mut Finding, crd: &Value) {
    let may_quote = !ABOUT_KEYWORDS.contains(&finding.problem);
    let wording = Wording {
        crd,
        may_quote,
        pointer: &finding.place.pointer,
    };
    finding.message = wording.text(&finding.message, Role::Name);
    finding.help = wording.text(&finding.help, Role::Setting);
}

/// A cure that has no markers, in words that need no Rust.
pub(super) fn rephrased(help: &str) -> String {
    let wording = Wording {
        crd: &Value::Null,
        may_quote: false,
        pointer: "",
    };
    wording.without_rust(help)
}

struct Wording<'a> {
    crd: &'a Value,
    may_quote: bool,
    pointer: &'a str,
}

impl Wording<'_> {
    fn text(&self, text: &str, role: Role) -> String {
        let text = self.without_rust(text);
        let mut parts: Vec<_> = text.split('`').map(str::to_owned).collect();
        // A backtick of the user's shifts the spans, so every inner part is tried.
        for index in 1..parts.len().saturating_sub(1) {
            if let Some(yaml) = as_yaml(&parts[index], role)
                && !self.is_quoted(&parts[index])
            {
                parts[index] = yaml;
            }
        }
        parts.join("`")
    }

    fn without_rust(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for (rust, yaml) in PHRASES {
            if text.contains(rust) && !spells(self.crd, &|written| written.contains(rust)) {
                text = text.replace(rust, yaml);
            }
        }
        text
    }

    /// Whether a code span is the user's: a name or a value in the CRD, or a part of the wrong one.
    fn is_quoted(&self, span: &str) -> bool {
        let wrong = self.crd.pointer(self.pointer).and_then(Value::as_str);
        let is_in_wrong_text = wrong.is_some_and(|wrong| wrong.contains(span));
        is_in_wrong_text || (self.may_quote && spells(self.crd, &|written| written == span))
    }
}

/// Whether a key or a string in `value` fits. Descriptions are never quoted, and don't count.
fn spells(value: &Value, fits: &dyn Fn(&str) -> bool) -> bool {
    match value {
        Value::String(text) => fits(text),
        Value::Array(items) => items.iter().any(|item| spells(item, fits)),
        Value::Object(fields) => fields.iter().any(|(key, field)| {
            let is_description = key == "description" && field.is_string();
            fits(key) || (!is_description && spells(field, fits))
        }),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn help(problem: Problem, crd: &Value, help: &str) -> String {
        let mut finding = Finding::new(problem, "/rule", "", help);
        reword(&mut finding, crd);
        finding.help
    }

    #[test]
    fn only_our_own_code_spans_are_reworded() {
        let text = "`max_length` or max_length";
        let reworded = "`maxLength` or max_length";
        let described = json!({"description": "max_length"});
        let named = json!({"properties": {"max_length": {}}});
        let misspelt = json!({"rule": "self.max_length > 0"});
        assert_eq!(help(Problem::CelUnknownField, &described, text), reworded);
        assert_eq!(help(Problem::CelUnknownField, &named, text), text);
        assert_eq!(help(Problem::CelUnknownField, &misspelt, text), text);
        assert_eq!(
            help(Problem::InapplicableConstraint, &named, text),
            reworded
        );
    }
}
