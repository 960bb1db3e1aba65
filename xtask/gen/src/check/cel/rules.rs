//! Compiles every rule in a version's schema.
//!
//! One walk goes down the schema. The first node that has rules is converted for CEL, and the nodes
//! below reuse its parts. What compiles is then held to the budget.

use std::rc::Rc;

use crdsmith_cel::{self as cel, Expect, Field, Form, Program};
use crdsmith_rules::facts::Kind;
use crdsmith_rules::{Problem, verdict};
use crdsmith_schema::cel::types;
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::pointer::Pointer;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::ValidationRule;

use super::budget::{self, Expression, Role};
use crate::check::finding::Findings;

/// Checks the expressions in a schema that has no other errors.
pub(crate) fn check(root: &Schema, pointer: &Pointer<'_>, out: &mut Findings) {
    let mut walk = Walk {
        root,
        out,
        collections: Vec::new(),
        unkeyed_list: None,
        expressions: Vec::new(),
    };
    walk.visit(root, Scope::Outside, pointer);
    budget::check(&walk.expressions, root, pointer, walk.out);
}

/// What the rules above a node say of its type.
#[derive(Clone)]
enum Scope {
    /// There are none, so it needs a type only for rules of its own.
    Outside,
    /// They see it as this.
    Seen(Rc<cel::Schema>),
    /// They don't see it, so its type is still to be worked out.
    Unseen,
    /// It has no type, or something between them and the node has none.
    Untyped,
}

impl Scope {
    /// The scope of a field, or with no name, that of the items or values.
    fn below(&self, name: &str) -> Self {
        let Self::Seen(seen) = self else {
            return self.clone();
        };
        match &seen.form {
            Form::List(element) | Form::Map(element) => Self::Seen(Rc::clone(element)),
            Form::Object(fields) => match fields.get(name) {
                Some(Field::Visible { schema, .. }) => Self::Seen(Rc::clone(schema)),
                _ => Self::Unseen,
            },
            Form::Scalar(_) => Self::Unseen,
        }
    }
}

struct Walk<'s, 'o> {
    root: &'s Schema,
    out: &'o mut Findings,
    /// The lists and maps around the node.
    collections: Vec<&'s Schema>,
    /// The pointer of the outermost list around it whose items have no keys.
    unkeyed_list: Option<String>,
    expressions: Vec<Expression<'s>>,
}

impl<'s> Walk<'s, '_> {
    fn visit(&mut self, schema: &'s Schema, mut scope: Scope, pointer: &Pointer<'_>) {
        let rules = schema.rules();
        let needs_type = match scope {
            Scope::Outside => !rules.is_empty(),
            Scope::Unseen => true,
            Scope::Seen(_) | Scope::Untyped => false,
        };
        if needs_type {
            let is_root = std::ptr::eq(schema, self.root);
            let seen = types::convert(schema, is_root, self.out.kubernetes);
            scope = seen.map_or(Scope::Untyped, Scope::Seen);
        }
        let rules_pointer = pointer.key("x-kubernetes-validations");
        for (index, rule) in rules.iter().enumerate() {
            self.rule(rule, &scope, &rules_pointer.index(index));
        }
        self.visit_children(schema, &scope, pointer);
    }

    fn visit_children(&mut self, schema: &'s Schema, scope: &Scope, pointer: &Pointer<'_>) {
        let depth = self.collections.len();
        if matches!(schema.kind(), Kind::Array | Kind::Map) {
            self.collections.push(schema);
        }
        for (name, field) in schema.fields() {
            self.visit(
                field,
                scope.below(name),
                &pointer.key("properties").key(name),
            );
        }
        if let Some(values) = schema.values() {
            self.visit(
                values,
                scope.below(""),
                &pointer.key("additionalProperties"),
            );
        }
        if let Some(items) = schema.items() {
            let is_keyed = schema.list_type() == "map";
            let is_first_unkeyed = !is_keyed && self.unkeyed_list.is_none();
            if is_first_unkeyed {
                self.unkeyed_list = Some(pointer.to_string());
            }
            self.visit(items, scope.below(""), &pointer.key("items"));
            if is_first_unkeyed {
                self.unkeyed_list = None;
            }
        }
        self.collections.truncate(depth);
    }

    fn rule(&mut self, rule: &'s ValidationRule, scope: &Scope, pointer: &Pointer<'_>) {
        let rule_pointer = pointer.key("rule");
        let Scope::Seen(seen) = scope else {
            self.out.judge(&rule_pointer, verdict::rule_is_typed(false));
            return;
        };
        let optional_old_self = rule.optional_old_self == Some(true);
        let kubernetes = self.out.kubernetes;
        let compile =
            |source, expect| cel::compile(source, seen, expect, optional_old_self, kubernetes);

        let compiled = compile(&rule.rule, Expect::Bool);
        if let Some(program) = self.accept(compiled, &rule_pointer) {
            self.check_transition(rule, &program, pointer);
            self.report(program.unguarded(&rule.rule), &rule_pointer);
            self.report(program.misjudged(), &rule_pointer);
            self.expressions.push(Expression {
                program,
                source: &rule.rule,
                pointer: rule_pointer.to_string(),
                role: Role::Rule {
                    collections: self.collections.clone(),
                    min_bytes: seen.min_bytes,
                },
            });
        }

        let source = rule.message_expression.as_deref().unwrap_or_default();
        if source.is_empty() {
            return;
        }
        let message_pointer = pointer.key("messageExpression");
        let compiled = compile(source, Expect::String);
        if let Some(program) = self.accept(compiled, &message_pointer) {
            self.expressions.push(Expression {
                program,
                source,
                pointer: message_pointer.to_string(),
                role: Role::Message,
            });
        }
    }

    /// The program, or nothing once its errors are reported.
    fn accept(
        &mut self,
        compiled: Result<Program, Vec<cel::Error>>,
        pointer: &Pointer<'_>,
    ) -> Option<Program> {
        match compiled {
            Ok(program) => Some(program),
            Err(errors) => {
                self.report(errors, pointer);
                None
            }
        }
    }

    fn report(&mut self, errors: Vec<cel::Error>, pointer: &Pointer<'_>) {
        for error in errors {
            self.out.syntax(pointer, error);
        }
    }

    fn check_transition(
        &mut self,
        rule: &ValidationRule,
        program: &Program,
        pointer: &Pointer<'_>,
    ) {
        let Some(old_self) = program.old_self() else {
            if rule.optional_old_self.is_some() {
                let message = "`optional_old_self` is set, but the rule does not use `oldSelf`";
                let setting = pointer.key("optionalOldSelf");
                self.out
                    .add(Problem::InvalidRule, &setting, message, "remove it");
            }
            return;
        };
        if let Some(list) = &self.unkeyed_list
            && let Err(failure) = verdict::old_self_is_correlated(false)
        {
            let finding = self.out.failure(&pointer.key("rule"), &failure);
            finding.place.range = Some(old_self);
            finding.relate(list);
        }
    }
}
