//! Reads the documents in files, folders and standard input, as kubectl would.

mod crd;
mod files;
mod scalar;
mod source;
mod tree;

use std::path::PathBuf;
use std::rc::Rc;

use serde_json::Value;

pub use self::crd::{Crd, crds, read_crds};
pub use self::files::is_manifest;
use self::source::Source;
use self::tree::{Content, Node};
use crate::error::Error;
use crate::io::report::Label;

/// The largest file, in bytes. The API server takes no object over 3 MiB.
pub const MAX_BYTES: usize = 64 << 20;
/// The deepest nesting of lists and maps.
pub const MAX_DEPTH: usize = 200;
/// The most values that the aliases of one file may stand for. Their text may total [`MAX_BYTES`].
pub const MAX_ALIASED_VALUES: usize = 1_000_000;

/// One YAML or JSON document, or one item of a `List`.
#[derive(Clone, Debug)]
pub struct Document {
    /// Its content, with aliases and merge keys resolved. Whole numbers are integers, however they were written.
    pub value: Value,
    /// The JSON pointers of keys that are written twice. The last value counts, as it does for kubectl.
    pub duplicates: Vec<String>,
    source: Rc<Source>,
    node: Rc<Node>,
}

/// Reads every document under `paths`: files, folders (searched for `.yaml`, `.yml` and `.json`), or `-`.
///
/// # Errors
///
/// When a path can't be read, or a file is not YAML or JSON, or is beyond a limit.
pub fn read(paths: &[PathBuf]) -> Result<Vec<Document>, Error> {
    let mut documents = Vec::new();
    for path in files::expand(paths)? {
        let (name, bytes) = files::load(&path)?;
        documents.extend(parse(&name, &bytes)?);
    }
    Ok(documents)
}

/// Reads the documents of one file, which messages call `name`. Empty documents are dropped, and lists are opened.
///
/// # Errors
///
/// When it is not YAML or JSON, or is beyond a limit.
pub fn parse(name: &str, bytes: &[u8]) -> Result<Vec<Document>, Error> {
    let source = Rc::new(Source::decode(name, bytes)?);
    let mut documents = Vec::new();
    for node in tree::parse(&source)? {
        match &node.content {
            Content::Scalar(Value::Null) => {}
            Content::Scalar(_) => {
                return Err(source.error(
                    node.span.line,
                    "expected a Kubernetes object, but this is plain text",
                ));
            }
            _ => open_lists(&source, &node, None, &mut documents),
        }
    }
    Ok(documents)
}

/// Adds `node` to `documents`, or its items if it is a list. `implied` is an `apiVersion` and a `kind`.
fn open_lists(
    source: &Rc<Source>,
    node: &Rc<Node>,
    implied: Option<(&str, &str)>,
    documents: &mut Vec<Document>,
) {
    let text = |key| node.child(key).and_then(|child| child.as_str());
    let item_kind = text("kind").and_then(|kind| kind.strip_suffix("List"));
    let items = match (
        &node.content,
        item_kind
            .and(node.child("items"))
            .map(|items| &items.content),
    ) {
        (Content::List(items), _) | (_, Some(Content::List(items))) => items.as_slice(),
        (_, Some(Content::Scalar(Value::Null))) => &[],
        _ => {
            let mut duplicates = Vec::new();
            let mut value = node.to_value(&mut String::new(), &mut duplicates);
            // The server leaves these two out of the items of a typed list.
            if let (Some((api_version, kind)), Some(object)) = (implied, value.as_object_mut()) {
                object
                    .entry("apiVersion")
                    .or_insert_with(|| api_version.into());
                object.entry("kind").or_insert_with(|| kind.into());
            }
            documents.push(Document {
                value,
                duplicates,
                source: Rc::clone(source),
                node: Rc::clone(node),
            });
            return;
        }
    };
    let implied = text("apiVersion").zip(item_kind.filter(|kind| !kind.is_empty()));
    for item in items {
        open_lists(source, item, implied, documents);
    }
}

/// `pointer` with one more step, escaped as JSON pointers need.
#[must_use]
pub fn child_pointer(pointer: &str, key: &str) -> String {
    format!("{pointer}/{}", crdsmith_schema::pointer::escape(key))
}

/// The unescaped steps of a JSON pointer.
pub fn pointer_steps(pointer: &str) -> impl Iterator<Item = String> {
    pointer
        .split('/')
        .skip(1)
        .map(|step| step.replace("~1", "/").replace("~0", "~"))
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

    /// Its `kind`, or `""`.
    #[must_use]
    pub fn kind(&self) -> &str {
        self.value["kind"].as_str().unwrap_or_default()
    }

    /// Where the value at `pointer` is: a scalar itself, or the key of a list or a map. For a pointer that leads nowhere
    /// it is the key of the nearest parent.
    #[must_use]
    pub fn label(&self, pointer: &str) -> Label {
        let (key, found) = self.node.find(pointer);
        let scalar =
            found.filter(|node| matches!(node.content, Content::Scalar(_)) && node.span.width > 0);
        self.source.label(scalar.map_or(key, |node| node.span))
    }

    /// Where the key of the value at `pointer` is.
    #[must_use]
    pub fn key_label(&self, pointer: &str) -> Label {
        self.source.label(self.node.find(pointer).0)
    }

    /// An error about the value at `pointer`, as `file:line: message`.
    #[must_use]
    pub fn error(&self, pointer: &str, message: &str) -> Error {
        self.source.error(self.node.find(pointer).0.line, message)
    }
}
