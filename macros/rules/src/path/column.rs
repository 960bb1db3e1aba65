//! A printer column's JSONPath, in the dialect of Kubernetes' client-go.
//!
//! The parser picks a form by its first character. A filter's operands and a quoted name are read
//! by a nested parser over a part of the same text, so every step keeps its place in the whole path.

use std::ops::Range;

use super::step::{Step, To};
use crate::finding::SyntaxError;
use crate::problem::Problem;
use crate::verdict;

/// How deeply brackets and filters may nest in a column's path.
pub const MAX_DEPTH: usize = 16;

/// A column's `path`. It fails with a lint if the server would take the CRD, but could never fill the column.
pub fn column(path: &str) -> Result<Vec<Step>, SyntaxError> {
    verdict::column_path(path).map_err(|failure| SyntaxError::of(&failure, 0..path.len()))?;
    Parser {
        path,
        offset: 0,
        end: path.len(),
        depth: 0,
        steps: Vec::new(),
    }
    .run()
}

fn error<T>(
    range: Range<usize>,
    message: impl Into<String>,
    help: impl Into<String>,
) -> Result<T, SyntaxError> {
    Err(SyntaxError::new(
        Problem::ColumnPathSyntax,
        range,
        message,
        help,
    ))
}

const GRAMMAR: &str =
    "a path has fields (`.a`), indexes (`[0]`, `[*]`) and filters (`[?(@.type==\"Ready\")]`)";

/// Reads `path[offset..end]`.
struct Parser<'a> {
    path: &'a str,
    offset: usize,
    end: usize,
    depth: usize,
    steps: Vec<Step>,
}

impl<'a> Parser<'a> {
    fn unread(&self) -> &'a str {
        &self.path[self.offset..self.end]
    }

    fn push(&mut self, to: To, len: usize) {
        self.steps.push(Step {
            to,
            range: self.offset..self.offset + len,
        });
        self.offset += len;
    }

    fn nested(&self, range: Range<usize>) -> Result<Self, SyntaxError> {
        if self.depth == MAX_DEPTH {
            return error(
                range,
                format!("the path nests more than {MAX_DEPTH} deep"),
                GRAMMAR,
            );
        }
        Ok(Self {
            path: self.path,
            offset: range.start,
            end: range.end,
            depth: self.depth + 1,
            steps: Vec::new(),
        })
    }

    fn run(mut self) -> Result<Vec<Step>, SyntaxError> {
        while let Some(c) = self.unread().chars().next() {
            let unread = self.unread();
            match c {
                ' ' | '@' | '$' => self.offset += 1,
                // The server puts braces around the path, and shows the first result of the first pair.
                '}' => break,
                '[' if unread.starts_with("[?(") => self.filter()?,
                '[' => self.brackets()?,
                '.' if unread.starts_with("..") => self.descent()?,
                '.' => {
                    self.offset += 1;
                    self.field();
                }
                '"' | '\'' => self.quoted(c)?,
                '+' | '-' | '0'..='9' => self.number()?,
                _ if c == '_' || c.is_alphanumeric() => self.word()?,
                _ => {
                    let message = format!("the server's JSONPath has no `{}`", c.escape_debug());
                    return error(self.offset..self.offset + c.len_utf8(), message, GRAMMAR);
                }
            }
        }
        Ok(self.steps)
    }

    /// The length of the name that starts here.
    fn name_len(&self) -> usize {
        let mut is_escaped = false;
        for (offset, c) in self.unread().char_indices() {
            if !is_escaped && " \t\r\n.,[]$@{}".contains(c) {
                return offset;
            }
            is_escaped = !is_escaped && c == '\\';
        }
        self.unread().len()
    }

    fn field(&mut self) {
        let name = &self.unread()[..self.name_len()];
        let to = match name {
            "*" => To::Anywhere,
            _ => To::Field(name.replace('\\', "")),
        };
        self.push(to, name.len());
    }

    fn descent(&mut self) -> Result<(), SyntaxError> {
        if self.unread().starts_with("....") {
            return error(
                self.offset..self.offset + 4,
                "`..` can't follow `..`",
                GRAMMAR,
            );
        }
        self.push(To::Anywhere, 2);
        if self
            .unread()
            .starts_with(|c: char| c == '_' || c.is_alphanumeric())
        {
            self.field();
        }
        Ok(())
    }

    fn word(&mut self) -> Result<(), SyntaxError> {
        let word = &self.unread()[..self.name_len()];
        if !matches!(word, "true" | "false") {
            let help = format!("write `.{word}` for a field, or `\"{word}\"` for a string");
            return error(
                self.offset..self.offset + word.len(),
                format!("`{word}` means nothing here"),
                help,
            );
        }
        self.push(To::Anywhere, word.len());
        Ok(())
    }

    fn number(&mut self) -> Result<(), SyntaxError> {
        let len = 1 + self.unread()[1..]
            .bytes()
            .take_while(|b| b.is_ascii_digit() || *b == b'.')
            .count();
        let text = &self.unread()[..len];
        if text.parse::<f64>().is_err() {
            return error(
                self.offset..self.offset + len,
                format!("`{text}` is not a number"),
                GRAMMAR,
            );
        }
        self.push(To::Anywhere, len);
        Ok(())
    }

    fn quoted(&mut self, quote: char) -> Result<(), SyntaxError> {
        let line = self
            .unread()
            .split('\n')
            .next()
            .unwrap_or_default()
            .as_bytes();
        let Some(last) = line
            .windows(2)
            .position(|pair| pair[1] == quote as u8 && pair[0] != b'\\')
        else {
            return error(
                self.offset..self.end,
                "this string is never closed",
                format!("add `{quote}`"),
            );
        };
        self.push(To::Anywhere, last + 2);
        Ok(())
    }

    fn brackets(&mut self) -> Result<(), SyntaxError> {
        let unread = self.unread();
        let Some(close) = unread
            .find([']', '\n'])
            .filter(|&i| unread[i..].starts_with(']'))
        else {
            return error(self.offset..self.end, "this `[` is never closed", "add `]`");
        };
        let inner = &unread[1..close];
        let mut start = self.offset + 1;
        if inner.contains(',') {
            for part in inner.split(',') {
                let first = start + part.len() - part.trim_start_matches(' ').len();
                self.selector(first..first + part.trim_matches(' ').len())?;
                start += part.len() + 1;
            }
            self.push(To::Anywhere, close + 1);
        } else if let Some(fields) = self.selector(start..start + inner.len())? {
            self.steps.extend(fields);
            self.offset += close + 1;
        } else {
            self.push(To::Items, close + 1);
        }
        Ok(())
    }

    /// What stands in brackets: an index or a slice, or else a quoted name, whose steps are returned.
    fn selector(&self, range: Range<usize>) -> Result<Option<Vec<Step>>, SyntaxError> {
        let text = &self.path[range.clone()];
        if text.len() > 1 && text.starts_with('\'') && text[1..].find('\'') == Some(text.len() - 2)
        {
            // The quotes protect nothing: the server reads `['a.b']` as `.a.b`.
            let mut name = self.nested(range.start + 1..range.end - 1)?;
            name.field();
            return name.run().map(Some);
        }
        let is_index =
            |part: &str| part.is_empty() || !part.starts_with('+') && part.parse::<i64>().is_ok();
        if text == "*" || text.split(':').count() <= 3 && text.split(':').all(is_index) {
            return Ok(None);
        }
        let help = if text.starts_with('?') {
            "write a filter as `[?(@.type==\"Ready\")]`".to_owned()
        } else {
            format!(
                "for a field or a key, write `.{}`",
                text.trim_matches(['"', '\'']).replace('.', "\\.")
            )
        };
        error(range, format!("`{text}` is not an index"), help)
    }

    fn filter(&mut self) -> Result<(), SyntaxError> {
        let unread = self.unread();
        let Some(close) = filter_end(unread).filter(|&i| unread[i..].starts_with(")]")) else {
            return error(
                self.offset..self.end,
                "this filter is never closed",
                "end it with `)]`, and nest no parentheses",
            );
        };
        let start = self.offset + "[?(".len();
        let test = &unread["[?(".len()..close];
        if let Some(offset) = outside_quotes(test, &["&&", "||"]) {
            return error(
                start + offset..start + offset + 2,
                "a filter takes one comparison",
                "remove the other",
            );
        }
        let mut reads = Vec::new();
        for operand in operands(test, start)? {
            let steps = self.nested(operand)?.run()?;
            // Any other operand is a constant.
            if steps.first().is_some_and(|step| step.to != To::Anywhere) {
                reads.push(steps);
            }
        }
        self.push(To::Filter(reads), close + ")]".len());
        Ok(())
    }
}

