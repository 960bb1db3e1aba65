//! Runs a part of a rule with the real evaluator, when swaps have put in all that it reads.

use crdsmith_cel::ast::Id;
use crdsmith_cel::{Expect, compile};
use crdsmith_evaluate::{self as evaluator, Meter, RuntimeError};
use crdsmith_rules::Kubernetes;
use crdsmith_schema::cel::types;
use serde_json::{Value, json};

use super::reads::Path;
use super::rule::{Rule, Stop};
use super::subject::Subject;
use crate::check::cel::{HOST, typed};

/// What a swap has put at a path.
pub struct Filled<'a> {
    pub path: Path,
    pub value: Option<&'a Value>,
}

/// Runs a subexpression on an object that has only the `filled` values.
pub fn evaluate(subject: Subject, rule: &Rule, id: Id, filled: &[Filled]) -> Result<bool, Stop> {
    let schema = if rule.is_new {
        subject.new.schema
    } else {
        subject.old.schema
    };
    let is_root = subject.is_root;
    let reads_optional = |it: &Filled| it.path.is_old && rule.has_optional_old_self;
    if filled.iter().any(reads_optional) {
        return Err(Stop::Opaque);
    }
    let seen = types::convert(schema, is_root, Kubernetes::NEWEST).ok_or(Stop::Opaque)?;
    let source = rule.source.get(rule.ast[id].range.clone());
    let source = source.ok_or(Stop::Opaque)?;
    let program = compile(source, &seen, Expect::Bool, false, Kubernetes::NEWEST);
    let program = program.map_err(|_| Stop::Opaque)?;

    let object = |is_old| typed(&object_of(filled, is_old), schema, is_root);
    let mut meter = Meter::default();
    let result = evaluator::evaluate(
        &program,
        &object(false),
        Some(object(true)),
        HOST,
        &mut meter,
    );
    match result.and_then(|value| value.bool()) {
        Ok(value) => Ok(value),
        Err(RuntimeError::Failed(_)) => Err(Stop::Error),
        Err(_) => Err(Stop::Opaque),
    }
}

/// `self`, or `oldSelf`, with only the `filled` values.
fn object_of(filled: &[Filled], is_old: bool) -> Value {
    let mut object = json!({});
    for filled in filled.iter().filter(|filled| filled.path.is_old == is_old) {
        let mut value = filled.value.cloned();
        for name in filled.path.steps.iter().flatten().rev() {
            let field = value.map(|value| (name.clone(), value));
            value = Some(Value::Object(field.into_iter().collect()));
        }
        overlay(&mut object, value.unwrap_or_default());
    }
    object
}

fn overlay(base: &mut Value, top: Value) {
    match (base, top) {
        (Value::Object(base), Value::Object(top)) => {
            for (name, value) in top {
                overlay(base.entry(name).or_insert(Value::Null), value);
            }
        }
        (base, top) => *base = top,
    }
}
