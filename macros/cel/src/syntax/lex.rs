//! Splits an expression into tokens.
//!
//! Each function here reads one token from the start of its text, and counts bytes from there.
//! [`lexemes`] moves the ranges to where that text starts in the expression.

use std::ops::Range;

use super::error::{Parsed, help_for_character, syntax_error, too_large};
use super::quoted;
use crate::scalar::Scalar;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token<'a> {
    Name(&'a str),
    /// An integer without its sign, which decides whether it is in range.
    Int(u64),
    Literal(Scalar),
    /// An operator, a bracket or `in`.
    Symbol(&'static str),
    End,
}

/// A token and its bytes.
pub(super) struct Lexeme<'a> {
    pub token: Token<'a>,
    pub range: Range<usize>,
}

/// Each comes before any that it starts with.
const SYMBOLS: [&str; 24] = [
    "==", "!=", "<=", ">=", "&&", "||", "<", ">", "[", "]", "{", "}", "(", ")", ".", ",", "-", "!",
    "?", ":", "+", "*", "/", "%",
];

/// Operators of other languages, and what to write for them.
const FOREIGN: [(&str, &str); 5] = [
    ("===", "write `==`"),
    ("!==", "write `!=`"),
    ("=~", "write `text.matches('pattern')`"),
    (
        "=>",
        "write `>=` to compare, or `!a || b` for \"a implies b\"",
    ),
    ("=<", "write `<=`"),
];

/// The tokens of `source`. The last is [`Token::End`].
pub(super) fn lexemes(source: &str) -> Parsed<Vec<Lexeme<'_>>> {
    let mut lexemes = Vec::new();
    let mut start = 0;
    while start < source.len() {
        let unread = &source[start..];
        if unread.starts_with([' ', '\t', '\r', '\n', '\x0c']) {
            start += 1;
        } else if unread.starts_with("//") {
            start += unread.find('\n').unwrap_or(unread.len());
        } else {
            let (token, length) = token(unread).map_err(|error| {
                Box::new(error.map(|bytes| start + bytes.start..start + bytes.end))
            })?;
            let range = start..start + length;
            lexemes.push(Lexeme { token, range });
            start += length;
        }
    }
    lexemes.push(Lexeme {
        token: Token::End,
        range: start..start,
    });
    Ok(lexemes)
}

/// Where the run of bytes that starts at `start` ends.
fn end_of_run(text: &str, start: usize, belongs: fn(&u8) -> bool) -> usize {
    let bytes = &text.as_bytes()[start..];
    start + bytes.iter().take_while(|byte| belongs(byte)).count()
}

/// The token at the start of `text`, and its length.
fn token(text: &str) -> Parsed<(Token<'_>, usize)> {
    if let [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] = text.as_bytes() {
        return number(text);
    }
    let word_end = end_of_run(text, 0, |byte| {
        byte.is_ascii_alphanumeric() || *byte == b'_'
    });
    let (word, after_word) = text.split_at(word_end);
    if after_word.starts_with(['"', '\'']) && quoted::is_prefix(word) {
        let (value, length) = quoted::literal(text, word)?;
        return Ok((Token::Literal(value), length));
    }
    if word.is_empty() {
        let symbol = symbol(text)?;
        return Ok((Token::Symbol(symbol), symbol.len()));
    }
    let token = match word {
        "true" => Token::Literal(Scalar::Bool(true)),
        "false" => Token::Literal(Scalar::Bool(false)),
        "null" => Token::Literal(Scalar::Null),
        "in" => Token::Symbol("in"),
        _ => Token::Name(word),
    };
    Ok((token, word.len()))
}

fn symbol(text: &str) -> Parsed<&'static str> {
    let refusal =
        |wrong: &str, help| syntax_error(0..wrong.len(), format!("CEL has no `{wrong}`"), help);
    if let Some(&(wrong, help)) = FOREIGN.iter().find(|(wrong, _)| text.starts_with(wrong)) {
        return Err(refusal(wrong, help));
    }
    if let Some(symbol) = SYMBOLS.into_iter().find(|symbol| text.starts_with(symbol)) {
        return Ok(symbol);
    }
    let wrong = text.chars().next().unwrap_or_default();
    Err(refusal(&wrong.to_string(), help_for_character(wrong)))
}

fn number(text: &str) -> Parsed<(Token<'_>, usize)> {
    if matches!(text.as_bytes(), [b'0', b'x', digit, ..] if digit.is_ascii_hexdigit()) {
        return integer(text, 2..end_of_run(text, 2, u8::is_ascii_hexdigit), 16);
    }
    let whole_end = end_of_run(text, 0, u8::is_ascii_digit);
    let end = end_of_double(text, whole_end);
    if end == whole_end {
        return integer(text, 0..end, 10);
    }
    match text[..end].parse::<f64>() {
        Ok(value) if value.is_finite() => Ok((Token::Literal(Scalar::Double(value)), end)),
        _ => Err(too_large(0..end)),
    }
}

/// The end of the fraction and the exponent, if any, that follow a number's whole part.
fn end_of_double(text: &str, whole_end: usize) -> usize {
    let bytes = text.as_bytes();
    let mut end = whole_end;
    if let [b'.', b'0'..=b'9', ..] = bytes[end..] {
        end = end_of_run(text, end + 1, u8::is_ascii_digit);
    }
    if let [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] =
        bytes[end..]
    {
        end = end_of_run(text, end + 2, u8::is_ascii_digit);
    }
    end
}

fn integer(text: &str, digits: Range<usize>, radix: u32) -> Parsed<(Token<'_>, usize)> {
    let end = digits.end;
    let value = u64::from_str_radix(&text[digits], radix).map_err(|_| too_large(0..end))?;
    if text[end..].starts_with(['u', 'U']) {
        return Ok((Token::Literal(Scalar::Uint(value)), end + 1));
    }
    Ok((Token::Int(value), end))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_ends_where_its_form_does() {
        let string = |text: &str| Token::Literal(Scalar::String(text.into()));
        let cases = [
            ("0x1F+", Token::Int(31), 4),
            ("1.size()", Token::Int(1), 1),
            ("1e", Token::Int(1), 1),
            ("7u", Token::Literal(Scalar::Uint(7)), 2),
            (".5e-1", Token::Literal(Scalar::Double(0.05)), 5),
            (r"'\u00e9\101\n'", string("éA\n"), 14),
            (r"r'\d'", string(r"\d"), 5),
            ("'''a'\r\n'''", string("a'\n"), 10),
            (r"b'\xff'", Token::Literal(Scalar::Bytes([255].into())), 7),
            ("rb'a'", Token::Name("rb"), 2),
        ];
        for (text, expected, length) in cases {
            assert_eq!(token(text), Ok((expected, length)), "{text}");
        }
    }
}
