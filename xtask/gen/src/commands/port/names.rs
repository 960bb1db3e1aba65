//! What a path stands for, by the imports of the module that it is written in.
//!
//! It is as much of rustc's resolution as types need. Macros are not expanded, and `cfg` is not
//! evaluated: the first of two namesakes is taken.

use syn::ext::IdentExt;
use syn::{Item, Path, Type};

use super::tree::{ModuleId, Tree, TypeId};

/// Something in the tree.
#[derive(Clone, Copy)]
pub enum Target<'a> {
    Module(ModuleId),
    Type(TypeId),
    /// What a `type` item in this module says.
    Alias(ModuleId, &'a Type),
}

/// `None` for what is from another crate.
pub fn resolve<'a>(tree: &'a Tree, module: ModuleId, path: &Path) -> Option<Target<'a>> {
    let segments = path.segments.iter();
    let names = Vec::from_iter(segments.map(|segment| segment.ident.unraw().to_string()));
    let asked = Vec::new();
    Resolver { tree, asked }.path(module, &names)
}

struct Resolver<'a> {
    tree: &'a Tree,
    /// The look-ups that are under way or have failed. Imports may form cycles.
    asked: Vec<(ModuleId, String)>,
}

impl<'a> Resolver<'a> {
    fn path(&mut self, module: ModuleId, names: &[String]) -> Option<Target<'a>> {
        let (first, later) = names.split_first()?;
        let start = match first.as_str() {
            "crate" => self.tree.ancestry(module).last().map(Target::Module),
            "self" => Some(Target::Module(module)),
            _ => self.step(module, first).or_else(|| self.library(first)),
        };
        let found = later.iter().fold(start, |outer, name| match outer? {
            Target::Module(outer) => self.step(outer, name),
            _ => None,
        });
        let is_in_the_crate = matches!(first.as_str(), "crate" | "super");
        if found.is_none() && is_in_the_crate {
            return self.only_type_named(names.last()?);
        }
        found
    }

    fn step(&mut self, module: ModuleId, name: &str) -> Option<Target<'a>> {
        if name == "super" {
            return self.tree.modules[module].parent.map(Target::Module);
        }
        if let Some(own) = self.declared(module, name) {
            return Some(own);
        }
        let question = (module, name.to_owned());
        if self.asked.contains(&question) {
            return None;
        }
        self.asked.push(question.clone());
        let found = self.imported(module, name)?;
        self.asked.retain(|other| *other != question);
        Some(found)
    }

    fn declared(&self, id: ModuleId, name: &str) -> Option<Target<'a>> {
        let tree = self.tree;
        let module = &tree.modules[id];
        let mut types = tree.types.iter();
        let ty = types.position(|it| it.module == id && it.input.ident.unraw() == name);
        let child = module.children.iter().find(|(child, _)| child == name);
        let alias = module.items.iter().find_map(|item| match item {
            Item::Type(alias) if alias.ident.unraw() == name => Some(Target::Alias(id, &alias.ty)),
            _ => None,
        });
        let child = child.map(|(_, child)| Target::Module(*child));
        ty.map(Target::Type).or(child).or(alias)
    }

    /// An import by name hides what globs bring in.
    fn imported(&mut self, module: ModuleId, name: &str) -> Option<Target<'a>> {
        let importer = &self.tree.modules[module];
        if let Some(named) = importer.import_named(name) {
            return self.path(module, &named.path);
        }
        let mut globs = importer.imports.iter().filter(|it| it.name.is_none());
        globs.find_map(|glob| match self.path(module, &glob.path)? {
            Target::Module(other) => self.step(other, name),
            _ => None,
        })
    }

    fn library(&self, name: &str) -> Option<Target<'a>> {
        let mut libraries = self.tree.libraries.iter();
        let (_, root) = libraries.find(|(other, _)| other == name)?;
        Some(Target::Module(*root))
    }

    /// The way from the crate's root may lead through files outside the folder.
    fn only_type_named(&self, name: &str) -> Option<Target<'a>> {
        let types = self.tree.types.iter().enumerate();
        let mut namesakes = types.filter(|(_, it)| it.input.ident.unraw() == name);
        let (only, _) = namesakes.next()?;
        namesakes.next().is_none().then_some(Target::Type(only))
    }
}
