//! Compiles every rule in a version's schema.

use std::rc::Rc;

use crdsmith_cel::{self as cel, Expect, Field, Form, Program};
use crdsmith_rules::facts::Kind;
use crdsmith_rules::{Problem, verdict};
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::pointer::Pointer;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::ValidationRule;

use super::budget::{self, Expression};
use super::types;
use crate::check::Findings;

/// Checks the expressions in a schema that has no other errors.
pub(in crate::check) fn check(root: &Schema, at: &Pointer<'_>, out: &mut Findings) {
    let mut walk = Walk {
        root,
        out,
        collections: Vec::new(),
        unkeyed: None,
        expressions: Vec::new(),
    };
    walk.node(root, Scope::Outside, at);
    budget::check(walk.expressions, root, at, walk.out);
}

/// What the rules above a node say of its type.
#[derive(Clone, Copy)]
enum Scope<'t> {
    /// There are none, so it needs a type only for rules of its own.
    Outside,
    /// Its type, or none if it is still to be worked out.
    Inside(Option<&'t Rc<cel::Schema>>),
    /// Something between them and the node has no type.
    Untyped,
}

struct Walk<'s, 'o> {
    root: &'s Schema,
    out: &'o mut Findings,
    /// The lists and maps around the node.
    collections: Vec<&'s Schema>,
    /// The pointer of the outermost list around it whose items have no keys.
    unkeyed: Option<String>,
    expressions: Vec<Expression<'s>>,
}

impl<'s> Walk<'s, '_> {
    fn node(&mut self, schema: &'s Schema, scope: Scope<'_>, at: &Pointer<'_>) {
        let rules = schema
            .x_kubernetes_validations
            .as_deref()
            .unwrap_or_default();
        let outside = matches!(scope, Scope::Outside) && rules.is_empty();
        let seen = match scope {
            Scope::Inside(Some(seen)) => Some(Rc::clone(seen)),
            _ if outside || matches!(scope, Scope::Untyped) => None,
            _ => types::convert(schema, std::ptr::eq(schema, self.root)),
        };
        for (index, rule) in rules.iter().enumerate() {
            self.rule(
                rule,
                seen.as_ref(),
                &at.key("x-kubernetes-validations").index(index),
            );
        }
        let below = |name: &str| match seen.as_ref().map(|seen| &seen.form) {
            None if outside => Scope::Outside,
            None => Scope::Untyped,
            Some(Form::List(element) | Form::Map(element)) => Scope::Inside(Some(element)),
            Some(Form::Object(fields))
                if let Some(Field::Visible { schema, .. }) = fields.get(name) =>
            {
                Scope::Inside(Some(schema))
            }
            Some(_) => Scope::Inside(None),
        };
        let depth = self.collections.len();
        self.collections
            .extend(matches!(schema.kind(), Kind::Array | Kind::Map).then_some(schema));
        for (name, field) in schema.fields() {
            self.node(field, below(name), &at.key("properties").key(name));
        }
        if let Some(values) = schema.values() {
            self.node(values, below(""), &at.key("additionalProperties"));
        }
        if let Some(items) = schema.items() {
            let first_unkeyed =
                self.unkeyed.is_none() && schema.x_kubernetes_list_type.as_deref() != Some("map");
            if first_unkeyed {
                self.unkeyed = Some(at.to_string());
            }
            self.node(items, below(""), &at.key("items"));
            self.unkeyed.take_if(|_| first_unkeyed);
        }
        self.collections.truncate(depth);
    }

    fn rule(&mut self, rule: &'s ValidationRule, seen: Option<&Rc<cel::Schema>>, at: &Pointer<'_>) {
        let (rule_at, message_at) = (at.key("rule"), at.key("messageExpression"));
        let Some(seen) = seen else {
            self.out.judge(&rule_at, verdict::rule_place(false));
            return;
        };
        let compile = |source, expect| {
            cel::compile(source, seen, expect, rule.optional_old_self == Some(true))
        };
        if let Some(program) = self.compiled(compile(&rule.rule, Expect::Bool), &rule_at) {
            self.transition(rule, &program, at);
            self.report(program.unguarded(&rule.rule), &rule_at);
            let repeats = Some((self.collections.clone(), seen.min_bytes));
            self.expressions.push(Expression {
                program,
                source: &rule.rule,
                pointer: rule_at.to_string(),
                repeats,
            });
        }
        if let Some(source) = rule
            .message_expression
            .as_deref()
            .filter(|source| !source.is_empty())
            && let Some(program) = self.compiled(compile(source, Expect::String), &message_at)
        {
            self.expressions.push(Expression {
                program,
                source,
                pointer: message_at.to_string(),
                repeats: None,
            });
        }
    }

    fn compiled(
        &mut self,
        result: Result<Program, Vec<cel::Error>>,
        at: &Pointer<'_>,
    ) -> Option<Program> {
        result.map_err(|errors| self.report(errors, at)).ok()
    }

    fn report(&mut self, errors: Vec<cel::Error>, at: &Pointer<'_>) {
        for error in errors {
            self.out.syntax(at, error);
        }
    }

    fn transition(&mut self, rule: &ValidationRule, program: &Program, at: &Pointer<'_>) {
        match (program.old_self(), &self.unkeyed) {
            (Some(range), Some(list)) => {
                if let Err(failure) = verdict::transition_place(false) {
                    let finding = self.out.failure(&at.key("rule"), &failure);
                    finding.place.range = Some(range);
                    finding.relate(list);
                }
            }
            (None, _) if rule.optional_old_self.is_some() => {
                let message = "`optional_old_self` is set, but the rule does not use `oldSelf`";
                self.out.add(
                    Problem::InvalidRule,
                    &at.key("optionalOldSelf"),
                    message,
                    "remove it",
                );
            }
            _ => {}
        }
    }
}
