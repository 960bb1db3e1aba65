//! Parses a file to trees that know their places. An alias shares its anchor's node, so the limits are checked before
//! anything is expanded.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use serde::de::IgnoredAny;
use serde_json::Value;
use serde_saphyr::granit_parser::{self as yaml, Event, Parser, ScalarStyle, StrInput};

use super::source::{Source, Span};
use super::{MAX_ALIASED_VALUES, MAX_BYTES, MAX_DEPTH, child_pointer, pointer_steps, scalar};
use crate::error::Error;

#[derive(Debug)]
pub(super) struct Node {
    pub span: Span,
    pub content: Content,
    size: Size,
}

#[derive(Debug)]
pub(super) enum Content {
    Scalar(Value),
    List(Vec<Rc<Node>>),
    Map(BTreeMap<String, Entry>),
}

#[derive(Clone, Debug)]
pub(super) struct Entry {
    key: Span,
    node: Rc<Node>,
    merged: bool,
    duplicate: bool,
}

/// What a node amounts to with its aliases expanded.
#[derive(Clone, Copy, Debug, Default)]
struct Size {
    values: usize,
    bytes: usize,
    depth: usize,
}

impl Size {
    fn add(&mut self, child: Self) {
        self.values += child.values;
        self.bytes += child.bytes;
        self.depth = self.depth.max(child.depth + 1);
    }
}

impl Node {
    pub fn child(&self, step: &str) -> Option<&Self> {
        self.step(step).map(|(_, node)| node)
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Content::Scalar(value) = &self.content {
            value.as_str()
        } else {
            None
        }
    }

    fn step(&self, step: &str) -> Option<(Span, &Self)> {
        match &self.content {
            Content::Scalar(_) => None,
            Content::List(items) => items
                .get(step.parse::<usize>().ok()?)
                .map(|item| (item.span, &**item)),
            Content::Map(entries) => entries.get(step).map(|entry| (entry.key, &*entry.node)),
        }
    }

    /// The last key on the way to `pointer`, and the node there if there is one.
    pub fn find(&self, pointer: &str) -> (Span, Option<&Self>) {
        let (mut key, mut node) = (self.span, self);
        for step in pointer_steps(pointer) {
            let Some(next) = node.step(&step) else {
                return (key, None);
            };
            (key, node) = next;
        }
        (key, Some(node))
    }

    /// Expands it. `pointer` is its own place, and comes back unchanged.
    pub fn to_value(&self, pointer: &mut String, duplicates: &mut Vec<String>) -> Value {
        let mut expand = |step: &str, node: &Self, duplicate: bool| {
            let length = pointer.len();
            if duplicate || !matches!(node.content, Content::Scalar(_)) {
                pointer.push_str(&child_pointer("", step));
            }
            duplicates.extend(duplicate.then(|| pointer.clone()));
            let value = node.to_value(pointer, duplicates);
            pointer.truncate(length);
            value
        };
        match &self.content {
            Content::Scalar(value) => value.clone(),
            Content::List(items) => (0_usize..)
                .zip(items)
                .map(|(at, item)| expand(&at.to_string(), item, false))
                .collect(),
            Content::Map(entries) => entries
                .iter()
                .map(|(key, entry)| (key.clone(), expand(key, &entry.node, entry.duplicate)))
                .collect(),
        }
    }
}

/// The documents of `source`.
pub(super) fn parse(source: &Source) -> Result<Vec<Rc<Node>>, Error> {
    let mut documents = Vec::new();
    let mut aliased = Size::default();
    for (offset, text) in streams(&source.text) {
        let mut options = yaml::Options::default();
        options.set_emit_comments(false);
        options.block_scalar_eof_without_line_feed = true;
        let mut reader = Reader {
            source,
            parser: Parser::new_from_str_with_options(text, options),
            lines_before: source.line_at(offset) - 1,
            anchors: HashMap::new(),
            aliased: &mut aliased,
        };
        loop {
            match reader.next()? {
                (Event::StreamEnd { .. }, _) => break,
                (event, span) if event.is_node() => documents.push(reader.node(event, span, 0)?),
                _ => {}
            }
        }
    }
    Ok(documents)
}

/// Cuts JSON values that follow each other, as `jq` prints them, into YAML streams, each with its offset.
fn streams(text: &str) -> Vec<(usize, &str)> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    let mut streams = Vec::new();
    let mut start = 0;
    while let Some(value) = values.next() {
        let json = text[start..values.byte_offset()].trim_start_matches('\n');
        if value.is_err() || !json.ends_with(['}', ']']) {
            return vec![(0, text)];
        }
        start = values.byte_offset();
        streams.push((start - json.len(), json));
    }
    streams
}

