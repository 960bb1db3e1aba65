//! One rule, compiled, with its place.

use std::ops::Range;

use crdsmith_rules::Kubernetes;
use crdsmith_rules::Problem;
use crdsmith_rules::markers::Key;
use crdsmith_schema::openapi::SchemaExt;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::ValidationRule;

use super::expression::Expression;
use crate::check::cel::{Moment, compile_rules};
use crate::check::finding::Finding;
use crate::check::warnings::node::Node;

pub(super) struct Rule<'s> {
    pub written: &'s ValidationRule,
    pub test: Expression<'s>,
    pub message: Option<Expression<'s>>,
    /// That of the whole rule.
    pointer: String,
}

impl<'s> Rule<'s> {
    /// The rules of a node, but for one that only an old server takes.
    pub fn all_on(node: Node<'s, '_>) -> Vec<Self> {
        if node.schema.rules().is_empty() {
            return Vec::new();
        }
        let list = node.pointer.key(Key::Rule.keyword());
        let compiled = compile_rules(
            node.schema,
            node.is_root(),
            Moment::Unchanged,
            Kubernetes::NEWEST,
        );
        let mut rules = Vec::new();
        for compiled in compiled {
            let written = compiled.rule;
            let message_source = written.message_expression.as_deref().unwrap_or_default();
            let message = |program| Expression::new(program, message_source, node);
            rules.push(Self {
                written,
                test: Expression::new(compiled.program, &written.rule, node),
                message: compiled.message.map(message),
                pointer: list.index(compiled.index).to_string(),
            });
        }
        rules
    }

    /// Whether it reads `oldSelf`.
    pub fn is_transition(&self) -> bool {
        self.test.program.old_self().is_some()
    }

    pub fn has_optional_old_self(&self) -> bool {
        self.written.optional_old_self == Some(true)
    }

    /// The pointer of one of its parts.
    pub fn pointer(&self, part: Key) -> String {
        format!("{}/{}", self.pointer, part.keyword())
    }

    /// A warning on its expression.
    pub fn warn(
        &self,
        problem: Problem,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Finding {
        Finding::new(problem, self.pointer(Key::Expr), message, help)
    }

    /// A warning on these bytes of its expression.
    pub fn warn_at(
        &self,
        range: Range<usize>,
        problem: Problem,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Finding {
        let mut finding = self.warn(problem, message, help);
        finding.place.range = Some(range);
        finding
    }
}
