//! Builds a tree for each document in a file, from a YAML parser's events.
//!
//! JSON is read as YAML, so that its values have lines too. Each node carries the size that it
//! would expand to, so the limits are checked before anything is expanded.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use std::slice;

use granit_parser::{self as yaml, Event, Parser, ScalarStyle, StrInput, StructureStyle};
use serde_json::Value;

use super::dialect;
use super::limits::{MAX_ALIASED_VALUES, MAX_BYTES, MAX_DEPTH};
use super::reading::Reading;
use super::scalar;
use super::source::{Source, Span};
use super::streams::{Stream, streams};
use super::tree::{Content, Entry, Node, Size};
use crate::error::Error;
use crate::io::report::Diagnostic;

/// What `!!` stands for.
const STANDARD_TAGS: &str = "tag:yaml.org,2002:";

/// The documents of `source`.
pub(super) fn parse(source: &Source) -> Reading<Rc<Node>> {
    let mut reading = Reading::default();
    let mut aliased = Size::default();
    for stream in streams(&source.text) {
        let mut builder = Builder::new(source, stream, &mut aliased);
        if let Some(documents) = reading.attempt(builder.documents()) {
            reading.found.extend(documents);
            reading.doubts.extend(builder.doubts);
        }
    }
    // One cause, such as being a template, may spoil many documents of a file.
    reading
        .faults
        .dedup_by(|fault, earlier| fault.0 == earlier.0);
    reading
}

/// Builds the nodes of one stream. A `depth` counts the lists and maps around what is being read.
struct Builder<'a> {
    source: &'a Source,
    parser: Parser<'a, StrInput<'a>>,
    text: &'a str,
    /// How many lines of the file come before the stream.
    lines_before: usize,
    anchors: HashMap<usize, Rc<Node>>,
    /// What all the file's aliases so far stand for.
    aliased: &'a mut Size,
    /// How many brackets and braces are open.
    flow_depth: usize,
    doubts: Vec<Diagnostic>,
}

impl<'a> Builder<'a> {
    fn new(source: &'a Source, stream: Stream<'a>, aliased: &'a mut Size) -> Self {
        let mut options = yaml::Options::default();
        options.set_emit_comments(false);
        options.block_scalar_eof_without_line_feed = true;
        Self {
            source,
            parser: Parser::new_from_str_with_options(stream.text, options),
            text: stream.text,
            lines_before: source.line_at(stream.offset) - 1,
            anchors: HashMap::new(),
            aliased,
            flow_depth: 0,
            doubts: Vec::new(),
        }
    }

    fn documents(&mut self) -> Result<Vec<Rc<Node>>, Error> {
        let mut documents = Vec::new();
        loop {
            let (event, span) = self.next_event()?;
            if matches!(event, Event::StreamEnd { .. }) {
                return Ok(documents);
            }
            if event.is_node() {
                documents.push(self.node(event, span, 0)?);
            }
        }
    }

    fn next_event(&mut self) -> Result<(Event<'a>, Span), Error> {
        match self.parser.next() {
            Some(Ok((event, span))) => {
                self.note_doubts(&event, span);
                Ok((event, self.in_file(span)))
            }
            Some(Err(error)) => {
                let line = self.lines_before + error.marker().line();
                if matches!(error.kind(), yaml::ErrorKind::RecursionLimitExceeded) {
                    return Err(self.too_deep(line));
                }
                let mut message = format!("this is not valid YAML or JSON: {}", error.info());
                if let Some(cure) = dialect::cure(error.kind()) {
                    message = format!("{message}; {cure}");
                }
                Err(self.source.syntax_error(line, &message))
            }
            None => {
                let last_line = self.source.line_at(self.source.text.len());
                Err(self.source.error(last_line, "the file ends too early"))
            }
        }
    }

    /// Follows the brackets and braces, inside which kubectl reads some text otherwise.
    fn note_doubts(&mut self, event: &Event<'a>, span: yaml::Span) {
        match event {
            Event::SequenceStart { style, .. } | Event::MappingStart { style, .. } => {
                let is_flow = self.flow_depth > 0 || matches!(style, StructureStyle::Flow);
                self.flow_depth += usize::from(is_flow);
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                self.flow_depth = self.flow_depth.saturating_sub(1);
            }
            _ => {}
        }
        if self.flow_depth > 0
            && let Some((text, ScalarStyle::Plain { .. })) = event.scalar()
            // A value that is left out is a null, with no text of its own.
            && !span.is_empty()
            && let Some(rest) = span.end.byte_offset().and_then(|end| self.text.get(end..))
            && let Some(doubt) = dialect::doubt_in_flow(text, rest)
        {
            let label = self.source.label(self.in_file(span));
            let warning = Diagnostic::warning(doubt).label(label);
            self.doubts.push(warning.help("put the text in quotes"));
        }
    }

