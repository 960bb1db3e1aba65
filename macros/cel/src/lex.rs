//! Splits an expression into tokens.

use std::ops::Range;

use crate::Error;
use crate::error;
use crate::scalar::Scalar;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Token<'a> {
    Name(&'a str),
    /// An integer without its sign, which decides whether it is in range.
    Int(u64),
    Literal(Scalar),
    /// An operator, a bracket or `in`.
    Symbol(&'static str),
    End,
}

pub(crate) type Parsed<T> = Result<T, Box<Error>>;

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
pub(crate) fn tokens(source: &str) -> Parsed<Vec<(Token<'_>, Range<usize>)>> {
    let mut tokens = Vec::new();
    let mut at = 0;
    while at < source.len() {
        let rest = &source[at..];
        if rest.starts_with([' ', '\t', '\r', '\n', '\x0c']) {
            at += 1;
        } else if rest.starts_with("//") {
            at += rest.find('\n').unwrap_or(rest.len());
        } else {
            let (token, len) = token(rest).map_err(|mut error| {
                error.place = at + error.place.start..at + error.place.end;
                error
            })?;
            tokens.push((token, at..at + len));
            at += len;
        }
    }
    tokens.push((Token::End, at..at));
    Ok(tokens)
}

fn run(text: &str, from: usize, belongs: fn(&u8) -> bool) -> usize {
    from + text.as_bytes()[from..]
        .iter()
        .take_while(|byte| belongs(byte))
        .count()
}

/// The token at the start of `text`, and its length.
fn token(text: &str) -> Parsed<(Token<'_>, usize)> {
    if let [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] = text.as_bytes() {
        return number(text);
    }
    let len = run(text, 0, |byte| {
        byte.is_ascii_alphanumeric() || *byte == b'_'
    });
    let word = &text[..len];
    if text[len..].starts_with(['"', '\''])
        && matches!(&*word.to_ascii_lowercase(), "" | "r" | "b" | "br")
    {
        return quoted(text, len);
    }
    let token = match word {
        "" => return symbol(text).map(|symbol| (Token::Symbol(symbol), symbol.len())),
        "true" | "false" => Token::Literal(Scalar::Bool(word == "true")),
        "null" => Token::Literal(Scalar::Null),
        "in" => Token::Symbol("in"),
        _ => Token::Name(word),
    };
    Ok((token, len))
}

fn symbol(text: &str) -> Parsed<&'static str> {
    let refuse =
        |wrong: &str, help| error::syntax(0..wrong.len(), format!("CEL has no `{wrong}`"), help);
    if let Some((wrong, help)) = FOREIGN.iter().find(|(wrong, _)| text.starts_with(wrong)) {
        return Err(refuse(wrong, Some(help)));
    }
    SYMBOLS.into_iter().find(|symbol| text.starts_with(symbol)).ok_or_else(|| {
        let wrong = text.chars().next().unwrap_or_default();
        let help = match wrong {
            '=' => Some("write `==`"),
            '&' => Some("write `&&`"),
            '|' => Some("write `||`; a macro takes its variable first, as in `self.all(x, x > 0)`"),
            '`' => Some("in a field's name, write `__dash__`, `__dot__` and `__slash__` for `-`, `.` and `/`"),
            '‘' | '’' | '“' | '”' => Some("write a plain `'`"),
            ';' => Some("a rule is one expression: join conditions with `&&`"),
            _ => None,
        };
        refuse(&wrong.to_string(), help)
    })
}

