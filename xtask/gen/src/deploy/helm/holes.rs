//! Turns JSON with holes in it into a Helm template, in which all other text stays text.
//!
//! A hole is a mark that no user can guess, and it is replaced once the YAML is written and guarded.
//! It has a control character, so a text with a hole in it is always quoted, and a release named
//! `123` or `no` stays a string.

use std::cell::RefCell;
use std::hash::{BuildHasher, RandomState};

use serde_json::Value;

use crate::io::yaml;

/// Helm removes this from whatever a template gives.
const NO_VALUE: &str = "<no value>";
/// In the lines of a hole, the column that they start in.
pub(super) const COLUMN: &str = "COLUMN";
/// The column of what is nested in them.
pub(super) const INNER_COLUMN: &str = "INNER";

enum Filling {
    /// For a part of a quoted text.
    Text(String),
    /// For a whole item of a list, or a whole entry of a map.
    Lines(String),
}

/// The holes of one chart.
pub(super) struct Holes {
    secret: u64,
    fillings: RefCell<Vec<Filling>>,
}

impl Holes {
    pub fn new() -> Self {
        Self {
            secret: RandomState::new().hash_one(0),
            fillings: RefCell::default(),
        }
    }

    /// A hole for a part of a text. `template` must give nothing that needs an escape.
    pub fn text(&self, template: &str) -> String {
        self.add(Filling::Text(template.to_owned()))
    }

    /// A hole for a list's item or a map's key, whose line gives way to those of `template`.
    pub fn lines(&self, template: &str) -> String {
        self.add(Filling::Lines(template.to_owned()))
    }

    fn add(&self, filling: Filling) -> String {
        let mut fillings = self.fillings.borrow_mut();
        fillings.push(filling);
        self.mark(fillings.len() - 1)
    }

    /// As a key it sorts after a map's others, and in the order in which it was made.
    fn mark(&self, index: usize) -> String {
        format!("\u{7f}{:x}-{index:04}", self.secret)
    }

    /// `object` as one document of a template.
    pub fn template(&self, object: &Value) -> String {
        let guarded = self.guard(object);
        let mut text = yaml::documents([&guarded]).replace("{{", r#"{{ "{{" }}"#);
        for (index, filling) in self.fillings.borrow().iter().enumerate() {
            let written = self.mark(index).replace('\u{7f}', r"\u007F");
            text = match filling {
                Filling::Text(template) => text.replace(&written, template),
                Filling::Lines(template) => replace_lines(&text, &written, template),
            };
        }
        text
    }

    /// Respells what Helm would remove, with an escape of YAML's.
    fn guard(&self, value: &Value) -> Value {
        let respell = |text: &str| {
            if !text.contains(NO_VALUE) {
                return text.to_owned();
            }
            text.replace(NO_VALUE, &self.text(r"<no\u0020value>"))
        };
        match value {
            Value::String(text) => respell(text).into(),
            Value::Array(items) => items.iter().map(|item| self.guard(item)).collect(),
            Value::Object(entries) => {
                let guarded = entries
                    .iter()
                    .map(|(key, it)| (respell(key), self.guard(it)));
                Value::Object(guarded.collect())
            }
            other => other.clone(),
        }
    }
}

/// Puts `template` in the place of each line that has `mark`, at that line's column.
fn replace_lines(text: &str, mark: &str, template: &str) -> String {
    let mut replaced = String::new();
    for line in text.split_inclusive('\n') {
        if !line.contains(mark) {
            replaced += line;
            continue;
        }
        let column = line.len() - line.trim_start().len();
        let filled = template
            .replace(COLUMN, &column.to_string())
            .replace(INNER_COLUMN, &(column + 2).to_string());
        for new_line in filled.lines() {
            replaced += &format!("{:column$}{new_line}\n", "");
        }
    }
    replaced
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn holes_become_actions_and_braces_do_not() {
        let holes = Holes::new();
        let name = holes.text("{{ .Name }}");
        let more = holes.lines("{{ more | nindent COLUMN }}");
        let object =
            json!({ "a": { "b": format!("{name}-c"), "d": ["{{{ e }}", "<no value>", more] } });
        let expected = r#"---
a:
  b: "{{ .Name }}-c"
  d:
  - '{{ "{{" }}{ e }}'
  - "<no\u0020value>"
  {{ more | nindent 2 }}
"#;
        assert_eq!(holes.template(&object), expected);
    }
}
