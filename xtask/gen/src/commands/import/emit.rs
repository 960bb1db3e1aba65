//! Writes the modules and their items.

use std::collections::BTreeSet;

use crdsmith_rules::markers::Key;

use super::attribute::{Meta, attribute, cr_lines};
use super::literal::{INDENT, WIDTH};
use super::model::{Argument, Body, Group, Id, Item, Marker, Shape, Slot};
use super::variants::{self, Variants};
use super::words::{Scope, camel, snake};
use super::{doc, externs, names};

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
pub fn library(groups: &[Group]) -> String {
    let list: Vec<_> = groups
        .iter()
        .map(|group| format!("`{}`", group.name))
        .collect();
    let mut out = format!("//! The API types of {}.\n", list.join(", "));
    // rustc's default of 128 is used up by about 25 structs in lists, one inside the other.
    let depth = groups
        .iter()
        .flat_map(|group| &group.items)
        .flat_map(|item| &item.uses)
        .map(|used| used.trail.len())
        .max();
    if let Some(depth @ 20..) = depth {
        out += &format!(
            "\n#![recursion_limit = \"{}\"]\n",
            (depth * 12).next_power_of_two()
        );
    }
    if let [group] = groups {
        return out + "\n" + &Emitter::new(group).modules(0);
    }
    let mut scope = Scope::new(CRATES);
    let first_label =
        |group: &'_ Group| group.name.split('.').next().unwrap_or_default().to_owned();
    for group in groups {
        let is_distinct = groups
            .iter()
            .filter(|other| first_label(other) == first_label(group))
            .count()
            == 1;
        let name = scope.take(&snake(
            &if is_distinct {
                first_label(group)
            } else {
                group.name.clone()
            },
            "group",
        ));
        out += &format!(
            "\n/// The group `{}`.\npub mod {name} {{\n{}}}\n",
            group.name,
            Emitter::new(group).modules(INDENT)
        );
    }
    out
}

struct Emitter<'a> {
    group: &'a Group,
    modules: Vec<String>,
    names: Vec<String>,
    variants: Vec<Variants>,
    docs: Vec<&'a str>,
    /// The version whose module is being written, and the paths that it must import.
    version: usize,
    imports: BTreeSet<String>,
}

impl<'a> Emitter<'a> {
    fn new(group: &'a Group) -> Self {
        let mut scope = Scope::new(CRATES);
        let variants = |item: &Item| match &item.definition.body {
            Body::Enum(values) => variants::name(values),
            Body::Struct { .. } => Variants::default(),
        };
        Self {
            group,
            modules: group
                .versions
                .iter()
                .map(|version| scope.take(&snake(version, "version")))
                .collect(),
            names: names::assign(group),
            variants: group.items.iter().map(variants).collect(),
            docs: group.items.iter().map(own_description).collect(),
            version: 0,
            imports: BTreeSet::new(),
        }
    }

    fn modules(&mut self, indent: usize) -> String {
        let mut order = vec![Vec::new(); self.modules.len()];
        let mut seen = vec![false; self.group.items.len()];
        for (id, _) in self
            .group
            .items
            .iter()
            .enumerate()
            .filter(|(_, item)| item.root.is_some())
        {
            self.visit(id, &mut seen, &mut order);
        }
        let mut modules = Vec::new();
        for (version, ids) in order.into_iter().enumerate() {
            self.version = version;
            self.imports = BTreeSet::from(["crdsmith::custom_resource".to_owned()]);
            let items: Vec<_> = ids
                .into_iter()
                .map(|id| self.item(id, indent + INDENT))
                .collect();
            let (pad, name) = (" ".repeat(indent), &self.modules[version]);
            let title = format!(
                "{pad}/// `{}/{}`\n",
                self.group.name, self.group.versions[version]
            );
            let imports = self.imports(indent + INDENT);
            modules.push(format!(
                "{title}{pad}pub mod {name} {{\n{imports}{}{pad}}}\n",
                items.join("\n")
            ));
        }
        modules.join("\n")
    }

    /// Lists each item for its module, before those that it holds.
    fn visit(&self, id: Id, seen: &mut [bool], order: &mut [Vec<Id>]) {
        if std::mem::replace(&mut seen[id], true) {
            return;
        }
        let item = &self.group.items[id];
        order[item.home].push(id);
        for (_, slot) in item.definition.body.fields() {
            if let Shape::Item(inner) = slot.leaf() {
                self.visit(*inner, seen, order);
            }
        }
    }

    /// The standard library, other crates and sibling modules, each followed by a blank line.
    fn imports(&self, indent: usize) -> String {
        let mut sections = [const { String::new() }; 3];
        for path in &self.imports {
            let at = if path.starts_with("std::") {
                0
            } else {
                1 + usize::from(path.starts_with("super::"))
            };
            sections[at] += &format!("{:indent$}use {path};\n", "");
        }
        sections
            .into_iter()
            .filter(|lines| !lines.is_empty())
            .map(|lines| lines + "\n")
            .collect()
    }

