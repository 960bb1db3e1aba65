//! A stored object as a `Value`, with the parts that a `Value` can't hold set aside as text.
//!
//! The server stores JSON that is nested thousands deep, where serde_json stops at 128, and a list
//! of small maps takes ninety times its size as a `Value`. A string stands in for such a part, and
//! is replaced again when the value is written. It comes from the part's text, so it is the same in
//! every process.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::de::{DeserializeOwned, Error as _};
use serde_json::{Error, Result, Value};

use super::raw::Raw;

/// What a stand-in starts with.
const MARK: &str = "\0aside:";
/// The same in JSON.
const WRITTEN_MARK: &str = r"\u0000aside:";
/// With some of its features, serde_json reads an object that starts with such a key as something else.
const RESERVED_KEY: &str = "$serde_json::private::";

/// An object, and the text of what is missing from it.
#[derive(Debug, Default)]
pub struct Shallow<'a> {
    /// It has a string in the place of each part that is set aside.
    pub value: Value,
    /// By the digest in that string.
    aside: HashMap<String, &'a str>,
}

/// How much of a part its reader will look at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    /// It is at most moved.
    Nothing,
    /// Some of its fields.
    Fields,
    /// Any of it.
    All,
}

/// A reading of only what is needed.
struct Sparing<'r> {
    /// Is asked about each part, by the keys that lead to it.
    need: &'r dyn Fn(&[String]) -> Need,
    path: Vec<String>,
    /// The bytes of memory that are left.
    budget: usize,
}

impl<'a> Shallow<'a> {
    /// In an object that is too deep, what is set aside begins at this level.
    pub const DEPTH: usize = 100;

    /// Reads an object of any depth.
    ///
    /// # Errors
    ///
    /// When `text` is not JSON, or is too deep and no object.
    pub fn parse(text: &'a str) -> Result<Self> {
        let mut shallow = Self::default();
        shallow.value = match serde_json::from_str(text) {
            Ok(value) if !text.contains(RESERVED_KEY) => value,
            Err(error) if !text.starts_with('{') => return Err(error),
            _ => shallow.read(Raw::new(text)?.text(), 0)?,
        };
        Ok(shallow)
    }

    /// Reads `text` in one pass into a type that holds `Value`s. `None` if it is not of that type, or
    /// has a part that would have to be set aside.
    #[must_use]
    pub fn parse_plain<T: DeserializeOwned>(text: &str) -> Option<T> {
        let plain = serde_json::from_str(text).ok();
        plain.filter(|_| !text.contains(RESERVED_KEY))
    }

    /// Reads an object into about `budget` bytes, if need be by setting aside what the reader does
    /// not `need`.
    ///
    /// # Errors
    ///
    /// As [`parse`](Self::parse), and when the rest takes more than that.
    pub fn parse_within(
        text: &'a str,
        budget: usize,
        need: &dyn Fn(&[String]) -> Need,
    ) -> Result<Self> {
        if text.len() <= budget / MAP_BYTES || Extent::of(text).bytes <= budget {
            return Self::parse(text);
        }
        let text = Raw::new(text)?.text();
        let path = Vec::new();
        let mut shallow = Self::default();
        shallow.value = shallow.read_sparingly(text, &mut Sparing { need, path, budget })?;
        Ok(shallow)
    }

    /// The JSON of `value`, with each part that was set aside from this object back in its place.
    #[must_use]
    pub fn write(&self, value: &Value) -> String {
        let written = serde_json::to_string(value).expect("a value's keys are strings");
        if self.aside.is_empty() {
            return written;
        }
        let opening = format!("\"{WRITTEN_MARK}");
        let mut pieces = written.split(&opening);
        let mut whole = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (digest, rest) = piece.split_once('"').unwrap_or_default();
            match self.aside.get(digest) {
                Some(part) => whole.extend([part, rest]),
                // A text of the user's that looks like a stand-in.
                None => whole.extend([&opening, piece]),
            }
        }
        whole
    }

    /// Adds the JSON of the whole object to `out`.
    pub fn append_to(&self, out: &mut Vec<u8>) {
        if self.aside.is_empty() {
            serde_json::to_writer(out, &self.value).expect("a value's keys are strings");
        } else {
            out.extend(self.write(&self.value).into_bytes());
        }
    }

    /// Whether `json` was written from a value with one of this object's stand-ins.
    #[must_use]
    pub fn stands_in(&self, json: &str) -> bool {
        let mut digests = self.aside.keys();
        json.contains(WRITTEN_MARK) && digests.any(|digest| json.contains(digest))
    }

    fn read(&mut self, text: &'a str, depth: usize) -> Result<Value> {
        let is_plain =
            || depth + Extent::of(text).depth <= Self::DEPTH && !text.contains(RESERVED_KEY);
        if !is_container(text) || is_plain() {
            return serde_json::from_str(text);
        }
        if depth == Self::DEPTH {
            return Ok(self.set_aside(text));
        }
        if text.starts_with('{') {
            return map_fields(text, |_, field| self.read(field, depth + 1));
        }
        let items = Raw::of_checked(text).items();
        items.map(|item| self.read(item, depth + 1)).collect()
    }

    fn read_sparingly(&mut self, text: &'a str, sparing: &mut Sparing<'_>) -> Result<Value> {
        let need = (sparing.need)(&sparing.path);
        if need == Need::Nothing && is_container(text) {
            sparing.spend(STAND_IN_BYTES)?;
            return Ok(self.set_aside(text));
        }
        if need != Need::Fields || !text.starts_with('{') {
            sparing.spend(Extent::of(text).bytes)?;
            return self.read(text, sparing.path.len());
        }
        map_fields(text, |key, field| {
            sparing.spend(ENTRY_BYTES)?;
            sparing.path.push(key.to_owned());
            let value = self.read_sparingly(field, sparing);
            sparing.path.pop();
            value
        })
    }

    fn set_aside(&mut self, text: &'a str) -> Value {
        let mut hasher = DefaultHasher::new();
        text.hash(&mut hasher);
        let mut digest = format!("{:016x}", hasher.finish());
        while *self.aside.entry(digest.clone()).or_insert(text) != text {
            digest.push('+');
        }
        format!("{MARK}{digest}").into()
    }
}