fn number(text: &str) -> Parsed<(Token<'_>, usize)> {
    let bytes = text.as_bytes();
    let hex = matches!(bytes, [b'0', b'x', digit, ..] if digit.is_ascii_hexdigit());
    let whole = if hex {
        run(text, 2, u8::is_ascii_hexdigit)
    } else {
        run(text, 0, u8::is_ascii_digit)
    };
    let mut end = whole;
    if !hex {
        if let [b'.', b'0'..=b'9', ..] = bytes[end..] {
            end = run(text, end + 1, u8::is_ascii_digit);
        }
        if let [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] =
            bytes[end..]
        {
            end = run(text, end + 2, u8::is_ascii_digit);
        }
    }
    if end > whole {
        let value = text[..end]
            .parse()
            .ok()
            .filter(|value: &f64| value.is_finite());
        return Ok((
            Token::Literal(Scalar::Double(value.ok_or_else(|| too_large(0..end))?)),
            end,
        ));
    }
    let value = if hex {
        u64::from_str_radix(&text[2..end], 16)
    } else {
        text[..end].parse()
    };
    let value = value.map_err(|_| too_large(0..end))?;
    if text[end..].starts_with(['u', 'U']) {
        return Ok((Token::Literal(Scalar::Uint(value)), end + 1));
    }
    Ok((Token::Int(value), end))
}

pub(crate) fn too_large(range: Range<usize>) -> Box<Error> {
    error::syntax(range, "this number does not fit in 64 bits", None)
}

/// A string or bytes literal, whose quote comes after a prefix of `start` letters.
fn quoted(text: &str, start: usize) -> Parsed<(Token<'_>, usize)> {
    let (raw, binary) = (
        text[..start].contains(['r', 'R']),
        text[..start].contains(['b', 'B']),
    );
    let triple = text[start..].starts_with("'''") || text[start..].starts_with("\"\"\"");
    let quote = &text[start..start + if triple { 3 } else { 1 }];
    let mut at = start + quote.len();
    let mut value = Vec::new();
    while !text[at..].starts_with(quote) {
        let Some(next) = text[at..]
            .chars()
            .next()
            .filter(|next| triple || !matches!(next, '\n' | '\r'))
        else {
            return Err(error::syntax(
                0..at,
                "this string never ends",
                Some(&format!("close it with `{quote}`")),
            ));
        };
        let (code, len) = match next {
            '\\' if !raw => escaped(&text[at + 1..], binary).ok_or_else(|| bad_escape(text, at))?,
            '\r' => ('\n', if text[at..].starts_with("\r\n") { 2 } else { 1 }),
            _ => (next, next.len_utf8()),
        };
        match u8::try_from(code) {
            Ok(byte) if binary && next == '\\' => value.push(byte),
            _ => value.extend(code.encode_utf8(&mut [0; 4]).bytes()),
        }
        at += len;
    }
    let value = if binary {
        Scalar::Bytes(value.into())
    } else {
        Scalar::String(String::from_utf8_lossy(&value).into())
    };
    Ok((Token::Literal(value), at + quote.len()))
}

/// The character that a backslash before `text` stands for, and the length of the whole escape.
fn escaped(text: &str, binary: bool) -> Option<(char, usize)> {
    let digits = |range: Range<usize>, radix| {
        let digits = text
            .get(range.clone())
            .filter(|digits| !digits.starts_with('+'))?;
        Some((
            char::from_u32(u32::from_str_radix(digits, radix).ok()?)?,
            range.end + 1,
        ))
    };
    match text.chars().next()? {
        'x' | 'X' => digits(1..3, 16),
        'u' if !binary => digits(1..5, 16),
        'U' if !binary => digits(1..9, 16),
        '0'..='3' => digits(0..3, 8),
        same @ ('\\' | '\'' | '"' | '`' | '?') => Some((same, 2)),
        letter => Some((
            char::from(b"\x07\x08\x0c\n\r\t\x0b"["abfnrtv".find(letter)?]),
            2,
        )),
    }
}

fn bad_escape(text: &str, at: usize) -> Box<Error> {
    let end = at + 1 + text[at + 1..].chars().next().map_or(0, char::len_utf8);
    let escape = &text[at..end];
    let help = format!("write `\\{escape}`, or make the string raw: `r'..'`");
    error::syntax(
        at..end,
        format!("`{escape}` starts no valid escape in a CEL string"),
        Some(&help),
    )
}
