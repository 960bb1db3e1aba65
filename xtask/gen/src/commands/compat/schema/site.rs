//! Where the walk is, and how a finding names that place.

use crdsmith_rules::markers::Key;
use crdsmith_schema::openapi::implicit::is_implicit;
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::pointer::property_pointer;

use crate::commands::compat::change::{Change, Finding, Place};
use crate::spelling::field_path;

/// A value's path, which is empty for the root, and a pointer into the new CRD.
#[derive(Clone)]
pub struct Site {
    path: String,
    pointer: String,
}

impl Site {
    /// The root of the version at `pointer`.
    pub fn root(pointer: &str) -> Self {
        Self {
            path: String::new(),
            pointer: format!("{pointer}/schema/openAPIV3Schema"),
        }
    }

    pub fn is_root(&self) -> bool {
        self.path.is_empty()
    }

    pub fn field(&self, name: &str) -> Self {
        Self {
            path: field_path(&self.path, name),
            pointer: self.pointer.clone() + &property_pointer(name),
        }
    }

    pub fn items(&self) -> Self {
        self.below("[*]", "items")
    }

    pub fn values(&self) -> Self {
        self.below(".*", "additionalProperties")
    }

    /// The same value, but pointing at one of its keywords.
    pub fn keyword(&self, key: Key) -> Self {
        self.below("", key.keyword())
    }

    /// The same value, but pointing at one of its rules.
    pub fn rule(&self, index: usize) -> Self {
        self.keyword(Key::Rule).below("", &format!("{index}/rule"))
    }

    fn below(&self, path_step: &str, pointer_steps: &str) -> Self {
        Self {
            path: format!("{}{path_step}", self.path),
            pointer: format!("{}/{pointer_steps}", self.pointer),
        }
    }

    /// Whether the object here has the field `name` by being a resource, declared or not.
    pub fn supplies(&self, object: &Schema, name: &str) -> bool {
        (self.is_root() || object.is_embedded()) && is_implicit(name)
    }

    /// The value in a sentence.
    pub fn subject(&self) -> String {
        if self.is_root() {
            "the object".to_owned()
        } else {
            format!("`{}`", self.path)
        }
    }

    /// A finding here, whose `predicate` goes on from the subject.
    pub fn finding(&self, change: Change, version: &str, predicate: &str) -> Finding {
        let path = if self.is_root() { "." } else { &self.path };
        let place = Place {
            version: version.to_owned(),
            path: path.to_owned(),
            pointer: self.pointer.clone(),
        };
        change.at(place, format!("{} {predicate}", self.subject()))
    }
}
