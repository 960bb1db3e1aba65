//! Runs a schema's rules on a value.
//!
//! The walk goes down the value and its schema together. A node's rules are compiled when a value
//! first reaches it, and all rules share one meter, as they share the server's budget. In an
//! update the stored value goes along, for `oldSelf` and for ratcheting.

use std::collections::HashMap;
use std::rc::Rc;

use crdsmith_cel::{self as cel, Expect, Program};
use crdsmith_evaluate::{Host, Meter, RuntimeError, Value, evaluate};
use crdsmith_rules::Kubernetes;
use crdsmith_rules::facts::Kind;
use crdsmith_schema::cel::{sizes, types};
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::pointer::Pointer;
use crdsmith_schema::value::{OldItems, has_format, is_unchanged};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::ValidationRule;
use serde_json::Value as Json;

use super::data;
use super::failure::{breakdown, one_line, refusal};
use crate::check::finding::Finding;

/// The longest message that an expression may give, in bytes.
const MAX_MESSAGE: usize = 5 << 10;

/// Rules have the same patterns and formats as a schema's keywords.
pub(crate) const HOST: Host = Host { has_format };

/// When a value is judged, which decides what `oldSelf` is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Moment {
    /// On creation. A transition rule runs only if it sets `optionalOldSelf`.
    Create,
    /// On an update that changes nothing. The server tries each default in this way too.
    Unchanged,
    /// On an update of a stored object, which has an old self for some of the values.
    Update,
}

/// What the stored object has in a value's stead.
#[derive(Clone, Copy, Default)]
struct Past<'v> {
    old: Option<&'v Json>,
    /// The value, or one around it, is unchanged. So only transition rules can refuse it.
    is_ratcheted: bool,
}

impl<'v> Past<'v> {
    /// The past of `json`, a part of this value, which is paired with `old`.
    fn of_part(self, schema: &Schema, json: &Json, old: Option<&'v Json>) -> Self {
        let is_same = |old| is_unchanged(schema, json, old);
        Self {
            old: old.filter(|old| !old.is_null()),
            is_ratcheted: self.is_ratcheted || old.is_some_and(is_same),
        }
    }
}

/// The variables of a node's rules.
struct Variables {
    new: Value,
    old: Option<Value>,
}

/// The rules that `value` fails, and those that can't be evaluated here. `is_root` is set for a
/// whole object.
///
/// The value is of its schema's types. Rules that don't compile are left out: checking the schema
/// reports them.
pub(crate) fn run(
    schema: &Schema,
    value: &Json,
    is_root: bool,
    moment: Moment,
    kubernetes: Kubernetes,
) -> Vec<Finding> {
    let mut run = Run::new(moment, kubernetes);
    run.visit(schema, value, Past::default(), is_root, &Pointer::Root);
    run.findings
}

/// Like [`run`], for a whole object that replaces `old`.
///
/// The root is never ratcheted, since the server can't pair the fields of its `metadata`.
pub(crate) fn run_update(
    schema: &Schema,
    object: &Json,
    old: &Json,
    kubernetes: Kubernetes,
) -> Vec<Finding> {
    let past = Past {
        old: Some(old),
        is_ratcheted: false,
    };
    let mut run = Run::new(Moment::Update, kubernetes);
    run.visit(schema, object, past, true, &Pointer::Root);
    run.findings
}

/// A rule, with its expressions compiled.
pub(crate) struct Compiled<'s> {
    pub rule: &'s ValidationRule,
    /// Its place among its node's rules.
    pub index: usize,
    pub program: Program,
    pub message: Option<Program>,
}

/// The rules of a node that run at `moment`.
pub(crate) fn compile_rules(
    schema: &Schema,
    is_root: bool,
    moment: Moment,
    kubernetes: Kubernetes,
) -> Vec<Compiled<'_>> {
    let Some(seen) = types::convert(schema, is_root, kubernetes) else {
        return Vec::new();
    };
    let rules = schema.rules().iter().enumerate();
    rules
        .filter_map(|(index, rule)| compile_rule(index, rule, &seen, moment, kubernetes))
        .collect()
}

