//! Which keywords may stand where.
//!
//! The server decodes a schema into Go structs, where some keywords count as absent when they are
//! empty or `false`, and others don't. So each list here says, for each keyword, when it counts.

use std::collections::BTreeMap;

use crdsmith_rules::Problem;
use crdsmith_rules::markers::Key;
use crdsmith_schema::openapi::{KEYWORDS, Keywords, Schema, SchemaExt};
use crdsmith_schema::pointer::Pointer;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::JSONSchemaPropsOrArray;
use serde_json::Value;

use crate::check::finding::Findings;

fn has_text(text: Option<&String>) -> bool {
    text.is_some_and(|text| !text.is_empty())
}

fn has_entries(schemas: Option<&BTreeMap<String, Schema>>) -> bool {
    schemas.is_some_and(|schemas| !schemas.is_empty())
}

/// The markers whose keywords say what a value is, among those that `schema` has. A branch of a
/// combinator can have none.
pub(super) fn declarations(schema: &Schema) -> impl Iterator<Item = Key> {
    let is_map = schema.additional_properties.is_some() && !schema.forbids_other_fields();
    let declarations = [
        (Key::Type, !schema.type_name().is_empty()),
        (Key::Title, has_text(schema.title.as_ref())),
        (Key::Description, !schema.description_text().is_empty()),
        (Key::Default, schema.default_value().is_some()),
        (Key::Nullable, schema.is_nullable()),
        (Key::Values, is_map),
        (Key::PreserveUnknownFields, schema.preserves_unknown()),
        (Key::EmbeddedResource, schema.is_embedded()),
        (Key::IntOrString, schema.is_int_or_string()),
        (Key::ListType, schema.x_kubernetes_list_type.is_some()),
        (Key::ListMapKey, !schema.list_map_keys().is_empty()),
        (Key::MapType, schema.x_kubernetes_map_type.is_some()),
        (Key::Rule, !schema.rules().is_empty()),
    ];
    declarations
        .into_iter()
        .filter_map(|(key, is_present)| is_present.then_some(key))
}

/// The keywords of `root` that it can't have if the server must judge its `status` apart.
pub(super) fn inseparable(root: &Schema) -> impl Iterator<Item = &'static str> {
    const SEPARABLE_DECLARATIONS: [Key; 5] = [
        Key::Type,
        Key::Title,
        Key::Description,
        Key::PreserveUnknownFields,
        Key::Rule,
    ];
    const EVEN_IF_EMPTY: [&str; 10] = [
        Key::EnumValues.keyword(),
        Key::MinProperties.keyword(),
        Key::MaxProperties.keyword(),
        Key::AllOf.keyword(),
        Key::AnyOf.keyword(),
        Key::OneOf.keyword(),
        Key::Not.keyword(),
        Key::ListMapKey.keyword(),
        "definitions",
        "patternProperties",
    ];
    let declared = declarations(root)
        .filter(|key| !SEPARABLE_DECLARATIONS.contains(key))
        .map(Key::keyword);
    let others = EVEN_IF_EMPTY
        .into_iter()
        .filter(|keyword| root.has_keyword(keyword));
    declared.chain(others)
}

/// Every keyword that the server's structural form of a node keeps. It is slow, so it is for small
/// nodes.
pub(super) fn effective(schema: &Schema) -> impl Iterator<Item = &'static str> {
    let keywords = KEYWORDS.iter().copied();
    keywords.filter(|keyword| is_effective(schema, keyword))
}

fn is_effective(schema: &Schema, keyword: &str) -> bool {
    let Some(value) = schema.keyword(keyword) else {
        return false;
    };
    match keyword {
        "example" | "externalDocs" => false,
        "default" | "x-kubernetes-list-type" | "x-kubernetes-map-type" => !value.is_null(),
        "additionalProperties"
        | "not"
        | "required"
        | "x-kubernetes-list-map-keys"
        | "x-kubernetes-validations" => true,
        "items" if value.is_object() => true,
        _ => match value {
            Value::Array(items) => !items.is_empty(),
            Value::Object(entries) => !entries.is_empty(),
            scalar => scalar != "" && scalar != false,
        },
    }
}

/// Reports the parts of JSON Schema that no CRD can have.
pub(super) fn check_supported(schema: &Schema, pointer: &Pointer<'_>, findings: &mut Findings) {
    // `form` is a keyword, with its value if only that value is refused.
    let mut refuse = |form: &str, help: &str| {
        let keyword = form.split(':').next().unwrap_or(form);
        let pointer = pointer.key(keyword);
        let message = format!("a CRD can't have `{form}`");
        findings.add(Problem::UnsupportedKeyword, &pointer, message, help);
    };
    if schema.ref_path.is_some() {
        refuse("$ref", "write the schema out in place");
    }
    if has_entries(schema.definitions.as_ref()) {
        refuse("definitions", "write each schema out in place");
    }
    if has_text(schema.schema.as_ref()) {
        refuse("$schema", "remove it");
    }
    if has_text(schema.id.as_ref()) {
        refuse("id", "remove it");
    }
    if schema.additional_items.is_some() {
        refuse("additionalItems", "give all items one schema");
    }
    if let Some(JSONSchemaPropsOrArray::Schemas(items)) = &schema.items
        && !items.is_empty()
    {
        refuse("items: [..]", "give all items one schema");
    }
    if has_entries(schema.pattern_properties.as_ref()) {
        refuse("patternProperties", "use a map, with a `rule` on its keys");
    }
    if schema.dependencies.is_some() {
        refuse("dependencies", "use a `rule`");
    }
    if schema.unique_items == Some(true) {
        refuse(
            "uniqueItems",
            "use `list_type = \"set\"` for scalars, or `list_type = \"map\"` for structs",
        );
    }
    if schema.x_kubernetes_preserve_unknown_fields == Some(false) {
        refuse("x-kubernetes-preserve-unknown-fields: false", "remove it");
    }
    check_fields_or_map(schema, pointer, findings);
}

fn check_fields_or_map(schema: &Schema, pointer: &Pointer<'_>, findings: &mut Findings) {
    let help = if schema.forbids_other_fields() {
        "remove `additionalProperties: false`: unknown fields are pruned anyway"
    } else if schema.values().is_some() {
        "give the map a field of its own, or keep unknown fields with `preserve_unknown_fields`"
    } else {
        return;
    };
    if schema.fields().next().is_some() {
        let pointer = pointer.key("additionalProperties");
        let message = "an object can't have both `properties` and `additionalProperties`";
        findings.add(Problem::NotStructural, &pointer, message, help);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_empty_keyword_counts_in_some_lists_and_not_in_others() {
        let schema = json!({
            "description": "",
            "enum": [],
            "example": 1,
            "nullable": true,
            "required": [],
            "type": "object",
        });
        let schema: Schema = serde_json::from_value(schema).unwrap();
        let declared = Vec::from_iter(declarations(&schema));
        assert_eq!(declared, [Key::Type, Key::Nullable]);
        assert_eq!(Vec::from_iter(inseparable(&schema)), ["nullable", "enum"]);
        let kept = Vec::from_iter(effective(&schema));
        assert_eq!(kept, ["nullable", "required", "type"]);
    }
}