struct Reader<'a> {
    source: &'a Source,
    parser: Parser<'a, StrInput<'a>>,
    lines_before: usize,
    anchors: HashMap<usize, Rc<Node>>,
    aliased: &'a mut Size,
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Result<(Event<'a>, Span), Error> {
        match self.parser.next() {
            Some(Ok((event, yaml::Span { start, end, .. }))) => {
                let width = if end.line() == start.line() {
                    end.col().saturating_sub(start.col())
                } else {
                    1
                };
                Ok((
                    event,
                    Span {
                        line: self.lines_before + start.line(),
                        column: start.col() + 1,
                        width,
                    },
                ))
            }
            Some(Err(error)) => {
                let line = self.lines_before + error.marker().line();
                if matches!(error.kind(), yaml::ErrorKind::RecursionLimitExceeded) {
                    return Err(self.too_deep(line));
                }
                Err(self.source.syntax_error(
                    line,
                    &format!("this is not valid YAML or JSON: {}", error.info()),
                ))
            }
            None => Err(self.source.error(
                self.source.line_at(self.source.text.len()),
                "the file ends too early",
            )),
        }
    }

    fn too_deep(&self, line: usize) -> Error {
        self.source.error(
            line,
            &format!("lists and maps are nested deeper than the limit of {MAX_DEPTH}"),
        )
    }

    /// Reads the node that `event` starts, inside `depth` lists and maps.
    fn node(&mut self, event: Event<'a>, span: Span, depth: usize) -> Result<Rc<Node>, Error> {
        let anchor = event.anchor_id();
        let mut size = Size {
            values: 1,
            ..Size::default()
        };
        let content = match event {
            Event::Alias { anchor_id, .. } => return self.alias(anchor_id, span, depth),
            Event::Scalar {
                value, style, tag, ..
            } => {
                size.bytes = value.len();
                let tag = tag.as_ref().map(|tag| {
                    tag.suffix_in_namespace("tag:yaml.org,2002:")
                        .unwrap_or_default()
                });
                let resolved = scalar::resolve(
                    &value,
                    matches!(style, ScalarStyle::Plain { .. }),
                    tag.as_deref(),
                );
                Content::Scalar(resolved.map_err(|message| self.source.error(span.line, &message))?)
            }
            _ if depth >= MAX_DEPTH => return Err(self.too_deep(span.line)),
            Event::SequenceStart { .. } => self.list(depth + 1, &mut size)?,
            _ => self.map(depth + 1, &mut size)?,
        };
        let node = Rc::new(Node {
            span,
            content,
            size,
        });
        if let Some(anchor) = anchor {
            self.anchors.insert(anchor, Rc::clone(&node));
        }
        Ok(node)
    }

    fn alias(&mut self, anchor: usize, span: Span, depth: usize) -> Result<Rc<Node>, Error> {
        let Some(node) = self.anchors.get(&anchor) else {
            return Err(self.source.error(
                span.line,
                "this alias is inside the value that it stands for",
            ));
        };
        self.aliased.add(node.size);
        if self.aliased.values > MAX_ALIASED_VALUES || self.aliased.bytes > MAX_BYTES {
            let limit = format!("{MAX_ALIASED_VALUES} values or {} MiB", MAX_BYTES >> 20);
            return Err(self.source.error(
                span.line,
                &format!("aliases expand to more than the limit of {limit}"),
            ));
        }
        if depth + node.size.depth > MAX_DEPTH {
            return Err(self.too_deep(span.line));
        }
        Ok(Rc::clone(node))
    }

    fn list(&mut self, depth: usize, size: &mut Size) -> Result<Content, Error> {
        let mut items = Vec::new();
        loop {
            let (event, span) = self.next()?;
            if !event.is_node() {
                return Ok(Content::List(items));
            }
            let item = self.node(event, span, depth)?;
            size.add(item.size);
            items.push(item);
        }
    }

    fn map(&mut self, depth: usize, size: &mut Size) -> Result<Content, Error> {
        let mut entries = BTreeMap::<String, Entry>::new();
        loop {
            let (event, key) = self.next()?;
            if !event.is_node() {
                return Ok(Content::Map(entries));
            }
            let is_merge = matches!(event.scalar(), Some(("<<", ScalarStyle::Plain { .. })));
            let name = match &self.node(event, key, depth)?.content {
                Content::Scalar(Value::String(name)) => name.clone(),
                Content::Scalar(other @ (Value::Bool(_) | Value::Number(_))) => other.to_string(),
                _ => {
                    return Err(self
                        .source
                        .syntax_error(key.line, "a key must be text; quote this one"));
                }
            };
            let (event, span) = self.next()?;
            let node = self.node(event, span, depth)?;
            size.add(node.size);
            size.bytes += name.len();
            if is_merge {
                self.merge(&node, key, &mut entries)?;
            } else {
                let duplicate = entries.get(&name).is_some_and(|earlier| !earlier.merged);
                entries.insert(
                    name,
                    Entry {
                        key,
                        node,
                        merged: false,
                        duplicate,
                    },
                );
            }
        }
    }

    /// As in kubectl, and unlike the YAML specification, a merge overrides the keys that are written above it.
    fn merge(
        &self,
        from: &Rc<Node>,
        key: Span,
        into: &mut BTreeMap<String, Entry>,
    ) -> Result<(), Error> {
        let maps = if let Content::List(maps) = &from.content {
            maps.as_slice()
        } else {
            std::slice::from_ref(from)
        };
        for map in maps.iter().rev() {
            let Content::Map(entries) = &map.content else {
                return Err(self
                    .source
                    .error(key.line, "`<<` merges a map or a list of maps"));
            };
            into.extend(entries.iter().map(|(name, entry)| {
                (
                    name.clone(),
                    Entry {
                        merged: true,
                        ..entry.clone()
                    },
                )
            }));
        }
        Ok(())
    }
}
