//! Markers, as a finding spells them, in YAML: `items(max_length = 3)` is `items: {maxLength: 3}`.
//!
//! The marker table gives each its keyword. Text that is not a list of markers has no translation.

use crdsmith_rules::markers::{Form, Key, Position, Spec, TABLE};
use serde_json::Value;

use crate::io::yaml;

/// What a marker with no value stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// The keyword, as a message names it.
    Name,
    /// What to write, so a flag gets its `true`.
    Setting,
}

/// `markers` as YAML in flow style, if that is what they are.
pub(super) fn as_yaml(markers: &str, role: Role) -> Option<String> {
    if let Some(spec) = row(markers) {
        // One word may be a keyword already, or plain English.
        return markers.contains('_').then(|| bare(spec, role));
    }
    let mut entries: Vec<String> = Vec::new();
    let mut previous = None;
    for marker in split_at_commas(markers) {
        let name = marker.split([' ', '(']).next()?;
        let entry = entry(row(name)?, &marker[name.len()..])?;
        // A repeated marker is one list.
        if previous.replace(name) == Some(name)
            && let Some(list) = entries.last_mut()
            && let Some((_, item)) = entry.split_once('[')
        {
            *list = format!("{}, {item}", list.trim_end_matches(']'));
        } else {
            entries.push(entry);
        }
    }
    Some(entries.join(", "))
}

/// The marker of this name that has a keyword. Of several, one that is its own keyword is safest.
fn row(name: &str) -> Option<&'static Spec> {
    let rows = TABLE.iter().filter(|spec| spec.name == name);
    let rows = rows.filter(|spec| spec.keyword.is_some());
    rows.min_by_key(|spec| spec.keyword != Some(name))
}

fn bare(spec: &Spec, role: Role) -> String {
    let keyword = spec.key.keyword();
    match spec.form {
        _ if spec.key == Key::Status => format!("{keyword}: {{}}"),
        Form::Flag if role == Role::Setting => format!("{keyword}: true"),
        _ => keyword.to_owned(),
    }
}

/// One marker as a key and its value. `rest` is what follows its name.
fn entry(spec: &Spec, rest: &str) -> Option<String> {
    let keyword = spec.key.keyword();
    if rest.is_empty() {
        return Some(bare(spec, Role::Setting));
    }
    if let Some(value) = rest.strip_prefix(" = ") {
        let is_list = spec.repeatable && matches!(spec.position, Position::Root | Position::Schema);
        let value = scalar(value);
        return Some(if is_list {
            format!("{keyword}: [{value}]")
        } else {
            format!("{keyword}: {value}")
        });
    }
    let inner = rest.strip_prefix('(')?.strip_suffix(')')?;
    if inner == ".." {
        return Some(keyword.to_owned());
    }
    let inner = match inner.split_once(" = ") {
        Some((key, value)) if spec.form == Form::Pairs => format!("{}: {value}", scalar(key)),
        _ => as_yaml(inner, Role::Setting).or_else(|| entry(row(inner)?, ""))?,
    };
    Some(format!("{keyword}: {{{inner}}}"))
}

/// A string loses the quotes that YAML does not need. Any other value is YAML already.
fn scalar(value: &str) -> String {
    match serde_json::from_str(value) {
        Ok(Value::String(text)) if text == ".." => text,
        Ok(Value::String(text)) if !text.contains([',', '[', ']', '{', '}', '?', '\n']) => {
            yaml::to_string(&text.into()).trim_end().to_owned()
        }
        _ => value.to_owned(),
    }
}

/// The parts between the commas that are in no quotes and no brackets.
fn split_at_commas(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let mut is_quoted = false;
    let is_separator = move |next: char| {
        match next {
            '"' => is_quoted = !is_quoted,
            '(' | '[' if !is_quoted => depth += 1,
            ')' | ']' if !is_quoted => depth -= 1,
            _ => {}
        }
        next == ',' && depth == 0 && !is_quoted
    };
    text.split(is_separator).map(str::trim)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markers_become_keywords() {
        let cases = [
            ("max_items = 3", "maxItems: 3"),
            ("storage_version", "storage: true"),
            (r#"list_map_key = "..""#, "x-kubernetes-list-map-keys: [..]"),
            (
                r#"short_name = "a", short_name = "no""#,
                r#"shortNames: [a, "no"]"#,
            ),
            (r#"path = "/a""#, "path: /a"),
            (
                "minimum = .., exclusive_minimum",
                "minimum: .., exclusiveMinimum: true",
            ),
            ("subresource(status)", "subresources: {status: {}}"),
            (
                r#"annotation("a/b" = "c, d")"#,
                r#"annotations: {a/b: "c, d"}"#,
            ),
            (
                "max_items = 1, items(values(max_length = 2))",
                "maxItems: 1, items: {additionalProperties: {maxLength: 2}}",
            ),
        ];
        for (markers, expected) in cases {
            assert_eq!(as_yaml(markers, Role::Setting).as_deref(), Some(expected));
        }
    }

    #[test]
    fn other_code_has_no_translation() {
        for code in [
            "my_field",
            "values",
            "self.a = 1",
            "a = b",
            "type(a) == int",
            "type(a)",
            "",
        ] {
            assert_eq!(as_yaml(code, Role::Setting), None, "{code}");
        }
    }
}
