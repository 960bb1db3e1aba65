//! Pruning, which is the first thing that the server does to an object.
//!
//! The walk goes down the value and its schema together. Below `additionalProperties: true` there
//! is a value but no schema, and there every field is unknown.

use crdsmith_rules::{Arg, Problem, verdict};
use crdsmith_schema::openapi::implicit::{RESOURCE, is_implicit};
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::pointer::Pointer;
use crdsmith_schema::value::is_unwanted_null;
use serde_json::Value;

use super::finding::{Finding, Findings};

/// Drops the fields that `schema` lacks, and the nulls that it neither allows nor has a default
/// for. It returns a [`Problem::UnknownField`] for each field dropped as unknown.
///
/// `is_resource` is set for a whole object.
pub fn prune(schema: &Schema, value: &mut Value, is_resource: bool) -> Vec<Finding> {
    let pruner = Pruner {
        prunes_implicit: true,
        findings: Findings::default(),
    };
    pruner.run(schema, value, is_resource)
}

/// The unknown fields of a default, whose embedded `metadata` may hold anything.
pub(super) fn unknown_in_default(
    schema: &Schema,
    default: &Value,
    is_resource: bool,
) -> Vec<Finding> {
    let pruner = Pruner {
        prunes_implicit: false,
        findings: Findings::default(),
    };
    pruner.run(schema, &mut default.clone(), is_resource)
}

struct Pruner {
    /// Whether to look inside a resource's implicit fields.
    prunes_implicit: bool,
    findings: Findings,
}

/// Which fields an object keeps, besides those that its schema describes.
#[derive(Clone, Copy, Default)]
struct Keeps {
    /// It is a resource.
    implicit: bool,
    /// It preserves unknown fields, or is an item of a list that does.
    unknown: bool,
}

impl Pruner {
    fn run(mut self, schema: &Schema, value: &mut Value, is_resource: bool) -> Vec<Finding> {
        let keeps = Keeps {
            implicit: is_resource,
            unknown: false,
        };
        self.prune_value(Some(schema), value, keeps, &Pointer::Root);
        self.findings.into_vec()
    }

    fn prune_value(
        &mut self,
        schema: Option<&Schema>,
        value: &mut Value,
        mut keeps: Keeps,
        pointer: &Pointer<'_>,
    ) {
        keeps.implicit |= schema.is_some_and(Schema::is_embedded);
        keeps.unknown |= schema.is_some_and(Schema::preserves_unknown);
        if keeps.unknown && schema.is_none() {
            return;
        }
        match value {
            Value::Array(items) => {
                let item_schema = schema.and_then(Schema::items);
                keeps.implicit = false;
                for (index, item) in items.iter_mut().enumerate() {
                    self.prune_value(item_schema, item, keeps, &pointer.index(index));
                }
            }
            Value::Object(fields) => fields.retain(|name, value| {
                self.prune_field(schema, name, value, keeps, &pointer.key(name))
            }),
            _ => {}
        }
    }

    /// Prunes inside one field of an object that `parent` describes, and tells whether it stays.
    fn prune_field(
        &mut self,
        parent: Option<&Schema>,
        name: &str,
        value: &mut Value,
        keeps: Keeps,
        pointer: &Pointer<'_>,
    ) -> bool {
        let schema = if keeps.implicit && is_implicit(name) {
            if !self.prunes_implicit {
                return true;
            }
            RESOURCE.field(name)
        } else {
            parent.and_then(|parent| parent.child(name))
        };
        if let Some(schema) = schema {
            self.prune_value(Some(schema), value, Keeps::default(), pointer);
            return !is_unwanted_null(schema, value) || schema.default_value().is_some();
        }
        if parent.is_some_and(|parent| parent.additional_properties.is_some()) {
            self.prune_value(None, value, Keeps::default(), pointer);
            return true;
        }
        if !keeps.unknown {
            let nearest = parent.and_then(|parent| self.findings.nearest_field(name, parent));
            let owner = Arg::Words("the schema");
            let failure = verdict::no_such_field(Problem::UnknownField, owner, name, nearest);
            self.findings.failure(pointer, &failure);
        }
        keeps.unknown
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_unknown_fields_are_reported_and_preserving_ends_at_a_declared_field() {
        let schema = json!({"properties": {"spec": {
            "x-kubernetes-preserve-unknown-fields": true,
            "properties": {"closed": {}, "null": {}, "defaulted": {"default": 1}},
        }}});
        let schema = serde_json::from_value(schema).unwrap();
        let mut object = json!({
            "metadata": {"name": "a", "stray": 1},
            "spec": {"closed": {"stray": 1}, "defaulted": null, "kept": 1, "null": null},
        });
        let findings = prune(&schema, &mut object, true);
        let pointers: Vec<_> = findings.iter().map(|found| &found.place.pointer).collect();
        assert_eq!(pointers, ["/metadata/stray", "/spec/closed/stray"]);
        let expected = json!({
            "metadata": {"name": "a"},
            "spec": {"closed": {}, "defaulted": null, "kept": 1},
        });
        assert_eq!(object, expected);
    }
}
