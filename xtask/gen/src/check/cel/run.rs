//! Runs a schema's rules on a value.
//!
//! The walk goes down the value and its schema together. A node's rules are compiled when a value
//! first reaches it, and all rules share one meter, as they share the server's budget.

use std::collections::HashMap;
use std::rc::Rc;

use crdsmith_cel::evaluate::{Host, Meter, RuntimeError, Value, evaluate};
use crdsmith_cel::{self as cel, Expect, Program};
use crdsmith_rules::Problem;
use crdsmith_rules::facts::Kind;
use crdsmith_rules::path::{self, To};
use crdsmith_schema::cel::{sizes, types};
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::pointer::Pointer;
use crdsmith_schema::value::{has_format, quote, regex};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::ValidationRule;
use serde_json::Value as Json;

use super::data;
use crate::check::finding::Finding;

/// The longest message that an expression may give, in bytes.
const MAX_MESSAGE: usize = 5 << 10;

/// Rules have the same patterns and formats as a schema's keywords.
pub(crate) const HOST: Host = Host { regex, has_format };

/// When a value is judged, which decides what `oldSelf` is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Moment {
    /// On creation. A transition rule runs only if it sets `optionalOldSelf`.
    Create,
    /// On an update that changes nothing. The server tries each default in this way too.
    Unchanged,
}

impl Moment {
    fn old_value(self, value: &Value) -> Option<Value> {
        match self {
            Self::Create => None,
            Self::Unchanged => Some(value.clone()),
        }
    }
}

/// The rules that `value` fails, and those that can't be evaluated here. `is_root` is set for a
/// whole object.
///
/// The value is of its schema's types. Rules that don't compile are left out: checking the schema
/// reports them.
pub(crate) fn run(schema: &Schema, value: &Json, is_root: bool, moment: Moment) -> Vec<Finding> {
    let mut run = Run::new(moment);
    run.visit(schema, value, is_root, &Pointer::Root);
    run.findings
}

/// A rule, with its expressions compiled.
pub(crate) struct Compiled<'s> {
    pub rule: &'s ValidationRule,
    pub program: Program,
    pub message: Option<Program>,
}

/// The rules of a node that run at `moment`.
pub(crate) fn compile_rules(schema: &Schema, is_root: bool, moment: Moment) -> Vec<Compiled<'_>> {
    let Some(seen) = types::convert(schema, is_root) else {
        return Vec::new();
    };
    let rules = schema.rules().iter();
    rules
        .filter_map(|rule| compile_rule(rule, &seen, moment))
        .collect()
}

fn compile_rule<'s>(
    rule: &'s ValidationRule,
    seen: &Rc<cel::Schema>,
    moment: Moment,
) -> Option<Compiled<'s>> {
    let optional_old_self = rule.optional_old_self == Some(true);
    let compile = |source, expect| cel::compile(source, seen, expect, optional_old_self).ok();
    let program = compile(&rule.rule, Expect::Bool)?;
    let needs_old_value = program.old_self().is_some() && !optional_old_self;
    if needs_old_value && moment == Moment::Create {
        return None;
    }
    let message = rule.message_expression.as_deref();
    let message = message.and_then(|source| compile(source, Expect::String));
    Some(Compiled {
        rule,
        program,
        message,
    })
}

/// Runs rules on one value or on several, and compiles each once.
pub(crate) struct Run<'s> {
    moment: Moment,
    /// The rules of each node so far, by its [`sizes::id`].
    compiled: HashMap<usize, Rc<[Compiled<'s>]>>,
    meter: Meter,
    /// A budget is spent, so no more rules run.
    stopped: bool,
    /// A rule has given `false`, or can't be evaluated here.
    may_refuse: bool,
    findings: Vec<Finding>,
}

impl<'s> Run<'s> {
    pub fn new(moment: Moment) -> Self {
        Self {
            moment,
            compiled: HashMap::new(),
            meter: Meter::default(),
            stopped: false,
            may_refuse: false,
            findings: Vec::new(),
        }
    }

    /// Whether some rule may give `false` on `value`. One that ends in an error does not.
    pub fn may_refuse(&mut self, schema: &'s Schema, value: &Json, is_root: bool) -> bool {
        self.may_refuse = false;
        self.visit(schema, value, is_root, &Pointer::Root);
        self.findings.clear();
        self.may_refuse || self.stopped
    }

