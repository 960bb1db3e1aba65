//! Rewords a message for someone who wrote a CRD in YAML.
//!
//! Findings name markers, as in `max_length = 3`. Each code span that is one becomes the keyword
//! that the marker table gives it, as in `maxLength: 3`.

use crdsmith_rules::markers::{Form, Key, Position, Spec, TABLE};

/// Rewrites the code spans that are a marker, or a marker and its value.
pub(super) fn in_yaml_terms(text: &str) -> String {
    let mut parts: Vec<_> = text.split('`').map(str::to_owned).collect();
    for code_span in parts.iter_mut().skip(1).step_by(2) {
        if let Some(yaml) = as_yaml(code_span) {
            *code_span = yaml;
        }
    }
    parts.join("`")
}

fn as_yaml(code_span: &str) -> Option<String> {
    let Some((marker, value)) = code_span.split_once(" = ") else {
        return Some(keyword_for(code_span).to_owned());
    };
    let is_snake_case = marker.chars().all(|c| c.is_ascii_lowercase() || c == '_');
    if !is_snake_case || value.contains(" = ") {
        return None;
    }
    Some(format!("{}: {value}", keyword_for(marker)))
}

/// What stands in a marker's stead in a CRD. Any other word stays as it is.
fn keyword_for(word: &str) -> &str {
    if word == Key::StorageVersion.name() {
        return "storage: true";
    }
    match TABLE.iter().find(|spec| spec.name == word) {
        Some(spec) if is_renamed(spec) => spec.keyword.unwrap_or(word),
        _ => word,
    }
}

/// A code span may as well be the name of a user's field, so only the markers that findings name
/// are renamed: those that take one plain value, apart from `ca_bundle`. A name of one word may be
/// a keyword already.
fn is_renamed(spec: &Spec) -> bool {
    let is_one_of_a_list = spec.position == Position::Root && spec.repeatable;
    let has_parts = matches!(spec.form, Form::JsonList | Form::Group | Form::FlagOrGroup);
    let is_named_by_findings = !is_one_of_a_list && !has_parts && spec.key != Key::WebhookCaBundle;
    is_named_by_findings && spec.name.contains('_')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_markers_in_code_spans_are_reworded() {
        let cases = [
            ("`max_length` or max_length", "`maxLength` or max_length"),
            ("use `max_items = 3`", "use `maxItems: 3`"),
            ("add `storage_version`", "add `storage: true`"),
            ("`my_field`, `short_name`", "`my_field`, `short_name`"),
            ("no field `ca_bundle`", "no field `ca_bundle`"),
            ("`self.a = 1`, `a = b = c`", "`self.a = 1`, `a = b = c`"),
        ];
        for (text, expected) in cases {
            assert_eq!(in_yaml_terms(text), expected);
        }
    }
}
