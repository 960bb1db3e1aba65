//! Turns a version's structural schema into the JSON Schema (draft 7) that editors read.
//!
//! Most keywords carry over. Those that the dialects spell differently are translated, and those
//! that an editor would misread are left out, so that it doesn't refuse what the server stores.
//! It does refuse an unknown field: the server would drop it, so it is most likely a typo.

use crdsmith_rules::markers::Key;
use crdsmith_schema::openapi::{Schema, SchemaExt, restate_int_or_string, root_schema};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceDefinitionSpec, CustomResourceDefinitionVersion,
};
use serde_json::{Map, Value, json};

use super::constraints::plain_constraints;
use crate::spelling::written_keyword;

/// What means the same in both dialects, besides the [`plain_constraints`].
const SHARED: [Key; 5] = [
    Key::Title,
    Key::Description,
    Key::Type,
    Key::Default,
    Key::EnumValues,
];

/// Formats that mean the same in both. `duration` and `uri`, for instance, do not.
const FORMATS: [&str; 4] = ["date-time", "date", "ipv4", "ipv6"];

/// Go's regular expressions have these, and JavaScript's would refuse or misread them.
const GO_ONLY: [&str; 12] = [
    "(?i", "(?m", "(?s", "(?U", "(?P", "(?-", "\\A", "\\z", "\\Q", "\\x{", "\\p", "\\P",
];

/// The schema of whole objects of `version`.
pub fn schema(
    spec: &CustomResourceDefinitionSpec,
    version: &CustomResourceDefinitionVersion,
) -> Value {
    // A root has the same implicit fields as an embedded resource.
    let mut root = root_schema(version).clone();
    root.x_kubernetes_embedded_resource = Some(true);

    let mut out = convert(&root, Context::Structure);
    out["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    out["properties"]["apiVersion"]["const"] = format!("{}/{}", spec.group, version.name).into();
    out["properties"]["kind"]["const"] = spec.names.kind.as_str().into();
    out.sort_all_objects();
    out
}

/// What the nodes around a node say about the fields that it doesn't name.
#[derive(Clone, Copy, PartialEq)]
enum Context {
    /// Nothing: the node says which fields exist.
    Structure,
    /// It is the item of a list that keeps unknown fields, and passes that on.
    OpenList,
    /// It is inside `anyOf` or the like, where a node mentions only some fields.
    Combinator,
}

impl Context {
    /// That of a field, or of a map's values.
    fn of_child(self) -> Self {
        match self {
            Self::Structure | Self::OpenList => Self::Structure,
            Self::Combinator => Self::Combinator,
        }
    }

    /// That of the items of `list`.
    fn of_items(self, list: &Schema) -> Self {
        match self {
            Self::Structure if list.preserves_unknown() => Self::OpenList,
            inherited => inherited,
        }
    }
}

fn convert(schema: &Schema, context: Context) -> Value {
    let mut out = json!({});
    for key in SHARED.into_iter().chain(plain_constraints()) {
        if let Some(value) = written_keyword(schema, key.keyword()) {
            out[key.keyword()] = value;
        }
    }
    add_translated(schema, &mut out);
    add_combinators(schema, &mut out);
    add_fields(schema, context, &mut out);
    if let Some(items) = schema.items() {
        out["items"] = convert(items, context.of_items(schema));
    }

    let keeps_unknown =
        context != Context::Structure || schema.preserves_unknown() || schema.allows_other_fields();
    if let Some(values) = schema.values() {
        out["additionalProperties"] = convert(values, context.of_child());
    } else if schema.kind().is_object() && !keeps_unknown {
        out["additionalProperties"] = false.into();
    }
    out
}

/// The keywords about a single value that the two dialects spell differently.
fn add_translated(schema: &Schema, out: &mut Value) {
    let mut types = if schema.is_int_or_string() {
        vec!["integer", "string"]
    } else {
        vec![schema.type_name()]
    };
    if schema.is_nullable() {
        types.push("null");
    }
    if types.len() > 1 && !types[0].is_empty() {
        out["type"] = types.into();
    }

    // In draft 7, an exclusive bound is a number of its own and no flag.
    for (bound, exclusive) in [
        (Key::Minimum, Key::ExclusiveMinimum),
        (Key::Maximum, Key::ExclusiveMaximum),
    ] {
        if let Some(value) = written_keyword(schema, bound.keyword()) {
            let is_exclusive = written_keyword(schema, exclusive.keyword()) == Some(true.into());
            let key = if is_exclusive { exclusive } else { bound };
            out[key.keyword()] = value;
        }
    }

    if FORMATS.contains(&schema.format_name()) {
        out["format"] = schema.format_name().into();
    }
    if let Some(pattern) = &schema.pattern
        && is_portable(pattern)
    {
        out["pattern"] = pattern.as_str().into();
    }
    if schema.list_type() == "set" {
        out["uniqueItems"] = true.into();
    }
    if let Some(example) = &schema.example {
        out["examples"] = json!([example]);
    }
}

fn add_combinators(schema: &Schema, out: &mut Value) {
    let convert_branch = |branch| convert(branch, Context::Combinator);
    for (key, branches) in [
        (Key::AllOf, &schema.all_of),
        (Key::AnyOf, &schema.any_of),
        (Key::OneOf, &schema.one_of),
    ] {
        let branches = branches.as_deref().unwrap_or_default();
        if !branches.is_empty() && !restate_int_or_string(branches) {
            out[key.keyword()] = branches.iter().map(convert_branch).collect();
        }
    }
    if let Some(negated) = &schema.not {
        out["not"] = convert_branch(negated);
    }
}

/// `properties` and `required`.
fn add_fields(schema: &Schema, context: Context, out: &mut Value) {
    let mut properties = Map::new();
    for (name, field) in schema.fields() {
        properties.insert(name.to_owned(), convert(field, context.of_child()));
    }
    let mut required: Vec<_> = schema.fields_to_send().collect();
    if schema.is_embedded() {
        for name in ["apiVersion", "kind"] {
            properties.entry(name).or_insert(json!({"type": "string"}));
            required.push(name);
        }
        let metadata = properties.entry("metadata");
        metadata.or_insert(json!({"type": "object"}))["additionalProperties"] = true.into();
    }
    required.sort_unstable();
    required.dedup();
    if !required.is_empty() {
        out["required"] = required.into();
    }
    if !properties.is_empty() {
        out["properties"] = properties.into();
    }
}

/// Whether JavaScript reads `pattern` as Go does.
fn is_portable(pattern: &str) -> bool {
    let has_ascii_class = pattern.contains("[:") && pattern.contains(":]");
    !has_ascii_class && !GO_ONLY.iter().any(|part| pattern.contains(part))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn converted(schema: Value) -> Value {
        convert(&serde_json::from_value(schema).unwrap(), Context::Structure)
    }

    #[test]
    fn an_open_list_opens_its_items_but_not_their_fields() {
        let list = converted(json!({
            "x-kubernetes-preserve-unknown-fields": true,
            "items": {"type": "object", "properties": {"inner": {"type": "object"}}},
        }));
        let inner = json!({"type": "object", "additionalProperties": false});
        let item = json!({"type": "object", "properties": {"inner": inner}});
        assert_eq!(list, json!({"items": item}));
    }

    #[test]
    fn a_pattern_is_kept_only_if_javascript_reads_it_alike() {
        assert!(is_portable("^[:a-z]+$"));
        for pattern in ["[[:alpha:]]", r"\pL", "(?i)a"] {
            assert!(!is_portable(pattern), "{pattern}");
        }
    }
}
