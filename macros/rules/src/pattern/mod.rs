//! Regular expressions, as Go's `regexp` package reads them.
//!
//! Rust's `regex` crate is close to it, but accepts more (`(?x)`, `a{2000}`), accepts less (`\Q..\E`, a bare `{`) and
//! gives `\d`, `\w`, `\s`, `\b` and `[a&&b]` other meanings. So one parser both judges a pattern and rewrites it.

mod class;
mod unicode;

use std::ops::Range;

pub(crate) use class::control_escape;

use crate::finding::SyntaxError;
use crate::problem::Problem;

/// How deeply groups may nest. Go counts only those that capture or repeat.
pub const MAX_DEPTH: usize = 1000;
/// The largest repeat count, and the largest product of nested counts.
const MAX_REPEAT: usize = 1000;
/// The most instructions in a compiled pattern.
const MAX_SIZE: usize = (128 << 20) / 40;

/// Whether the server accepts a pattern.
pub fn check(pattern: &str) -> Result<(), SyntaxError> {
    to_rust(pattern).map(drop)
}

/// A pattern for Rust's `regex` crate that matches what this one matches in Go. It has no capture groups.
pub fn to_rust(pattern: &str) -> Result<String, SyntaxError> {
    let out = String::with_capacity(pattern.len() * 2);
    Parser {
        pattern,
        at: 0,
        out,
        group: Group::default(),
        outer: Vec::new(),
    }
    .run()
}

fn error<T>(
    range: Range<usize>,
    message: impl Into<String>,
    help: impl Into<String>,
) -> Result<T, SyntaxError> {
    Err(SyntaxError::new(
        Problem::InvalidPattern,
        range,
        message,
        help,
    ))
}

#[derive(Clone, Copy, Default)]
struct Flags {
    fold_case: bool,
    multi_line: bool,
    dot_all: bool,
    lazy: bool,
}

/// What a repetition would apply to.
#[derive(Clone, Copy)]
struct Atom {
    /// Where it starts in the output.
    start: usize,
    /// The largest product of nested repeat counts in it.
    repeats: usize,
    size: usize,
    repeated: bool,
}

#[derive(Clone, Copy, Default)]
struct Group {
    /// Where its `(` is in the pattern, and in the output.
    open: usize,
    start: usize,
    flags: Flags,
    last: Option<Atom>,
    /// As in [`Atom`], for all before `last`.
    repeats: usize,
    size: usize,
}

impl Group {
    fn set_last(&mut self, next: Option<Atom>) {
        if let Some(atom) = std::mem::replace(&mut self.last, next) {
            self.repeats = self.repeats.max(atom.repeats);
            self.size = self.size.saturating_add(atom.size);
        }
    }
}