    /// A span of several lines becomes its first character.
    fn in_file(&self, span: yaml::Span) -> Span {
        let width = if span.end.line() == span.start.line() {
            span.end.col().saturating_sub(span.start.col())
        } else {
            1
        };
        Span {
            line: self.lines_before + span.start.line(),
            column: span.start.col() + 1,
            width,
        }
    }

    fn too_deep(&self, line: usize) -> Error {
        let message = format!("lists and maps are nested deeper than the limit of {MAX_DEPTH}");
        self.source.error(line, &message)
    }

    /// Reads the node that `event` starts.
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
                let is_plain = matches!(style, ScalarStyle::Plain { .. });
                let tag = tag
                    .as_ref()
                    .map(|tag| tag.suffix_in_namespace(STANDARD_TAGS).unwrap_or_default());
                let value = scalar::resolve(&value, is_plain, tag.as_deref())
                    .map_err(|message| self.source.error(span.line, &message))?;
                Content::Scalar(value)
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
        // The parser knows the anchor, so only its node can be unfinished.
        let Some(node) = self.anchors.get(&anchor) else {
            let message = "this alias is inside the value that it stands for";
            return Err(self.source.error(span.line, message));
        };
        self.aliased.add_child(node.size);
        if self.aliased.values > MAX_ALIASED_VALUES || self.aliased.bytes > MAX_BYTES {
            let message = format!(
                "aliases expand to more than the limit of {MAX_ALIASED_VALUES} values or {} MiB",
                MAX_BYTES >> 20
            );
            return Err(self.source.error(span.line, &message));
        }
        if depth + node.size.depth > MAX_DEPTH {
            return Err(self.too_deep(span.line));
        }
        Ok(Rc::clone(node))
    }

    fn list(&mut self, depth: usize, size: &mut Size) -> Result<Content, Error> {
        let mut items = Vec::new();
        loop {
            let (event, span) = self.next_event()?;
            if !event.is_node() {
                return Ok(Content::List(items));
            }
            let item = self.node(event, span, depth)?;
            size.add_child(item.size);
            items.push(item);
        }
    }

    fn map(&mut self, depth: usize, size: &mut Size) -> Result<Content, Error> {
        let mut entries = BTreeMap::new();
        loop {
            let (event, key) = self.next_event()?;
            if !event.is_node() {
                return Ok(Content::Map(entries));
            }
            let is_merge = matches!(event.scalar(), Some(("<<", ScalarStyle::Plain { .. })));
            let name = self.key(event, key, depth)?;
            let (event, span) = self.next_event()?;
            let value = self.node(event, span, depth)?;
            size.add_child(value.size);
            size.bytes += name.len();

            if is_merge {
                self.merge(&value, key, &mut entries)?;
                continue;
            }
            let entry = Entry {
                key,
                value,
                is_merged: false,
                is_duplicate: entries.get(&name).is_some_and(|earlier| !earlier.is_merged),
            };
            entries.insert(name, entry);
        }
    }

    /// Reads the key that `event` starts. As in kubectl, a boolean or a number becomes text.
    fn key(&mut self, event: Event<'a>, span: Span, depth: usize) -> Result<String, Error> {
        match &self.node(event, span, depth)?.content {
            Content::Scalar(Value::String(name)) => Ok(name.clone()),
            Content::Scalar(typed @ (Value::Bool(_) | Value::Number(_))) => Ok(typed.to_string()),
            _ => {
                let message = "a key must be text; quote this one";
                Err(self.source.syntax_error(span.line, message))
            }
        }
    }

    /// As in kubectl, and unlike the YAML specification, a merge overrides the keys that are
    /// written above it.
    fn merge(
        &self,
        merged: &Rc<Node>,
        key: Span,
        entries: &mut BTreeMap<String, Entry>,
    ) -> Result<(), Error> {
        let maps = match &merged.content {
            Content::List(maps) => maps.as_slice(),
            _ => slice::from_ref(merged),
        };
        // Of several maps, the first wins.
        for map in maps.iter().rev() {
            let Content::Map(merged_entries) = &map.content else {
                let message = "`<<` merges a map or a list of maps";
                return Err(self.source.error(key.line, message));
            };
            for (name, entry) in merged_entries {
                let mut entry = entry.clone();
                entry.is_merged = true;
                entries.insert(name.clone(), entry);
            }
        }
        Ok(())
    }
}
