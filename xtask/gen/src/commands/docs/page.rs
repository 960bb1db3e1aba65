//! The reference page of one kind.

use std::collections::{BTreeSet, HashMap};

use serde_json::Value;

use super::constraints::constraints;
use super::markdown::{code, escape, prose, table};
use crate::io::view::{INT_OR_STRING, RESOURCE_FIELDS, View, field_path};

/// The page for a CRD's `spec`.
pub fn render(spec: &Value) -> String {
    let names = &spec["names"];
    let mut page = Page {
        text: format!("# {}\n\n", escape(names.text("kind"))),
        ..Page::default()
    };
    let codes = |key| names.texts(key).map(code).collect::<Vec<_>>().join(", ");
    let summary = [
        code(spec.text("group")),
        code(names.text("plural")),
        escape(spec.text("scope")),
        codes("shortNames"),
        codes("categories"),
    ];
    page.text += &table(
        ["Group", "Resource", "Scope", "Short names", "Categories"],
        [summary],
    );

    // Readers want the storage version first, and the dead ones last.
    let mut versions: Vec<_> = spec.list("versions").iter().collect();
    versions.sort_by_key(|version| {
        (
            !version.flag("served"),
            version.flag("deprecated"),
            !version.flag("storage"),
        )
    });
    let anchors: Vec<_> = versions
        .iter()
        .map(|version| page.anchor(version.text("name")))
        .collect();
    let rows = versions.iter().zip(&anchors).map(|(version, anchor)| {
        let subresources: Vec<_> = version
            .entries("subresources")
            .map(|(name, _)| code(name))
            .collect();
        let [served, storage, deprecated] =
            ["served", "storage", "deprecated"].map(|key| yes(version.flag(key)));
        [
            link(version.text("name"), anchor),
            served,
            storage,
            deprecated,
            subresources.join(", "),
        ]
    });
    page.text += &table(
        ["Version", "Served", "Storage", "Deprecated", "Subresources"],
        rows,
    );
    for (version, anchor) in versions.into_iter().zip(&anchors) {
        page.version(spec, version, anchor);
    }
    page.text.trim_end().to_owned() + "\n"
}

fn yes(flag: bool) -> String {
    if flag { "yes" } else { "no" }.to_owned()
}

fn link(text: &str, anchor: &str) -> String {
    format!("[{}](#{anchor})", escape(text))
}

#[derive(Default)]
struct Page<'a> {
    text: String,
    anchors: HashMap<String, usize>,
    /// The anchor of each table so far, by its `properties` and `required`. A repeated shape links to the first.
    tables: HashMap<(&'a Value, &'a Value), String>,
}

/// An object that is linked to, and has yet to be written.
struct Section<'a> {
    path: String,
    anchor: String,
    schema: &'a Value,
}

impl<'a> Page<'a> {
    /// A new anchor that resembles `name`.
    fn anchor(&mut self, name: &str) -> String {
        let words = name
            .split(|c: char| !c.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty());
        let slug = words.collect::<Vec<_>>().join("-").to_ascii_lowercase();
        let count = self.anchors.entry(slug.clone()).or_default();
        *count += 1;
        if *count == 1 {
            slug
        } else {
            format!("{slug}--{count}")
        }
    }

    fn heading(&mut self, level: &str, anchor: &str, title: &str) {
        self.text += &format!("<a id=\"{anchor}\"></a>\n\n{level} {title}\n\n");
    }

    fn paragraph(&mut self, markdown: &str) {
        if !markdown.is_empty() {
            self.text += markdown;
            self.text += "\n\n";
        }
    }

    fn version(&mut self, spec: &Value, version: &'a Value, anchor: &str) {
        let (name, schema) = (version.text("name"), version.root_schema());
        self.heading("##", anchor, &escape(name));
        if version.flag("deprecated") {
            self.paragraph(
                format!(
                    "**Deprecated.** {}",
                    prose(version.text("deprecationWarning"))
                )
                .trim_end(),
            );
        }
        self.paragraph(&prose(schema.text("description")));
        self.paragraph(&constraints(schema).join("<br>"));

        let metadata = &schema["properties"]["metadata"];
        let mut sections = Vec::new();
        let fixed = |field: &str, kind: String, text: String| {
            [code(field), kind, yes(true), text, String::new()]
        };
        let metadata_type = self.table_link(name, ".metadata", metadata, &mut sections);
        let mut rows = vec![
            fixed(
                "apiVersion",
                "string".into(),
                code(&format!("{}/{name}", spec.text("group"))),
            ),
            fixed("kind", "string".into(), code(spec["names"].text("kind"))),
            fixed(
                "metadata",
                metadata_type,
                "The object's name, labels and other standard metadata.".into(),
            ),
        ];
        rows.extend(self.rows(name, "", schema, &mut sections));
        self.fields(name, rows, sections);
        self.kubectl(version);
    }

