//! The table of one object's fields, and the anchors by which tables link to each other.
//!
//! A field that holds an object links to that object's table. An object whose fields have a table
//! already, in any version, links to that one. Any other becomes a [`Section`] for the page to
//! write.

use std::collections::{BTreeSet, HashMap};

use crdsmith_schema::openapi::implicit::is_implicit;
use crdsmith_schema::openapi::{Schema, SchemaExt, or_empty};

use super::constraints::constraints;
use super::markdown::{code, escape, link, table, yes_or_no};
use super::presence;
use super::prose::prose;
use crate::spelling::field_path;

/// What a page has to link to so far.
#[derive(Default)]
pub struct Anchors<'a> {
    /// How often each slug is taken.
    counts: HashMap<String, usize>,
    /// Each object that has a table, with its anchor. A schema has no hash, so they are grouped by
    /// the names of their fields.
    tables: HashMap<Vec<&'a str>, Vec<(&'a Schema, String)>>,
}

impl<'a> Anchors<'a> {
    /// A new anchor that resembles `name`.
    pub fn take(&mut self, name: &str) -> String {
        let words = name.split(|c: char| !c.is_ascii_alphanumeric());
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        let slug = words.join("-").to_ascii_lowercase();
        let count = self.counts.entry(slug.clone()).or_default();
        *count += 1;
        if *count == 1 {
            slug
        } else {
            format!("{slug}--{count}")
        }
    }

    /// The anchor of a table that has the same fields as `object`.
    fn of_table(&self, object: &'a Schema) -> Option<&str> {
        let candidates = self.tables.get(&field_names(object))?;
        let (_, anchor) = candidates.iter().find(|(other, _)| {
            other.required == object.required
                && other.properties == object.properties
                && presence::read(other).sentences == presence::read(object).sentences
        })?;
        Some(anchor)
    }

    fn add_table(&mut self, object: &'a Schema, anchor: String) {
        let candidates = self.tables.entry(field_names(object)).or_default();
        candidates.push((object, anchor));
    }
}

fn field_names(object: &Schema) -> Vec<&str> {
    object.fields().map(|(name, _)| name).collect()
}

/// An object that is linked to, and has yet to be written.
pub struct Section<'a> {
    /// The path of the first field that holds it.
    pub path: String,
    /// What the links to it name.
    pub anchor: String,
    /// Its schema.
    pub object: &'a Schema,
}

/// One field. Each part is Markdown.
struct Row {
    name: String,
    type_name: String,
    is_required: bool,
    paragraphs: Vec<String>,
    constraints: Vec<String>,
}

impl Row {
    /// One of the fields that every resource has.
    fn of_resource(name: &str, type_name: String, text: String) -> Self {
        Self {
            name: code(name),
            type_name,
            is_required: true,
            paragraphs: vec![text],
            constraints: Vec::new(),
        }
    }

    fn cells(self) -> [String; 5] {
        [
            self.name,
            self.type_name,
            yes_or_no(self.is_required),
            self.paragraphs.join("<br><br>"),
            self.constraints.join("<br>"),
        ]
    }
}

/// A table of fields in the making.
pub struct FieldTable<'t, 'a> {
    version: &'t str,
    anchors: &'t mut Anchors<'a>,
    rows: Vec<Row>,
    sections: Vec<Section<'a>>,
}

impl<'t, 'a> FieldTable<'t, 'a> {
    /// An empty table, for an object of this version.
    pub fn new(version: &'t str, anchors: &'t mut Anchors<'a>) -> Self {
        Self {
            version,
            anchors,
            rows: Vec::new(),
            sections: Vec::new(),
        }
    }

    /// Adds `apiVersion`, `kind` and `metadata`.
    pub fn add_resource_fields(&mut self, group: &str, kind: &str, root: &'a Schema) {
        let api_version = format!("{group}/{}", self.version);
        let metadata_type = self.type_name(".metadata", or_empty(root.field("metadata")));
        let metadata_text = "The object's name, labels and other standard metadata.";
        self.rows.extend([
            Row::of_resource("apiVersion", "string".into(), code(&api_version)),
            Row::of_resource("kind", "string".into(), code(kind)),
            Row::of_resource("metadata", metadata_type, metadata_text.into()),
        ]);
    }

