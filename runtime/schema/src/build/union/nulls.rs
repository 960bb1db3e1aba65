//! A field that several variants share, and that only some of them take a null in.
//!
//! The skeleton must then be nullable for all, and a branch can't refuse a null. So a tagged variant
//! that needs a value gets a rule which asks for one.

use std::collections::BTreeSet;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::ValidationRule;

use super::alternative::Alternative;
use crate::build::decoded::{Absence, Node, has};
use crate::build::draft::Draft;
use crate::openapi::{SchemaExt, SchemaMut};

/// Makes such a field nullable in each alternative that decodes a null, or can be given that rule.
pub fn share(alternatives: &mut [Alternative], is_tagged: bool) {
    let fields = alternatives
        .iter()
        .flat_map(|each| each.draft.schema.fields());
    let nullable = fields.filter(|(_, field)| field.is_nullable());
    let names: BTreeSet<String> = nullable.map(|(wire, _)| wire.to_owned()).collect();
    for alternative in alternatives {
        for wire in &names {
            admit_null(&mut alternative.draft, wire, is_tagged);
        }
    }
}

fn admit_null(variant: &mut Draft, wire: &str, is_tagged: bool) {
    let member = Node::at(&variant.schema, &variant.trace, "").member(wire);
    let Some(member) = member.filter(|member| !member.node.schema.is_nullable()) else {
        return;
    };
    match (member.absence(), member.name()) {
        (Absence::Unset, _) => {}
        (Absence::Never, Some(name)) if is_tagged => {
            variant.schema.add_rule(ValidationRule {
                rule: has("self", &name),
                message: Some(format!("{wire} must not be null")),
                ..ValidationRule::default()
            });
        }
        _ => return,
    }
    if let Some(field) = variant.schema.field_mut(wire) {
        field.nullable = Some(true);
    }
}
