//! Reads a pattern's structure, and writes the same for Rust's `regex` crate as it goes.
//!
//! It keeps a stack of open groups and not a tree, so a deep pattern needs no deep recursion. Each
//! group remembers its last atom, which is what a repetition applies to, and adds up the sizes that
//! Go limits.

use super::class;
use super::cursor::{Cursor, error};
use super::repetition::Counts;
use crate::finding::SyntaxError;

/// How deeply groups may nest. Go counts only those that capture or repeat.
pub const MAX_DEPTH: usize = 1000;
/// The largest repeat count, and the largest product of nested counts.
const MAX_REPEAT: usize = 1000;
/// The most instructions in a compiled pattern.
const MAX_SIZE: usize = (128 << 20) / 40;

/// A pattern for Rust's `regex` crate that matches what this one matches in Go. It has no capture
/// groups.
pub fn to_rust(pattern: &str) -> Result<String, SyntaxError> {
    Parser::new(pattern).run()
}

/// The first `\p{..}` of a valid pattern that servers lack before [`super::LOOSE_CLASS_NAMES`].
pub fn newer_class(pattern: &str) -> Option<&str> {
    let mut parser = Parser::new(pattern);
    parser.run().ok()?;
    Some(&pattern[parser.cursor.newer_class?])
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
    /// About how many instructions Go compiles it to.
    size: usize,
    /// It has a repetition already, as in `a*(?i)+`, so another needs a group around it.
    repeated: bool,
}

#[derive(Clone, Copy, Default)]
struct Group {
    /// Where its `(` is in the pattern.
    open: usize,
    /// Where it starts in the output.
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
    cursor: Cursor<'a>,
    out: String,
    group: Group,
    outer: Vec<Group>,
}

impl<'a> Parser<'a> {
    fn new(pattern: &'a str) -> Self {
        let cursor = Cursor {
            pattern,
            offset: 0,
            newer_class: None,
        };
        Self {
            cursor,
            out: String::with_capacity(pattern.len() * 2),
            group: Group::default(),
            outer: Vec::new(),
        }
    }

    fn run(&mut self) -> Result<String, SyntaxError> {
        let mut last_repeat = None;
        loop {
            let start = self.cursor.offset;
            if let Some(counts) = self.cursor.repetition() {
                self.repeat(start, counts, last_repeat)?;
                last_repeat = Some(start);
                continue;
            }
            last_repeat = None;
            let flags = self.group.flags;
            match self.cursor.next() {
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
                Some('[') => {
                    let class = self.cursor.class(start)?;
                    self.atom(&class);
                }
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
            return self
                .cursor
                .error(0, "the pattern is too large", "use smaller repeat counts");
        }
        Ok(std::mem::take(&mut self.out))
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
            if self.cursor.eat(letter) {
                self.atom(assertion);
                return Ok(());
            }
        }
        if self.cursor.eat("Q") {
            while !self.cursor.eat(r"\E")
                && let Some(c) = self.cursor.next()
            {
                self.literal(c.into());
            }
        } else if let Some(class) = self.cursor.named_class(start)? {
            self.atom(&class);
        } else {
            let code = self.cursor.escape(start)?;
            self.literal(code);
        }
        Ok(())
    }

    /// Applies the repetition that was read from `start`. `after` is where one just before it began.
    fn repeat(
        &mut self,
        start: usize,
        Counts { min, max }: Counts,
        after: Option<usize>,
    ) -> Result<(), SyntaxError> {
        const BOUND_THE_LENGTH: &str =
            "use `+` or `*`, and bound the length with `min_length` and `max_length`";
        let lazy = self.cursor.eat("?") != self.group.flags.lazy;
        let range = start..self.cursor.offset;
        let count = max.unwrap_or(min);
        let text = &self.cursor.pattern[range.clone()];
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
            let message = format!("`{}` repeats a repetition", self.cursor.since(first));
            return self.cursor.error(
                first,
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
        self.out += &format!("{{{min},{max}}}");
        if lazy {
            self.out.push('?');
        }
        Ok(())
    }

    fn open(&mut self, start: usize) -> Result<(), SyntaxError> {
        let mut flags = self.group.flags;
        if ["?=", "?!", "?<=", "?<!"]
            .into_iter()
            .any(|opener| self.cursor.eat(opener))
        {
            let help = "state that part as a `rule`, such as `!self.startsWith('kube-')`";
            return self.cursor.error(
                start,
                "the server's patterns have no look-ahead or look-behind",
                help,
            );
        } else if self.cursor.eat("?P<") || self.cursor.eat("?<") {
            let len = self
                .cursor
                .unread()
                .bytes()
                .take_while(|b| b.is_ascii_alphanumeric() || *b == b'_')
                .count();
            self.cursor.offset += len;
            if len == 0 || !self.cursor.eat(">") {
                return self.cursor.error(
                    start,
                    "this group's name is not valid",
                    "use letters, digits and `_`, then `>`",
                );
            }
        } else if self.cursor.eat("?") && !self.flags(start, &mut flags)? {
            self.group.flags = flags;
            return Ok(());
        }
        if self.outer.len() + 1 == MAX_DEPTH {
            return self.cursor.error(
                start,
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
        // Flags after a `-` are turned off, and there must be one.
        let mut on = true;
        let mut dangling = false;
        loop {
            let flag = match self.cursor.next() {
                Some('i') => &mut flags.fold_case,
                Some('m') => &mut flags.multi_line,
                Some('s') => &mut flags.dot_all,
                Some('U') => &mut flags.lazy,
                Some('-') if on => {
                    on = false;
                    dangling = true;
                    continue;
                }
                Some(end @ (':' | ')')) if !dangling => return Ok(end == ':'),
                other => {
                    let help = match other {
                        Some('x') => {
                            "remove the flag, and the white space and comments that it allows"
                        }
                        _ => {
                            "the flags are `i`, `m`, `s` and `U`, and a group is `(..)`, `(?:..)` \
                             or `(?P<name>..)`"
                        }
                    };
                    let message = format!(
                        "the server's patterns have no `{}`",
                        self.cursor.since(start)
                    );
                    return self.cursor.error(start, message, help);
                }
            };
            *flag = on;
            dangling = false;
        }
    }

    fn close(&mut self, start: usize) -> Result<(), SyntaxError> {
        let Some(outer) = self.outer.pop() else {
            return self.cursor.error(
                start,
                "this `)` closes nothing",
                r"remove it, or write `\)`",
            );
        };
        let mut inner = std::mem::replace(&mut self.group, outer);
        inner.set_last(None);
        self.group.set_last(Some(Atom {
            start: inner.start,
            repeats: inner.repeats.max(1),
            size: inner.size.max(1),
            repeated: false,
        }));
        self.out.push(')');
        Ok(())
    }
}
