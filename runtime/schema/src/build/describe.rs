//! Descriptions: made from doc comments, cut to a length, and set aside in a comparison.

use crate::openapi::{Schema, SchemaMut};
use crate::shape::{Body, Item, Tagging};

const SENTENCE_ENDS: [char; 6] = ['.', '!', '?', '。', '！', '？'];

/// A doc comment's lines, each less the space that follows `///`.
pub(super) fn from_doc(doc: &str) -> Option<String> {
    let lines: Vec<&str> = doc
        .lines()
        .map(|line| line.strip_prefix(' ').unwrap_or(line))
        .collect();
    let text = lines.join("\n").trim().to_owned();
    (!text.is_empty()).then_some(text)
}

/// An item's doc comment, with those of variants that have no field of their own to describe.
pub(super) fn from_item(item: &Item) -> Option<String> {
    let Some(variants) = variant_list(item) else {
        return from_doc(item.doc);
    };
    match from_doc(item.doc) {
        Some(doc) => Some(format!("{doc}\n\n{variants}")),
        None => Some(variants),
    }
}

fn variant_list(item: &Item) -> Option<String> {
    let Body::Enum(tagging, variants) = item.body else {
        return None;
    };
    if tagging == Tagging::External && !item.is_string_enum() {
        return None;
    }
    let mut bullets = Vec::new();
    for variant in variants {
        if let Some(doc) = from_doc(variant.doc) {
            let indented = doc.replace('\n', "\n  ");
            bullets.push(format!("- `{}`: {indented}", variant.wire));
        }
    }
    (!bullets.is_empty()).then(|| bullets.join("\n"))
}

/// Cuts each description in `schema` to `max` bytes, at the end of a sentence if there is one, as
/// controller-gen does.
pub fn truncate(schema: &mut Schema, max: usize) {
    if max == 0 {
        schema.description = None;
    }
    if let Some(text) = &mut schema.description
        && text.len() > max
    {
        shorten(text, max);
    }
    for child in schema.children_mut() {
        truncate(child, max);
    }
}

fn shorten(text: &mut String, max: usize) {
    text.truncate(text.floor_char_boundary(max));
    if let Some((offset, end)) = text.rmatch_indices(SENTENCE_ENDS).next()
        && offset > 0
    {
        text.truncate(offset + end.len());
        return;
    }
    if let Some(offset) = text.rfind(char::is_whitespace)
        && offset > 0
    {
        text.truncate(offset);
    }
    text.push_str("...");
}

/// Whether two schemas differ in nothing but what documents them.
pub fn same_but_for_docs(a: &Schema, b: &Schema) -> bool {
    a == b || without_docs(a) == without_docs(b)
}

fn without_docs(schema: &Schema) -> Schema {
    let mut copy = schema.clone();
    strip_docs(&mut copy);
    copy
}

fn strip_docs(schema: &mut Schema) {
    schema.description = None;
    schema.title = None;
    schema.example = None;
    schema.external_docs = None;
    for child in schema.children_mut() {
        strip_docs(child);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_is_cut_at_a_sentence_or_else_at_a_word() {
        let cases = [
            ("One. Two three.", 10, "One."),
            ("一つ。二つ。", 13, "一つ。"),
            ("One two three", 10, "One two..."),
            (".hidden file", 10, ".hidden..."),
            ("Éé", 3, "É..."),
        ];
        for (text, max, expected) in cases {
            let mut text = text.to_owned();
            shorten(&mut text, max);
            assert_eq!(text, expected);
        }
    }

    #[test]
    fn a_doc_comment_keeps_its_own_indentation() {
        let text = from_doc(" First.\n\n     code\n");
        assert_eq!(text.as_deref(), Some("First.\n\n    code"));
        assert_eq!(from_doc(" \n"), None);
    }
}
