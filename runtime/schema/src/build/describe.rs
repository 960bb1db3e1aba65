//! Descriptions: from doc comments, and cut to a length.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::JSONSchemaProps;

use super::children;

/// A doc comment's lines, each less the space that follows `///`.
pub fn from_doc(doc: &str) -> Option<String> {
    let lines: Vec<&str> = doc
        .lines()
        .map(|line| line.strip_prefix(' ').unwrap_or(line))
        .collect();
    Some(lines.join("\n").trim().to_owned()).filter(|text| !text.is_empty())
}

/// Cuts each description in `schema` to `max` bytes, at the end of a sentence if there is one, as controller-gen does.
pub fn truncate(schema: &mut JSONSchemaProps, max: usize) {
    match &mut schema.description {
        Some(_) if max == 0 => schema.description = None,
        Some(text) if text.len() > max => {
            text.truncate(text.floor_char_boundary(max));
            let sentence = text
                .char_indices()
                .rfind(|(_, c)| matches!(c, '.' | '!' | '?' | '。' | '！' | '？'));
            match sentence.filter(|(at, _)| *at > 0) {
                Some((at, end)) => text.truncate(at + end.len_utf8()),
                None => {
                    text.truncate(
                        text.rfind(char::is_whitespace)
                            .filter(|at| *at > 0)
                            .unwrap_or(text.len()),
                    );
                    text.push_str("...");
                }
            }
        }
        _ => {}
    }
    children(schema).for_each(|child| truncate(child, max));
}

/// Whether two schemas differ in nothing but what documents them.
pub fn same_but_for_docs(a: &JSONSchemaProps, b: &JSONSchemaProps) -> bool {
    fn strip(schema: &mut JSONSchemaProps) {
        (
            schema.description,
            schema.title,
            schema.example,
            schema.external_docs,
        ) = (None, None, None, None);
        children(schema).for_each(strip);
    }
    a == b || {
        let (mut a, mut b) = (a.clone(), b.clone());
        strip(&mut a);
        strip(&mut b);
        a == b
    }
}
