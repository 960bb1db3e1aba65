//! Runs a schema's rules on a value.

use std::collections::HashMap;
use std::rc::Rc;

use crdsmith_cel::{self as cel, Expect, Program};
use crdsmith_rules::Problem;
use crdsmith_rules::facts::Kind;
use crdsmith_rules::path::{self, To};
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::pointer::Pointer;
use crdsmith_schema::value::quote;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::ValidationRule;
use serde_json::Value as Json;

use super::eval::{Fault, Meter, Value, evaluate};
use super::types;
use crate::check::Finding;

/// The longest message that an expression may give, in bytes.
const MAX_MESSAGE: usize = 5 << 10;

/// When a value is judged, which decides what `oldSelf` is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::check) enum Moment {
    /// On creation. A transition rule runs only if it sets `optionalOldSelf`.
    Create,
    /// On an update that changes nothing. The server tries each default in this way too.
    Unchanged,
}

/// The rules that `value` fails, and those that can't be evaluated here. `root` is set for a whole object.
///
/// The value is of its schema's types. Rules that don't compile are left to [`check`](super::check).
pub(in crate::check) fn run(
    schema: &Schema,
    value: &Json,
    root: bool,
    moment: Moment,
) -> Vec<Finding> {
    let mut run = Run {
        moment,
        compiled: HashMap::new(),
        meter: Meter::default(),
        stopped: false,
        findings: Vec::new(),
    };
    run.node(schema, value, root, &Pointer::Root);
    run.findings
}

struct Compiled<'s> {
    rule: &'s ValidationRule,
    program: Program,
    message: Option<Program>,
}

/// The rules of a node that run at `moment`.
fn compile(schema: &Schema, root: bool, moment: Moment) -> Vec<Compiled<'_>> {
    let Some(seen) = types::convert(schema, root) else {
        return Vec::new();
    };
    let compiled = schema
        .x_kubernetes_validations
        .iter()
        .flatten()
        .filter_map(|rule| {
            let optional = rule.optional_old_self == Some(true);
            let compile = |source: &str, expect| cel::compile(source, &seen, expect, optional).ok();
            let program = compile(&rule.rule, Expect::Bool)?;
            let message = rule
                .message_expression
                .as_deref()
                .and_then(|source| compile(source, Expect::String));
            let runs = optional || moment == Moment::Unchanged || program.old_self().is_none();
            runs.then_some(Compiled {
                rule,
                program,
                message,
            })
        });
    compiled.collect()
}

struct Run<'s> {
    moment: Moment,
    compiled: HashMap<usize, Rc<[Compiled<'s>]>>,
    meter: Meter,
    /// A budget is spent, so no more rules run.
    stopped: bool,
    findings: Vec<Finding>,
}

impl<'s> Run<'s> {
    fn node(&mut self, schema: &'s Schema, json: &Json, root: bool, at: &Pointer<'_>) {
        // The server runs no rule on null, nor below a value that has no type.
        if self.stopped || json.is_null() || schema.value_kind() == Kind::Any {
            return;
        }
        if schema.x_kubernetes_validations.is_some() {
            let entry = self.compiled.entry(types::id(schema));
            let rules =
                Rc::clone(entry.or_insert_with(|| compile(schema, root, self.moment).into()));
            let mut value = None;
            for rule in rules.iter() {
                self.rule(
                    rule,
                    value.get_or_insert_with(|| Value::typed(json, schema, root)),
                    at,
                );
            }
        }
        if let Some((items, schema)) = json.as_array().zip(schema.items()) {
            items
                .iter()
                .enumerate()
                .for_each(|(index, item)| self.node(schema, item, false, &at.index(index)));
        }
        for (name, field) in json.as_object().into_iter().flatten() {
            if let Some(child) = schema.child(name) {
                self.node(child, field, false, &at.key(name));
            }
        }
    }

    fn rule(&mut self, compiled: &Compiled<'_>, value: &Value, at: &Pointer<'_>) {
        if self.stopped {
            return;
        }
        let Compiled { rule, program, .. } = compiled;
        let old = (self.moment == Moment::Unchanged).then(|| value.clone());
        let old = if rule.optional_old_self == Some(true) {
            Some(old.into())
        } else {
            old
        };
        let source = quote(&rule.rule.split_whitespace().collect::<Vec<_>>().join(" "));
        let (problem, message) = match evaluate(program, value, old, &mut self.meter)
            .and_then(|result| result.bool())
        {
            Ok(true) => return,
            Ok(false) => return self.refuse(compiled, value, &source, at),
            Err(Fault::Error(reason)) => (
                Problem::FailedRule,
                format!("a rule fails with an error: {}", quote(&reason)),
            ),
            Err(Fault::Unsupported(reason)) => (
                Problem::UnevaluatedRule,
                format!("a rule can't be evaluated: {reason}"),
            ),
            Err(Fault::Cost) => {
                self.stopped = true;
                (
                    Problem::FailedRule,
                    "the rules cost more on this value than the server allows".to_owned(),
                )
            }
            Err(Fault::Work) => {
                self.stopped = true;
                (
                    Problem::UnevaluatedRule,
                    "a rule takes too much work to evaluate, so no later rule is run".to_owned(),
                )
            }
        };
        self.findings.push(Finding::new(
            problem,
            at,
            message,
            format!("the rule is `{source}`"),
        ));
    }

    fn refuse(
        &mut self,
        Compiled { rule, message, .. }: &Compiled<'_>,
        value: &Value,
        source: &str,
        at: &Pointer<'_>,
    ) {
        let old = (self.moment == Moment::Unchanged).then(|| value.clone());
        let computed = message
            .as_ref()
            .and_then(|program| evaluate(program, value, old, &mut self.meter).ok());
        let computed = computed
            .as_ref()
            .and_then(|text| text.str().ok())
            .map(str::trim);
        let usable = |text: &&str| !text.is_empty() && !text.contains('\n');
        let message = computed.filter(|text| usable(text) && text.len() <= MAX_MESSAGE);
        let mut finding = match message.or(rule.message.as_deref().map(str::trim).filter(usable)) {
            Some(message) => {
                let message = message.replace(char::is_control, " ");
                Finding::new(
                    Problem::FailedRule,
                    at,
                    message,
                    format!("the rule is `{source}`"),
                )
            }
            None => Finding::new(
                Problem::FailedRule,
                at,
                format!("failed rule: {source}"),
                "",
            ),
        };
        for step in
            path::field_path(rule.field_path.as_deref().unwrap_or_default()).unwrap_or_default()
        {
            if let To::Field(name) = step.to {
                finding.place.pointer += &Pointer::Root.key(&name).to_string();
            }
        }
        self.findings.push(finding);
    }
}
