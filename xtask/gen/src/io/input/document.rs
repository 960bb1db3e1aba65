//! The Kubernetes objects in a file, each as JSON and with the way back to its lines.

use std::rc::Rc;

use crdsmith_schema::pointer::Pointer;
use serde_json::Value;

use super::parser;
use super::reading::Reading;
use super::source::Source;
use super::tree::{Content, Node};
use crate::error::Error;
use crate::io::report::Label;

/// One YAML or JSON document, or one item of a `List`.
#[derive(Clone, Debug)]
pub struct Document {
    /// Its content, with aliases and merge keys resolved. Whole numbers are integers, however they
    /// were written.
    pub value: Value,
    /// The JSON pointers of keys that are written twice. The last value counts, as it does for
    /// kubectl.
    pub duplicates: Vec<String>,
    source: Rc<Source>,
    tree: Rc<Node>,
}

impl Document {
    /// The name of its file.
    #[must_use]
    pub fn file(&self) -> &str {
        &self.source.name
    }

    /// Its `apiVersion`, or `""`.
    #[must_use]
    pub fn api_version(&self) -> &str {
        self.value["apiVersion"].as_str().unwrap_or_default()
    }

    /// The group in its `apiVersion`, which is `""` for the core group.
    #[must_use]
    pub fn group(&self) -> &str {
        let group_and_version = self.api_version().split_once('/');
        group_and_version.map_or("", |(group, _)| group)
    }

    /// Its `kind`, or `""`.
    #[must_use]
    pub fn kind(&self) -> &str {
        self.value["kind"].as_str().unwrap_or_default()
    }

    /// Where the value at `pointer` is: a scalar itself, or the key of a list or a map. For a
    /// pointer that leads nowhere it is the key of the nearest parent.
    #[must_use]
    pub fn label(&self, pointer: &str) -> Label {
        let found = self.tree.find(pointer);
        if let Some(node) = found.node
            && matches!(node.content, Content::Scalar(_))
            && node.span.width > 0
        {
            return self.source.label(node.span);
        }
        self.source.label(found.key)
    }

    /// Where the key of the value at `pointer` is.
    #[must_use]
    pub fn key_label(&self, pointer: &str) -> Label {
        self.source.label(self.tree.find(pointer).key)
    }

    /// An error about the value at `pointer`, as `file:line: message`.
    #[must_use]
    pub fn error(&self, pointer: &str, message: &str) -> Error {
        self.source.error(self.tree.find(pointer).key.line, message)
    }

    fn new(source: &Rc<Source>, tree: &Rc<Node>, implied: Option<TypeMeta<'_>>) -> Self {
        let mut duplicates = Vec::new();
        let mut value = tree.expand(&Pointer::Root, &mut duplicates);
        if let Some(TypeMeta { api_version, kind }) = implied
            && let Value::Object(object) = &mut value
        {
            object.entry("apiVersion").or_insert(api_version.into());
            object.entry("kind").or_insert(kind.into());
        }
        Self {
            value,
            duplicates,
            source: Rc::clone(source),
            tree: Rc::clone(tree),
        }
    }
}

/// Reads the documents of one file, which messages call `name`. Empty documents are dropped, and
/// lists are opened.
///
/// # Errors
///
/// When it is not YAML or JSON, or is beyond a limit.
pub fn parse(name: &str, bytes: &[u8]) -> Result<Vec<Document>, Error> {
    parse_each(name, bytes).whole()
}

/// Like [`parse`], but a faulty document spares the others.
pub(super) fn parse_each(name: &str, bytes: &[u8]) -> Reading<Document> {
    let mut reading = Reading::default();
    let Some(source) = reading.attempt(Source::decode(name, bytes)) else {
        return reading;
    };
    let source = Rc::new(source);
    for tree in reading.absorb(parser::parse(&source)) {
        match &tree.content {
            Content::Scalar(Value::Null) => {}
            Content::Scalar(_) => {
                let message = "expected a Kubernetes object, but this is plain text";
                reading.faults.push(source.error(tree.span.line, message));
            }
            _ => open_lists(&source, &tree, None, &mut reading.found),
        }
    }
    reading
}

/// What the server leaves out of the items of a typed list, such as a `WidgetList`.
#[derive(Clone, Copy)]
struct TypeMeta<'a> {
    api_version: &'a str,
    kind: &'a str,
}

/// Adds `tree` to `documents`, or its items if it is a list.
fn open_lists(
    source: &Rc<Source>,
    tree: &Rc<Node>,
    implied: Option<TypeMeta<'_>>,
    documents: &mut Vec<Document>,
) {
    let Some(items) = list_items(tree) else {
        documents.push(Document::new(source, tree, implied));
        return;
    };
    let implied = implied_by_list(tree);
    for item in items {
        open_lists(source, item, implied, documents);
    }
}

/// The items of an array, or of an object whose kind ends in `List`.
fn list_items(tree: &Node) -> Option<&[Rc<Node>]> {
    if let Content::List(items) = &tree.content {
        return Some(items);
    }
    if !tree.get_str("kind")?.ends_with("List") {
        return None;
    }
    match &tree.get("items")?.content {
        Content::List(items) => Some(items),
        Content::Scalar(Value::Null) => Some(&[]),
        _ => None,
    }
}

fn implied_by_list(list: &Node) -> Option<TypeMeta<'_>> {
    let api_version = list.get_str("apiVersion")?;
    let kind = list.get_str("kind")?.strip_suffix("List")?;
    (!kind.is_empty()).then_some(TypeMeta { api_version, kind })
}
