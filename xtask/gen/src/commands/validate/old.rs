//! The stored objects that `--old` gives, and which of them a document would replace.
//!
//! That is the one of its group, kind, name and namespace. A manifest often leaves its namespace to
//! kubectl, while `kubectl get` prints one, so an absent namespace fits any.

use std::collections::BTreeMap;

use crdsmith_schema::value::quote;

use crate::io::input::Document;
use crate::io::report::Diagnostic;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Name<'a> {
    group: &'a str,
    kind: &'a str,
    name: &'a str,
}

impl<'a> Name<'a> {
    /// An object with only a `generateName` has none, and is always a new one.
    fn of(object: &'a Document) -> Option<Self> {
        Some(Self {
            group: object.group(),
            kind: object.kind(),
            name: object.value["metadata"]["name"].as_str()?,
        })
    }
}

fn namespace(object: &Document) -> &str {
    let namespace = object.value["metadata"]["namespace"].as_str();
    namespace.unwrap_or_default()
}

/// The stored objects by name, and then by namespace.
pub(super) struct Old<'a>(BTreeMap<Name<'a>, BTreeMap<&'a str, &'a Document>>);

impl<'a> Old<'a> {
    /// Of two documents for one object, the later counts.
    pub fn new(documents: &'a [Document]) -> Self {
        let mut by_name: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
        for document in documents {
            if let Some(name) = Name::of(document) {
                let namesakes = by_name.entry(name).or_default();
                namesakes.insert(namespace(document), document);
            }
        }
        Self(by_name)
    }

    /// The object that `object` would replace, or an error if it could be any of several.
    pub fn replaced_by(
        &self,
        object: &'a Document,
        is_namespaced: bool,
    ) -> Result<Option<&'a Document>, Diagnostic> {
        let Some(namesakes) = Name::of(object).and_then(|name| self.0.get(&name)) else {
            return Ok(None);
        };
        let wanted = namespace(object);
        if let Some(old) = namesakes.get(wanted).or_else(|| namesakes.get("")) {
            return Ok(Some(old));
        }
        if is_namespaced && !wanted.is_empty() {
            return Ok(None);
        }
        if is_namespaced && namesakes.len() > 1 {
            let namespaces: Vec<_> = namesakes.keys().map(|name| quote(name)).collect();
            let namespaces = namespaces.join("`, `");
            let message = format!("`--old` has an object of this name in each of `{namespaces}`");
            let error = Diagnostic::error(message).label(object.label("/metadata/name"));
            return Err(error.help("set `metadata.namespace`, or give only one of them"));
        }
        Ok(namesakes.values().next().copied())
    }
}
