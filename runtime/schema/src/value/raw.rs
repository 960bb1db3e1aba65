//! Finds the parts of JSON text without decoding them, at any depth.
//!
//! serde_json's `RawValue` won't do. It refuses any text with a key that it reserves, which anyone
//! can store in an object, and one such object would fail the list around it.

use std::borrow::Cow;
use std::iter;

use serde::de::IgnoredAny;
use serde_json::Result;

/// One value in a text that is known to be JSON.
#[derive(Clone, Copy, Debug)]
pub struct Raw<'a> {
    /// From its start to the end of that text. Where it ends is found only on request.
    onwards: &'a str,
}

impl<'a> Raw<'a> {
    /// The value that `text` is.
    ///
    /// # Errors
    ///
    /// When `text` is not JSON.
    pub fn new(text: &'a str) -> Result<Self> {
        serde_json::from_str::<IgnoredAny>(text)?;
        Ok(Self::of_checked(text))
    }

    /// The same for a text that serde_json has read or written already.
    #[must_use]
    pub fn of_checked(text: &'a str) -> Self {
        let onwards = text.trim_ascii_start();
        Self { onwards }
    }

    /// Its text.
    #[must_use]
    pub fn text(self) -> &'a str {
        &self.onwards[..length_of_value(self.onwards.as_bytes())]
    }

    /// Whether it is an object.
    #[must_use]
    pub fn is_object(self) -> bool {
        self.onwards.starts_with('{')
    }

    /// Whether it is a list.
    #[must_use]
    pub fn is_list(self) -> bool {
        self.onwards.starts_with('[')
    }

    /// The field with this name, if it is an object that has one.
    #[must_use]
    pub fn get(self, name: &str) -> Option<Self> {
        let (_, value) = self.entries().find(|(key, _)| key == name)?;
        Some(value)
    }

    /// The name and the value of each field, if it is an object. A value is scanned only to reach
    /// the next.
    pub fn entries(self) -> impl Iterator<Item = (Cow<'a, str>, Self)> {
        let mut parts = self.parts('{');
        iter::from_fn(move || Some((name_of(parts.next()?.text())?, parts.next()?)))
    }

    /// The name and the text of each field, if it is an object.
    pub fn fields(self) -> impl Iterator<Item = (String, &'a str)> {
        let mut parts = self.texts('{');
        iter::from_fn(move || Some((name_of(parts.next()?)?.into(), parts.next()?)))
    }

    /// The text of each item, if it is a list.
    pub fn items(self) -> impl Iterator<Item = &'a str> {
        self.texts('[')
    }

    /// Each item, if it is a list. One is scanned only to reach the next.
    pub fn elements(self) -> impl Iterator<Item = Self> {
        self.parts('[')
    }

    fn parts(self, opening: char) -> impl Iterator<Item = Self> {
        let mut rest = self.inside(opening);
        let mut is_at_part = false;
        iter::from_fn(move || {
            let rest = rest.as_mut()?;
            if is_at_part {
                rest.take();
            }
            is_at_part = true;
            (!rest.is_at_end()).then_some(*rest)
        })
    }

    fn texts(self, opening: char) -> impl Iterator<Item = &'a str> {
        let mut rest = self.inside(opening);
        iter::from_fn(move || rest.as_mut()?.take())
    }

    fn inside(self, opening: char) -> Option<Self> {
        self.onwards.strip_prefix(opening).map(Self::of_checked)
    }

    pub(super) fn onwards(self) -> &'a str {
        self.onwards
    }

    pub(super) fn is_at_end(self) -> bool {
        self.onwards.is_empty() || self.onwards.starts_with([']', '}'])
    }

    /// Its text, unless it stands at the end of a container.
    pub(super) fn peek(self) -> Option<&'a str> {
        (!self.is_at_end()).then(|| self.text())
    }

    /// The same, and it moves on to the next part.
    pub(super) fn take(&mut self) -> Option<&'a str> {
        let text = self.peek()?;
        self.advance(text.len());
        Some(text)
    }

    /// Moves on if its text is `text`, which takes no scan.
    pub(super) fn take_if_it_is(&mut self, text: &str) -> bool {
        let later = self.onwards.strip_prefix(text);
        let is_it = later.is_some_and(|later| later.bytes().next().is_none_or(ends_scalar));
        if is_it {
            self.advance(text.len());
        }
        is_it
    }

    /// Moves into or out of a container, if it stands at this bracket.
    pub(super) fn step_over(&mut self, bracket: char) {
        if self.onwards.starts_with(bracket) {
            self.advance(1);
        }
    }

    fn advance(&mut self, bytes: usize) {
        let later = self.onwards[bytes..].trim_ascii_start();
        *self = Self::of_checked(later.strip_prefix([',', ':']).unwrap_or(later));
    }
}

/// The name that the JSON string `key` holds.
pub(super) fn name_of(key: &str) -> Option<Cow<'_, str>> {
    if key.bytes().any(|byte| byte == b'\\') {
        return serde_json::from_str(key).ok().map(Cow::Owned);
    }
    Some(key.strip_prefix('"')?.strip_suffix('"')?.into())
}

/// How many bytes the value takes that `json` starts with. It is known to be JSON, so only strings
/// and brackets need a look, which is some times quicker than a parser's.
fn length_of_value(json: &[u8]) -> usize {
    if !matches!(json.first(), Some(b'"' | b'{' | b'[')) {
        return json.iter().take_while(|byte| !ends_scalar(**byte)).count();
    }
    let mut depth = 0_usize;
    let mut length = 0;
    while let Some(byte) = json.get(length) {
        length += 1;
        match byte {
            b'"' => length = end_of_string(json, length),
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth -= 1,
            _ => {}
        }
        if depth == 0 {
            break;
        }
    }
    length
}

/// The index after the quote that closes the string whose content begins at `index`.
fn end_of_string(json: &[u8], mut index: usize) -> usize {
    while let Some(byte) = json.get(index) {
        match byte {
            b'"' => return index + 1,
            b'\\' => index += 2,
            _ => index += 1,
        }
    }
    json.len()
}

fn ends_scalar(byte: u8) -> bool {
    matches!(byte, b',' | b'}' | b']') || byte.is_ascii_whitespace()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_are_found_whatever_they_hold_and_however_they_are_spaced() {
        let text = r#" { "a" : "}],\"" , "\u0062":[ 1,-2.5e3 ,{"c":[]}, null ],"d":{} } "#;
        let raw = Raw::new(text).unwrap();
        let names = Vec::from_iter(raw.fields().map(|(name, _)| name));
        assert_eq!(names, ["a", "b", "d"]);
        let items = Vec::from_iter(raw.get("b").unwrap().items());
        assert_eq!(items, ["1", "-2.5e3", r#"{"c":[]}"#, "null"]);
        assert_eq!(raw.get("d").unwrap().text(), "{}");
        assert!(raw.get("c").is_none() && raw.items().next().is_none());
        assert!(Raw::new("[1,").is_err());
    }

    #[test]
    fn a_string_ends_at_its_own_quote_wherever_an_escape_falls() {
        for before in 0..2 {
            for after in 0..2 {
                for odd in ["", "\"", "\\", "\\\"]", "é#"] {
                    let text = format!("{}{odd}{}", "a".repeat(before), "!".repeat(after));
                    let item = serde_json::to_string(&text).unwrap();
                    let list = format!("[{item},{item}]");
                    let raw = Raw::of_checked(&list);
                    assert_eq!(raw.text(), list);
                    assert!(raw.elements().map(Raw::text).eq([&item, &item]));
                }
            }
        }
    }
}
