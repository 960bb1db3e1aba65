//! Narrows a label from a whole string to the wrong bytes in it.
//!
//! A finding's range counts bytes of the string's value. It says where to underline only if the
//! line spells the value as it is, with no escapes. Otherwise the label stays on the whole string.

use std::ops::Range;

use crate::io::report::Label;

/// Narrows the label of a Rust string literal.
pub(super) fn narrow_in_rust(label: &mut Label, range: &Range<usize>) {
    let literal: String = line_from(label).take(label.width).collect();
    let Some((prefix, body)) = literal.split_once('"') else {
        return;
    };
    let is_raw = prefix.starts_with('r');
    let has_escape = body.get(..range.end).is_some_and(|s| s.contains('\\'));
    if is_raw || !has_escape {
        narrow(label, prefix.len() + 1, body, range);
    }
}

/// Narrows the label of a YAML scalar, plain or quoted, whose value is `text`.
pub(super) fn narrow_in_yaml(label: &mut Label, text: &str, range: &Range<usize>) {
    let line: String = line_from(label).collect();
    if let Some(quotes @ (0 | 1)) = line.find(text)
        && label.source.is_some()
    {
        narrow(label, quotes, text, range);
    }
}

/// The label's line, from its column on.
fn line_from(label: &Label) -> impl Iterator<Item = char> {
    let line = label.source.as_deref().unwrap_or_default();
    line.chars().skip(label.column.saturating_sub(1))
}

/// Moves the underline to `range` of `text`, which starts `opening` characters into the label.
fn narrow(label: &mut Label, opening: usize, text: &str, range: &Range<usize>) {
    if let Some(wrong) = text.get(range.clone()) {
        label.column += opening + text[..range.start].chars().count();
        label.width = wrong.chars().count();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A label on `string`, after three other characters.
    fn label(string: &str) -> Label {
        Label {
            file: String::new(),
            line: 1,
            column: 4,
            width: string.chars().count(),
            source: Some(format!("é: {string}")),
            text: String::new(),
        }
    }

    fn underlined(label: &Label) -> String {
        line_from(label).take(label.width).collect()
    }

    #[test]
    fn a_rust_literal_is_narrowed_unless_an_escape_comes_first() {
        let cases = [
            (r#""ä+b\n""#, "+"),
            (r##"r#"\d+b"#"##, "+"),
            (r#""\\d+b""#, r#""\\d+b""#),
            ("PATTERN", "PATTERN"),
        ];
        for (literal, expected) in cases {
            let mut label = label(literal);
            narrow_in_rust(&mut label, &(2..3));
            assert_eq!(underlined(&label), expected);
        }
    }

    #[test]
    fn a_yaml_scalar_is_narrowed_if_its_line_spells_it_out() {
        let cases = [
            (r"\d+b", "+"),
            (r"'\d+b'", "+"),
            (r#""\\d+b""#, r#""\\d+b""#),
            ("|", "|"),
        ];
        for (scalar, expected) in cases {
            let mut label = label(scalar);
            narrow_in_yaml(&mut label, r"\d+b", &(2..3));
            assert_eq!(underlined(&label), expected);
        }
    }
}
