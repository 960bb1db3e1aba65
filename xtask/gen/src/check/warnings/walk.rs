//! The walk over a version's schema, which runs the checks of a node on each.

use crdsmith_rules::Kubernetes;
use crdsmith_schema::openapi::version::has_status;
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::pointer::Pointer;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinitionVersion as Version;

use super::allowance::Allowance;
use super::node::Node;
use super::{collections, combinators, numbers, rules, texts};
use crate::check::cel::{Moment, Run};
use crate::check::finding::Findings;

/// Checks the schema `root` of the version at `pointer`.
pub(super) fn check(
    version: &Version,
    root: &Schema,
    pointer: &Pointer<'_>,
    allowance: &mut Allowance,
    findings: &mut Findings,
) {
    let mut walk = Walk {
        has_status: has_status(version),
        ancestors: Vec::new(),
        // A slip is a slip on every release, and the newest has every function.
        run: Run::new(Moment::Create, Kubernetes::NEWEST),
        allowance,
        findings,
    };
    walk.visit(root, "", &pointer.key("schema").key("openAPIV3Schema"));
}

struct Walk<'s, 'w> {
    has_status: bool,
    ancestors: Vec<&'s Schema>,
    /// Holds witnesses to the version's rules.
    run: Run<'s>,
    allowance: &'w mut Allowance,
    findings: &'w mut Findings,
}

impl<'s> Walk<'s, '_> {
    fn visit(&mut self, schema: &'s Schema, name: &'s str, pointer: &Pointer<'_>) {
        let node = Node {
            schema,
            pointer,
            name,
            ancestors: &self.ancestors,
            drops_status: self.has_status && self.ancestors.is_empty(),
        };
        numbers::check(node, self.findings);
        texts::check(node, self.allowance, self.findings);
        collections::check(node, self.findings);
        combinators::check(node, self.allowance, self.findings);
        rules::check(node, &mut self.run, self.allowance, self.findings);

        self.ancestors.push(schema);
        let properties = pointer.key("properties");
        for (name, field) in schema.fields() {
            self.visit(field, name, &properties.key(name));
        }
        if let Some(items) = schema.items() {
            self.visit(items, name, &pointer.key("items"));
        }
        if let Some(values) = schema.values() {
            self.visit(values, name, &pointer.key("additionalProperties"));
        }
        self.ancestors.pop();
    }
}