fn compile_rule<'s>(
    index: usize,
    rule: &'s ValidationRule,
    seen: &Rc<cel::Schema>,
    moment: Moment,
    kubernetes: Kubernetes,
) -> Option<Compiled<'s>> {
    let optional_old_self = rule.optional_old_self == Some(true);
    let compile =
        |source, expect| cel::compile(source, seen, expect, optional_old_self, kubernetes).ok();
    let program = compile(&rule.rule, Expect::Bool)?;
    if needs_old_value(rule, &program) && moment == Moment::Create {
        return None;
    }
    let message = rule.message_expression.as_deref();
    let message = message.and_then(|source| compile(source, Expect::String));
    Some(Compiled {
        rule,
        index,
        program,
        message,
    })
}

fn needs_old_value(rule: &ValidationRule, program: &Program) -> bool {
    program.old_self().is_some() && rule.optional_old_self != Some(true)
}

/// Runs rules on one value or on several, and compiles each once.
pub(crate) struct Run<'s> {
    moment: Moment,
    kubernetes: Kubernetes,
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
    pub fn new(moment: Moment, kubernetes: Kubernetes) -> Self {
        Self {
            moment,
            kubernetes,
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
        self.visit(schema, value, Past::default(), is_root, &Pointer::Root);
        self.findings.clear();
        self.may_refuse || self.stopped
    }

    fn visit(
        &mut self,
        schema: &'s Schema,
        json: &Json,
        past: Past<'_>,
        is_root: bool,
        pointer: &Pointer<'_>,
    ) {
        // The server runs no rule on null, nor below a value that has no type.
        if self.stopped || json.is_null() || schema.value_kind() == Kind::Any {
            return;
        }
        if !schema.rules().is_empty() {
            self.run_rules(schema, json, past, is_root, pointer);
        }
        if let Some(items) = json.as_array()
            && let Some(item_schema) = schema.items()
        {
            let old_items = OldItems::new(schema, past.old);
            for (index, item) in items.iter().enumerate() {
                let past = past.of_part(item_schema, item, old_items.paired_with(item));
                self.visit(item_schema, item, past, false, &pointer.index(index));
            }
        }
        for (name, field) in json.as_object().into_iter().flatten() {
            if let Some(child) = schema.child(name) {
                let old_field = past.old.and_then(|old| old.get(name));
                let mut past = past.of_part(child, field, old_field);
                // A conversion rewrites these two, so the server never ratchets them.
                past.is_ratcheted &= !(is_root && matches!(name.as_str(), "apiVersion" | "kind"));
                self.visit(child, field, past, false, &pointer.key(name));
            }
        }
    }

    fn run_rules(
        &mut self,
        schema: &'s Schema,
        json: &Json,
        past: Past<'_>,
        is_root: bool,
        pointer: &Pointer<'_>,
    ) {
        let entry = self.compiled.entry(sizes::id(schema));
        let compile = || compile_rules(schema, is_root, self.moment, self.kubernetes).into();
        let rules = Rc::clone(entry.or_insert_with(compile));
        if rules.is_empty() {
            return;
        }
        let new = data::typed(json, schema, is_root);
        let old = match self.moment {
            Moment::Unchanged => Some(new.clone()),
            _ => past.old.map(|old| data::typed(old, schema, is_root)),
        };
        let variables = Variables { new, old };
        for compiled in rules.iter() {
            if variables.old.is_none() && needs_old_value(compiled.rule, &compiled.program) {
                continue;
            }
            match self.holds(compiled, &variables) {
                Ok(true) => {}
                Ok(false) if past.is_ratcheted && compiled.program.old_self().is_none() => {}
                Ok(false) => {
                    self.may_refuse = true;
                    let computed = self.computed_message(compiled, &variables);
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

    fn holds(
        &mut self,
        compiled: &Compiled<'_>,
        variables: &Variables,
    ) -> Result<bool, RuntimeError> {
        let Variables { new, old } = variables;
        let mut old_value = old.clone();
        if compiled.rule.optional_old_self == Some(true) {
            let optional = Value::from(old_value);
            old_value = Some(optional);
        }
        evaluate(&compiled.program, new, old_value, HOST, &mut self.meter)?.bool()
    }

    /// What the rule's message expression gives, if the server would show that.
    fn computed_message(
        &mut self,
        compiled: &Compiled<'_>,
        variables: &Variables,
    ) -> Option<String> {
        let program = compiled.message.as_ref()?;
        let Variables { new, old } = variables;
        let result = evaluate(program, new, old.clone(), HOST, &mut self.meter).ok()?;
        let message = one_line(result.str().ok()?)?;
        (message.len() <= MAX_MESSAGE).then(|| message.to_owned())
    }
}
