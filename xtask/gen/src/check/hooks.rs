//! What only the whole program shows of its admission hooks.

use std::rc::Rc;

use crdsmith_cel::{self as cel, Form, Type, match_condition};
use crdsmith_rules::markers::Key;
use crdsmith_rules::names::is_dns_subdomain;
use crdsmith_rules::{Finding, Kubernetes, Problem};
use crdsmith_schema::admission::Hook;
use crdsmith_schema::openapi::{RESOURCE_FIELDS, Schema, SchemaExt};
use crdsmith_schema::operators;
use crdsmith_schema::shape::Site;

/// What is wrong with `hook`, at places in its file. `schema` is that of its kind, if that is a root.
pub fn hook(hook: &Hook, schema: Option<&Schema>, oldest: Kubernetes) -> Vec<Finding<Site>> {
    let checks = [unowned, misnamed, missing_subresource, unchecked_scale];
    let mut findings = Vec::from_iter(checks.iter().filter_map(|check| check(hook)));
    let too_new = Problem::NeedsNewerKubernetes;
    findings.extend(in_conditions(hook, too_new, &Type::Dyn, oldest));
    // The server takes any field of `object`, and then fails each request that it evaluates it for.
    if let Some(schema) = schema {
        let object = fields_of(schema, true).value_type();
        findings.extend(in_conditions(
            hook,
            Problem::CelUnknownField,
            &object,
            oldest,
        ));
    }
    findings
}

fn unowned(hook: &Hook) -> Option<Finding<Site>> {
    if operators::stated_for(hook).is_some() || operators::names().len() < 2 {
        return None;
    }
    let message = "this program has several operators, and any might serve this hook";
    Some(invalid(hook, message, "add `manager = \"name\"`"))
}

fn misnamed(hook: &Hook) -> Option<Finding<Site>> {
    let name = hook.name();
    if !is_dns_subdomain(&name) {
        let message = format!("the server takes no hook named `{name}`");
        return Some(invalid(
            hook,
            message,
            "its kind's group must leave it 253 bytes at most",
        ));
    }
    let siblings = operators::hooks(&operators::of(hook));
    let first = siblings.into_iter().find(|other| other.name() == name)?;
    let message = format!("{first} is `{name}` already");
    let help = "tell them apart with `name = \"..\"`";
    (!std::ptr::eq(first, hook)).then(|| invalid(hook, message, help))
}

fn missing_subresource(hook: &Hook) -> Option<Finding<Site>> {
    let root = (hook.target)().root()?;
    let has = |name: &str| name == "status" && root.subresource(Key::Status).is_some();
    let missing = hook.subresources.iter().find(|name| !has(name))?;
    let message = format!("`{}` has no subresource `{missing}`", root.names.kind);
    Some(invalid(hook, message, "remove it from `subresources`"))
}

fn unchecked_scale(hook: &Hook) -> Option<Finding<Site>> {
    let target = (hook.target)();
    let has_gap =
        hook.validates_updates() && target.can_be_scaled() && hook.checked_scale().is_none();
    if !has_gap || hook.allows_unchecked_scale {
        return None;
    }
    let message = format!(
        "`kubectl scale` changes a {} without this validator",
        target.kind
    );
    let help = match target.replicas_path() {
        Some(_) => {
            "a Scale can't meet an object selector or a match condition: test those in `validate`"
        }
        None => "validate a version that has the subresource `scale`",
    };
    Some(Finding::new(
        Problem::UncheckedScale,
        hook.site,
        message,
        help,
    ))
}

/// The errors of one problem in its match conditions, where `object` has this type.
fn in_conditions(
    hook: &Hook,
    problem: Problem,
    object: &Type,
    oldest: Kubernetes,
) -> Vec<Finding<Site>> {
    let mut findings = Vec::new();
    for condition in hook.match_conditions {
        let errors = match_condition(condition.expression, object, oldest).err();
        let wanted = errors.into_iter().flatten();
        let wanted = wanted.filter(|error| error.problem == problem);
        findings.extend(wanted.map(|error| error.map(|_| condition.site)));
    }
    findings
}

/// Which fields a value may have. A condition sees plain JSON, so nothing else of a schema counts.
fn fields_of(schema: &Schema, is_resource: bool) -> Rc<cel::Schema> {
    let anything = || cel::Schema::outline(Form::Scalar(Type::Dyn));
    let of_part = |part: &Schema| fields_of(part, part.is_embedded());
    if let Some(items) = schema.items() {
        return cel::Schema::outline(Form::List(of_part(items)));
    }
    if let Some(values) = schema.values() {
        return cel::Schema::outline(Form::Map(of_part(values)));
    }
    if schema.preserves_unknown() || schema.fields().next().is_none() {
        return anything();
    }
    let mut fields = Vec::from_iter(schema.fields().map(|(name, field)| (name, of_part(field))));
    if is_resource {
        fields.extend(RESOURCE_FIELDS.map(|name| (name, anything())));
    }
    cel::Schema::object_outline(fields)
}

fn invalid(hook: &Hook, message: impl Into<String>, help: &str) -> Finding<Site> {
    Finding::new(Problem::InvalidHook, hook.site, message, help)
}