    fn item(&mut self, id: Id, indent: usize) -> String {
        let (item, name) = (&self.group.items[id], self.names[id].clone());
        let mut markers = item.definition.markers.clone();
        let mut out = describe(self.docs[id], &mut markers, indent);
        let mut head = Meta::Word("custom_resource".to_owned());
        if let Some(root) = &item.root {
            let kind = &item.uses[0].trail[0];
            let mut own = vec![
                Marker::flag(Key::Root),
                Marker::json(Key::Group, self.group.name.as_str()),
                Marker::json(Key::Version, self.group.versions[item.home].as_str()),
            ];
            own.extend((*kind != name).then(|| Marker::json(Key::Kind, kind.as_str())));
            head = Meta::List("custom_resource", own.iter().map(Meta::from).collect());
            markers.splice(..0, root.iter().cloned());
        }
        out += &attribute(&head, indent);
        out += &cr_lines(&markers, indent);
        let (keyword, members) = match &item.definition.body {
            Body::Enum(values) => {
                out += &attribute(&Meta::Word("derive(Copy, Eq, Hash)".to_owned()), indent);
                out.extend(
                    self.variants[id]
                        .rename_all
                        .map(|case| serde("rename_all", case, indent)),
                );
                ("enum", self.enum_variants(id, values, indent + INDENT))
            }
            Body::Struct { fields, rest } => {
                if item.root.is_none()
                    && fields
                        .iter()
                        .all(|(_, slot)| slot.is_option && !slot.has(Key::Default))
                {
                    out += &attribute(&Meta::Word("derive(Default)".to_owned()), indent);
                }
                (
                    "struct",
                    self.fields(fields, *rest, item.root.is_some(), indent + INDENT),
                )
            }
        };
        let (pad, head) = (" ".repeat(indent), format!("pub {keyword} {name}"));
        let gap = if indent + head.len() + " {".len() > WIDTH {
            format!("\n{pad}")
        } else {
            " ".to_owned()
        };
        let members = if members.is_empty() {
            members
        } else {
            format!("\n{members}{pad}")
        };
        out + &format!("{pad}{head}{gap}{{{members}}}\n")
    }

    fn enum_variants(&self, id: Id, values: &[String], indent: usize) -> String {
        let variant = |((name, rename), value): (&(String, bool), &String)| {
            let rename = if *rename {
                serde("rename", value, indent)
            } else {
                String::new()
            };
            format!("{rename}{:indent$}{name},\n", "")
        };
        self.variants[id]
            .names
            .iter()
            .zip(values)
            .map(variant)
            .collect()
    }

    fn fields(
        &mut self,
        fields: &[(String, Slot)],
        rest: bool,
        is_root: bool,
        indent: usize,
    ) -> String {
        let wanted = |(wire, _): &(String, Slot)| {
            let name = snake(wire, "field");
            let is_exact = camel(&name) == *wire;
            (name, is_exact)
        };
        let mut scope = Scope::new(["api_version", "kind"].into_iter().filter(|_| is_root));
        let names = scope.take_all(&fields.iter().map(wanted).collect::<Vec<_>>());
        let mut out = String::new();
        for ((wire, slot), name) in fields.iter().zip(names) {
            let mut markers = self.markers(slot);
            let is_metadata = is_root && wire == "metadata";
            if !slot.description.is_empty() {
                out += &describe(&slot.description, &mut markers, indent);
            } else if !is_metadata && self.brings_description(slot) {
                markers.push(Marker::json(Key::Description, ""));
            }
            out += &cr_lines(&markers, indent);
            out.extend((camel(&name) != *wire).then(|| serde("rename", wire, indent)));
            let rust_type = self.rust_type(slot);
            if is_complex(&rust_type) {
                out += &attribute(
                    &Meta::Word("allow(clippy::type_complexity)".to_owned()),
                    indent,
                );
            }
            out += &field(&name, &rust_type, indent);
        }
        if rest {
            let map = format!(
                "{}<String, {}>",
                self.import(externs::MAP),
                self.import(externs::VALUE)
            );
            out += &format!(
                "{:indent$}/// The fields that the schema doesn't name.\n",
                ""
            );
            out += &attribute(&Meta::Word("serde(flatten)".to_owned()), indent);
            out += &field(&scope.take("rest"), &map, indent);
        }
        out
    }

    /// Whether the slot's type gives it a description.
    fn brings_description(&self, slot: &Slot) -> bool {
        match slot.shape {
            Shape::Item(id) => !self.docs[id].is_empty(),
            Shape::Extern(path) => externs::has_description(path),
            _ => false,
        }
    }