/// The two sides of a filter's `test`, which begins at `start` in the path. With no comparison the
/// second is empty.
fn operands(test: &str, start: usize) -> Result<[Range<usize>; 2], SyntaxError> {
    let end = start + test.len();
    let Some(left_len) = test.find(['!', '<', '>', '=']).filter(|&len| len > 0) else {
        return Ok([start..end, start..start]);
    };
    let right = test[left_len..].trim_start_matches(['!', '<', '>', '=', '~']);
    let operator = &test[left_len..test.len() - right.len()];
    let between = start + left_len..end - right.len();
    if !matches!(operator, "==" | "!=" | "<" | "<=" | ">" | ">=") || right.is_empty() {
        let help = "compare two values with `==`, `!=`, `<`, `<=`, `>` or `>=`";
        return error(
            between,
            format!("`{operator}` is not a comparison here"),
            help,
        );
    }
    Ok([start..between.start, between.end..end])
}

/// The `)` that ends a filter. Like the server, it heeds only the first pair of quotes.
fn filter_end(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut quote = None;
    let mut closed = false;
    for (i, &byte) in bytes.iter().enumerate() {
        match byte {
            b'\n' => return None,
            b'"' | b'\'' if quote.is_none() => quote = Some(byte),
            b'"' | b'\'' => closed |= quote == Some(byte) && bytes[i - 1] != b'\\',
            b')' if quote.is_some() == closed => return Some(i),
            _ => {}
        }
    }
    None
}

/// Where one of `tokens` first stands outside a string.
fn outside_quotes(text: &str, tokens: &[&str]) -> Option<usize> {
    let mut quote = None;
    for (offset, c) in text.char_indices() {
        let (before, after) = text.split_at(offset);
        match quote {
            None if c == '"' || c == '\'' => quote = Some(c),
            Some(open) if c == open && !before.ends_with('\\') => quote = None,
            _ => {}
        }
        if quote.is_none() && tokens.iter().any(|token| after.starts_with(token)) {
            return Some(offset);
        }
    }
    None
}
