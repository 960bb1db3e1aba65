//! The reference page of one kind.
//!
//! It opens with the kind's names and a table of its versions. Each version then has a table of its
//! root's fields, a section for each object below those, depth first, and what `kubectl get` shows.

use crdsmith_schema::openapi::version::{columns, selectable_fields};
use crdsmith_schema::openapi::{SchemaExt, root_schema};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceColumnDefinition, CustomResourceDefinitionSpec, CustomResourceDefinitionVersion,
};

use super::constraints::constraints;
use super::fields::{Anchors, FieldTable, Section};
use super::markdown::{code, code_list, escape, link, table, yes_or_no};
use super::prose::{self, prose};

/// The page for a CRD.
pub fn render(spec: &CustomResourceDefinitionSpec) -> String {
    let mut page = Page {
        text: format!("# {}\n\n", escape(&spec.names.kind)),
        anchors: Anchors::default(),
    };
    page.text += &names_table(spec);

    // Readers want the storage version first, and the dead ones last.
    let mut versions: Vec<_> = spec.versions.iter().collect();
    versions.sort_by_key(|version| (!version.served, is_deprecated(version), !version.storage));
    let mut anchored = Vec::new();
    for version in versions {
        anchored.push((version, page.anchors.take(&version.name)));
    }

    let header = ["Version", "Served", "Storage", "Deprecated", "Subresources"];
    let rows = anchored
        .iter()
        .map(|(version, anchor)| version_row(version, anchor));
    page.text += &table(header, rows);
    for (version, anchor) in &anchored {
        page.version(spec, version, anchor);
    }
    page.text.trim_end().to_owned() + "\n"
}

fn is_deprecated(version: &CustomResourceDefinitionVersion) -> bool {
    version.deprecated == Some(true)
}

fn names_table(spec: &CustomResourceDefinitionSpec) -> String {
    let header = ["Group", "Resource", "Scope", "Short names", "Categories"];
    let row = [
        code(&spec.group),
        code(&spec.names.plural),
        escape(&spec.scope),
        code_list(spec.names.short_names.iter().flatten()),
        code_list(spec.names.categories.iter().flatten()),
    ];
    table(header, [row])
}

fn version_row(version: &CustomResourceDefinitionVersion, anchor: &str) -> [String; 5] {
    let mut served_subresources = Vec::new();
    if let Some(subresources) = &version.subresources {
        if subresources.scale.is_some() {
            served_subresources.push("scale");
        }
        if subresources.status.is_some() {
            served_subresources.push("status");
        }
    }
    [
        link(&version.name, anchor),
        yes_or_no(version.served),
        yes_or_no(version.storage),
        yes_or_no(is_deprecated(version)),
        code_list(served_subresources),
    ]
}

fn column_row(column: &CustomResourceColumnDefinition) -> [String; 4] {
    let mut name = escape(&column.name);
    if column.priority > Some(0) {
        name += " (with `-o wide`)";
    }
    [
        name,
        escape(&column.type_),
        code(&column.json_path),
        prose(column.description.as_deref().unwrap_or_default()),
    ]
}

struct Page<'a> {
    text: String,
    anchors: Anchors<'a>,
}

impl<'a> Page<'a> {
    fn heading(&mut self, level: &str, anchor: &str, title: &str) {
        self.text += &format!("<a id=\"{anchor}\"></a>\n\n{level} {title}\n\n");
    }

    fn paragraph(&mut self, markdown: &str) {
        if !markdown.is_empty() {
            self.text += markdown;
            self.text += "\n\n";
        }
    }

    fn version(
        &mut self,
        spec: &CustomResourceDefinitionSpec,
        version: &'a CustomResourceDefinitionVersion,
        anchor: &str,
    ) {
        self.heading("##", anchor, &escape(&version.name));
        if is_deprecated(version) {
            let warning = prose(version.deprecation_warning.as_deref().unwrap_or_default());
            self.paragraph(format!("**Deprecated.** {warning}").trim_end());
        }
        let root = root_schema(version);
        self.paragraph(&prose::outside_a_table(root.description_text()));
        self.paragraph(&constraints(root).join("<br>"));

        let mut fields = FieldTable::new(&version.name, &mut self.anchors);
        fields.add_resource_fields(&spec.group, &spec.names.kind, root);
        fields.add_fields("", root);
        let (text, sections) = fields.finish();
        self.text += &text;
        self.sections(&version.name, sections);
        self.kubectl(version);
    }

    /// Writes each object's table, followed by those that it links to.
    fn sections(&mut self, version: &str, sections: Vec<Section<'a>>) {
        for section in sections {
            self.heading("###", &section.anchor, &code(&section.path));
            let mut fields = FieldTable::new(version, &mut self.anchors);
            fields.add_fields(&section.path, section.object);
            let (text, inner_sections) = fields.finish();
            self.text += &text;
            self.sections(version, inner_sections);
        }
    }

    fn kubectl(&mut self, version: &CustomResourceDefinitionVersion) {
        let columns = columns(version);
        let selectable = selectable_fields(version);
        if !columns.is_empty() || !selectable.is_empty() {
            self.paragraph("### In `kubectl get`");
        }
        if !columns.is_empty() {
            let header = ["Column", "Type", "Path", "Description"];
            self.text += &table(header, columns.iter().map(column_row));
        }
        if !selectable.is_empty() {
            let paths = code_list(selectable.iter().map(|field| &field.json_path));
            self.paragraph(&format!("`--field-selector` can select on {paths}."));
        }
    }
}
