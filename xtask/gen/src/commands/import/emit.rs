//! Writes the library and its modules.
//!
//! Each version of a group is a module, and with several groups each of those is a module too.
//! Inside a version, each root comes before the items that it holds, as a reader meets them.

use std::collections::BTreeSet;

use super::formatless::Newtype;
use super::items::{ItemWriter, Naming};
use super::model::{Group, Id, Shape};
use super::words::{Scope, snake};
use crate::io::rust::literal::INDENT;

/// A module with one of these names would hide a crate from its siblings.
const CRATES: [&str; 7] = [
    "std",
    "core",
    "crdsmith",
    "k8s_openapi",
    "serde_json",
    "lib",
    "main",
];

/// The whole `lib.rs`.
pub fn library(groups: &[Group], newtypes: &[Newtype]) -> String {
    let quoted = groups.iter().map(|group| format!("`{}`", group.name));
    let quoted: Vec<_> = quoted.collect();
    let mut out = format!("//! The API types of {}.\n", quoted.join(", "));
    if let Some(limit) = recursion_limit(groups) {
        out += &format!("\n#![recursion_limit = \"{limit}\"]\n");
    }
    for newtype in newtypes {
        out += "\n";
        out += &newtype.source();
    }
    if let [group] = groups {
        return out + "\n" + &version_modules(group, 0);
    }
    let mut scope = Scope::new(CRATES);
    for group in groups {
        let module = scope.take(&snake(short_name(group, groups), "group"));
        let versions = version_modules(group, INDENT);
        out += &format!("\n/// The group `{}`.\n", group.name);
        out += &format!("pub mod {module} {{\n{versions}}}\n");
    }
    out
}

/// rustc's default of 128 is used up by about 25 structs in lists, one inside the other.
fn recursion_limit(groups: &[Group]) -> Option<usize> {
    let items = groups.iter().flat_map(|group| &group.items);
    let uses = items.flat_map(|item| &item.uses);
    let depth = uses.map(|used| used.trail.len()).max()?;
    (depth >= 20).then(|| (depth * 12).next_power_of_two())
}

/// The first label of the group's name, unless another of `groups` starts with it too.
fn short_name<'a>(group: &'a Group, groups: &[Group]) -> &'a str {
    let label = first_label(group);
    let namesakes = groups.iter().filter(|other| first_label(other) == label);
    if namesakes.count() == 1 {
        label
    } else {
        &group.name
    }
}

fn first_label(group: &Group) -> &str {
    group.name.split('.').next().unwrap_or_default()
}

fn version_modules(group: &Group, indent: usize) -> String {
    let mut scope = Scope::new(CRATES);
    let module_name = |version: &String| scope.take(&snake(version, "version"));
    let naming = Naming::new(group, group.versions.iter().map(module_name).collect());
    let order = reading_order(group);
    let pad = " ".repeat(indent);

    let mut modules = Vec::new();
    for (version, version_name) in group.versions.iter().enumerate() {
        let mut writer = ItemWriter::new(group, &naming, version);
        let ids = order.iter().filter(|id| group.items[**id].home == version);
        let items: Vec<_> = ids.map(|id| writer.item(*id, indent + INDENT)).collect();

        let mut module = format!("{pad}/// `{}/{version_name}`\n", group.name);
        module += &format!("{pad}pub mod {} {{\n", naming.modules[version]);
        module += &use_lines(&writer.imports, indent + INDENT);
        module += &items.join("\n");
        module += &format!("{pad}}}\n");
        modules.push(module);
    }
    modules.join("\n")
}

/// Every item, each before those that it is the first to hold.
fn reading_order(group: &Group) -> Vec<Id> {
    let mut order = Vec::new();
    let mut is_listed = vec![false; group.items.len()];
    let ids = (0..group.items.len()).rev();
    let mut stack: Vec<_> = ids.filter(|id| group.items[*id].root.is_some()).collect();
    while let Some(id) = stack.pop() {
        if is_listed[id] {
            continue;
        }
        is_listed[id] = true;
        order.push(id);
        for field in group.items[id].definition.body.fields().iter().rev() {
            if let Shape::Item(inner) = field.slot.leaf() {
                stack.push(*inner);
            }
        }
    }
    order
}

/// The standard library, other crates and sibling modules, each followed by a blank line.
fn use_lines(paths: &BTreeSet<String>, indent: usize) -> String {
    let mut standard = String::new();
    let mut crates = String::new();
    let mut siblings = String::new();
    for path in paths {
        let section = match path.split("::").next() {
            Some("std") => &mut standard,
            Some("super") => &mut siblings,
            _ => &mut crates,
        };
        *section += &format!("{:indent$}use {path};\n", "");
    }
    let sections = [standard, crates, siblings].into_iter();
    let sections = sections.filter(|lines| !lines.is_empty());
    sections.map(|lines| lines + "\n").collect()
}
