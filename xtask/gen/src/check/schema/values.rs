//! The values that a schema holds, against that schema: its default, its example and the members of
//! its `enum`.
//!
//! Each is judged much as an object is. The first flaw inside it is then reported on the keyword
//! that holds it, since that is the marker which the user wrote.

use std::collections::HashMap;

use crdsmith_rules::{Kubernetes, Problem};
use crdsmith_schema::openapi::implicit::is_implicit;
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::pointer::Pointer;
use crdsmith_schema::value::{self, apply_defaults_within, quote, show};
use serde_json::{Value, json};

use super::context::Context;
use crate::check::cel::{self, Moment};
use crate::check::embedded;
use crate::check::finding::{Finding, Findings};
use crate::check::prune::{prune, unknown_in_default};

/// Checks the default of a node that has no errors in it or below it.
pub(super) fn check_default(
    schema: &Schema,
    context: Context,
    pointer: &Pointer<'_>,
    findings: &mut Findings,
) {
    if schema.is_embedded() && !context.in_map {
        let properties = pointer.key("properties");
        for (name, field) in schema.fields().filter(|(name, _)| is_implicit(name)) {
            let resource = |value| json!({"apiVersion": "v1", "kind": "Kind", name: value});
            check_implicit_defaults(field, &resource, &properties.key(name), findings);
        }
    }
    let keyword = pointer.key("default");
    if let Some(default) = schema.default_value()
        && let Some(finding) =
            judge_default(schema, default, context, findings.kubernetes, &keyword)
    {
        findings.push(finding);
    }
}

/// The worst that can be said of a default: that the server refuses it, that it may, or that it
/// takes it and then refuses the objects that get it.
fn judge_default(
    schema: &Schema,
    default: &Value,
    context: Context,
    kubernetes: Kubernetes,
    pointer: &Pointer<'_>,
) -> Option<Finding> {
    let refused = Problem::InvalidDefault;
    if let Some(part) = context.no_defaults {
        let message = format!("there can be no default in {part}");
        return Some(Finding::new(refused, pointer, message, "remove it"));
    }
    if !context.in_map {
        let flaw = flaw_in_default(schema, default, context, kubernetes)
            .or_else(|| failed_rule(schema, default, context, kubernetes));
        if let Some(flaw) = flaw {
            if flaw.problem != Problem::UnevaluatedRule {
                return Some(restate(flaw, refused, "the default", pointer));
            }
            let message = format!("the server may refuse this default: {}", flaw.message);
            return Some(Finding::new(flaw.problem, pointer, message, flaw.help));
        }
    }
    if context.in_metadata {
        return None;
    }
    let flaw = flaw_in_use(schema, default, context, kubernetes)?;
    let subject = "once it is applied, the default";
    Some(restate(flaw, Problem::UnusableDefault, subject, pointer))
}

/// Why the server refuses a default. It does not fill in the defaults of the default's own fields
/// first.
fn flaw_in_default(
    schema: &Schema,
    default: &Value,
    context: Context,
    kubernetes: Kubernetes,
) -> Option<Finding> {
    if !context.in_metadata {
        let mut flaws = Findings::default();
        flaws.extend(unknown_in_default(schema, default, context.is_root));
        if context.is_root
            && let Value::Object(resource) = default
        {
            embedded::check(resource, &Pointer::Root, &mut flaws);
        }
        embedded::check_all(schema, default, &Pointer::Root, &mut flaws);
        if let Some(flaw) = first_flaw(flaws.into_vec()) {
            return Some(flaw);
        }
    }
    first_flaw(value::check_default(schema, default, kubernetes).findings)
}

/// A rule that a default fails, or else one that can't be evaluated on it.
fn failed_rule(
    schema: &Schema,
    default: &Value,
    context: Context,
    kubernetes: Kubernetes,
) -> Option<Finding> {
    let run = |moment| cel::run(schema, default, context.is_root, moment, kubernetes);
    let mut flaws = run(Moment::Unchanged);
    flaws.extend(run(Moment::Create));
    flaws.sort_by_key(|flaw| flaw.problem == Problem::UnevaluatedRule);
    first_flaw(flaws)
}

/// Why the server would refuse a value in an object.
fn flaw_in_use(
    schema: &Schema,
    value: &Value,
    context: Context,
    kubernetes: Kubernetes,
) -> Option<Finding> {
    /// This runs for every default, and only for a lint, so it gives up early.
    const ROOM: usize = 10_000;

    let mut value = value.clone();
    let unknown_fields = prune(schema, &mut value, context.is_root);
    if !apply_defaults_within(schema, &mut value, ROOM) {
        return None;
    }
    if let Some(flaw) = first_flaw(unknown_fields) {
        return Some(flaw);
    }
    if let Some(flaw) = first_flaw(value::check_for(schema, &value, kubernetes).findings) {
        return Some(flaw);
    }
    let failed_rules = cel::run(schema, &value, context.is_root, Moment::Create, kubernetes);
    failed_rules.into_iter().find(Finding::is_error)
}

