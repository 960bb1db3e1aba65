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

use super::entries::{each_level, mentions};
use super::files::File;
use super::literals::is_punct;
use super::tree::{Import, ModuleId, Tree};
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
const DERIVES: [&str; 2] = ["CustomResource", "KubeSchema"];
/// How a path to an outer module begins.
const OUTWARD: [&str; 2] = ["super", "crate"];

/// Edits each of these modules. It tells whether it found anything, in which case the modules around
/// them may have more.
pub fn remove_imports(tree: &Tree, modules: &BTreeSet<ModuleId>, files: &mut [File]) -> bool {
    let names = NAMES.map(|(text, methods)| Name::new(tree, text, methods));
    let mut has_found = false;
    for &id in modules {
        let module = &tree.modules[id];
        let imports = module
            .imports
            .iter()
            .filter(|import| is_unused(tree, id, import, &names));
        let unused = Vec::from_iter(imports.map(|import| import.span.byte_range()));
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
        has_found |= source.is_edited();
    }
    has_found
}

/// One of the [`NAMES`], and what shows that it is needed.
struct Name {
    text: &'static str,
    methods: &'static [&'static str],
    /// The user's macros that need it where they are called.
    macros: Vec<String>,
}

impl Name {
    fn new(tree: &Tree, text: &'static str, methods: &'static [&'static str]) -> Self {
        let macros = tree.items().filter_map(|item| match item {
            Item::Macro(rules) if uses(rules.mac.tokens.clone(), text, methods) => {
                rules.ident.as_ref()
            }
            _ => None,
        });
        Self {
            text,
            methods,
            macros: macros.map(ToString::to_string).collect(),
        }
    }
}

fn is_unused(tree: &Tree, module: ModuleId, import: &Import, names: &[Name]) -> bool {
    let is_imported = |name: &&Name| import.name.as_deref() == Some(name.text);
    let Some(name) = names.iter().find(is_imported) else {
        return false;
    };
    // A `Rule` or a `Message` from elsewhere is the user's own.
    let is_from_kube = import.path.first().is_some_and(|it| it.starts_with("kube"));
    let is_the_derives = is_from_kube || !name.methods.is_empty() || DERIVES.contains(&name.text);
    is_the_derives && !is_used(tree, module, name) && !is_inherited(tree, module, name)
}

/// Whether the module's own items need the name, or a macro that they call.
fn is_used(tree: &Tree, module: ModuleId, name: &Name) -> bool {
    let macros = Vec::from_iter(name.macros.iter().map(String::as_str));
    let items = tree.modules[module]
        .items
        .iter()
        .filter(|it| !matches!(it, Item::Use(_)));
    let mut tokens = items.map(ToTokens::to_token_stream);
    tokens.any(|tokens| uses(tokens.clone(), name.text, name.methods) || mentions(tokens, &macros))
}

/// Whether a module inside it, at any depth, may have the name from there.
fn is_inherited(tree: &Tree, outer: ModuleId, name: &Name) -> bool {
    let is_inside = |id: &ModuleId| tree.ancestry(*id).skip(1).any(|it| it == outer);
    (0..tree.modules.len()).filter(is_inside).any(|id| {
        let module = &tree.modules[id];
        let is_from_outside = |import: &Import| OUTWARD.contains(&import.path[0].as_str());
        let mut imports = module
            .imports
            .iter()
            .filter(|import| !import.path.is_empty());
        let has_its_own = imports
            .clone()
            .any(|it| it.name.as_deref() == Some(name.text) && !is_from_outside(it));
        let has_a_glob = imports.clone().any(|it| it.name.is_none());
        let takes_it = imports
            .any(|it| is_from_outside(it) && it.path.last().is_some_and(|last| last == name.text));
        let names_it = module
            .items
            .iter()
            .any(|item| names_outward(item.to_token_stream(), name.text));
        takes_it || names_it || (has_a_glob && !has_its_own && is_used(tree, id, name))
    })
}

/// As in `super::Serialize`.
fn names_outward(tokens: TokenStream, name: &str) -> bool {
    let mut is_found = false;
    each_level(tokens, &mut |level| {
        is_found |= level.windows(4).any(|path| match path {
            [TokenTree::Ident(first), _, _, TokenTree::Ident(last)] => {
                last == name && OUTWARD.iter().any(|word| first == word)
            }
            _ => false,
        });
    });
    is_found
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
