//! The files as modules, linked by their `mod` declarations.
//!
//! A file that no module declares is the root of a crate, or as much of one as the folder holds.

use std::path::{Path, PathBuf};

use proc_macro2::Span;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Item, ItemMod, ItemUse, UseTree};

use super::declared::Declared;
use super::files::File;
use super::literals;
use super::packages::Packages;
use crate::io::disk::identity;

/// An index into [`Tree::modules`]. The first are the files, in their order.
pub type ModuleId = usize;
/// An index into [`Tree::types`].
pub type TypeId = usize;

/// Every module, and every struct and enum in one.
#[derive(Default)]
pub struct Tree {
    pub modules: Vec<Module>,
    pub types: Vec<Declared>,
    /// The name of each library, with its root.
    pub libraries: Vec<(String, ModuleId)>,
}

/// A file, or a module in braces.
#[derive(Default)]
pub struct Module {
    /// An index into the files.
    pub file: usize,
    pub parent: Option<ModuleId>,
    pub children: Vec<(String, ModuleId)>,
    /// Those of a module in braces are its own, and not here.
    pub items: Vec<Item>,
    pub imports: Vec<Import>,
}

/// One leaf of a `use`.
pub struct Import {
    pub path: Vec<String>,
    /// What it is called in the module. A glob has no name.
    pub name: Option<String>,
    pub span: Span,
    /// Its `use` has an attribute, such as a `cfg`.
    pub has_attribute: bool,
}

impl Module {
    /// The import that gives it this name.
    pub fn import_named(&self, name: &str) -> Option<&Import> {
        let mut imports = self.imports.iter();
        imports.find(|import| import.name.as_deref() == Some(name))
    }
}

impl Tree {
    pub fn of(files: &[File], packages: &Packages) -> Self {
        let mut tree = Self::default();
        tree.modules.resize_with(files.len(), Module::default);
        for (index, file) in files.iter().enumerate() {
            tree.modules[index].file = index;
            // Which of the two holds its modules depends on whether it is a root or a `mod.rs`.
            let beside = file.path.parent().unwrap_or(Path::new("")).to_owned();
            let folders = [file.path.with_extension(""), beside];
            tree.fill(index, file.source.syntax.items.clone(), &folders, files);
            if let Some(name) = packages.library_with_root(&file.path) {
                tree.libraries.push((name.to_owned(), index));
            }
        }
        tree
    }

    fn fill(&mut self, id: ModuleId, mut items: Vec<Item>, folders: &[PathBuf], files: &[File]) {
        for item in &mut items {
            match item {
                Item::Mod(module) => self.add_child(id, module, folders, files),
                Item::Use(item) => leaves(item, &item.tree, &[], &mut self.modules[id].imports),
                item => self.types.extend(Declared::of(item, id)),
            }
        }
        self.modules[id].items = items;
    }

    fn add_child(
        &mut self,
        parent: ModuleId,
        module: &mut ItemMod,
        folders: &[PathBuf],
        files: &[File],
    ) {
        let name = module.ident.unraw().to_string();
        let child = match &mut module.content {
            Some((_, items)) => {
                let child = self.modules.len();
                self.modules.push(Module {
                    file: self.modules[parent].file,
                    ..Module::default()
                });
                let inner = Vec::from_iter(folders.iter().map(|folder| folder.join(&name)));
                self.fill(child, std::mem::take(items), &inner, files);
                Some(child)
            }
            None => file_of(module, &name, folders, files),
        };
        // Two files that declare each other would make a cycle.
        let is_free = |child: &ModuleId| self.ancestry(parent).all(|outer| outer != *child);
        if let Some(child) = child.filter(is_free) {
            self.modules[child].parent.get_or_insert(parent);
            self.modules[parent].children.push((name, child));
        }
    }

    /// Those of every module.
    pub fn items(&self) -> impl Iterator<Item = &Item> {
        self.modules.iter().flat_map(|module| &module.items)
    }

    /// The module, its parent, and so on to its root.
    pub fn ancestry(&self, module: ModuleId) -> impl Iterator<Item = ModuleId> {
        std::iter::successors(Some(module), |inner| self.modules[*inner].parent)
    }
}

fn file_of(module: &ItemMod, name: &str, folders: &[PathBuf], files: &[File]) -> Option<ModuleId> {
    let path_attribute = module.attrs.iter().find(|it| it.path().is_ident("path"));
    let stated =
        path_attribute.and_then(|it| literals::text(&it.meta.require_name_value().ok()?.value));
    let names = match stated {
        Some(path) => vec![path],
        None => vec![format!("{name}.rs"), format!("{name}/mod.rs")],
    };
    let in_folder =
        |folder: &PathBuf| Vec::from_iter(names.iter().map(|name| identity(&folder.join(name))));
    let mut candidates = folders.iter().flat_map(in_folder);
    candidates.find_map(|path| files.iter().position(|file| file.path == path))
}

fn leaves(item: &ItemUse, tree: &UseTree, prefix: &[String], imports: &mut Vec<Import>) {
    let extended = |name: &syn::Ident| {
        let mut path = prefix.to_vec();
        if name != "self" || prefix.is_empty() {
            path.push(name.unraw().to_string());
        }
        path
    };
    let (path, name) = match tree {
        UseTree::Path(step) => return leaves(item, &step.tree, &extended(&step.ident), imports),
        UseTree::Group(group) => {
            return group
                .items
                .iter()
                .for_each(|it| leaves(item, it, prefix, imports));
        }
        UseTree::Name(leaf) => (extended(&leaf.ident), extended(&leaf.ident).pop()),
        UseTree::Rename(leaf) => (extended(&leaf.ident), Some(leaf.rename.unraw().to_string())),
        UseTree::Glob(_) => (prefix.to_vec(), None),
    };
    let span = tree.span();
    let has_attribute = !item.attrs.is_empty();
    imports.push(Import {
        path,
        name,
        span,
        has_attribute,
    });
}
