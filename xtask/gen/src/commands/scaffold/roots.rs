//! Finds the roots in the API crate's source, which need not compile for that.

use std::ops::Range;
use std::path::{Path, PathBuf};

use proc_macro2::TokenTree;
use syn::{Attribute, Item};
use walkdir::WalkDir;

use super::args::Choice;
use super::project::{API, Project};
use crate::error::Error;
use crate::io::disk::is_hidden;
use crate::io::draft::Draft;

/// One version of a kind.
pub(super) struct Root {
    /// From the workspace's root.
    pub file: PathBuf,
    /// The struct's name.
    pub name: String,
    pub kind: String,
    /// `None` where it is no literal.
    pub group: Option<String>,
    /// The same.
    pub version: Option<String>,
    pub is_stored: bool,
    pub is_spoke: bool,
}

/// One marker, as it is written.
pub(super) struct Marker {
    pub key: String,
    /// Its string literal, if it has one.
    pub text: Option<String>,
    /// With the comma after it.
    pub range: Range<usize>,
}

/// Every root at the top of a file of the API crate.
pub(super) fn in_project(project: &Project) -> Result<Vec<Root>, Error> {
    let disk = Draft::in_folder(&project.folder);
    let mut roots = Vec::new();
    for entry in WalkDir::new(project.folder.join(API)).sort_by_file_name() {
        let entry = entry.map_err(|error| Error(format!("can't read the API crate: {error}")))?;
        if is_hidden(entry.path()) || entry.path().extension().is_none_or(|it| it != "rs") {
            continue;
        }
        let file = entry
            .path()
            .strip_prefix(&project.folder)
            .unwrap_or(entry.path());
        let items = disk.parse(file)?.syntax.items;
        roots.extend(items.iter().filter_map(|item| root(file, item)));
    }
    Ok(roots)
}

fn root(file: &Path, item: &Item) -> Option<Root> {
    let Item::Struct(item) = item else {
        return None;
    };
    let markers = Vec::from_iter(item.attrs.iter().flat_map(markers));
    let find = |key: &str| markers.iter().find(|marker| marker.key == key);
    find("root")?;
    let text = |key: &str| find(key)?.text.clone();
    Some(Root {
        file: file.to_owned(),
        name: item.ident.to_string(),
        kind: text("kind").unwrap_or_else(|| item.ident.to_string()),
        group: text("group"),
        version: text("version"),
        is_stored: find("storage_version").is_some(),
        is_spoke: find("convert").is_some(),
    })
}

/// Whether it is `#[custom_resource]` or `#[cr]`.
pub(super) fn holds_markers(attribute: &Attribute) -> bool {
    let name = attribute.path().segments.last();
    name.is_some_and(|name| name.ident == "custom_resource" || name.ident == "cr")
}

/// The markers in an attribute.
pub(super) fn markers(attribute: &Attribute) -> Vec<Marker> {
    let list = attribute.meta.require_list().ok();
    let Some(list) = list.filter(|_| holds_markers(attribute)) else {
        return Vec::new();
    };
    let tokens = Vec::from_iter(list.tokens.clone());
    let is_comma = |token: &TokenTree| matches!(token, TokenTree::Punct(it) if it.as_char() == ',');
    tokens.split_inclusive(is_comma).map(marker).collect()
}

/// There is at least one token.
fn marker(tokens: &[TokenTree]) -> Marker {
    let literal = tokens
        .get(2)
        .and_then(|it| syn::parse2::<syn::LitStr>(it.clone().into()).ok());
    let first = &tokens[0];
    let last = &tokens[tokens.len() - 1];
    Marker {
        key: first.to_string(),
        text: literal.map(|literal| literal.value()),
        range: first.span().byte_range().start..last.span().byte_range().end,
    }
}

/// The versions of the chosen kind. There is at least one.
pub(super) fn versions<'a>(roots: &'a [Root], choice: &Choice) -> Result<Vec<&'a Root>, Error> {
    let is_chosen = |root: &&Root| {
        let has_kind = choice.kind.as_ref().is_none_or(|kind| *kind == root.kind);
        has_kind && (choice.group.is_none() || choice.group == root.group)
    };
    let chosen = Vec::from_iter(roots.iter().filter(is_chosen));
    let mut kinds = Vec::from_iter(roots.iter().map(|root| root.kind.as_str()));
    kinds.sort_unstable();
    kinds.dedup();
    let kinds = kinds.join(", ");

    let Some(first) = chosen.first() else {
        return Err(Error(format!("{API} has no such kind, only: {kinds}")));
    };
    if chosen
        .iter()
        .any(|root| root.kind != first.kind || root.group != first.group)
    {
        return Err(Error(format!(
            "choose a kind with `--kind`, and `--group` if need be: {kinds}"
        )));
    }
    Ok(chosen)
}

impl Root {
    /// Its module's path in the API crate.
    pub fn module(&self) -> Vec<String> {
        let inside = self
            .file
            .strip_prefix(API)
            .unwrap_or(&self.file)
            .with_extension("");
        let mut names = Vec::from_iter(inside.iter().map(|name| name.display().to_string()));
        names.pop_if(|last| last == "mod" || last == "lib");
        names
    }
}
