//! The nodes whose size a marker can bound, and how to write that marker.

use crdsmith_rules::facts::Kind;
use crdsmith_schema::cel::sizes;
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::pointer::Pointer;

/// A node whose size a marker can bound.
pub(super) struct Site<'s> {
    pub schema: &'s Schema,
    pub pointer: String,
    /// The path of the field that takes the marker, such as `.spec.ports[*].name`.
    pub field: String,
    /// The groups that lead from that field to the node: `items` and `values`.
    groups: Vec<&'static str>,
}

impl Site<'_> {
    /// The marker that sets `bound`, inside its groups.
    pub fn marker(&self, bound: u64) -> String {
        let suffix = sizes::measure(self.schema).suffix();
        let mut marker = format!("max_{suffix} = {bound}");
        for group in self.groups.iter().rev() {
            marker = format!("{group}({marker})");
        }
        marker
    }

    /// The pointer of the field that takes the marker. Each group is one segment below it.
    pub fn field_pointer(&self) -> Option<&str> {
        self.pointer.rsplitn(self.groups.len() + 1, '/').last()
    }
}

/// Every site in `root`, each before those below it.
pub(super) fn collect<'s>(root: &'s Schema, pointer: &Pointer<'_>) -> Vec<Site<'s>> {
    let mut sites = Vec::new();
    visit(root, pointer, "", &[], &mut sites);
    sites
}

fn visit<'s>(
    schema: &'s Schema,
    pointer: &Pointer<'_>,
    field: &str,
    groups: &[&'static str],
    sites: &mut Vec<Site<'s>>,
) {
    if can_be_bounded(schema) {
        sites.push(Site {
            schema,
            pointer: pointer.to_string(),
            field: field.to_owned(),
            groups: groups.to_vec(),
        });
    }
    for (name, child) in schema.fields() {
        let path = format!("{field}{}.{name}", "[*]".repeat(groups.len()));
        visit(
            child,
            &pointer.key("properties").key(name),
            &path,
            &[],
            sites,
        );
    }
    if let Some(items) = schema.items() {
        let groups = [groups, &["items"]].concat();
        visit(items, &pointer.key("items"), field, &groups, sites);
    }
    if let Some(values) = schema.values() {
        let groups = [groups, &["values"]].concat();
        visit(
            values,
            &pointer.key("additionalProperties"),
            field,
            &groups,
            sites,
        );
    }
}

/// The server gives a time a fixed size, whatever its bound.
fn can_be_bounded(schema: &Schema) -> bool {
    match schema.value_kind() {
        Kind::String => !matches!(schema.format_name(), "date" | "date-time" | "duration"),
        kind => matches!(kind, Kind::Array | Kind::Map | Kind::IntOrString),
    }
}
