//! What aligning one version gives.

use std::collections::{HashMap, HashSet};

use crdsmith_rules::markers::Key;
use crdsmith_schema::openapi::Schema;
use crdsmith_schema::trace::{Origin, Trace};

/// One version, in the names that it shares with another. Every pointer is into `schema`.
#[derive(Default)]
pub struct Aligned {
    /// Its name.
    pub version: &'static str,
    /// A field is `required` here if a stored object always has it. It has a `default` if its
    /// absence gives the other version that value.
    pub schema: Schema,
    /// Which marker gave which part of it.
    pub trace: Trace,
    /// The declaration of each node's type, if the other version has a type of its own there.
    pub types: HashMap<String, Origin>,
    /// How to read its rules and list keys, which still have wire names.
    pub names: Names,
}

/// What the names on the wire mean in an aligned schema.
#[derive(Default)]
pub struct Names {
    /// By the pointer of a property. One that is not here has its own name on the wire.
    pub spellings: HashMap<String, Spelling>,
    /// By the pointer of an object: its fields that the hub has elsewhere, each with its pointer.
    pub moved: HashMap<String, Vec<(Spelling, String)>>,
    /// The marker that gave each rule, by the pointer of that.
    pub rule_markers: HashMap<String, Key>,
    /// The nodes that can't be compared, such as those that a `with` module converts.
    pub opaque: HashSet<String>,
    /// The wire names of the variants that have no counterpart of their own.
    pub unmatched_variants: HashSet<&'static str>,
}

/// Where a property is on the wire.
#[derive(Clone, Copy)]
pub enum Spelling {
    /// Under this key.
    Key(&'static str),
    /// Its fields are among those of the object that holds it.
    Flattened,
}
