//! What makes a schema structural: each node has a type, and the root and each embedded resource
//! leave room for the fields that every resource has.

use crdsmith_rules::facts::Kind;
use crdsmith_rules::markers::Key;
use crdsmith_rules::{Problem, verdict};
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::pointer::Pointer;
use crdsmith_schema::value::quote;

use super::context::Context;
use super::keywords;
use crate::check::finding::Findings;

const TYPES: &[&str] = &["object", "array", "string", "integer", "number", "boolean"];

/// Checks a node's type, and tells whether it is valid.
pub(super) fn check_type(
    schema: &Schema,
    context: Context,
    pointer: &Pointer<'_>,
    findings: &mut Findings,
) -> bool {
    let kind = schema.kind();
    let type_name = schema.type_name();
    if kind == Kind::Unknown {
        let verdict = verdict::choice(Problem::InvalidType, "type", type_name, TYPES);
        return findings.judge(&pointer.key("type"), verdict);
    }

    let mut refuse = |key: Key, message, help| {
        let pointer = pointer.key(key.keyword());
        findings.add(Problem::InvalidType, &pointer, message, help);
        false
    };
    if kind == Kind::Any && !schema.preserves_unknown() {
        let help = "give it one, or add `preserve_unknown_fields` to take any value";
        return refuse(Key::Type, "this schema has no type", help);
    }
    if schema.is_int_or_string() && (schema.preserves_unknown() || schema.is_embedded()) {
        let message = "an integer or a string can't keep unknown fields or embed a resource";
        let help = "remove `int_or_string`, or the other marker";
        return refuse(Key::IntOrString, message, help);
    }
    if context.is_root && !kind.is_object() && !type_name.is_empty() {
        return refuse(Key::Type, "the root must be an object", "use a struct");
    }
    if kind == Kind::Array && schema.items().is_none() {
        let message = "this list has no schema for its `items`";
        return refuse(Key::Type, message, "use a `Vec`, or describe the items");
    }
    true
}

/// Checks the root, or an embedded resource.
pub(super) fn check_resource(
    schema: &Schema,
    context: Context,
    pointer: &Pointer<'_>,
    findings: &mut Findings,
) {
    if schema.is_embedded() {
        let pointer = pointer.key(Key::EmbeddedResource.keyword());
        let is_valid = findings.judge(&pointer, verdict::embedded_resource(schema.facts()));
        if is_valid && context.in_metadata {
            let message = "`metadata` can't embed a resource";
            let help = "remove the marker";
            findings.add(Problem::InvalidEmbeddedResource, &pointer, message, help);
        }
    }
    if context.is_root {
        check_implicit_fields(schema, Problem::InvalidRoot, pointer, findings);
        check_root(schema, pointer, findings);
    } else {
        check_implicit_fields(schema, Problem::InvalidEmbeddedResource, pointer, findings);
    }
}

/// A resource may declare the implicit fields, but not with other types.
fn check_implicit_fields(
    resource: &Schema,
    problem: Problem,
    pointer: &Pointer<'_>,
    findings: &mut Findings,
) {
    const IMPLICIT: [(&str, Kind); 3] = [
        ("apiVersion", Kind::String),
        ("kind", Kind::String),
        ("metadata", Kind::Object),
    ];
    let properties = pointer.key("properties");
    for (name, wanted) in IMPLICIT {
        let Some(kind) = resource.field(name).map(Schema::kind) else {
            continue;
        };
        let fits = kind == wanted || (kind.is_object() && wanted.is_object());
        // An invalid type has a finding of its own.
        if !fits && kind != Kind::Unknown {
            let message = format!(
                "a resource's `{name}` must be {}, and this is {}",
                wanted.noun(),
                kind.noun()
            );
            let help = "change its type, or rename the field";
            findings.add(problem, &properties.key(name).key("type"), message, help);
        }
    }
}

fn check_root(root: &Schema, pointer: &Pointer<'_>, findings: &mut Findings) {
    if root.is_nullable() {
        let pointer = pointer.key("nullable");
        let message = "the root can't be nullable";
        findings.add(Problem::InvalidRoot, &pointer, message, "remove `nullable`");
    }
    if root.additional_properties.is_some() && !root.is_embedded() {
        let pointer = pointer.key("additionalProperties");
        let message = "the root can't be a map";
        let help = "move the map into a field, or use `preserve_unknown_fields`";
        findings.add(Problem::InvalidRoot, &pointer, message, help);
    }
    if let Some(metadata) = root.field("metadata")
        && metadata.kind().is_object()
    {
        let properties = pointer.key("properties");
        check_root_metadata(metadata, &properties.key("metadata"), findings);
    }
}

fn check_root_metadata(metadata: &Schema, pointer: &Pointer<'_>, findings: &mut Findings) {
    let help =
        "only `name` and `generateName` can be constrained; for the rest, use an admission policy";
    let properties = pointer.key("properties");
    for (name, _) in metadata.fields() {
        if !matches!(name, "name" | "generateName") {
            let quoted = quote(name);
            let message = format!("the root's schema can't describe `metadata.{quoted}`");
            findings.add(Problem::InvalidRoot, &properties.key(name), message, help);
        }
    }
    for keyword in keywords::effective(metadata) {
        // A default there has a finding of its own.
        if !matches!(keyword, "type" | "properties" | "default") {
            let message = format!("the root's `metadata` can't have `{keyword}`");
            findings.add(Problem::InvalidRoot, &pointer.key(keyword), message, help);
        }
    }
}

/// With the status subresource, the server judges `status` apart from the other fields, so the root
/// can have no keyword that is about them all.
pub(super) fn check_root_with_status(
    root: &Schema,
    pointer: &Pointer<'_>,
    findings: &mut Findings,
) {
    for keyword in keywords::inseparable(root) {
        let message = format!("with the status subresource, the root can't have `{keyword}`");
        let help = "move it to `spec`, or state it as a `rule`";
        findings.add(Problem::InvalidRoot, &pointer.key(keyword), message, help);
    }
}
