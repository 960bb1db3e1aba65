//! Removes the imports that only the old derives and their attributes used.
//!
//! In doubt an import stays: one too many is a warning, and one too few an error.

use std::collections::BTreeSet;
use std::ops::Range;

use crdsmith_rules::markers::Key;
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Item, UseTree, Visibility};

use super::files::File;
use super::literals::is_punct;
use super::tree::{ModuleId, Tree};
use crate::io::rust::source::Source;

/// Each such name, with the methods for which its trait must be in scope.
const NAMES: [(&str, &[&str]); 11] = [
    ("CustomResource", &[]),
    ("KubeSchema", &[]),
    (
        "JsonSchema",
        &["json_schema", "schema_name", "schema_id", "inline_schema"],
    ),
    ("Serialize", &["serialize"]),
    ("Deserialize", &["deserialize", "deserialize_in_place"]),
    ("Rule", &[]),
    ("Message", &[]),
    ("Reason", &[]),
    ("ListMerge", &[]),
    ("MapMerge", &[]),
    ("StructMerge", &[]),
];
/// The crates that they are from.
const CRATES: [&str; 7] = [
    "kube",
    "kube_core",
    "kube_derive",
    "schemars",
    "schemars_derive",
    "serde",
    "serde_derive",
];

/// Edits each of these modules.
pub fn remove_imports(tree: &Tree, modules: &BTreeSet<ModuleId>, files: &mut [File]) {
    for &id in modules {
        let module = &tree.modules[id];
        let mut unused = Vec::new();
        for import in &module.imports {
            let known = NAMES
                .iter()
                .find(|(name, _)| import.name.as_deref() == Some(name));
            if let Some((name, methods)) = known
                && CRATES.contains(&import.path[0].as_str())
                && !is_used(tree, id, name, methods)
            {
                unused.push(import.span.byte_range());
            }
        }
        let source = &mut files[module.file].source;
        for item in &module.items {
            match item {
                Item::Use(import) if !matches!(import.vis, Visibility::Inherited) => {}
                Item::Use(import) if is_empty_without(&import.tree, &unused) => {
                    source.remove_line(item.span().byte_range());
                }
                Item::Use(import) => thin_out(&import.tree, &unused, source),
                _ => {}
            }
        }
    }
}

/// A module inside it may have the name from a glob or through `super`.
fn is_used(tree: &Tree, id: ModuleId, name: &str, methods: &[&str]) -> bool {
    let module = &tree.modules[id];
    let mut items = module.items.iter().filter(|it| !matches!(it, Item::Use(_)));
    let mut children = module.children.iter();
    items.any(|item| uses(item.to_token_stream(), name, methods))
        || children.any(|(_, child)| may_inherit(tree, *child, name, methods))
}

fn may_inherit(tree: &Tree, child: ModuleId, name: &str, methods: &[&str]) -> bool {
    let imports = &tree.modules[child].imports;
    match imports
        .iter()
        .find(|import| import.name.as_deref() == Some(name))
    {
        Some(own) => !CRATES.contains(&own.path[0].as_str()),
        None => imports.iter().any(|it| it.name.is_none()) && is_used(tree, child, name, methods),
    }
}

fn uses(tokens: TokenStream, name: &str, methods: &[&str]) -> bool {
    let level = Vec::from_iter(tokens);
    let is_word =
        |index: usize, text: &str| matches!(&level[index], TokenTree::Ident(it) if it == text);
    level.iter().enumerate().any(|(index, token)| {
        let follows = |sign: char| index > 0 && is_punct(&level[index - 1], sign);
        let is_qualified = follows(':') && index > 1 && is_punct(&level[index - 2], ':');
        let is_a_macro = level.get(index + 1).is_some_and(|next| is_punct(next, '!'));
        match token {
            TokenTree::Ident(word) if word == name => !is_qualified,
            TokenTree::Ident(word) => {
                // As in `<T as schemars::JsonSchema>::json_schema`.
                let names_its_trait = index > 3 && is_word(index - 4, name);
                let is_called = (is_qualified || follows('.')) && !is_a_macro;
                methods.iter().any(|it| word == it) && is_called && !names_its_trait
            }
            // As in serde's `bound = "T: Serialize"`.
            TokenTree::Literal(text) => {
                !is_word(0, "doc") && !methods.is_empty() && text.to_string().contains(name)
            }
            // The names in that marker are not looked up.
            TokenTree::Group(_) if index > 0 && is_word(index - 1, Key::SkipDerive.name()) => false,
            TokenTree::Group(group) => uses(group.stream(), name, methods),
            TokenTree::Punct(_) => false,
        }
    })
}

fn is_empty_without(tree: &UseTree, unused: &[Range<usize>]) -> bool {
    match tree {
        UseTree::Path(step) => is_empty_without(&step.tree, unused),
        UseTree::Group(group) => {
            !group.items.is_empty() && group.items.iter().all(|it| is_empty_without(it, unused))
        }
        leaf => unused.contains(&leaf.span().byte_range()),
    }
}

/// Takes the unused leaves out of a tree that has others too.
fn thin_out(tree: &UseTree, unused: &[Range<usize>], source: &mut Source) {
    let group = match tree {
        UseTree::Path(step) => return thin_out(&step.tree, unused, source),
        UseTree::Group(group) => group,
        _ => return,
    };
    for pair in group.items.pairs() {
        if is_empty_without(pair.value(), unused) {
            source.remove_line(pair.span().byte_range());
        } else {
            thin_out(pair.value(), unused, source);
        }
    }
}
