//! A marker that a command writes into Rust.

use crdsmith_rules::markers::{Key, Position, TABLE};
use serde_json::Value;

/// A marker, or a part of one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Marker {
    /// Its row in the marker table.
    pub key: Key,
    /// What follows its name.
    pub value: Argument,
}

/// What follows a marker's name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Argument {
    /// Nothing.
    Flag,
    /// `= ..`
    Json(Value),
    /// `= Mode::Fast`
    Path(String),
    /// `(a, b)`
    Names(Vec<&'static str>),
    /// `("key" = "value")`
    Pair(String, String),
    /// `(a = .., b)`
    Group(Vec<Marker>),
}

impl Marker {
    /// `name`
    pub fn flag(key: Key) -> Self {
        let value = Argument::Flag;
        Self { key, value }
    }

    /// `name = value`
    pub fn json(key: Key, value: impl Into<Value>) -> Self {
        let value = Argument::Json(value.into());
        Self { key, value }
    }

    /// `name = code`, for a path or a type.
    #[cfg(feature = "cli")]
    pub fn code(key: Key, code: &str) -> Self {
        let value = Argument::Path(code.to_owned());
        Self { key, value }
    }

    /// `name = "text"`, unless the text is absent or empty.
    pub fn text(key: Key, text: Option<&str>) -> Option<Self> {
        let text = text.filter(|text| !text.is_empty())?;
        Some(Self::json(key, text))
    }

    /// `deprecated_version`, with the warning if there is one.
    pub fn deprecation(warning: Option<&str>) -> Self {
        match Self::text(Key::Warning, warning) {
            Some(warning) => Self::group(Key::DeprecatedVersion, vec![warning]),
            None => Self::flag(Key::DeprecatedVersion),
        }
    }

    /// `name("key" = "text")`
    pub fn pair(key: Key, name: &str, text: &str) -> Self {
        let value = Argument::Pair(name.to_owned(), text.to_owned());
        Self { key, value }
    }

    /// `name(parts)`
    pub fn group(key: Key, parts: Vec<Self>) -> Self {
        let value = Argument::Group(parts);
        Self { key, value }
    }

    /// Its value, if that is a string.
    #[cfg(feature = "cli")]
    pub fn as_text(&self) -> Option<&str> {
        match &self.value {
            Argument::Json(value) => value.as_str(),
            _ => None,
        }
    }

    /// The parts of the marker `group` that state `object`: one for each of their keywords that it
    /// sets, in the order of the marker table.
    pub fn parts(group: Key, object: &Value) -> Vec<Self> {
        let rows = TABLE.iter();
        rows.filter(|spec| spec.position == Position::In(group))
            .filter_map(|spec| Self::part(spec.key, object.get(spec.keyword?)?))
            .collect()
    }

    fn part(key: Key, value: &Value) -> Option<Self> {
        match value {
            Value::Bool(is_set) => is_set.then(|| Self::flag(key)),
            Value::String(text) => Self::text(key, Some(text)),
            other => Some(Self::json(key, other.clone())),
        }
    }
}
