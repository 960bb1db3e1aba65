//! Cuts a file into the parts that are parsed apart, so that a mistake in one spares the others.
//!
//! kubectl cuts YAML at each line that starts with `---`, and reads JSON values that follow each
//! other, as `jq` prints them.

use serde::de::IgnoredAny;

/// A part of a file that is a YAML stream.
#[derive(Clone, Copy)]
pub(super) struct Stream<'a> {
    pub offset: usize,
    pub text: &'a str,
}

pub(super) fn streams(text: &str) -> Vec<Stream<'_>> {
    json_values(text).unwrap_or_else(|| yaml_documents(text))
}

/// The objects and arrays in `text`, if it has nothing else.
fn json_values(text: &str) -> Option<Vec<Stream<'_>>> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    let mut streams = Vec::new();
    let mut start = 0;
    while let Some(value) = values.next() {
        let end = values.byte_offset();
        let json = text[start..end].trim_start_matches('\n');
        if value.is_err() || !json.ends_with(['}', ']']) {
            return None;
        }
        streams.push(Stream {
            offset: end - json.len(),
            text: json,
        });
        start = end;
    }
    Some(streams)
}

fn yaml_documents(text: &str) -> Vec<Stream<'_>> {
    let part = |start: usize, end: usize| Stream {
        offset: start,
        text: &text[start..end],
    };
    let mut streams = Vec::new();
    let mut start = 0;
    let mut offset = 0;
    // A directive, such as `%YAML 1.1`, belongs to the document after it.
    let mut follows_directive = false;
    for line in text.split_inclusive('\n') {
        match line.strip_prefix("---") {
            // To YAML this is no separator, so it is left out.
            Some(rest) if rest.starts_with('#') => {
                streams.push(part(start, offset));
                start = offset + line.len();
            }
            Some(rest) if rest.starts_with([' ', '\t', '\n']) && !follows_directive => {
                streams.push(part(start, offset));
                start = offset;
            }
            _ => {}
        }
        if !line.starts_with(['#', '\n']) {
            follows_directive = line.starts_with('%');
        }
        offset += line.len();
    }
    streams.push(part(start, text.len()));
    streams
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parts(text: &str) -> Vec<&str> {
        streams(text).iter().map(|stream| stream.text).collect()
    }

    #[test]
    fn yaml_is_cut_at_separators_only() {
        let text = "a: 1\n--- # b\n----: 2\n---#c\nc: |\n ---\n";
        assert_eq!(
            parts(text),
            ["a: 1\n", "--- # b\n----: 2\n", "c: |\n ---\n"]
        );
        let directed = "%YAML 1.1\n# a\n---\na: 1\n";
        assert_eq!(parts(directed), [directed]);
    }
}