    /// Writes a table of fields, then the objects that it links to.
    fn fields(&mut self, version: &str, rows: Vec<[String; 5]>, sections: Vec<Section<'a>>) {
        self.text += &table(
            ["Field", "Type", "Required", "Description", "Constraints"],
            rows,
        );
        for Section {
            path,
            anchor,
            schema,
        } in sections
        {
            self.heading("###", &anchor, &code(&path));
            let mut inner = Vec::new();
            let rows = self.rows(version, &path, schema, &mut inner);
            self.fields(version, rows, inner);
        }
    }

    fn rows(
        &mut self,
        version: &str,
        path: &str,
        object: &'a Value,
        sections: &mut Vec<Section<'a>>,
    ) -> Vec<[String; 5]> {
        let required: BTreeSet<_> = object.texts("required").collect();
        let fields = object
            .entries("properties")
            .filter(|(name, _)| !path.is_empty() || !RESOURCE_FIELDS.contains(name));
        let row = |(name, field): (&str, &'a Value)| {
            let (mut kind, mut limits) = (String::new(), constraints(field));
            let mut description =
                vec![prose(field.text("title")), prose(field.text("description"))];
            let (mut path, mut leaf, mut each) = (field_path(path, name), field, String::new());
            while let Some((inner, step, container, part)) = element(leaf) {
                (leaf, path) = (inner, path + step);
                kind += container;
                each += part;
                limits.extend(
                    constraints(leaf)
                        .into_iter()
                        .map(|limit| format!("{each}{limit}")),
                );
                let text = prose(leaf.text("description"));
                if !text.is_empty() && !description.contains(&text) {
                    description.push(format!("{each}{text}"));
                }
            }
            kind += &self.table_link(version, &path, leaf, sections);
            description.retain(|text| !text.is_empty());
            [
                code(name),
                kind,
                yes(required.contains(name)),
                description.join("<br><br>"),
                limits.join("<br>"),
            ]
        };
        fields.map(row).collect()
    }

    /// The name of `schema`'s type, as a link to a table of its fields if it has any.
    fn table_link(
        &mut self,
        version: &str,
        path: &str,
        schema: &'a Value,
        sections: &mut Vec<Section<'a>>,
    ) -> String {
        if schema.entries("properties").next().is_none() {
            return match (schema.text("type"), schema.text("format")) {
                _ if schema.flag(INT_OR_STRING) => "integer or string".into(),
                _ if path == ".metadata" => "object".into(),
                ("", _) => "any".into(),
                (kind, "") => escape(kind),
                (kind, format) => escape(&format!("{kind} ({format})")),
            };
        }
        let shape = (&schema["properties"], &schema["required"]);
        if let Some(anchor) = self.tables.get(&shape) {
            return link("object", anchor);
        }
        let anchor = self.anchor(&format!("{version}{path}"));
        self.tables.insert(shape, anchor.clone());
        sections.push(Section {
            path: path.to_owned(),
            anchor: anchor.clone(),
            schema,
        });
        link("object", &anchor)
    }

    fn kubectl(&mut self, version: &Value) {
        let columns = version.list("additionalPrinterColumns");
        let selectable: Vec<_> = version
            .list("selectableFields")
            .iter()
            .map(|f| code(f.text("jsonPath")))
            .collect();
        if !columns.is_empty() || !selectable.is_empty() {
            self.paragraph("### In `kubectl get`");
        }
        if !columns.is_empty() {
            let rows = columns.iter().map(|column| {
                let wide = if column["priority"].as_i64() > Some(0) {
                    " (with `-o wide`)"
                } else {
                    ""
                };
                let name = escape(column.text("name")) + wide;
                [
                    name,
                    escape(column.text("type")),
                    code(column.text("jsonPath")),
                    prose(column.text("description")),
                ]
            });
            self.text += &table(["Column", "Type", "Path", "Description"], rows);
        }
        if !selectable.is_empty() {
            self.paragraph(&format!(
                "`--field-selector` can select on {}.",
                selectable.join(", ")
            ));
        }
    }
}

/// The schema of a list's items or a map's values, with the path's step to it and the words for whole and part.
fn element(schema: &Value) -> Option<(&Value, &'static str, &'static str, &'static str)> {
    let items = schema
        .object("items")
        .map(|items| (items, "[*]", "list of ", "Each item: "));
    items.or_else(|| {
        schema
            .object("additionalProperties")
            .map(|values| (values, ".*", "map of ", "Each value: "))
    })
}