    /// Adds the fields of the object at `path`, but for those that a root has as a resource.
    pub fn add_fields(&mut self, path: &str, object: &'a Schema) {
        let required: BTreeSet<_> = object.required().iter().map(String::as_str).collect();
        let sentences = presence::read(object).sentences;
        for (name, field) in object.fields() {
            if path.is_empty() && is_implicit(name) {
                continue;
            }
            let mut row = self.row(path, name, field, required.contains(name));
            let about_it = sentences
                .iter()
                .filter(|sentence| sentence.fields.contains(name));
            row.constraints
                .splice(..0, about_it.map(|sentence| sentence.text.clone()));
            self.rows.push(row);
        }
    }

    /// The table in Markdown, and the objects that it is the first to link to.
    pub fn finish(self) -> (String, Vec<Section<'a>>) {
        let header = ["Field", "Type", "Required", "Description", "Constraints"];
        let text = table(header, self.rows.into_iter().map(Row::cells));
        (text, self.sections)
    }

    /// One row tells of a field and of what is inside its lists and maps.
    fn row(&mut self, parent: &str, name: &str, field: &'a Schema, is_required: bool) -> Row {
        let title = field.title.as_deref().unwrap_or_default();
        let mut row = Row {
            name: code(name),
            type_name: String::new(),
            is_required,
            paragraphs: vec![prose(title), prose(field.description_text())],
            constraints: constraints(field),
        };
        let mut path = field_path(parent, name);
        let mut leaf = field;
        let mut lead_in = String::new();
        while let Some((container, element)) = element_of(leaf) {
            leaf = element;
            path += container.step;
            lead_in += container.lead_in;
            row.type_name += container.type_name;
            for constraint in constraints(element) {
                row.constraints.push(format!("{lead_in}{constraint}"));
            }
            let text = prose(element.description_text());
            if !text.is_empty() && !row.paragraphs.contains(&text) {
                row.paragraphs.push(format!("{lead_in}{text}"));
            }
        }
        row.type_name += &self.type_name(&path, leaf);
        row.paragraphs.retain(|text| !text.is_empty());
        row
    }

    /// The name of `schema`'s type, as a link to a table of its fields if it has any.
    fn type_name(&mut self, path: &str, schema: &'a Schema) -> String {
        if schema.fields().next().is_none() {
            return fieldless_type_name(path, schema);
        }
        if let Some(anchor) = self.anchors.of_table(schema) {
            return link("object", anchor);
        }
        let anchor = self.anchors.take(&format!("{}{path}", self.version));
        self.anchors.add_table(schema, anchor.clone());
        let name = link("object", &anchor);
        self.sections.push(Section {
            path: path.to_owned(),
            anchor,
            object: schema,
        });
        name
    }
}

fn fieldless_type_name(path: &str, schema: &Schema) -> String {
    if schema.is_int_or_string() {
        return "integer or string".into();
    }
    if path == ".metadata" {
        return "object".into();
    }
    match (schema.type_name(), schema.format_name()) {
        ("", _) => "any".into(),
        (name, "") => escape(name),
        (name, format) => escape(&format!("{name} ({format})")),
    }
}

/// The words for a list or a map.
struct Container {
    /// What a path adds to reach its elements.
    step: &'static str,
    /// What goes before the name of their type.
    type_name: &'static str,
    /// What goes before a sentence about them.
    lead_in: &'static str,
}

const LIST: Container = Container {
    step: "[*]",
    type_name: "list of ",
    lead_in: "Each item: ",
};

const MAP: Container = Container {
    step: ".*",
    type_name: "map of ",
    lead_in: "Each value: ",
};

/// The schema of a list's items or of a map's values.
fn element_of(schema: &Schema) -> Option<(Container, &Schema)> {
    match schema.items() {
        Some(items) => Some((LIST, items)),
        None => Some((MAP, schema.values()?)),
    }
}
