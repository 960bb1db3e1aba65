//! Lifts the lints that every schema in the dialect would draw, and that no user can mend.

use crdsmith_rules::Problem;

use crate::build::draft::Draft;
use crate::openapi::{Schema, SchemaExt};
use crate::pointer::property_pointer;
use crate::trace::Trace;

/// Those are schemars' names for Rust's integers, and its null among the members of an `enum`.
pub fn excuse(draft: &mut Draft) {
    excuse_at("", &draft.schema, &mut draft.trace);
}

fn excuse_at(pointer: &str, node: &Schema, trace: &mut Trace) {
    let format = node.format_name();
    let is_known = matches!(format, "int32" | "int64");
    if format.trim_start_matches('u').starts_with("int") && !is_known {
        trace.lift(format!("{pointer}/format"), Problem::UnknownFormat);
    }
    if let Some(index) = node.members().iter().position(|member| member.0.is_null()) {
        trace.lift(format!("{pointer}/enum/{index}"), Problem::InvalidEnumValue);
    }

    let mut below =
        |step: &str, child: &Schema| excuse_at(&format!("{pointer}{step}"), child, trace);
    for (name, field) in node.fields() {
        below(&property_pointer(name), field);
    }
    if let Some(items) = node.items() {
        below("/items", items);
    }
    if let Some(values) = node.values() {
        below("/additionalProperties", values);
    }
    for (index, branch) in node.any_of.iter().flatten().enumerate() {
        below(&format!("/anyOf/{index}"), branch);
    }
}
