//! A file's text, the lines in it, and errors that name one.

use encoding_rs::{Encoding, UTF_8};

use super::limits::MAX_BYTES;
use crate::error::Error;
use crate::io::report::Label;

/// Longer lines, as in minified JSON, are not quoted in diagnostics.
const LONGEST_QUOTED_LINE: usize = 1000;

pub(super) const HELM: &str = "this is a Helm template, not YAML; render it first, as with \
                               `helm template --include-crds CHART`";

/// Braces inside a line may as well be meant for another program, such as an alert's text.
const HELM_OR_TEXT: &str = "if the braces are text, quote the whole value, as in `'{{a}}-{{b}}'`";

/// A part of one line of a [`Source`]. Lines and columns count from 1.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    pub line: usize,
    pub column: usize,
    pub width: usize,
}

/// A file as UTF-8, with no byte order marks and with `\n` ending its lines.
#[derive(Debug)]
pub(super) struct Source {
    pub name: String,
    pub text: String,
    line_starts: Vec<usize>,
    /// The first line that starts a merge conflict.
    conflict: Option<usize>,
    /// The first line that starts with a template's action.
    action: Option<usize>,
}

impl Source {
    /// Reads UTF-8, or what a byte order mark names: Windows PowerShell's `>` writes UTF-16.
    pub fn decode(name: &str, bytes: &[u8]) -> Result<Self, Error> {
        if bytes.len() > MAX_BYTES {
            let limit = MAX_BYTES >> 20;
            let message = format!("{name} is larger than the limit of {limit} MiB");
            return Err(Error(message));
        }
        let (text, encoding, is_malformed) = UTF_8.decode(bytes);
        if is_malformed {
            return Err(malformed(name, bytes, encoding));
        }
        let source = Self::new(name, &text);
        if let Some(offset) = source.text.find('\0') {
            let message = "this is not UTF-8 text: it has a NUL byte";
            return Err(source.error(source.line_at(offset), message));
        }
        Ok(source)
    }

    fn new(name: &str, text: &str) -> Self {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        // Files joined with `cat` have a mark at the start of each part.
        let text = text
            .trim_start_matches('\u{feff}')
            .replace("\n\u{feff}", "\n");
        let mut line_starts = vec![0];
        line_starts.extend(text.match_indices('\n').map(|(offset, _)| offset + 1));
        Self {
            name: name.to_owned(),
            conflict: first_line_starting_with(&text, "<<<<<<< "),
            action: first_line_starting_with(&text, "{{"),
            text,
            line_starts,
        }
    }

    /// The number of the line that holds the byte at `offset`.
    pub fn line_at(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|start| *start <= offset)
    }

    fn line(&self, number: usize) -> Option<&str> {
        let start = *self.line_starts.get(number.checked_sub(1)?)?;
        let end = match self.line_starts.get(number) {
            Some(next_start) => next_start - 1,
            None => self.text.len(),
        };
        Some(&self.text[start..end])
    }

    pub fn label(&self, span: Span) -> Label {
        let quoted_line = self
            .line(span.line)
            .filter(|line| line.len() <= LONGEST_QUOTED_LINE);
        Label {
            file: self.name.clone(),
            line: span.line,
            column: span.column,
            width: span.width,
            source: quoted_line.map(str::to_owned),
            text: String::new(),
        }
    }

    pub fn error(&self, line: usize, message: &str) -> Error {
        Error(format!("{}:{line}: {message}", self.name))
    }

    /// The error for text that doesn't parse. It names the likely cause, such as a Helm template,
    /// if it can.
    pub fn syntax_error(&self, line: usize, message: &str) -> Error {
        if let Some(conflict) = self.conflict {
            return self.error(conflict, "this file has an unresolved merge conflict");
        }
        // A parser may notice a stray line only on the next one.
        for near in [line.saturating_sub(1), line] {
            if let Some(cause) = self.line(near).and_then(why_stray) {
                return self.error(near, &cause);
            }
        }
        if let Some(action) = self.action {
            return self.error(action, HELM);
        }
        self.error(line, message)
    }
}

fn first_line_starting_with(text: &str, start: &str) -> Option<usize> {
    let index = text.lines().position(|line| line.starts_with(start))?;
    Some(index + 1)
}

/// The error for bytes that are not valid in their encoding.
fn malformed(name: &str, bytes: &[u8], encoding: &'static Encoding) -> Error {
    if encoding != UTF_8 {
        return Error(format!("{name} is broken UTF-16; save it as UTF-8"));
    }
    let valid = &bytes[..Encoding::utf8_valid_up_to(bytes)];
    let line = valid.split(|byte| *byte == b'\n').count();
    let message = format!("{name}:{line}: this is not UTF-8 text; save the file as UTF-8");
    Error(message)
}

/// What is wrong with a line that looks as if it came from another kind of file.
fn why_stray(line: &str) -> Option<String> {
    const NO_BREAK_SPACE: &str =
        "this line has a no-break space, as text from a web page may; use an ordinary one";
    let line = line.trim_start_matches([' ', '\t']);
    if line.contains("{{") && line.contains("}}") {
        Some(format!("{HELM}; {HELM_OR_TEXT}"))
    } else if line.starts_with("```") {
        Some("this is a Markdown code fence; remove it".into())
    } else if line.starts_with("//") {
        Some("JSON and YAML have no `//` comments".into())
    } else if line.starts_with('\u{a0}') || line.contains(":\u{a0}") {
        Some(NO_BREAK_SPACE.into())
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_order_mark_names_the_encoding() {
        let files: [&[u8]; 4] = [
            b"\xc3\xa9\r",
            b"\xef\xbb\xbf\xc3\xa9\r\n\xef\xbb\xbf",
            b"\xff\xfe\xe9\0\n\0",
            b"\xfe\xff\0\xe9\0\n",
        ];
        for bytes in files {
            assert_eq!(Source::decode("f", bytes).unwrap().text, "é\n");
        }
    }

    #[test]
    fn bytes_that_are_not_text_are_refused_and_never_replaced() {
        let cases: [(&[u8], &str); 4] = [
            (b"\xef\xbb\xbfa\n\xe9", "f:2: this is not UTF-8 text; save"),
            (b"\xff\xfea\0b", "f is broken UTF-16"),
            (b"\xff\xfe\0\xd8", "f is broken UTF-16"),
            (b"a\0b\0", "f:1: this is not UTF-8 text: it has a NUL byte"),
        ];
        for (bytes, expected) in cases {
            let error = Source::decode("f", bytes).unwrap_err();
            assert!(error.0.starts_with(expected), "{error}");
        }
    }
}
