//! Finds the parts of JSON text without decoding them, at any depth.
//!
//! serde_json's `RawValue` won't do. It refuses any text with a key that it reserves, which anyone
//! can store in an object, and one such object would fail the list around it.

use std::iter;

use serde::de::IgnoredAny;
use serde_json::{Deserializer, Result};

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
        let onwards = text.trim_start();
        Self { onwards }
    }

    /// Its text.
    #[must_use]
    pub fn text(self) -> &'a str {
        let mut values = Deserializer::from_str(self.onwards).into_iter::<IgnoredAny>();
        match values.next() {
            Some(Ok(_)) => &self.onwards[..values.byte_offset()],
            _ => self.onwards,
        }
    }

    /// The field with this name, if it is an object that has one.
    #[must_use]
    pub fn get(self, name: &str) -> Option<Self> {
        let mut rest = self.inside('{')?;
        loop {
            let (key, value) = rest.split_off()?;
            if serde_json::from_str::<String>(key).is_ok_and(|key| key == name) {
                return Some(value);
            }
            (_, rest) = value.split_off()?;
        }
    }

    /// The name and the text of each field, if it is an object.
    pub fn fields(self) -> impl Iterator<Item = (String, &'a str)> {
        let mut parts = self.parts('{');
        iter::from_fn(move || Some((serde_json::from_str(parts.next()?).ok()?, parts.next()?)))
    }

    /// The text of each item, if it is a list.
    pub fn items(self) -> impl Iterator<Item = &'a str> {
        self.parts('[')
    }

    fn parts(self, opening: char) -> impl Iterator<Item = &'a str> {
        let mut rest = self.inside(opening);
        iter::from_fn(move || {
            let (part, later) = rest?.split_off()?;
            rest = Some(later);
            Some(part)
        })
    }

    fn inside(self, opening: char) -> Option<Self> {
        self.onwards.strip_prefix(opening).map(Self::of_checked)
    }

    /// Its text, and the part that follows it. `None` at the end of a container.
    fn split_off(self) -> Option<(&'a str, Self)> {
        if self.onwards.is_empty() || self.onwards.starts_with([']', '}']) {
            return None;
        }
        let text = self.text();
        let after = self.onwards[text.len()..].trim_start();
        Some((text, Self::of_checked(after.trim_start_matches([',', ':']))))
    }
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
}
