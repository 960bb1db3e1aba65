//! A printer column's JSONPath, in the dialect of Kubernetes' client-go.

use std::ops::Range;

use super::{Step, To};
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
        at: 0,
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

/// Reads `path[at..end]`.
struct Parser<'a> {
    path: &'a str,
    at: usize,
    end: usize,
    depth: usize,
    steps: Vec<Step>,
}

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a str {
        &self.path[self.at..self.end]
    }

    fn push(&mut self, to: To, len: usize) {
        self.steps.push(Step {
            to,
            range: self.at..self.at + len,
        });
        self.at += len;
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
            at: range.start,
            end: range.end,
            depth: self.depth + 1,
            steps: Vec::new(),
        })
    }

    fn run(mut self) -> Result<Vec<Step>, SyntaxError> {
        while let Some(c) = self.rest().chars().next() {
            let rest = self.rest();
            match c {
                ' ' | '@' | '$' => self.at += 1,
                // The server puts braces around the path, and shows the first result of the first pair.
                '}' => break,
                '[' if rest.starts_with("[?(") => self.filter()?,
                '[' => self.brackets()?,
                '.' if rest.starts_with("..") => self.descent()?,
                '.' => {
                    self.at += 1;
                    self.field();
                }
                '"' | '\'' => self.quoted(c)?,
                '+' | '-' | '0'..='9' => self.number()?,
                _ if c == '_' || c.is_alphanumeric() => self.word()?,
                _ => {
                    let message = format!("the server's JSONPath has no `{}`", c.escape_debug());
                    return error(self.at..self.at + c.len_utf8(), message, GRAMMAR);
                }
            }
        }
        Ok(self.steps)
    }

    /// The length of the name that starts here.
    fn name_len(&self) -> usize {
        let mut escaped = false;
        let ends = |c: char| {
            let ends = !escaped && " \t\r\n.,[]$@{}".contains(c);
            escaped = !escaped && c == '\\';
            ends
        };
        self.rest().find(ends).unwrap_or(self.rest().len())
    }

    fn field(&mut self) {
        let name = &self.rest()[..self.name_len()];
        self.push(
            if name == "*" {
                To::Anywhere
            } else {
                To::Field(name.replace('\\', ""))
            },
            name.len(),
        );
    }

    fn descent(&mut self) -> Result<(), SyntaxError> {
        if self.rest().starts_with("....") {
            return error(self.at..self.at + 4, "`..` can't follow `..`", GRAMMAR);
        }
        self.push(To::Anywhere, 2);
        if self
            .rest()
            .starts_with(|c: char| c == '_' || c.is_alphanumeric())
        {
            self.field();
        }
        Ok(())
    }

    fn word(&mut self) -> Result<(), SyntaxError> {
        let word = &self.rest()[..self.name_len()];
        if !matches!(word, "true" | "false") {
            let help = format!("write `.{word}` for a field, or `\"{word}\"` for a string");
            return error(
                self.at..self.at + word.len(),
                format!("`{word}` means nothing here"),
                help,
            );
        }
        self.push(To::Anywhere, word.len());
        Ok(())
    }

    fn number(&mut self) -> Result<(), SyntaxError> {
        let len = 1 + self.rest()[1..]
            .bytes()
            .take_while(|b| b.is_ascii_digit() || *b == b'.')
            .count();
        let text = &self.rest()[..len];
        if text.parse::<f64>().is_err() {
            return error(
                self.at..self.at + len,
                format!("`{text}` is not a number"),
                GRAMMAR,
            );
        }
        self.push(To::Anywhere, len);
        Ok(())
    }

    fn quoted(&mut self, quote: char) -> Result<(), SyntaxError> {
        let line = self
            .rest()
            .split('\n')
            .next()
            .unwrap_or_default()
            .as_bytes();
        let Some(last) = line
            .windows(2)
            .position(|pair| pair[1] == quote as u8 && pair[0] != b'\\')
        else {
            return error(
                self.at..self.end,
                "this string is never closed",
                format!("add `{quote}`"),
            );
        };
        self.push(To::Anywhere, last + 2);
        Ok(())
    }

    fn brackets(&mut self) -> Result<(), SyntaxError> {
        let rest = self.rest();
        let Some(close) = rest
            .find([']', '\n'])
            .filter(|&i| rest[i..].starts_with(']'))
        else {
            return error(self.at..self.end, "this `[` is never closed", "add `]`");
        };
        let (inner, mut start) = (&rest[1..close], self.at + 1);
        if inner.contains(',') {
            for part in inner.split(',') {
                let first = start + part.len() - part.trim_start_matches(' ').len();
                self.selector(first..first + part.trim_matches(' ').len())?;
                start += part.len() + 1;
            }
            self.push(To::Anywhere, close + 1);
        } else if let Some(fields) = self.selector(start..start + inner.len())? {
            self.steps.extend(fields);
            self.at += close + 1;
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
        let rest = self.rest();
        let Some(close) = filter_end(rest).filter(|&i| rest[i..].starts_with(")]")) else {
            return error(
                self.at..self.end,
                "this filter is never closed",
                "end it with `)]`, and nest no parentheses",
            );
        };
        let (start, test) = (self.at + 3, &rest[3..close]);
        if let Some(at) = outside_quotes(test, &["&&", "||"]) {
            return error(
                start + at..start + at + 2,
                "a filter takes one comparison",
                "remove the other",
            );
        }
        let operands = match test.find(['!', '<', '>', '=']).filter(|&at| at > 0) {
            None => [0..test.len(), 0..0],
            Some(at) => {
                let end = test.len()
                    - test[at..]
                        .trim_start_matches(['!', '<', '>', '=', '~'])
                        .len();
                let operator = &test[at..end];
                if !matches!(operator, "==" | "!=" | "<" | "<=" | ">" | ">=") || end == test.len() {
                    let help = "compare two values with `==`, `!=`, `<`, `<=`, `>` or `>=`";
                    return error(
                        start + at..start + end,
                        format!("`{operator}` is not a comparison here"),
                        help,
                    );
                }
                [0..at, end..test.len()]
            }
        };
        let mut reads = Vec::new();
        for operand in operands {
            let steps = self
                .nested(start + operand.start..start + operand.end)?
                .run()?;
            if steps.first().is_some_and(|step| step.to != To::Anywhere) {
                reads.push(steps);
            }
        }
        self.push(To::Filter(reads), close + 2);
        Ok(())
    }
}

/// The `)` that ends a filter. Like the server, it heeds only the first pair of quotes.
fn filter_end(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let (mut quote, mut closed) = (None, false);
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
    text.char_indices().find_map(|(i, c)| {
        match quote {
            None if c == '"' || c == '\'' => quote = Some(c),
            Some(open) if c == open && !text[..i].ends_with('\\') => quote = None,
            _ => {}
        }
        (quote.is_none() && tokens.iter().any(|token| text[i..].starts_with(token))).then_some(i)
    })
}
