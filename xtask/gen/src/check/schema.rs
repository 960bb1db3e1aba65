//! The walk over a version's schema, and the rules for its structure.

use crdsmith_rules::facts::{Facts, Kind};
use crdsmith_rules::{Problem, path, verdict};
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::pointer::Pointer;
use crdsmith_schema::value::quote;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    JSONSchemaPropsOrArray, ValidationRule,
};

use super::metadata::is_implicit;
use super::{Findings, branches, cel, constraints, follow, keywords, lists, values};

/// Where a node is, as far as rules care.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Place {
    pub root: bool,
    /// In the `apiVersion`, `kind` or `metadata` of the root or of an embedded resource.
    pub in_metadata: bool,
    /// Below `additionalProperties`, where the server does not look at defaults.
    pub in_map: bool,
    /// Why there can be no default here.
    pub no_defaults: Option<&'static str>,
}

/// Checks a version's schema, and gives its rough size in bytes.
pub(super) fn check(
    root: &Schema,
    has_status: bool,
    at: &Pointer<'_>,
    out: &mut Findings,
) -> usize {
    let mut walk = Walk { out, weight: 0 };
    let errors = walk.out.errors();
    walk.node(
        root,
        Place {
            root: true,
            ..Place::default()
        },
        at,
    );
    if has_status && walk.out.errors() == errors {
        root_with_status(root, at, walk.out);
    }
    if walk.out.errors() == errors {
        cel::check(root, at, walk.out);
    }
    walk.weight
}

struct Walk<'a> {
    out: &'a mut Findings,
    weight: usize,
}

impl Walk<'_> {
    fn node(&mut self, schema: &Schema, place: Place, at: &Pointer<'_>) {
        self.weight += 100 + schema.description.as_ref().map_or(0, String::len);
        let (errors, count) = (self.out.errors(), self.out.count());
        keywords::unsupported(schema, at, self.out);
        // All else is judged by the type, so a wrong one is the only finding.
        if self.out.errors() == errors && check_type(schema, place, at, self.out) {
            constraints::check(schema, schema, place.root, at, self.out);
            lists::check(schema, at, self.out);
            branches::check(schema, place.root, at, self.out);
            if place.root || schema.is_embedded() {
                resource(schema, place, at, self.out);
            }
            for (i, rule) in schema.x_kubernetes_validations.iter().flatten().enumerate() {
                self.weight += rule.rule.len() + rule.message.as_ref().map_or(0, String::len);
                self::rule(
                    rule,
                    schema,
                    &at.key("x-kubernetes-validations").index(i),
                    self.out,
                );
            }
        }
        let lint_free = self.out.count() == count;
        self.children(schema, place, at);
        if self.out.errors() == errors {
            values::default(schema, place, at, self.out);
            if lint_free {
                values::members_and_example(schema, place, at, self.out);
            }
        }
    }

    fn children(&mut self, schema: &Schema, place: Place, at: &Pointer<'_>) {
        let below = Place {
            root: false,
            ..place
        };
        for (name, field) in schema.fields() {
            let mut below = below;
            if (place.root || schema.is_embedded()) && is_implicit(name) {
                below.in_metadata = true;
                below.no_defaults = place
                    .root
                    .then_some("the root's `apiVersion`, `kind` or `metadata`")
                    .or(below.no_defaults);
            }
            self.node(field, below, &at.key("properties").key(name));
        }
        if let Some(items) = schema.items() {
            self.node(items, below, &at.key("items"));
        }
        if let Some(values) = schema.values() {
            let no_defaults = place.no_defaults.or(place
                .in_metadata
                .then_some("the values of a map in `metadata`"));
            self.node(
                values,
                Place {
                    in_map: true,
                    no_defaults,
                    ..below
                },
                &at.key("additionalProperties"),
            );
        }
    }
}

fn check_type(schema: &Schema, place: Place, at: &Pointer<'_>, out: &mut Findings) -> bool {
    const TYPES: &[&str] = &["object", "array", "string", "integer", "number", "boolean"];
    let int_or_string = schema.x_kubernetes_int_or_string == Some(true);
    let (keyword, message, help) = match schema.kind() {
        Kind::Unknown => {
            let name = schema.type_.as_deref().unwrap_or_default();
            return out.judge(
                &at.key("type"),
                verdict::choice(Problem::InvalidType, "type", name, TYPES),
            );
        }
        Kind::Any if !schema.preserves_unknown() => (
            "type",
            "this schema has no type",
            "give it one, or add `preserve_unknown_fields` to take any value",
        ),
        _ if int_or_string && (schema.preserves_unknown() || schema.is_embedded()) => (
            "x-kubernetes-int-or-string",
            "an integer or a string can't keep unknown fields or embed a resource",
            "remove `int_or_string`, or the other marker",
        ),
        kind if place.root && !kind.is_object() && keywords::has_text(schema.type_.as_ref()) => {
            ("type", "the root must be an object", "use a struct")
        }
        Kind::Array if !matches!(schema.items, Some(JSONSchemaPropsOrArray::Schema(_))) => (
            "type",
            "this list has no schema for its `items`",
            "use a `Vec`, or describe the items",
        ),
        _ => return true,
    };
    out.add(Problem::InvalidType, &at.key(keyword), message, help);
    false
}

