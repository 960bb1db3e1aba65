//! Character classes and escapes.
//!
//! Each member is written out by its code points, so nothing in it means more to Rust than to Go.

use super::cursor::{Cursor, error};
use super::unicode::{self, NOTHING};
use crate::finding::SyntaxError;

const POSIX: &[&str] = &[
    "alnum", "alpha", "ascii", "blank", "cntrl", "digit", "graph", "lower", "print", "punct",
    "space", "upper", "word", "xdigit",
];

/// The character that `\n` and its like stand for.
pub(crate) fn control_escape(letter: char) -> Option<char> {
    Some(match letter {
        'a' => '\x07',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\x0b',
        _ => return None,
    })
}

/// A range of code points, for the inside of a class. Go lets one name surrogates, which no string holds.
pub(super) fn range(low: u32, high: u32) -> String {
    let low = if char::from_u32(low).is_some() {
        low
    } else {
        0xE000
    };
    let high = if char::from_u32(high).is_some() {
        high
    } else {
        0xD7FF
    };
    if low > high {
        NOTHING.to_owned()
    } else {
        format!(r"\x{{{low:X}}}-\x{{{high:X}}}")
    }
}

impl Cursor<'_> {
    /// Reads a class, from after its `[`.
    pub(super) fn class(&mut self, open: usize) -> Result<String, SyntaxError> {
        let mut class = String::from(if self.eat("^") { "[^" } else { "[" });
        let first = self.offset;
        while self.offset == first || !self.eat("]") {
            let start = self.offset;
            if let Some(named) = self.posix_class()? {
                class += &named;
                continue;
            }
            if self.eat("\\")
                && let Some(named) = self.named_class(start)?
            {
                class += &named;
                continue;
            }
            self.offset = start;
            let low = self.class_char(open)?;
            let is_range =
                self.unread().len() > 1 && !self.unread().starts_with("-]") && self.eat("-");
            let high = if is_range {
                self.class_char(open)?
            } else {
                low
            };
            if high < low {
                let message = format!("the range `{}` runs backwards", self.since(start));
                return self.error(
                    start,
                    message,
                    "swap its ends, or put a `-` that means itself last",
                );
            }
            class += &range(low, high);
        }
        Ok(class + "]")
    }

    fn class_char(&mut self, open: usize) -> Result<u32, SyntaxError> {
        match self.next() {
            None => error(
                open..open + 1,
                "this `[` is never closed",
                r"add `]`, or write `\[`",
            ),
            Some('\\') => self.escape(self.offset - 1),
            Some(c) => Ok(c.into()),
        }
    }

    fn posix_class(&mut self) -> Result<Option<String>, SyntaxError> {
        let Some((name, _)) = self
            .unread()
            .strip_prefix("[:")
            .and_then(|opened| opened.split_once(":]"))
        else {
            return Ok(None);
        };
        let range = self.offset..self.offset + name.len() + 4;
        if !POSIX.contains(&name.strip_prefix('^').unwrap_or(name)) {
            return error(
                range,
                format!("there is no class `[:{name}:]`"),
                format!("use one of {}", POSIX.join(", ")),
            );
        }
        self.offset = range.end;
        Ok(Some(format!("[[:{name}:]]")))
    }

    /// Reads `\d`, `\pL` or their like, from after the backslash at `start`.
    pub(super) fn named_class(&mut self, start: usize) -> Result<Option<String>, SyntaxError> {
        let Some(letter) = self
            .unread()
            .chars()
            .next()
            .filter(|c| "dswpDSWP".contains(*c))
        else {
            return Ok(None);
        };
        self.offset += 1;
        let mut negated = letter.is_ascii_uppercase();
        let members = match letter.to_ascii_lowercase() {
            'd' => "0-9".to_owned(),
            's' => r"\t\n\f\r ".to_owned(),
            'w' => "0-9A-Za-z_".to_owned(),
            _ => {
                let name = self.unicode_name();
                negated ^= name.starts_with('^');
                let name = name.strip_prefix('^').unwrap_or(&name);
                if !unicode::is_older(name) {
                    self.newer_class.get_or_insert(start..self.offset);
                }
                let Some(members) = unicode::class(name) else {
                    let message =
                        format!("the server does not know the class `{}`", self.since(start));
                    let help = r"use a category such as `\p{Lu}`, or a script such as `\p{Greek}`";
                    return self.error(start, message, help);
                };
                members
            }
        };
        Ok(Some(format!(
            "[{}{members}]",
            if negated { "^" } else { "" }
        )))
    }

    /// Reads what follows `\p`: a name in braces, or one letter.
    fn unicode_name(&mut self) -> String {
        match self.braced() {
            Some(name) => name,
            None => self.next().map(String::from).unwrap_or_default(),
        }
    }

    /// Reads what follows `\x`: hexadecimal digits in braces, or just two.
    fn hexadecimal(&mut self) -> Option<u32> {
        let digits = match self.braced() {
            Some(digits) => digits,
            None => String::from_iter([self.next()?, self.next()?]),
        };
        // `from_str_radix` would take a sign.
        if !digits.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return None;
        }
        let code = u32::from_str_radix(&digits, 16).ok()?;
        (code <= char::MAX.into()).then_some(code)
    }

    /// Reads text in braces, if that is what comes next.
    fn braced(&mut self) -> Option<String> {
        let (inner, _) = self.unread().strip_prefix('{')?.split_once('}')?;
        self.offset += inner.len() + 2;
        Some(inner.to_owned())
    }

    /// Reads an escape for one character, from after the backslash at `start`.
    pub(super) fn escape(&mut self, start: usize) -> Result<u32, SyntaxError> {
        let Some(letter) = self.next() else {
            return self.error(
                start,
                "the pattern ends with a backslash",
                r"write `\\` for a backslash",
            );
        };
        let octal = self
            .unread()
            .bytes()
            .take(2)
            .take_while(|b| matches!(b, b'0'..=b'7'))
            .count();
        let code = match letter {
            '0'..='7' if letter == '0' || octal > 0 => {
                self.offset += octal;
                u32::from_str_radix(&self.pattern[start + 1..self.offset], 8).ok()
            }
            'x' => self.hexadecimal(),
            _ if letter.is_ascii() && !letter.is_ascii_alphanumeric() => Some(letter.into()),
            _ => control_escape(letter).map(u32::from),
        };
        if let Some(code) = code {
            return Ok(code);
        }
        let help = match letter {
            '1'..='9' | 'k' => "there are no back-references: state that part as a `rule`",
            'u' | 'U' | 'x' => r"write a code point as `\x{20AC}`",
            'Z' => r"write `\z` or `$`",
            'd' | 's' | 'w' | 'D' | 'S' | 'W' | 'p' | 'P' => {
                "a class can't end a range: put the `-` last"
            }
            _ => r"remove the backslash, or write `\\` for a backslash",
        };
        self.error(
            start,
            format!("the server's patterns have no `{}` here", self.since(start)),
            help,
        )
    }
}