impl From<Value> for Shallow<'_> {
    fn from(value: Value) -> Self {
        let aside = HashMap::new();
        Self { value, aside }
    }
}

impl Sparing<'_> {
    fn spend(&mut self, bytes: usize) -> Result<()> {
        let left = self.budget.checked_sub(bytes);
        self.budget = left.ok_or_else(|| Error::custom("it would take too much memory"))?;
        Ok(())
    }
}

/// What a map takes with its first entry, and what each later entry or item takes at most.
const MAP_BYTES: usize = 720;
const ENTRY_BYTES: usize = 180;
/// A stand-in, and its entry among the parts that are aside.
const STAND_IN_BYTES: usize = 200;

/// What a text comes to as a `Value`.
#[derive(Debug, PartialEq)]
struct Extent {
    /// About the most memory that it takes.
    bytes: usize,
    /// How many containers lie inside each other.
    depth: usize,
}

impl Extent {
    fn of(json: &str) -> Self {
        let mut extent = Self {
            bytes: json.len(),
            depth: 0,
        };
        let mut level: usize = 0;
        let mut is_in_string = false;
        let mut rest = json.bytes();
        while let Some(byte) = rest.next() {
            match byte {
                b'\\' => _ = rest.next(),
                b'"' => is_in_string = !is_in_string,
                _ if is_in_string => {}
                b'{' | b'[' => {
                    extent.bytes += if byte == b'{' { MAP_BYTES } else { ENTRY_BYTES };
                    level += 1;
                    extent.depth = extent.depth.max(level);
                }
                b'}' | b']' => level = level.saturating_sub(1),
                b',' => extent.bytes += ENTRY_BYTES,
                _ => {}
            }
        }
        extent
    }
}

fn is_container(json: &str) -> bool {
    json.starts_with(['{', '['])
}

/// The object whose fields `read` makes of the key and the text of each in `json`.
fn map_fields<'a>(
    json: &'a str,
    mut read: impl FnMut(&str, &'a str) -> Result<Value>,
) -> Result<Value> {
    let fields = Raw::of_checked(json).fields();
    fields
        .map(|(key, field)| read(&key, field).map(|value| (key, value)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(shallow: &Shallow<'_>) -> String {
        shallow.write(&shallow.value)
    }

    #[test]
    fn any_depth_and_any_lookalike_comes_back() {
        for depth in [1, 99, 126, 127, 128, 227, 228, 5000] {
            let deep = format!("{}7{}", "[".repeat(depth), "]".repeat(depth));
            let text = format!(r#"{{"a":{deep},"b":"\u0000aside:0","c":"\"\u0000aside:"}}"#);
            assert!(written(&Shallow::parse(&text).unwrap()) == text, "{depth}");
        }
    }

    #[test]
    fn only_what_is_needed_counts_against_the_budget() {
        let dense = format!("[{}{{}}]", "{},".repeat(100));
        let text = format!(r#"{{"spec":{{"free":{dense},"port":1}}}}"#);
        let need = |need_of_leaves| {
            move |path: &[String]| match path.len() {
                0 | 1 => Need::Fields,
                _ => need_of_leaves,
            }
        };
        assert!(Shallow::parse_within(&text, 10_000, &need(Need::All)).is_err());

        let spared = Shallow::parse_within(&text, 10_000, &need(Need::Nothing)).unwrap();
        assert!(spared.value["spec"]["free"].is_string());
        assert_eq!(spared.value["spec"]["port"], 1);
        assert_eq!(written(&spared), text);
    }

    #[test]
    fn brackets_in_a_string_take_no_more_than_its_letters() {
        assert_eq!(Extent::of(r#""{[,\"{""#), Extent { bytes: 8, depth: 0 });
    }
}
