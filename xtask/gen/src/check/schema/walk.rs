//! The walk over a version's schema: which checks run on a node, and which ones a finding skips.

use crdsmith_rules::markers::Key;
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::pointer::Pointer;

use super::context::Context;
use super::{branches, constraints, keywords, lists, rule, structure, values};
use crate::check::cel;
use crate::check::finding::Findings;

/// About how many bytes a node takes, apart from its description and its rules.
const NODE_SIZE: usize = 100;

/// Checks a version's schema, and gives its rough size in bytes.
pub fn check(
    root: &Schema,
    has_status: bool,
    pointer: &Pointer<'_>,
    findings: &mut Findings,
) -> usize {
    let errors_before = findings.errors();
    let mut walk = Walk {
        findings,
        rough_size: 0,
    };
    walk.visit(root, Context::of_root(), pointer);
    let rough_size = walk.rough_size;

    if has_status && findings.errors() == errors_before {
        structure::check_root_with_status(root, pointer, findings);
    }
    if findings.errors() == errors_before {
        cel::check(root, pointer, findings);
    }
    rough_size
}

struct Walk<'a> {
    findings: &'a mut Findings,
    rough_size: usize,
}

impl Walk<'_> {
    fn visit(&mut self, schema: &Schema, context: Context, pointer: &Pointer<'_>) {
        self.rough_size += NODE_SIZE + schema.description_text().len();
        let errors_before = self.findings.errors();
        let mistakes_before = self.findings.errors_and_lints();

        keywords::check_supported(schema, pointer, self.findings);
        // All else is judged by the type, so a wrong one is the only finding.
        if self.findings.errors() == errors_before
            && structure::check_type(schema, context, pointer, self.findings)
        {
            self.check_keywords(schema, context, pointer);
        }
        let keywords_are_sound = self.findings.errors_and_lints() == mistakes_before;

        self.visit_children(schema, context, pointer);

        // A value can be held only to a schema that has no errors, here or below.
        if self.findings.errors() == errors_before {
            values::check_default(schema, context, pointer, self.findings);
            if keywords_are_sound {
                values::check_enum_and_example(schema, context, pointer, self.findings);
            }
        }
    }

    /// Checks a node whose type is valid.
    fn check_keywords(&mut self, schema: &Schema, context: Context, pointer: &Pointer<'_>) {
        constraints::check(schema, schema, context.is_root, pointer, self.findings);
        lists::check(schema, pointer, self.findings);
        branches::check(schema, context.is_root, pointer, self.findings);
        if context.is_resource(schema) {
            structure::check_resource(schema, context, pointer, self.findings);
        }
        let rules = pointer.key(Key::Rule.keyword());
        for (index, rule) in schema.rules().iter().enumerate() {
            self.rough_size += rule.rule.len() + rule.message.as_ref().map_or(0, String::len);
            rule::check(rule, schema, &rules.index(index), self.findings);
        }
    }

    fn visit_children(&mut self, schema: &Schema, context: Context, pointer: &Pointer<'_>) {
        let properties = pointer.key("properties");
        for (name, field) in schema.fields() {
            self.visit(field, context.of_field(schema, name), &properties.key(name));
        }
        if let Some(items) = schema.items() {
            self.visit(items, context.of_child(), &pointer.key("items"));
        }
        if let Some(values) = schema.values() {
            let pointer = pointer.key("additionalProperties");
            self.visit(values, context.of_values(), &pointer);
        }
    }
}