    /// The slot's markers and those of its items or values, without its own description.
    fn markers(&mut self, slot: &Slot) -> Vec<Marker> {
        let mut markers = slot.markers.clone();
        match &slot.shape {
            Shape::Item(id) => {
                if let Body::Enum(values) = &self.group.items[*id].definition.body
                    && let Some(default) =
                        markers.iter_mut().find(|marker| marker.key == Key::Default)
                    && let Some(at) = values
                        .iter()
                        .position(|value| default.value == Argument::Json(value.as_str().into()))
                {
                    default.value = Argument::Path(format!(
                        "{}::{}",
                        self.path(*id),
                        self.variants[*id].names[at].0
                    ));
                }
            }
            Shape::List(inner) | Shape::Map(inner) => {
                let mut parts = self.markers(inner);
                let is_given = match inner.shape {
                    Shape::Item(id) => self.docs[id] == inner.description,
                    _ => inner.description.is_empty() && !self.brings_description(inner),
                };
                parts.extend(
                    (!is_given).then(|| Marker::json(Key::Description, inner.description.as_str())),
                );
                let key = if matches!(slot.shape, Shape::List(_)) {
                    Key::Items
                } else {
                    Key::Values
                };
                markers.extend((!parts.is_empty()).then(|| Marker::group(key, parts)));
            }
            Shape::Extern(_) => {}
        }
        markers
    }

    fn rust_type(&mut self, slot: &Slot) -> String {
        let inner = match &slot.shape {
            Shape::Extern(path) => self.import(path).to_owned(),
            Shape::Item(id) => self.path(*id),
            Shape::List(item) => format!("Vec<{}>", self.rust_type(item)),
            Shape::Map(value) => format!(
                "{}<String, {}>",
                self.import(externs::MAP),
                self.rust_type(value)
            ),
        };
        if slot.is_option {
            format!("Option<{inner}>")
        } else {
            inner
        }
    }

    fn import(&mut self, path: &'static str) -> &'static str {
        let Some((_, name)) = path.rsplit_once("::") else {
            return path;
        };
        self.imports.insert(path.to_owned());
        name
    }

    fn path(&mut self, id: Id) -> String {
        let home = self.group.items[id].home;
        if home == self.version {
            return self.names[id].clone();
        }
        self.imports
            .insert(format!("super::{}", self.modules[home]));
        format!("{}::{}", self.modules[home], self.names[id])
    }
}

/// The description that goes on the item itself. A use that has none would have to undo it, so then there is none.
fn own_description(item: &Item) -> &str {
    let bare = item.uses.iter().find(|used| used.is_bare);
    bare.filter(|_| item.uses.iter().all(|used| !used.description.is_empty()))
        .map_or("", |used| &used.description)
}

/// `description` as a doc comment, or else as one of `markers`.
fn describe(description: &str, markers: &mut Vec<Marker>, indent: usize) -> String {
    if doc::fits(description) {
        let line = |line: &str| {
            format!(
                "{:indent$}///{}{line}\n",
                "",
                if line.is_empty() { "" } else { " " }
            )
        };
        return description.lines().map(line).collect();
    }
    markers.insert(0, Marker::json(Key::Description, description));
    String::new()
}

fn serde(key: &str, value: &str, indent: usize) -> String {
    attribute(
        &Meta::List("serde", vec![Meta::Assign(key.to_owned(), value.into())]),
        indent,
    )
}

/// By clippy's measure, in which each name counts for how deeply it is nested.
fn is_complex(rust_type: &str) -> bool {
    let depths = (1..).zip(rust_type.split('<'));
    depths
        .map(|(depth, names)| depth * names.split(',').count())
        .sum::<usize>()
        > 25
}

fn field(name: &str, rust_type: &str, indent: usize) -> String {
    let (head, inner) = (format!("{:indent$}pub {name}:", ""), indent + INDENT);
    if head.len() + 1 + rust_type.len() >= WIDTH && inner + rust_type.len() < WIDTH {
        return format!("{head}\n{:inner$}{rust_type},\n", "");
    }
    format!("{head} {},\n", wrapped(rust_type, indent, head.len() + 1))
}

/// `rust_type` from the column `start` of a line at `indent`, with a line for each argument if it doesn't fit.
fn wrapped(rust_type: &str, indent: usize, start: usize) -> String {
    let generic = rust_type
        .strip_suffix('>')
        .and_then(|rest| rest.split_once('<'));
    let Some((name, arguments)) = generic.filter(|_| start + rust_type.len() >= WIDTH) else {
        return rust_type.to_owned();
    };
    let inner = indent + INDENT;
    let (key, last) = match arguments.strip_prefix("String, ") {
        Some(value) => (format!("{:inner$}String,\n", ""), value),
        None => (String::new(), arguments),
    };
    format!(
        "{name}<\n{key}{:inner$}{},\n{:indent$}>",
        "",
        wrapped(last, inner, inner),
        ""
    )
}