/// The root, or an embedded resource.
fn resource(schema: &Schema, place: Place, at: &Pointer<'_>, out: &mut Findings) {
    if schema.is_embedded() {
        let at = at.key("x-kubernetes-embedded-resource");
        if out.judge(&at, verdict::embedded_resource(schema.facts())) && place.in_metadata {
            out.add(
                Problem::InvalidEmbeddedResource,
                &at,
                "`metadata` can't embed a resource",
                "remove the marker",
            );
        }
    }
    let (problem, fields) = (
        if place.root {
            Problem::InvalidRoot
        } else {
            Problem::InvalidEmbeddedResource
        },
        at.key("properties"),
    );
    for (name, wanted) in [
        ("apiVersion", Kind::String),
        ("kind", Kind::String),
        ("metadata", Kind::Object),
    ] {
        let Some(Facts { kind, .. }) = schema.field(name).map(Schema::facts) else {
            continue;
        };
        if kind != Kind::Unknown && kind != wanted && !(kind.is_object() && wanted.is_object()) {
            let message = format!(
                "a resource's `{name}` must be {}, and this is {}",
                wanted.noun(),
                kind.noun()
            );
            out.add(
                problem,
                &fields.key(name).key("type"),
                message,
                "change its type, or rename the field",
            );
        }
    }
    if !place.root {
        return;
    }
    if schema.nullable == Some(true) {
        out.add(
            Problem::InvalidRoot,
            &at.key("nullable"),
            "the root can't be nullable",
            "remove `nullable`",
        );
    }
    if schema.additional_properties.is_some() && !schema.is_embedded() {
        let help = "move the map into a field, or use `preserve_unknown_fields`";
        out.add(
            Problem::InvalidRoot,
            &at.key("additionalProperties"),
            "the root can't be a map",
            help,
        );
    }
    if let Some(metadata) = schema
        .field("metadata")
        .filter(|metadata| metadata.kind().is_object())
    {
        root_metadata(metadata, &fields.key("metadata"), out);
    }
}

fn root_metadata(metadata: &Schema, at: &Pointer<'_>, out: &mut Findings) {
    const HELP: &str =
        "only `name` and `generateName` can be constrained; for the rest, use an admission policy";
    for (name, _) in metadata
        .fields()
        .filter(|(name, _)| !matches!(*name, "name" | "generateName"))
    {
        let message = format!(
            "the root's schema can't describe `metadata.{}`",
            quote(name)
        );
        out.add(
            Problem::InvalidRoot,
            &at.key("properties").key(name),
            message,
            HELP,
        );
    }
    // A default there has a finding of its own.
    for keyword in keywords::effective(metadata)
        .iter()
        .filter(|keyword| !["type", "properties", "default"].contains(&keyword.as_str()))
    {
        out.add(
            Problem::InvalidRoot,
            &at.key(keyword),
            format!("the root's `metadata` can't have `{keyword}`"),
            HELP,
        );
    }
}

fn root_with_status(root: &Schema, at: &Pointer<'_>, out: &mut Findings) {
    let allowed = [
        "type",
        "title",
        "description",
        "x-kubernetes-preserve-unknown-fields",
        "x-kubernetes-validations",
    ];
    for keyword in keywords::declarations(root)
        .filter(|keyword| !allowed.contains(keyword))
        .chain(keywords::inseparable(root))
    {
        let message = format!("with the status subresource, the root can't have `{keyword}`");
        out.add(
            Problem::InvalidRoot,
            &at.key(keyword),
            message,
            "move it to `spec`, or state it as a `rule`",
        );
    }
}

/// The parts of a rule that are not CEL.
fn rule(rule: &ValidationRule, schema: &Schema, at: &Pointer<'_>, out: &mut Findings) {
    let [message, expression, field_path] =
        [&rule.message, &rule.message_expression, &rule.field_path]
            .map(|text| text.as_deref().unwrap_or_default());
    out.judge(&at.key("rule"), verdict::rule_expr(&rule.rule, message));
    out.judge(&at.key("message"), verdict::rule_message(message));
    out.judge(
        &at.key("messageExpression"),
        verdict::rule_message_expression(expression),
    );
    if let Some(reason) = &rule.reason {
        out.judge(&at.key("reason"), verdict::rule_reason(reason));
    }
    let follow =
        |steps: Vec<_>| follow::declared(schema, field_path, &steps, Problem::InvalidFieldPath);
    if let Err(error) = path::field_path(field_path).and_then(follow) {
        out.syntax(&at.key("fieldPath"), error);
    }
}