struct Parser<'a> {
    pattern: &'a str,
    at: usize,
    out: String,
    group: Group,
    outer: Vec<Group>,
}

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a str {
        &self.pattern[self.at..]
    }

    fn next(&mut self) -> Option<char> {
        let c = self.rest().chars().next()?;
        self.at += c.len_utf8();
        Some(c)
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.rest().starts_with(text);
        self.at += if found { text.len() } else { 0 };
        found
    }

    fn run(mut self) -> Result<String, SyntaxError> {
        let mut last_repeat = None;
        loop {
            let start = self.at;
            if let Some((min, max)) = self.repetition() {
                self.repeat(start, min, max, last_repeat)?;
                last_repeat = Some(start);
                continue;
            }
            last_repeat = None;
            let flags = self.group.flags;
            match self.next() {
                None => break,
                Some('(') => self.open(start)?,
                Some(')') => self.close(start)?,
                Some('|') => {
                    self.group.set_last(None);
                    self.out.push('|');
                }
                Some('^') => self.atom(if flags.multi_line { "(?m:^)" } else { "^" }),
                Some('$') => self.atom(if flags.multi_line { "(?m:$)" } else { "$" }),
                Some('.') => self.atom(if flags.dot_all { "(?s:.)" } else { "." }),
                Some('[') => self.class(start).map(|class| self.atom(&class))?,
                Some('\\') => self.backslash(start)?,
                Some(c) => self.literal(c.into()),
            }
        }
        if !self.outer.is_empty() {
            return error(
                self.group.open..self.group.open + 1,
                "this `(` is never closed",
                r"add `)`, or write `\(`",
            );
        }
        self.group.set_last(None);
        if self.group.size > MAX_SIZE {
            return error(
                0..self.at,
                "the pattern is too large",
                "use smaller repeat counts",
            );
        }
        Ok(self.out)
    }

    fn atom(&mut self, text: &str) {
        self.group.set_last(Some(Atom {
            start: self.out.len(),
            repeats: 1,
            size: 1,
            repeated: false,
        }));
        if self.group.flags.fold_case {
            self.out.extend(["(?i:", text, ")"]);
        } else {
            self.out.push_str(text);
        }
    }

    fn literal(&mut self, code: u32) {
        match char::from_u32(code) {
            Some(c) if c.is_ascii_alphanumeric() => self.atom(c.encode_utf8(&mut [0; 4])),
            _ => self.atom(&format!("[{}]", class::range(code, code))),
        }
    }

    fn backslash(&mut self, start: usize) -> Result<(), SyntaxError> {
        for (letter, assertion) in [
            ("A", r"\A"),
            ("z", r"\z"),
            ("b", r"(?-u:\b)"),
            ("B", r"(?-u:\B)"),
        ] {
            if self.eat(letter) {
                self.atom(assertion);
                return Ok(());
            }
        }
        if self.eat("Q") {
            while !self.eat(r"\E")
                && let Some(c) = self.next()
            {
                self.literal(c.into());
            }
        } else if let Some(class) = self.named_class(start)? {
            self.atom(&class);
        } else {
            self.escape(start).map(|code| self.literal(code))?;
        }
        Ok(())
    }

    /// Reads `*`, `+`, `?` or a count in braces. A `{` that starts no count is an ordinary character.
    fn repetition(&mut self) -> Option<(usize, Option<usize>)> {
        let (len, counts) = match self.rest().as_bytes().first()? {
            b'*' => (1, (0, None)),
            b'+' => (1, (1, None)),
            b'?' => (1, (0, Some(1))),
            b'{' => {
                let rest = &self.rest()[1..];
                let (inner, after) =
                    rest.split_at(rest.find(|c: char| c != ',' && !c.is_ascii_digit())?);
                let count = |digits: &str| {
                    let valid = !digits.is_empty()
                        && !digits.contains(',')
                        && (digits == "0" || !digits.starts_with('0'));
                    (valid && after.starts_with('}')).then(|| digits.parse().unwrap_or(usize::MAX))
                };
                let counts = match inner.split_once(',') {
                    None => (count(inner)?, count(inner)),
                    Some((min, "")) => (count(min)?, None),
                    Some((min, max)) => (count(min)?, Some(count(max)?)),
                };
                (inner.len() + 2, counts)
            }
            _ => return None,
        };
        self.at += len;
        Some(counts)
    }

    fn repeat(
        &mut self,
        start: usize,
        min: usize,
        max: Option<usize>,
        after: Option<usize>,
    ) -> Result<(), SyntaxError> {
        const BOUND_THE_LENGTH: &str =
            "use `+` or `*`, and bound the length with `min_length` and `max_length`";
        let lazy = self.eat("?") != self.group.flags.lazy;
        let (range, count) = (start..self.at, max.unwrap_or(min));
        let text = &self.pattern[range.clone()];
        if min.max(count) > MAX_REPEAT {
            return error(
                range,
                format!("`{text}` is above the server's limit of {MAX_REPEAT} repeats"),
                BOUND_THE_LENGTH,
            );
        }
        if min > count {
            return error(
                range,
                format!("`{text}` has its counts the wrong way round"),
                format!("write `{{{count},{min}}}`"),
            );
        }
        if let Some(first) = after {
            let message = format!("`{}` repeats a repetition", &self.pattern[first..self.at]);
            return error(
                first..self.at,
                message,
                "remove one, or put the first in a group; nothing is possessive in Go",
            );
        }
        let Some(atom) = &mut self.group.last else {
            let help =
                format!("write `.{text}` for any characters, or `\\{text}` for the text itself");
            return error(range, format!("`{text}` has nothing to repeat"), help);
        };
        atom.repeats = if max == Some(0) {
            1
        } else {
            atom.repeats * count.max(1)
        };
        atom.size = atom
            .size
            .saturating_mul(count.max(1))
            .saturating_add(count - min);
        if atom.repeats > MAX_REPEAT {
            let message = format!(
                "nested counts multiply to {}, and the server's limit is {MAX_REPEAT}",
                atom.repeats
            );
            return error(range, message, BOUND_THE_LENGTH);
        }
        if std::mem::replace(&mut atom.repeated, true) {
            self.out.insert_str(atom.start, "(?:");
            self.out.push(')');
        }
        let max = max.map(|max| max.to_string()).unwrap_or_default();
        self.out.extend([
            "{",
            &min.to_string(),
            ",",
            &max,
            if lazy { "}?" } else { "}" },
        ]);
        Ok(())
    }

    fn open(&mut self, start: usize) -> Result<(), SyntaxError> {
        let mut flags = self.group.flags;
        if ["?=", "?!", "?<=", "?<!"]
            .into_iter()
            .any(|opener| self.eat(opener))
        {
            let help = "state that part as a `rule`, such as `!self.startsWith('kube-')`";
            return error(
                start..self.at,
                "the server's patterns have no look-ahead or look-behind",
                help,
            );
        } else if self.eat("?P<") || self.eat("?<") {
            let len = self
                .rest()
                .bytes()
                .take_while(|b| b.is_ascii_alphanumeric() || *b == b'_')
                .count();
            self.at += len;
            if len == 0 || !self.eat(">") {
                return error(
                    start..self.at,
                    "this group's name is not valid",
                    "use letters, digits and `_`, then `>`",
                );
            }
        } else if self.eat("?") && !self.flags(start, &mut flags)? {
            self.group.flags = flags;
            return Ok(());
        }
        if self.outer.len() + 1 == MAX_DEPTH {
            return error(
                start..self.at,
                format!("groups nest {MAX_DEPTH} deep here"),
                "simplify the pattern",
            );
        }
        let inner = Group {
            open: start,
            start: self.out.len(),
            flags,
            ..Group::default()
        };
        self.outer.push(std::mem::replace(&mut self.group, inner));
        self.out.push_str("(?:");
        Ok(())
    }

    /// Reads what follows `(?`, and tells whether it opens a group.
    fn flags(&mut self, start: usize, flags: &mut Flags) -> Result<bool, SyntaxError> {
        let (mut on, mut dangling) = (true, false);
        loop {
            let flag = match self.next() {
                Some('i') => &mut flags.fold_case,
                Some('m') => &mut flags.multi_line,
                Some('s') => &mut flags.dot_all,
                Some('U') => &mut flags.lazy,
                Some('-') if on => {
                    (on, dangling) = (false, true);
                    continue;
                }
                Some(end @ (':' | ')')) if !dangling => return Ok(end == ':'),
                other => {
                    let help = match other {
                        Some('x') => {
                            "remove the flag, and the white space and comments that it allows"
                        }
                        _ => {
                            "the flags are `i`, `m`, `s` and `U`, and a group is `(..)`, `(?:..)` or `(?P<name>..)`"
                        }
                    };
                    let message = format!(
                        "the server's patterns have no `{}`",
                        &self.pattern[start..self.at]
                    );
                    return error(start..self.at, message, help);
                }
            };
            (*flag, dangling) = (on, false);
        }
    }

    fn close(&mut self, at: usize) -> Result<(), SyntaxError> {
        let Some(outer) = self.outer.pop() else {
            return error(
                at..self.at,
                "this `)` closes nothing",
                r"remove it, or write `\)`",
            );
        };
        let mut inner = std::mem::replace(&mut self.group, outer);
        inner.set_last(None);
        let (repeats, size) = (inner.repeats.max(1), inner.size.max(1));
        self.group.set_last(Some(Atom {
            start: inner.start,
            repeats,
            size,
            repeated: false,
        }));
        self.out.push(')');
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn accepts_what_go_accepts() {
        for pattern in [
            "",
            "a{",
            "a{,3}",
            "a{01}",
            "^*",
            "()",
            "(|a)",
            "(?)",
            "[]a]",
            "[a-]",
            r"[\d-a]",
            "[[:alpha:]]",
            "[[:a]",
            r"\Qa(",
            r"\_",
            r"\08",
            r"\12",
            r"\pL\p{^Greek}",
            "(?P<a>x)(?<b>y)",
            "(a{10}){100}",
            "((a{999}){0}){2}",
            "a*?",
        ] {
            assert_eq!(check(pattern), Ok(()), "{pattern}");
        }
    }

    #[test]
    fn points_at_what_go_refuses() {
        for (pattern, wrong) in [
            ("^a{1,1024}$", "{1,1024}"),
            ("(a{10}){101}", "{101}"),
            ("a{2,1}", "{2,1}"),
            ("(?x) a", "(?x"),
            ("(?!a)", "(?!"),
            ("(?i-)", "(?i-)"),
            ("a++", "++"),
            ("*.a", "*"),
            ("(a)\\1", "\\1"),
            ("a\\Z", "\\Z"),
            ("\\é", "\\é"),
            ("[z-a]", "z-a"),
            ("[a-\\d]", "\\d"),
            ("[[:word2:]]", "[:word2:]"),
            ("\\p{Emoji}", "\\p{Emoji}"),
            ("a[b", "["),
            ("(a(b)", "("),
            ("a)", ")"),
        ] {
            assert_eq!(&pattern[check(pattern).expect_err(pattern).place], wrong);
        }
    }

    #[test]
    fn refuses_deep_nesting() {
        let nested = |depth| format!("{}a{}", "(".repeat(depth), ")".repeat(depth));
        assert_eq!(check(&nested(MAX_DEPTH - 1)), Ok(()));
        assert!(check(&nested(MAX_DEPTH)).is_err());
    }
}