/// A default in an embedded resource's implicit fields must give a valid resource, when `wrap` has
/// put it in one.
fn check_implicit_defaults(
    schema: &Schema,
    wrap: &dyn Fn(Value) -> Value,
    pointer: &Pointer<'_>,
    findings: &mut Findings,
) {
    if let Some(default) = schema.default_value()
        && let Value::Object(resource) = wrap(default.clone())
    {
        let mut flaws = Findings::default();
        embedded::check(&resource, &Pointer::Root, &mut flaws);
        if let Some(flaw) = first_flaw(flaws.into_vec()) {
            let subject = "with this default, the resource";
            let pointer = pointer.key("default");
            findings.push(restate(flaw, Problem::InvalidDefault, subject, &pointer));
        }
    }
    if let Some(items) = schema.items() {
        let wrap_item = |value| wrap(json!([value]));
        check_implicit_defaults(items, &wrap_item, &pointer.key("items"), findings);
    }
    let properties = pointer.key("properties");
    for (name, field) in schema.fields() {
        let wrap_field = |value| wrap(json!({name: value}));
        check_implicit_defaults(field, &wrap_field, &properties.key(name), findings);
    }
}

/// Checks the members of a node's `enum` and, if they are sound, its example.
pub(super) fn check_enum_and_example(
    schema: &Schema,
    context: Context,
    pointer: &Pointer<'_>,
    findings: &mut Findings,
) {
    let mistakes_before = findings.errors_and_lints();
    check_enum(schema, &pointer.key("enum"), findings);
    if findings.errors_and_lints() == mistakes_before
        && let Some(example) = &schema.example
        && let Some(flaw) = flaw_in_use(schema, &example.0, context, findings.kubernetes)
    {
        let pointer = pointer.key("example");
        let finding = restate(flaw, Problem::InvalidExample, "the example", &pointer);
        findings.push(finding);
    }
}

/// Whether the members of a node's `enum` are valid and distinct, whatever else is wrong with it.
pub(crate) fn has_sound_members(schema: &Schema) -> bool {
    let mut findings = Findings::on(Kubernetes::DEFAULT);
    check_enum(schema, &Pointer::Root, &mut findings);
    findings.into_vec().is_empty()
}

fn check_enum(schema: &Schema, list: &Pointer<'_>, findings: &mut Findings) {
    let members = schema.members();
    if members.is_empty() {
        return;
    }
    // So that a long list is not searched once for each member.
    let without_enum = Schema {
        enum_: None,
        ..schema.clone()
    };
    let mut first_indexes = HashMap::new();
    for (index, member) in members.iter().enumerate() {
        let member = &member.0;
        let pointer = list.index(index);
        let canonical = value::canonical(member);
        let first = *first_indexes.entry(canonical).or_insert(index);
        if first != index {
            let message = format!("{} is listed twice", show(member));
            let finding = findings.add(Problem::InvalidEnumValue, &pointer, message, "remove one");
            finding.relate(&list.index(first));
        } else if let Some(flaw) =
            first_flaw(value::check_for(&without_enum, member, findings.kubernetes).findings)
        {
            let subject = format!("the member {}", show(member));
            findings.push(restate(flaw, Problem::InvalidEnumValue, &subject, &pointer));
            // The others are likely wrong in the same way.
            break;
        }
    }
}

/// The first of the findings in a value that makes it invalid, which a warning does not.
fn first_flaw(findings: Vec<Finding>) -> Option<Finding> {
    findings.into_iter().find(|finding| finding.level.stops())
}

/// A flaw inside a value, as a finding on the keyword that holds the value.
fn restate(flaw: Finding, problem: Problem, subject: &str, keyword: &Pointer<'_>) -> Finding {
    let inside = match flaw.place.pointer.as_str() {
        "" => String::new(),
        pointer => format!(" at `{}`", quote(pointer)),
    };
    let message = format!("{subject} is invalid{inside}: {}", flaw.message);
    Finding::new(problem, keyword, message, flaw.help)
}

#[cfg(test)]
mod tests {
    use crdsmith_rules::Level;

    use super::*;

    #[test]
    fn a_warning_in_a_value_neither_makes_it_invalid_nor_hides_what_does() {
        let error = Finding::new(Problem::InvalidValue, "/a", "wrong", "");
        let warning = Finding {
            level: Level::Warning,
            ..error.clone()
        };
        assert_eq!(first_flaw(vec![warning.clone()]), None);
        assert_eq!(first_flaw(vec![warning, error.clone()]), Some(error));
    }
}
