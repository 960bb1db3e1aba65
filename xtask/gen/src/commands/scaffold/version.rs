//! `add version`: a copy of the hub's file, as a spoke.
//!
//! The hub and the storage version stay as they are. So no stored object changes, the reconciler
//! needs no edit, and the release can be rolled back.

use std::path::{Path, PathBuf};

use syn::spanned::Spanned;
use syn::{Attribute, GenericParam, Generics, Ident, Item, ItemMod, Visibility};

use super::args::VersionArgs;
use super::names::check_version;
use super::project::API;
use super::roots::{self, Root, holds_markers, markers};
use super::template::template;
use crate::error::Error;
use crate::io::blanks::fill;
use crate::io::draft::Draft;
use crate::io::rust::source::Source;

/// What a root says of its own version alone.
const NOT_COPIED: [&str; 3] = ["storage_version", "deprecated_version", "unserved_version"];

pub(super) fn add(draft: &mut Draft, args: &VersionArgs, roots: &[Root]) -> Result<(), Error> {
    let version = &args.version;
    check_version(version)?;
    let versions = roots::versions(roots, &args.of)?;
    let has_it = |root: &&&Root| root.version.as_ref() == Some(version);
    if let Some(Root { kind, file, .. }) = versions.iter().find(has_it) {
        let file = file.display();
        return Err(Error(format!("{file} has `{kind}` in {version} already")));
    }
    let unmarked = versions.iter().find(|root| !root.is_spoke);
    let hub = unmarked.unwrap_or(&versions[0]);
    let hub_module = own_module(hub, roots)?;

    let mut copy = draft.parse(&hub.file)?;
    make_spoke(&mut copy, version, &hub_module);
    let types = copy.edited().replace("\r\n", "\n").replace('\u{feff}', "");
    let blanks = [
        ("KIND", hub.kind.as_str()),
        ("ROOT", &hub.name),
        ("VERSION", version),
        ("HUB", &hub_module),
        ("TYPES", &types),
    ];
    let path = hub.file.with_file_name(format!("{version}.rs"));
    draft.create(&path, fill(template!("version.rs"), &blanks))?;
    draft.edit(parent_file(draft, &path), |parent| {
        parent.declare_module("pub ", version)
    })?;

    draft.edit(&hub.file, |source| {
        share_modules(source);
        // A lone version is stored without saying so.
        if !versions.iter().any(|root| root.is_stored) {
            mark_as_stored(source, &hub.name);
        }
        Ok(())
    })
}

/// The name of the hub's module, which must be a file with no other root.
fn own_module(hub: &Root, roots: &[Root]) -> Result<String, Error> {
    let stem = hub.file.file_stem().unwrap_or_default();
    let stem = stem.display().to_string();
    let is_alone = roots.iter().filter(|root| root.file == hub.file).count() == 1;
    if is_alone && hub.module().last() == Some(&stem) {
        return Ok(stem);
    }
    Err(Error(format!(
        "{} can't be copied as one version of `{}`\n\
         help: move that version's types to a file of their own, such as `v1.rs`",
        hub.file.display(),
        hub.kind
    )))
}

/// The file that declares the modules beside `path`.
fn parent_file(draft: &Draft, path: &Path) -> PathBuf {
    let folder = path.parent().unwrap_or(path);
    if folder == Path::new(API) {
        folder.join("lib.rs")
    } else if draft.is_taken(folder.join("mod.rs")) {
        folder.join("mod.rs")
    } else {
        folder.with_extension("rs")
    }
}

/// A struct or an enum with `#[custom_resource]`.
struct Marked<'a> {
    name: &'a Ident,
    generics: &'a Generics,
    /// Those with markers.
    attributes: Vec<&'a Attribute>,
    /// Where the last of those ends.
    end: usize,
}

fn marked(item: &Item) -> Option<Marked<'_>> {
    let (name, generics, attributes) = match item {
        Item::Struct(item) => (&item.ident, &item.generics, &item.attrs),
        Item::Enum(item) => (&item.ident, &item.generics, &item.attrs),
        _ => return None,
    };
    let attributes = Vec::from_iter(attributes.iter().filter(|it| holds_markers(it)));
    Some(Marked {
        end: attributes.last()?.span().byte_range().end,
        name,
        generics,
        attributes,
    })
}

fn make_spoke(source: &mut Source, version: &str, hub_module: &str) {
    let syntax = source.syntax.clone();
    for description in syntax.attrs.iter().filter(|it| it.path().is_ident("doc")) {
        source.replace(description.span().byte_range(), "");
    }
    for item in &syntax.items {
        if is_tests(item) {
            source.replace(item.span().byte_range(), "");
        } else if let Some(module) = in_own_file(item) {
            // Its file is beside the hub's, so both versions use that.
            let shared = format!("use super::{hub_module}::{};", module.ident);
            source.replace(item.span().byte_range(), &shared);
        } else if let Some(marked) = marked(item) {
            for attribute in &marked.attributes {
                restate_version(source, attribute, version);
            }
            let hub = format!(
                "super::{hub_module}::{}{}",
                marked.name,
                arguments(marked.generics)
            );
            source.insert(marked.end, &format!("\n#[cr(convert(hub = {hub}))]"));
        }
    }
}

fn in_own_file(item: &Item) -> Option<&ItemMod> {
    match item {
        Item::Mod(module) if module.content.is_none() && !is_tests(item) => Some(module),
        _ => None,
    }
}

/// Lets the new version see the hub's own modules.
fn share_modules(source: &mut Source) {
    let modules = source.syntax.items.iter().filter_map(in_own_file);
    let private = modules.filter(|module| matches!(module.vis, Visibility::Inherited));
    let places = Vec::from_iter(private.map(|module| module.mod_token.span.byte_range().start));
    for place in places {
        source.insert(place, "pub(super) ");
    }
}

fn is_tests(item: &Item) -> bool {
    let is_for_tests = |attribute: &Attribute| {
        let condition = attribute.parse_args::<Ident>();
        attribute.path().is_ident("cfg") && condition.is_ok_and(|name| name == "test")
    };
    matches!(item, Item::Mod(module) if module.attrs.iter().any(is_for_tests))
}

fn restate_version(source: &mut Source, attribute: &Attribute, version: &str) {
    let markers = markers(attribute);
    let is_dropped = |key: &str| NOT_COPIED.contains(&key);
    if !markers.is_empty() && markers.iter().all(|marker| is_dropped(&marker.key)) {
        source.remove_line(attribute.span().byte_range());
        return;
    }
    for marker in markers {
        if marker.key == "version" {
            source.replace(marker.range, &format!("version = \"{version}\","));
        } else if is_dropped(&marker.key) {
            source.replace(marker.range, "");
        }
    }
}

/// As in `<T, N>`, or nothing.
fn arguments(generics: &Generics) -> String {
    let names = generics.params.iter().map(|parameter| match parameter {
        GenericParam::Type(parameter) => parameter.ident.to_string(),
        GenericParam::Const(parameter) => parameter.ident.to_string(),
        GenericParam::Lifetime(parameter) => parameter.lifetime.to_string(),
    });
    let names = Vec::from_iter(names).join(", ");
    if names.is_empty() {
        names
    } else {
        format!("<{names}>")
    }
}

fn mark_as_stored(source: &mut Source, root: &str) {
    let mut types = source.syntax.items.iter().filter_map(marked);
    if let Some(end) = types.find(|it| it.name == root).map(|root| root.end) {
        source.insert(end, "\n#[cr(storage_version)]");
    }
}
