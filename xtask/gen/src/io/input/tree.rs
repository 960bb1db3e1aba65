//! A parsed document, in which each key and value knows its line.
//!
//! An alias shares its anchor's node, so a tree is no larger than its file until it is expanded.

use std::collections::BTreeMap;
use std::rc::Rc;

use crdsmith_schema::pointer::Pointer;
use serde_json::Value;

use super::pointer::pointer_steps;
use super::source::Span;

/// One value in a file.
#[derive(Debug)]
pub(super) struct Node {
    pub span: Span,
    pub content: Content,
    pub size: Size,
}

#[derive(Debug)]
pub(super) enum Content {
    Scalar(Value),
    List(Vec<Rc<Node>>),
    Map(BTreeMap<String, Entry>),
}

/// What a map has under one key.
#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub key: Span,
    pub value: Rc<Node>,
    /// It came from a `<<`, so writing the key again overrides it, and is no mistake.
    pub is_merged: bool,
    /// It replaced an entry that was written out.
    pub is_duplicate: bool,
}

/// What a node amounts to with its aliases expanded.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Size {
    pub values: usize,
    pub bytes: usize,
    pub depth: usize,
}

impl Size {
    pub fn add_child(&mut self, child: Self) {
        self.values += child.values;
        self.bytes += child.bytes;
        self.depth = self.depth.max(child.depth + 1);
    }
}

/// How far a pointer leads.
pub(super) struct Found<'a> {
    /// The last key on the way. An item of a list stands for its own key.
    pub key: Span,
    /// The node at the end, if there is one.
    pub node: Option<&'a Node>,
}

impl Node {
    /// The value under `key`, if this is a map.
    pub fn get(&self, key: &str) -> Option<&Self> {
        match &self.content {
            Content::Map(entries) => Some(&entries.get(key)?.value),
            _ => None,
        }
    }

    /// The string under `key`, if this is a map.
    pub fn get_str(&self, key: &str) -> Option<&str> {
        match &self.get(key)?.content {
            Content::Scalar(value) => value.as_str(),
            _ => None,
        }
    }

    pub fn find(&self, pointer: &str) -> Found<'_> {
        let mut key = self.span;
        let mut node = self;
        for step in pointer_steps(pointer) {
            let Some((child_key, child)) = node.child(&step) else {
                return Found { key, node: None };
            };
            key = child_key;
            node = child;
        }
        let node = Some(node);
        Found { key, node }
    }

    /// Where one step of a pointer leads, with its key.
    fn child(&self, step: &str) -> Option<(Span, &Self)> {
        match &self.content {
            Content::Scalar(_) => None,
            Content::List(items) => {
                let item = items.get(step.parse::<usize>().ok()?)?;
                Some((item.span, item))
            }
            Content::Map(entries) => {
                let entry = entries.get(step)?;
                Some((entry.key, &entry.value))
            }
        }
    }

    /// The node at `pointer` as JSON. The pointers of keys that are written twice are added to
    /// `duplicates`.
    pub fn expand(&self, pointer: &Pointer<'_>, duplicates: &mut Vec<String>) -> Value {
        match &self.content {
            Content::Scalar(value) => value.clone(),
            Content::List(items) => {
                let mut list = Vec::with_capacity(items.len());
                for (index, item) in items.iter().enumerate() {
                    list.push(item.expand(&pointer.index(index), duplicates));
                }
                Value::Array(list)
            }
            Content::Map(entries) => {
                let mut map = serde_json::Map::new();
                for (key, entry) in entries {
                    let pointer = pointer.key(key);
                    if entry.is_duplicate {
                        duplicates.push(pointer.to_string());
                    }
                    map.insert(key.clone(), entry.value.expand(&pointer, duplicates));
                }
                Value::Object(map)
            }
        }
    }
}
