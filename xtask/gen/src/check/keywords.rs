//! Which keywords may stand where.

use crdsmith_rules::Problem;
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::pointer::Pointer;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::JSONSchemaPropsOrArray;
use serde_json::Value;

use super::Findings;

pub(super) fn has_text(text: Option<&String>) -> bool {
    text.is_some_and(|text| !text.is_empty())
}

fn present<const N: usize>(
    keywords: [(&'static str, bool); N],
) -> impl Iterator<Item = &'static str> {
    keywords
        .into_iter()
        .filter_map(|(keyword, present)| present.then_some(keyword))
}

/// The keywords that say what a value is, which a branch of a combinator can't have.
pub(super) fn declarations(schema: &Schema) -> impl Iterator<Item = &'static str> {
    present([
        ("type", has_text(schema.type_.as_ref())),
        ("title", has_text(schema.title.as_ref())),
        ("description", has_text(schema.description.as_ref())),
        ("default", schema.default_value().is_some()),
        ("nullable", schema.nullable == Some(true)),
        (
            "additionalProperties",
            schema.additional_properties.is_some() && !schema.forbids_other_fields(),
        ),
        (
            "x-kubernetes-preserve-unknown-fields",
            schema.preserves_unknown(),
        ),
        ("x-kubernetes-embedded-resource", schema.is_embedded()),
        (
            "x-kubernetes-int-or-string",
            schema.x_kubernetes_int_or_string == Some(true),
        ),
        (
            "x-kubernetes-list-type",
            schema.x_kubernetes_list_type.is_some(),
        ),
        (
            "x-kubernetes-list-map-keys",
            !schema.list_map_keys().is_empty(),
        ),
        (
            "x-kubernetes-map-type",
            schema.x_kubernetes_map_type.is_some(),
        ),
        (
            "x-kubernetes-validations",
            schema
                .x_kubernetes_validations
                .as_ref()
                .is_some_and(|rules| !rules.is_empty()),
        ),
    ])
}

/// The other keywords that a root can't have if the server must judge its `status` apart from the rest.
pub(super) fn inseparable(schema: &Schema) -> impl Iterator<Item = &'static str> {
    present([
        ("enum", schema.enum_.is_some()),
        ("minProperties", schema.min_properties.is_some()),
        ("maxProperties", schema.max_properties.is_some()),
        ("allOf", schema.all_of.is_some()),
        ("anyOf", schema.any_of.is_some()),
        ("oneOf", schema.one_of.is_some()),
        ("not", schema.not.is_some()),
        // Even an empty one counts here.
        (
            "x-kubernetes-list-map-keys",
            schema.x_kubernetes_list_map_keys.is_some(),
        ),
        ("definitions", schema.definitions.is_some()),
        ("patternProperties", schema.pattern_properties.is_some()),
    ])
}

/// Every keyword that the server's structural form of a node keeps. It is slow, so it is for small nodes.
pub(super) fn effective(schema: &Schema) -> Vec<String> {
    let Ok(Value::Object(mut keywords)) = serde_json::to_value(schema) else {
        return Vec::new();
    };
    keywords.retain(|keyword, value| match (keyword.as_str(), value) {
        ("example" | "externalDocs", _) => false,
        ("default" | "x-kubernetes-list-type" | "x-kubernetes-map-type", value) => !value.is_null(),
        (
            "additionalProperties"
            | "required"
            | "x-kubernetes-list-map-keys"
            | "x-kubernetes-validations"
            | "not",
            _,
        )
        | ("items", Value::Object(_)) => true,
        (_, Value::Array(all)) => !all.is_empty(),
        (_, Value::Object(all)) => !all.is_empty(),
        (_, value) => *value != "" && *value != false,
    });
    keywords.into_iter().map(|(keyword, _)| keyword).collect()
}

/// Reports the parts of JSON Schema that no CRD can have.
pub(super) fn unsupported(schema: &Schema, at: &Pointer<'_>, out: &mut Findings) {
    let mut refuse = |present: bool, keyword: &str, what: &str, help: &str| {
        if present {
            out.add(
                Problem::UnsupportedKeyword,
                &at.key(keyword),
                format!("a CRD can't have `{keyword}{what}`"),
                help,
            );
        }
    };
    let any = |schemas: &Option<std::collections::BTreeMap<_, _>>| {
        schemas.as_ref().is_some_and(|all| !all.is_empty())
    };
    refuse(
        schema.ref_path.is_some(),
        "$ref",
        "",
        "write the schema out in place",
    );
    refuse(
        any(&schema.definitions),
        "definitions",
        "",
        "write each schema out in place",
    );
    refuse(has_text(schema.schema.as_ref()), "$schema", "", "remove it");
    refuse(has_text(schema.id.as_ref()), "id", "", "remove it");
    refuse(
        schema.additional_items.is_some(),
        "additionalItems",
        "",
        "give all items one schema",
    );
    refuse(
        matches!(&schema.items, Some(JSONSchemaPropsOrArray::Schemas(all)) if !all.is_empty()),
        "items",
        ": [..]",
        "give all items one schema",
    );
    refuse(
        any(&schema.pattern_properties),
        "patternProperties",
        "",
        "use a map, with a `rule` on its keys",
    );
    refuse(
        schema.dependencies.is_some(),
        "dependencies",
        "",
        "use a `rule`",
    );
    refuse(
        schema.unique_items == Some(true),
        "uniqueItems",
        "",
        "use `list_type = \"set\"`",
    );
    let never_preserves = schema.x_kubernetes_preserve_unknown_fields == Some(false);
    refuse(
        never_preserves,
        "x-kubernetes-preserve-unknown-fields",
        ": false",
        "remove it",
    );
    if (schema.values().is_some() || schema.forbids_other_fields())
        && schema.fields().next().is_some()
    {
        let help = if schema.forbids_other_fields() {
            "remove `additionalProperties: false`: unknown fields are pruned anyway"
        } else {
            "give the map a field of its own, or keep unknown fields with `preserve_unknown_fields`"
        };
        let message = "an object can't have both `properties` and `additionalProperties`";
        out.add(
            Problem::NotStructural,
            &at.key("additionalProperties"),
            message,
            help,
        );
    }
}
