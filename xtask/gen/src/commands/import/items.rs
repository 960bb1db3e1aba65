//! Writes the structs and enums of one module.
//!
//! Descriptions are settled here, since they depend on all of an item's uses: a field inherits the
//! description of its type, and has to state its own, or its lack of one, wherever that differs.

use std::collections::BTreeSet;

use crdsmith_rules::markers::Key;

use super::model::{Body, Field, Group, Id, Item, Shape, Slot};
use super::variants::{self, Variants};
use super::words::{Scope, Wish, camel, snake};
use super::{doc, externs, layout, names};
use crate::io::rust::attribute::{self, Meta, cr_lines};
use crate::io::rust::literal::INDENT;
use crate::io::rust::marker::{Argument, Marker};

/// What all the modules of a group agree on.
pub struct Naming<'a> {
    /// The name of each version's module.
    pub modules: Vec<String>,
    /// The name of each item.
    types: Vec<String>,
    /// The variants of each item. A struct has none.
    variants: Vec<Variants>,
    /// The description on each item itself.
    descriptions: Vec<&'a str>,
}

impl<'a> Naming<'a> {
    /// Names the items of `group`, whose versions are in these `modules`.
    pub fn new(group: &'a Group, modules: Vec<String>) -> Self {
        let variants_of = |item: &Item| match &item.definition.body {
            Body::Enum(values) => variants::name(values),
            Body::Struct { .. } => Variants::default(),
        };
        Self {
            modules,
            types: names::assign(group),
            variants: group.items.iter().map(variants_of).collect(),
            descriptions: group.items.iter().map(type_description).collect(),
        }
    }
}

/// Writes items into the module of one version.
pub struct ItemWriter<'a> {
    group: &'a Group,
    naming: &'a Naming<'a>,
    version: usize,
    /// The paths that the items so far need the module to import.
    pub imports: BTreeSet<String>,
}

impl<'a> ItemWriter<'a> {
    /// A writer for the version at this index in `group`.
    pub fn new(group: &'a Group, naming: &'a Naming<'a>, version: usize) -> Self {
        Self {
            group,
            naming,
            version,
            imports: BTreeSet::from(["crdsmith::custom_resource".to_owned()]),
        }
    }

    /// One item, with its doc comment and its attributes.
    pub fn item(&mut self, id: Id, indent: usize) -> String {
        let item = &self.group.items[id];
        let name = &self.naming.types[id];
        let mut markers = item.definition.markers.clone();
        let mut out = describe(self.naming.descriptions[id], &mut markers, indent);
        match &item.root {
            Some(root_markers) => {
                out += &attribute::attribute(&self.root_head(item, name), indent);
                markers.splice(..0, root_markers.iter().cloned());
            }
            None => out += &attribute::plain("custom_resource", indent),
        }
        out += &cr_lines(&markers, indent);

        match &item.definition.body {
            Body::Enum(_) => out + &enumeration(name, &self.naming.variants[id], indent),
            Body::Struct {
                fields,
                keeps_others,
            } => {
                let is_root = item.root.is_some();
                if !is_root && fields.iter().all(is_none_by_default) {
                    out += &attribute::plain("derive(Default)", indent);
                }
                let members = self.fields(fields, *keeps_others, is_root, indent + INDENT);
                out + &layout::braced(&format!("pub struct {name}"), &members, indent)
            }
        }
    }

    /// `custom_resource(root, ..)`, for a root that has this `name` in Rust.
    fn root_head(&self, root: &Item, name: &str) -> Meta {
        let mut markers = vec![
            Marker::flag(Key::Root),
            Marker::json(Key::Group, self.group.name.as_str()),
            Marker::json(Key::Version, self.group.versions[root.home].as_str()),
        ];
        let kind = root.uses[0].trail[0].as_str();
        if kind != name {
            markers.push(Marker::json(Key::Kind, kind));
        }
        Meta::List("custom_resource", markers.iter().map(Meta::from).collect())
    }

    fn fields(
        &mut self,
        fields: &[Field],
        keeps_others: bool,
        is_root: bool,
        indent: usize,
    ) -> String {
        let mut scope = if is_root {
            Scope::new(["api_version", "kind"])
        } else {
            Scope::default()
        };
        let wishes: Vec<_> = fields.iter().map(wish).collect();
        let mut out = String::new();
        for (field, name) in fields.iter().zip(scope.take_all(&wishes)) {
            out += &self.field(field, &name, is_root, indent);
        }
        if keeps_others {
            let value_type = self.import(externs::VALUE);
            let map_type = self.map_type(value_type);
            out += &layout::doc_comment("The fields that the schema doesn't name.", indent);
            out += &attribute::plain("serde(flatten)", indent);
            out += &layout::field(&scope.take("rest"), &map_type, indent);
        }
        out
    }

    fn field(&mut self, field: &Field, name: &str, is_in_root: bool, indent: usize) -> String {
        let slot = &field.slot;
        let mut markers = self.markers(slot);
        let mut out = describe(&slot.description, &mut markers, indent);
        let is_metadata = is_in_root && field.wire_name == "metadata";
        if slot.description.is_empty() && !is_metadata && self.inherits_description(slot) {
            markers.push(Marker::json(Key::Description, ""));
        }
        out += &cr_lines(&markers, indent);
        if camel(name) != field.wire_name {
            out += &attribute::serde("rename", &field.wire_name, indent);
        }
        let rust_type = self.rust_type(slot);
        if is_complex(&rust_type) {
            out += &attribute::plain("allow(clippy::type_complexity)", indent);
        }
        out + &layout::field(name, &rust_type, indent)
    }