    fn visit(&mut self, schema: &'s Schema, json: &Json, is_root: bool, pointer: &Pointer<'_>) {
        // The server runs no rule on null, nor below a value that has no type.
        if self.stopped || json.is_null() || schema.value_kind() == Kind::Any {
            return;
        }
        if !schema.rules().is_empty() {
            self.run_rules(schema, json, is_root, pointer);
        }
        if let Some(items) = json.as_array()
            && let Some(item_schema) = schema.items()
        {
            for (index, item) in items.iter().enumerate() {
                self.visit(item_schema, item, false, &pointer.index(index));
            }
        }
        for (name, field) in json.as_object().into_iter().flatten() {
            if let Some(child) = schema.child(name) {
                self.visit(child, field, false, &pointer.key(name));
            }
        }
    }

    fn run_rules(&mut self, schema: &'s Schema, json: &Json, is_root: bool, pointer: &Pointer<'_>) {
        let entry = self.compiled.entry(sizes::id(schema));
        let rules = entry.or_insert_with(|| compile_rules(schema, is_root, self.moment).into());
        let rules = Rc::clone(rules);
        if rules.is_empty() {
            return;
        }
        let value = data::typed(json, schema, is_root);
        for compiled in rules.iter() {
            match self.holds(compiled, &value) {
                Ok(true) => {}
                Ok(false) => {
                    self.may_refuse = true;
                    let computed = self.computed_message(compiled, &value);
                    self.findings
                        .push(refusal(compiled.rule, computed.as_deref(), pointer));
                }
                Err(error) => {
                    self.may_refuse |= !matches!(error, RuntimeError::Failed(_));
                    self.findings
                        .push(breakdown(compiled.rule, &error, pointer));
                    if error.is_fatal() {
                        self.stopped = true;
                        return;
                    }
                }
            }
        }
    }

    fn holds(&mut self, compiled: &Compiled<'_>, value: &Value) -> Result<bool, RuntimeError> {
        let mut old_value = self.moment.old_value(value);
        if compiled.rule.optional_old_self == Some(true) {
            let optional = Value::from(old_value);
            old_value = Some(optional);
        }
        evaluate(&compiled.program, value, old_value, HOST, &mut self.meter)?.bool()
    }

    /// What the rule's message expression gives, if the server would show that.
    fn computed_message(&mut self, compiled: &Compiled<'_>, value: &Value) -> Option<String> {
        let program = compiled.message.as_ref()?;
        let old_value = self.moment.old_value(value);
        let result = evaluate(program, value, old_value, HOST, &mut self.meter).ok()?;
        let message = one_line(result.str().ok()?)?;
        (message.len() <= MAX_MESSAGE).then(|| message.to_owned())
    }
}

/// `message` trimmed, unless it is then empty or has several lines.
fn one_line(message: &str) -> Option<&str> {
    let message = message.trim();
    (!message.is_empty() && !message.contains('\n')).then_some(message)
}

/// A rule's source, fit for a message.
fn quoted_source(rule: &ValidationRule) -> String {
    let words: Vec<&str> = rule.rule.split_whitespace().collect();
    quote(&words.join(" "))
}

/// The finding for a rule that gives `false`. It stands at the rule's `fieldPath`.
fn refusal(rule: &ValidationRule, computed: Option<&str>, pointer: &Pointer<'_>) -> Finding {
    let source = quoted_source(rule);
    let written = rule.message.as_deref().and_then(one_line);
    let mut finding = match computed.or(written) {
        Some(message) => {
            let message = message.replace(char::is_control, " ");
            let help = format!("the rule is `{source}`");
            Finding::new(Problem::FailedRule, pointer, message, help)
        }
        None => Finding::new(
            Problem::FailedRule,
            pointer,
            format!("failed rule: {source}"),
            "",
        ),
    };
    let field_path = rule.field_path.as_deref().unwrap_or_default();
    for step in path::field_path(field_path).unwrap_or_default() {
        if let To::Field(name) = step.to {
            finding.place.pointer += &Pointer::Root.key(&name).to_string();
        }
    }
    finding
}

/// The finding for a rule that gives no value.
fn breakdown(rule: &ValidationRule, error: &RuntimeError, pointer: &Pointer<'_>) -> Finding {
    let problem = match error {
        RuntimeError::Failed(_) | RuntimeError::OverBudget => Problem::FailedRule,
        RuntimeError::Unsupported(_) | RuntimeError::TooMuchWork => Problem::UnevaluatedRule,
    };
    let message = match error {
        RuntimeError::Failed(reason) => &format!("a rule fails with an error: {}", quote(reason)),
        RuntimeError::OverBudget => "the rules cost more on this value than the server allows",
        RuntimeError::Unsupported(reason) => &format!("a rule can't be evaluated: {reason}"),
        RuntimeError::TooMuchWork => {
            "a rule takes too much work to evaluate, so no later rule is run"
        }
    };
    let help = format!("the rule is `{}`", quoted_source(rule));
    Finding::new(problem, pointer, message, help)
}
