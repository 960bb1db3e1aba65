//! A file's text, and places in it.

use super::MAX_BYTES;
use crate::error::Error;
use crate::io::report::Label;

/// Longer lines, as in minified JSON, are not quoted in diagnostics.
const LONGEST_QUOTED_LINE: usize = 1000;

/// A place in a [`Source`]. Lines and columns count from 1.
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
}

impl Source {
    pub fn decode(name: &str, bytes: &[u8]) -> Result<Self, Error> {
        if bytes.len() > MAX_BYTES {
            return Err(Error(format!(
                "{name} is larger than the limit of {} MiB",
                MAX_BYTES >> 20
            )));
        }
        let text = match bytes {
            // Windows PowerShell's `>` writes UTF-16.
            [0xff, 0xfe, rest @ ..] => utf16(name, rest, u16::from_le_bytes)?,
            [0xfe, 0xff, rest @ ..] => utf16(name, rest, u16::from_be_bytes)?,
            _ => String::from_utf8(bytes.to_vec()).map_err(|error| {
                let line = bytes[..error.utf8_error().valid_up_to()]
                    .split(|byte| *byte == b'\n')
                    .count();
                Error(format!(
                    "{name}:{line}: this is not UTF-8 text; save the file as UTF-8"
                ))
            })?,
        };
        // Files joined with `cat` have a mark at the start of each part.
        let text = text
            .trim_start_matches('\u{feff}')
            .replace("\r\n", "\n")
            .replace('\r', "\n");
        let text = text.replace("\n\u{feff}", "\n");
        let line_starts = std::iter::once(0)
            .chain(text.match_indices('\n').map(|(at, _)| at + 1))
            .collect();
        let source = Self {
            name: name.to_owned(),
            text,
            line_starts,
        };
        match source.text.find('\0') {
            Some(at) => Err(source.error(
                source.line_at(at),
                "this is not UTF-8 text: it has a NUL byte",
            )),
            None => Ok(source),
        }
    }

    /// The line that holds the byte at `offset`.
    pub fn line_at(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|start| *start <= offset)
    }

    pub fn line(&self, line: usize) -> Option<&str> {
        let start = *self.line_starts.get(line.checked_sub(1)?)?;
        Some(
            &self.text[start
                ..self
                    .line_starts
                    .get(line)
                    .map_or(self.text.len(), |next| next - 1)],
        )
    }

    pub fn label(&self, span: Span) -> Label {
        let source = self
            .line(span.line)
            .filter(|line| line.len() <= LONGEST_QUOTED_LINE)
            .map(str::to_owned);
        let Span {
            line,
            column,
            width,
        } = span;
        Label {
            file: self.name.clone(),
            line,
            column,
            width,
            source,
            text: String::new(),
        }
    }

    pub fn error(&self, line: usize, message: &str) -> Error {
        Error(format!("{}:{line}: {message}", self.name))
    }

    /// The error for text that doesn't parse. It names the likely cause, such as a Helm template, if it can.
    pub fn syntax_error(&self, line: usize, message: &str) -> Error {
        // A parser may notice a stray line only on the next one.
        let near = || (line.saturating_sub(1)..=line).filter_map(|at| Some((at, self.line(at)?)));
        let all = || (1..).zip(self.text.lines());
        if let Some((at, _)) = all().find(|(_, text)| text.starts_with("<<<<<<< ")) {
            return self.error(at, "this file has an unresolved merge conflict");
        }
        let stray = near().find_map(|(at, text)| {
            let cause = match text.trim_start_matches([' ', '\t']) {
                text if text.contains("{{") && text.contains("}}") => HELM,
                text if text.starts_with("```") => "this is a Markdown code fence; remove it",
                text if text.starts_with("//") => "JSON and YAML have no `//` comments",
                text if text.starts_with('\u{a0}') || text.contains(":\u{a0}") => {
                    "this line has a no-break space, as text from a web page may; use an ordinary one"
                }
                _ => return None,
            };
            Some((at, cause))
        });
        let template = || {
            all()
                .find(|(_, text)| text.starts_with("{{"))
                .map(|(at, _)| (at, HELM))
        };
        let (line, cause) = stray.or_else(template).unwrap_or((line, message));
        self.error(line, cause)
    }
}

pub(super) const HELM: &str = "this is a Helm template, not YAML; render it first, as with `helm template --include-crds CHART`";

fn utf16(name: &str, bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, Error> {
    let (pairs, rest) = bytes.as_chunks();
    let text =
        char::decode_utf16(pairs.iter().map(|pair| unit(*pair))).collect::<Result<String, _>>();
    text.ok()
        .filter(|_| rest.is_empty())
        .ok_or_else(|| Error(format!("{name} is broken UTF-16; save it as UTF-8")))
}
