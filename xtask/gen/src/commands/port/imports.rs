//! How a module names the attribute and `ObjectMeta`, and the imports that this takes.

use std::collections::BTreeSet;

use crdsmith_rules::markers::Key;
use quote::ToTokens;
use syn::Item;
use syn::spanned::Spanned;

use super::declared::Declared;
use super::entries::mentions;
use super::kube_keys::KubeKeys;
use super::tree::{Import, Module};
use crate::io::rust::attribute::{Meta, attribute, plain};
use crate::io::rust::marker::Marker;
use crate::io::rust::source::Source;

const ATTRIBUTE: &str = "custom_resource";
const IN_DIALECT: &str = "crdsmith::kube_derive::custom_resource";
const OBJECT_META: &str = "ObjectMeta";
const META_MODULE: &str = "apimachinery::pkg::apis::meta::v1";

/// How a type gets its attribute.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spelling {
    /// The module imports the dialect's.
    Imported,
    /// By its path, and with the dialect's marker.
    InFull,
}

impl Spelling {
    /// The name may be taken. And under a `cfg`, an import might go unused.
    pub fn of(module: &Module, declared: &Declared) -> Self {
        let is_taken = module.import_named(ATTRIBUTE).is_some() && !imports_the_dialect(module);
        if is_taken || is_conditional(declared) {
            Self::InFull
        } else {
            Self::Imported
        }
    }

    /// The attribute's line, with these markers in it.
    pub fn attribute(self, markers: &[Marker]) -> String {
        let (name, dialect) = match self {
            Self::Imported => (ATTRIBUTE, None),
            Self::InFull => (
                "crdsmith::custom_resource",
                Some(Marker::flag(Key::KubeDerive)),
            ),
        };
        let parts = Vec::from_iter(dialect.iter().chain(markers).map(Meta::from));
        if parts.is_empty() {
            return plain(name, 0);
        }
        attribute(&Meta::List(name, parts), 0)
    }

    /// The path that the module must import for it.
    pub fn import(self, module: &Module) -> Option<String> {
        let is_missing = self == Self::Imported && !imports_the_dialect(module);
        is_missing.then(|| IN_DIALECT.to_owned())
    }
}

/// Whether a type is in the dialect already.
pub fn is_in_dialect(module: &Module, declared: &Declared) -> bool {
    let mut attributes = declared
        .attributes(ATTRIBUTE)
        .chain(declared.attributes("cr"));
    attributes.any(|it| {
        let is_imported = it.path().is_ident(ATTRIBUTE) && imports_the_dialect(module);
        is_imported || mentions(it.to_token_stream(), &[Key::KubeDerive.name()])
    })
}

/// How a root names `ObjectMeta`, and the path that the module must import for that.
pub fn object_meta(module: &Module, spec: &Declared, keys: &KubeKeys) -> (String, Option<String>) {
    let krate = keys.path_of("k8s_openapi");
    let path = format!(
        "{}::{META_MODULE}::{OBJECT_META}",
        krate.as_deref().unwrap_or("k8s_openapi")
    );
    let is_kubernetes = |import: &Import| {
        matches!(import.path[0].as_str(), "k8s_openapi" | "kube")
            && import.path.ends_with(&[OBJECT_META.into()])
    };
    let is_in_use = module
        .items
        .iter()
        .any(|it| mentions(it.to_token_stream(), &[OBJECT_META]));
    if module
        .import_named(OBJECT_META)
        .is_some_and(|it| is_kubernetes(it) && !it.has_attribute)
    {
        (OBJECT_META.to_owned(), None)
    } else if is_in_use || is_conditional(spec) {
        (path, None)
    } else {
        (OBJECT_META.to_owned(), Some(path))
    }
}

/// Imports these paths, before the module's first import from a dependency.
pub fn add(module: &Module, paths: &BTreeSet<String>, source: &mut Source) {
    let is_from_elsewhere = |item: &&Item| match item {
        Item::Use(item) => {
            let first = item.tree.to_token_stream().into_iter().take(1).collect();
            !mentions(first, &["std", "core", "alloc", "self", "super", "crate"])
        }
        _ => false,
    };
    let mut lines: String = paths.iter().map(|path| format!("use {path};\n")).collect();
    let mut next = module.items.iter().find(is_from_elsewhere);
    if next.is_none() {
        let mut items = module.items.iter();
        next = items.find(|item| !matches!(item, Item::Use(_) | Item::ExternCrate(_)));
        lines.push('\n');
    }
    if let Some(next) = next {
        let start = next.span().byte_range().start;
        source.replace_with_lines(start..start, &lines);
    }
}

fn is_conditional(declared: &Declared) -> bool {
    declared.attributes("cfg").next().is_some()
}

fn imports_the_dialect(module: &Module) -> bool {
    module
        .import_named(ATTRIBUTE)
        .is_some_and(|import| import.path.join("::") == IN_DIALECT)
}