    /// Whether the slot's type gives it a description.
    fn inherits_description(&self, slot: &Slot) -> bool {
        match slot.shape {
            Shape::Item(id) => !self.naming.descriptions[id].is_empty(),
            Shape::Extern(path) => externs::has_description(path),
            Shape::List(_) | Shape::Map(_) => false,
        }
    }

    /// The slot's markers and those of its items or values, without its own description.
    fn markers(&mut self, slot: &Slot) -> Vec<Marker> {
        let mut markers = slot.markers.clone();
        match &slot.shape {
            Shape::Item(id) => {
                if let Some(default) = markers.iter_mut().find(|marker| marker.key == Key::Default)
                    && let Some(variant) = self.variant_path(*id, &default.value)
                {
                    default.value = Argument::Path(variant);
                }
            }
            Shape::List(items) => markers.extend(self.element_marker(Key::Items, items)),
            Shape::Map(values) => markers.extend(self.element_marker(Key::Values, values)),
            Shape::Extern(_) => {}
        }
        markers
    }

    /// The variant that has this value, if the item is an enum that has one.
    fn variant_path(&mut self, id: Id, value: &Argument) -> Option<String> {
        let Body::Enum(values) = &self.group.items[id].definition.body else {
            return None;
        };
        let Argument::Json(value) = value else {
            return None;
        };
        let index = values.iter().position(|other| value == other)?;
        let variant = &self.naming.variants[id].list[index].name;
        Some(format!("{}::{variant}", self.item_path(id)))
    }

    /// `items(..)` or `values(..)`, if there is anything to say of them.
    fn element_marker(&mut self, key: Key, element: &Slot) -> Option<Marker> {
        let mut parts = self.markers(element);
        let type_says_it = match element.shape {
            Shape::Item(id) => self.naming.descriptions[id] == element.description,
            _ => element.description.is_empty() && !self.inherits_description(element),
        };
        if !type_says_it {
            parts.push(Marker::json(Key::Description, &*element.description));
        }
        (!parts.is_empty()).then(|| Marker::group(key, parts))
    }

    fn rust_type(&mut self, slot: &Slot) -> String {
        let inner = match &slot.shape {
            Shape::Extern(path) => self.import(path).to_owned(),
            Shape::Item(id) => self.item_path(*id),
            Shape::List(items) => format!("Vec<{}>", self.rust_type(items)),
            Shape::Map(values) => {
                let value_type = self.rust_type(values);
                self.map_type(&value_type)
            }
        };
        if slot.is_option {
            format!("Option<{inner}>")
        } else {
            inner
        }
    }

    fn map_type(&mut self, value_type: &str) -> String {
        format!("{}<String, {value_type}>", self.import(externs::MAP))
    }

    /// Imports a type from elsewhere, and gives its name.
    fn import(&mut self, path: &'static str) -> &'static str {
        let Some((_, name)) = path.rsplit_once("::") else {
            return path;
        };
        self.imports.insert(path.to_owned());
        name
    }

    /// How this module names an item. It imports the item's home, if that is another module.
    fn item_path(&mut self, id: Id) -> String {
        let name = &self.naming.types[id];
        let home = self.group.items[id].home;
        if home == self.version {
            return name.clone();
        }
        let module = &self.naming.modules[home];
        self.imports.insert(format!("super::{module}"));
        format!("{module}::{name}")
    }
}

/// An enum, from its derives on.
fn enumeration(name: &str, variants: &Variants, indent: usize) -> String {
    let mut out = attribute::plain("derive(Copy, Eq, Hash)", indent);
    if let Some(rule) = variants.rename_all {
        out += &attribute::serde("rename_all", rule, indent);
    }
    let inner = indent + INDENT;
    let mut members = String::new();
    for variant in &variants.list {
        if let Some(value) = &variant.rename {
            members += &attribute::serde("rename", value, inner);
        }
        members += &format!("{:inner$}{},\n", "", variant.name);
    }
    out + &layout::braced(&format!("pub enum {name}"), &members, indent)
}

fn wish(field: &Field) -> Wish {
    let name = snake(&field.wire_name, "field");
    Wish {
        is_exact: camel(&name) == field.wire_name,
        name,
    }
}

/// Whether a derived `Default` gives the field what the server would.
fn is_none_by_default(field: &Field) -> bool {
    field.slot.is_option && field.slot.default().is_none()
}

/// The description that goes on the item itself: that of its first bare use. A use that has none
/// would have to undo it, so then there is none.
fn type_description(item: &Item) -> &str {
    if item.uses.iter().any(|used| used.description.is_empty()) {
        return "";
    }
    let bare = item.uses.iter().find(|used| used.is_bare);
    bare.map_or("", |used| &used.description)
}

/// `description` as a doc comment, or else as the first of `markers`.
fn describe(description: &str, markers: &mut Vec<Marker>, indent: usize) -> String {
    if doc::fits(description) {
        return layout::doc_comment(description, indent);
    }
    markers.insert(0, Marker::json(Key::Description, description));
    String::new()
}

/// By clippy's measure, in which each name counts for how deeply it is nested.
fn is_complex(rust_type: &str) -> bool {
    let levels = (1..).zip(rust_type.split('<'));
    let scores = levels.map(|(depth, names)| depth * names.split(',').count());
    scores.sum::<usize>() > 25
}
