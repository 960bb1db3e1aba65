//! The values that a schema holds, against that schema: its default, its example and the members of its `enum`.

use std::collections::HashMap;

use crdsmith_rules::Problem;
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::pointer::Pointer;
use crdsmith_schema::value::{self, quote, show};
use serde_json::{Value, json};

use super::cel::{self, Moment};
use super::metadata::is_implicit;
use super::schema::Place;
use super::{Finding, Findings, coerce, metadata, object};

fn first(findings: Vec<Finding>) -> Option<Finding> {
    findings.into_iter().next()
}

/// Reports, on the keyword that holds a value, what is wrong inside that value.
fn report(inner: Finding, problem: Problem, what: &str, at: &Pointer<'_>, out: &mut Findings) {
    let place = match inner.place.pointer.as_str() {
        "" => String::new(),
        pointer => format!(" at `{}`", quote(pointer)),
    };
    let message = format!("{what} is invalid{place}: {}", inner.message);
    out.add(problem, at, message, inner.help);
}

/// Checks the default of a node that has no errors in it or below it.
pub(super) fn default(schema: &Schema, place: Place, at: &Pointer<'_>, out: &mut Findings) {
    if schema.is_embedded() && !place.in_map {
        for (name, field) in schema.fields().filter(|(name, _)| is_implicit(name)) {
            let resource = |value| json!({"apiVersion": "v1", "kind": "Kind", name: value});
            metadata_defaults(field, &resource, &at.key("properties").key(name), out);
        }
    }
    let Some(default) = schema.default_value() else {
        return;
    };
    let at = at.key("default");
    if let Some(place) = place.no_defaults {
        out.add(
            Problem::InvalidDefault,
            &at,
            format!("there can be no default in {place}"),
            "remove it",
        );
    } else if let Some(fault) = (!place.in_map)
        .then(|| refusal(schema, default, place))
        .flatten()
    {
        report(fault, Problem::InvalidDefault, "the default", &at, out);
    } else if let Some(found) = (!place.in_map)
        .then(|| against_rules(schema, default, place))
        .flatten()
    {
        if found.problem == Problem::UnevaluatedRule {
            out.add(
                found.problem,
                &at,
                format!("the server may refuse this default: {}", found.message),
                found.help,
            );
        } else {
            report(found, Problem::InvalidDefault, "the default", &at, out);
        }
    } else if let Some(fault) = (!place.in_metadata)
        .then(|| in_use(schema, default, place))
        .flatten()
    {
        report(
            fault,
            Problem::UnusableDefault,
            "once it is applied, the default",
            &at,
            out,
        );
    }
}

/// Why the server refuses a default. It does not fill in the defaults of the default's own fields first.
fn refusal(schema: &Schema, default: &Value, place: Place) -> Option<Finding> {
    if !place.in_metadata {
        let mut found = Findings::default();
        if let Some(resource) = default.as_object().filter(|_| place.root) {
            metadata::check_embedded(resource, &Pointer::Root, &mut found);
        }
        object::embedded(schema, default, &Pointer::Root, &mut found);
        if let Some(fault) = first(coerce::unknown_in_default(schema, default, place.root))
            .or(first(found.into_vec()))
        {
            return Some(fault);
        }
    }
    first(value::check_default(schema, default).findings)
}

/// A rule that a default fails, or else one that can't be evaluated on it.
fn against_rules(schema: &Schema, default: &Value, place: Place) -> Option<Finding> {
    let found = [Moment::Unchanged, Moment::Create]
        .map(|moment| cel::run(schema, default, place.root, moment));
    found
        .into_iter()
        .flatten()
        .min_by_key(|found| found.problem == Problem::UnevaluatedRule)
}

/// Why the server would refuse a value in an object.
fn in_use(schema: &Schema, value: &Value, place: Place) -> Option<Finding> {
    let mut value = value.clone();
    let unknown = coerce::prune(schema, &mut value, place.root);
    // This runs for every default, and only for a lint, so it gives up early.
    coerce::apply_defaults_within(schema, &mut value, 10_000).then_some(())?;
    let failed = || {
        cel::run(schema, &value, place.root, Moment::Create)
            .into_iter()
            .find(Finding::is_error)
    };
    first(unknown)
        .or_else(|| first(value::check(schema, &value).findings))
        .or_else(failed)
}

/// A default in an embedded resource's implicit fields must give a valid resource, when `wrap` has put it in one.
fn metadata_defaults(
    schema: &Schema,
    wrap: &dyn Fn(Value) -> Value,
    at: &Pointer<'_>,
    out: &mut Findings,
) {
    if let Some(Value::Object(resource)) = schema.default_value().cloned().map(wrap) {
        let mut found = Findings::default();
        metadata::check_embedded(&resource, &Pointer::Root, &mut found);
        if let Some(fault) = first(found.into_vec()) {
            report(
                fault,
                Problem::InvalidDefault,
                "with this default, the resource",
                &at.key("default"),
                out,
            );
        }
    }
    if let Some(items) = schema.items() {
        metadata_defaults(items, &|value| wrap(json!([value])), &at.key("items"), out);
    }
    for (name, field) in schema.fields() {
        metadata_defaults(
            field,
            &|value| wrap(json!({name: value})),
            &at.key("properties").key(name),
            out,
        );
    }
}

pub(super) fn members_and_example(
    schema: &Schema,
    place: Place,
    at: &Pointer<'_>,
    out: &mut Findings,
) {
    let count = out.count();
    if let Some(members) = &schema.enum_ {
        // Without its `enum`, so that a long one is not searched once for each member.
        let rest = Schema {
            enum_: None,
            ..schema.clone()
        };
        let (list, mut seen) = (at.key("enum"), HashMap::new());
        for (i, member) in members.iter().map(|member| &member.0).enumerate() {
            let earlier = *seen.entry(value::canonical(member)).or_insert(i);
            if earlier != i {
                let message = format!("{} is listed twice", show(member));
                out.add(
                    Problem::InvalidEnumValue,
                    &list.index(i),
                    message,
                    "remove one",
                )
                .relate(&list.index(earlier));
            } else if let Some(fault) = first(value::check(&rest, member).findings) {
                // The rest are likely wrong in the same way.
                report(
                    fault,
                    Problem::InvalidEnumValue,
                    &format!("the member {}", show(member)),
                    &list.index(i),
                    out,
                );
                break;
            }
        }
    }
    if let Some(example) = schema.example.as_ref().filter(|_| out.count() == count)
        && let Some(fault) = in_use(schema, &example.0, place)
    {
        report(
            fault,
            Problem::InvalidExample,
            "the example",
            &at.key("example"),
            out,
        );
    }
}
