//! Turns a version's structural schema into the JSON Schema (draft 7) that editors read.
//!
//! Most keywords carry over. Those that the dialects spell differently are translated, and those
//! that an editor would misread are left out, so that it doesn't refuse what the server stores.
//! It does refuse an unknown field: the server would drop it, so it is most likely a typo.
//!
//! The server drops a null, or puts a default in its stead, before it judges an object. An editor
//! sees the null, so each node says what becomes of one, and each branch asks its field's node.

use crdsmith_rules::markers::Key;
use crdsmith_schema::openapi::{Schema, SchemaExt, or_empty, restate_int_or_string, root_schema};
use crdsmith_schema::value;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceDefinitionSpec, CustomResourceDefinitionVersion,
};
use serde_json::{Map, Value, json};

use super::constraints::plain_constraints;
use super::null::Null;
use crate::spelling::written_keyword;

/// What means the same in both dialects, besides the [`plain_constraints`].
const SHARED: [Key; 4] = [Key::Title, Key::Description, Key::Default, Key::EnumValues];

/// What stands for "anything but null".
const ALL_TYPES: [&str; 5] = ["array", "boolean", "number", "object", "string"];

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

    let mut out = convert(&root, &root, Context::Structure, Null::Refused);
    out["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    out["properties"]["apiVersion"]["const"] = format!("{}/{}", spec.group, version.name).into();
    // Without it the object has no name.
    out["properties"]["metadata"]["type"] = "object".into();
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

/// `schema` for an editor. `structure` is itself or, inside a branch, the node that it constrains.
fn convert(schema: &Schema, structure: &Schema, context: Context, null: Null) -> Value {
    let mut out = json!({});
    for key in SHARED.into_iter().chain(plain_constraints()) {
        if let Some(value) = written_keyword(schema, key.keyword()) {
            out[key.keyword()] = value;
        }
    }
    add_translated(schema, &mut out);
    add_type(schema, context, null, &mut out);
    add_combinators(schema, structure, null, &mut out);
    add_fields(schema, structure, context, &mut out);
    if let Some(items) = schema.items() {
        let declared = or_empty(structure.items());
        let null = Null::in_item(declared);
        out["items"] = convert(items, declared, context.of_items(schema), null);
    }

    let keeps_unknown =
        context != Context::Structure || schema.preserves_unknown() || schema.allows_other_fields();
    if let Some(values) = schema.values() {
        let null = Null::in_field(values, false);
        out["additionalProperties"] = convert(values, values, context.of_child(), null);
    } else if schema.kind().is_object() && !keeps_unknown {
        out["additionalProperties"] = false.into();
    }
    out
}

/// `type`, and whether `enum` lets a null by.
fn add_type(schema: &Schema, context: Context, null: Null, out: &mut Value) {
    let mut types = types_of(schema);
    let takes_null = null != Null::Refused;
    // With no type, only a node's own null is left to refuse, and that is not for a branch to do.
    if types.len() < ALL_TYPES.len() || (!takes_null && context != Context::Combinator) {
        types.extend(takes_null.then_some("null"));
        out["type"] = one_or_many(types);
    }
    if let Some(Value::Array(members)) = out.get_mut("enum") {
        members.retain(|member| !member.is_null());
        members.extend((null == Null::Absent).then_some(Value::Null));
    }
}

/// The types of a node's values, other than null.
fn types_of(schema: &Schema) -> Vec<&str> {
    match schema.type_name() {
        _ if schema.is_int_or_string() => vec!["integer", "string"],
        "" => ALL_TYPES.to_vec(),
        name => vec![name],
    }
}

fn one_or_many(types: Vec<&str>) -> Value {
    match types[..] {
        [only] => only.into(),
        _ => types.into(),
    }
}

/// The keywords about a single value that the two dialects spell differently.
fn add_translated(schema: &Schema, out: &mut Value) {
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

fn add_combinators(schema: &Schema, structure: &Schema, null: Null, out: &mut Value) {
    let convert_branch = |branch| convert(branch, structure, Context::Combinator, Null::Refused);
    let mut combinators = Map::new();
    for (key, branches) in [
        (Key::AllOf, &schema.all_of),
        (Key::AnyOf, &schema.any_of),
        (Key::OneOf, &schema.one_of),
    ] {
        let branches = branches.as_deref().unwrap_or_default();
        if !branches.is_empty() && !restate_int_or_string(branches) {
            let branches = branches.iter().map(convert_branch).collect();
            combinators.insert(key.keyword().to_owned(), branches);
        }
    }
    if let Some(negated) = &schema.not {
        combinators.insert("not".to_owned(), convert_branch(negated));
    }
    // The server shows no null to a combinator.
    if null != Null::Refused && !combinators.is_empty() {
        out["if"] = json!({"type": "null"});
        out["else"] = combinators.into();
        return;
    }
    for (keyword, branches) in combinators {
        out[keyword] = branches;
    }
}

/// `properties` and `required`.
fn add_fields(schema: &Schema, structure: &Schema, context: Context, out: &mut Value) {
    let declared = |name: &str| or_empty(structure.child(name));
    let mut required = names_to_send(schema, structure, context);
    if schema.is_embedded() {
        required.extend(["apiVersion", "kind"]);
    }

    let mut properties = Map::new();
    for (name, field) in schema.fields() {
        let null = Null::in_field(declared(name), required.contains(&name));
        let converted = convert(field, declared(name), context.of_child(), null);
        properties.insert(name.to_owned(), converted);
    }
    // A null that is dropped does not make a field present.
    for name in &required {
        if let Some(field) = structure.child(name)
            && !field.is_nullable()
            && (context == Context::Combinator || schema.field(name).is_none())
        {
            let converted = properties
                .entry(*name)
                .or_insert_with(|| match schema.values() {
                    Some(values) => convert(values, values, context.of_child(), Null::Refused),
                    None => json!({}),
                });
            converted["type"] = one_or_many(types_of(field));
        }
    }
    if schema.is_embedded() {
        for name in ["apiVersion", "kind"] {
            properties.entry(name).or_insert(json!({"type": "string"}));
        }
        let metadata = properties.entry("metadata");
        let metadata = metadata.or_insert(json!({"type": ["object", "null"]}));
        metadata["additionalProperties"] = true.into();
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

/// The fields without which `schema` fails: those that it requires and no default fills in, and
/// those whose default it refuses, as the branches of a union do.
fn names_to_send<'a>(schema: &'a Schema, structure: &Schema, context: Context) -> Vec<&'a str> {
    let default = |name: &str| structure.field(name).and_then(Schema::default_value);
    let required = schema.required().iter().map(String::as_str);
    let mut names: Vec<_> = required.filter(|name| default(name).is_none()).collect();
    let is_branch = context == Context::Combinator;
    for (name, field) in schema.fields().filter(|_| is_branch) {
        if default(name).is_some_and(|default| !value::check(field, default).findings.is_empty()) {
            names.push(name);
        }
    }
    names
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
        let schema = serde_json::from_value(schema).unwrap();
        convert(&schema, &schema, Context::Structure, Null::Kept)
    }

    #[test]
    fn an_open_list_opens_its_items_but_not_their_fields() {
        let list = converted(json!({
            "x-kubernetes-preserve-unknown-fields": true,
            "items": {"type": "object", "properties": {"inner": {"type": "object"}}},
        }));
        let inner = json!({"type": ["object", "null"], "additionalProperties": false});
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
