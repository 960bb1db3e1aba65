//! String and bytes literals, with their prefixes and escapes.

use std::ops::Range;

use super::error::{Parsed, syntax_error};
use crate::error::Error;
use crate::scalar::Scalar;

/// Whether `word` may stand before a literal's quote: `r` for raw and `b` for bytes.
pub(super) fn is_prefix(word: &str) -> bool {
    matches!(&*word.to_ascii_lowercase(), "" | "r" | "b" | "br")
}

/// The value and the length of the literal that `text` starts with, after `prefix`.
pub(super) fn literal(text: &str, prefix: &str) -> Parsed<(Scalar, usize)> {
    let is_raw = prefix.contains(['r', 'R']);
    let is_bytes = prefix.contains(['b', 'B']);
    let opening = &text[prefix.len()..];
    let is_triple = opening.starts_with("'''") || opening.starts_with("\"\"\"");
    let quote = &opening[..if is_triple { 3 } else { 1 }];

    let mut offset = prefix.len() + quote.len();
    let mut content = Vec::new();
    while !text[offset..].starts_with(quote) {
        let unread = &text[offset..];
        let next = match unread.chars().next() {
            Some(next) if is_triple || !matches!(next, '\n' | '\r') => next,
            _ => return Err(unclosed(offset, quote)),
        };
        let (meant, length) = match next {
            '\\' if !is_raw => {
                escaped(&unread[1..], is_bytes).ok_or_else(|| bad_escape(text, offset))?
            }
            '\r' if unread.starts_with("\r\n") => ('\n', 2),
            '\r' => ('\n', 1),
            _ => (next, next.len_utf8()),
        };
        match u8::try_from(meant) {
            // In bytes, `\xff` is one byte and not the character with that number.
            Ok(byte) if is_bytes && next == '\\' => content.push(byte),
            _ => content.extend(meant.encode_utf8(&mut [0; 4]).bytes()),
        }
        offset += length;
    }

    let value = if is_bytes {
        Scalar::Bytes(content.into())
    } else {
        Scalar::String(String::from_utf8_lossy(&content).into())
    };
    Ok((value, offset + quote.len()))
}

/// The character that a backslash before `text` stands for, and the length of the whole escape.
fn escaped(text: &str, is_bytes: bool) -> Option<(char, usize)> {
    let meant = match text.chars().next()? {
        'x' | 'X' => return numeric_escape(text, 1..3, 16),
        'u' if !is_bytes => return numeric_escape(text, 1..5, 16),
        'U' if !is_bytes => return numeric_escape(text, 1..9, 16),
        '0'..='3' => return numeric_escape(text, 0..3, 8),
        'a' => '\x07',
        'b' => '\x08',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\x0b',
        itself @ ('\\' | '\'' | '"' | '`' | '?') => itself,
        _ => return None,
    };
    Some((meant, 2))
}

fn numeric_escape(text: &str, digits: Range<usize>, radix: u32) -> Option<(char, usize)> {
    let length = digits.end + 1;
    let digits = text.get(digits).filter(|digits| !digits.starts_with('+'))?;
    let code = u32::from_str_radix(digits, radix).ok()?;
    Some((char::from_u32(code)?, length))
}

fn unclosed(end: usize, quote: &str) -> Box<Error> {
    let help = format!("close it with `{quote}`");
    syntax_error(0..end, "this string never ends", help)
}

fn bad_escape(text: &str, backslash: usize) -> Box<Error> {
    let letter = text[backslash + 1..].chars().next();
    let range = backslash..backslash + 1 + letter.map_or(0, char::len_utf8);
    let escape = &text[range.clone()];
    let message = format!("`{escape}` starts no valid escape in a CEL string");
    let help = format!("write `\\{escape}`, or make the string raw: `r'..'`");
    syntax_error(range, message, help)
}
