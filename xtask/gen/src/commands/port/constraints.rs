//! schemars' validation attributes, and those of validator and garde that it reads too.
//!
//! Of several entries for one thing, schemars takes its own, then validator's, then garde's. It
//! passes over those that it doesn't know, and those that don't fit the type.

use crdsmith_rules::markers::Key;
use crdsmith_rules::pattern;
use syn::Expr;

use super::entries::{Entry, source_of};
use super::literals;
use super::plan::{Obstacle, Portable};
use super::sorts::Sort;
use crate::io::rust::marker::{Argument, Marker};

/// The attribute that an entry is in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reader {
    Schemars,
    Validator,
    Garde,
}

/// What an entry is about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Topic {
    Length,
    Range,
    Pattern,
    Format,
    Required,
    Inner,
}

/// What a field's entries come to.
#[derive(Default)]
pub struct Constraints {
    pub markers: Vec<Marker>,
    pub is_required: bool,
    /// The entries that the schema has nothing of, or not all.
    pub unreached: Vec<Entry>,
}

/// `None` for an entry that schemars doesn't read as a constraint.
pub fn topic(reader: Reader, entry: &Entry) -> Option<Topic> {
    let is_bare = entry.content.is_none() && entry.value.is_none();
    match (entry.key.as_str(), reader) {
        ("length", _) => Some(Topic::Length),
        ("range", _) => Some(Topic::Range),
        ("required", _) if is_bare => Some(Topic::Required),
        ("email" | "url" | "ip" | "ipv4" | "ipv6", _) if is_bare || reader == Reader::Validator => {
            Some(Topic::Format)
        }
        ("contains", _)
        | ("pattern", Reader::Schemars | Reader::Garde)
        | ("regex", Reader::Schemars | Reader::Validator) => Some(Topic::Pattern),
        ("inner", Reader::Schemars | Reader::Garde) => Some(Topic::Inner),
        _ => None,
    }
}

/// `entries` are in schemars' order, and `sort` is that of the field's type, if it is known.
pub fn gather(entries: &[(Reader, Entry)], sort: Option<Sort<'_>>) -> Portable<Constraints> {
    let mut found = Constraints::default();
    let mut settled = Vec::new();
    let mut inner = Vec::new();
    for (reader, entry) in entries {
        let topic = topic(*reader, entry).filter(|topic| !settled.contains(topic));
        let markers = match topic {
            None => Vec::new(),
            Some(Topic::Inner) => {
                inner.push((*reader, entry));
                continue;
            }
            Some(Topic::Required) => {
                found.is_required = true;
                continue;
            }
            Some(topic) => markers(topic, entry, sort)?,
        };
        let has_more = entry
            .parts()
            .iter()
            .any(|part| part.key.starts_with("exclusive"));
        if markers.is_empty() || has_more {
            found.unreached.push(entry.clone());
        }
        found.markers.extend(markers);
        settled.extend(topic);
    }
    add_inner(&mut found, &inner, sort)?;
    Ok(found)
}

fn add_inner(
    found: &mut Constraints,
    inner: &[(Reader, &Entry)],
    sort: Option<Sort<'_>>,
) -> Portable<()> {
    let Some((_, first)) = inner.first() else {
        return Ok(());
    };
    let Sort::List(item) = known(sort, first)? else {
        found
            .unreached
            .extend(inner.iter().map(|(_, entry)| (*entry).clone()));
        return Ok(());
    };
    let mut entries = Vec::new();
    for (reader, entry) in inner {
        entries.extend(entry.parts().into_iter().map(|part| (*reader, part)));
    }
    let of_items = gather(&entries, item.sort())?;
    for (_, entry) in inner {
        let is_inside = |part: &Entry| entry.range().contains(&part.range().start);
        if of_items.unreached.iter().any(is_inside) {
            found.unreached.push((*entry).clone());
        }
    }
    if !of_items.markers.is_empty() {
        found
            .markers
            .push(Marker::group(Key::Items, of_items.markers));
    }
    Ok(())
}

fn markers(topic: Topic, entry: &Entry, sort: Option<Sort<'_>>) -> Portable<Vec<Marker>> {
    if topic == Topic::Format {
        let format = if entry.key == "url" {
            "uri"
        } else {
            &entry.key
        };
        return Ok(vec![Marker::json(Key::Format, format)]);
    }
    match (topic, known(sort, entry)?) {
        (Topic::Length, Sort::Text) => bounds(entry, [Key::MinLength, Key::MaxLength]),
        (Topic::Length, Sort::List(_)) => bounds(entry, [Key::MinItems, Key::MaxItems]),
        (Topic::Range, Sort::Number) => bounds(entry, [Key::Minimum, Key::Maximum]),
        (Topic::Pattern, Sort::Text) => Ok(vec![Marker::json(Key::Pattern, regex_of(entry)?)]),
        _ => Ok(Vec::new()),
    }
}

fn known<'a>(sort: Option<Sort<'a>>, entry: &Entry) -> Portable<Sort<'a>> {
    let why = "what this does depends on the field's schema, which the source doesn't tell";
    sort.ok_or_else(|| Obstacle::new(&entry.span, why))
}

fn bounds(entry: &Entry, keys: [Key; 2]) -> Portable<Vec<Marker>> {
    let mut markers = Vec::new();
    for (name, key) in ["min", "max"].into_iter().zip(keys) {
        if let Some(bound) = entry.part(name).or_else(|| entry.part("equal")) {
            let value = number(&bound).ok_or_else(|| Obstacle::computed(bound.span))?;
            markers.push(Marker { key, value });
        }
    }
    Ok(markers)
}

/// A literal or a const, which may be in a string.
fn number(bound: &Entry) -> Option<Argument> {
    let expression: Expr = syn::parse_str(&bound.code()?).ok()?;
    match literals::path(&expression) {
        Some(path) if path[0] != "Self" => Some(Argument::Path(source_of(&expression))),
        _ => literals::value(&expression)
            .filter(|it| it.is_number())
            .map(Argument::Json),
    }
}

/// That of `regex(pattern = ..)`, `pattern(..)` or `contains(..)`.
fn regex_of(entry: &Entry) -> Portable<String> {
    let bare = || literals::text(&syn::parse2(entry.content.clone()?).ok()?);
    let named = entry.part("pattern").and_then(|part| part.text());
    let text = named
        .or_else(bare)
        .ok_or_else(|| Obstacle::computed(entry.span))?;
    if entry.key == "contains" {
        return Ok(regex::escape(&text));
    }
    match pattern::check(&text) {
        Ok(()) => Ok(text),
        Err(error) => {
            let why = format!("the server refuses this pattern: {}", error.message);
            Err(Obstacle::new(&entry.span, why))
        }
    }
}
