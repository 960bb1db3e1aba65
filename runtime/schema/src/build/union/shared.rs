//! What the skeleton gives one variant for another's sake: a null, and a default.
//!
//! A shared field must be nullable for all if it is for one, and a branch can't refuse a null. So a
//! tagged variant that needs a value gets a rule which asks for one.

use std::collections::BTreeSet;

use super::alternative::Alternative;
use super::guards::is_another;
use crate::build::decoded::{Absence, Node, has};
use crate::openapi::{Schema, SchemaExt, SchemaMut};
use crate::pointer::property_pointer;
use crate::reading::{Reading, Wanted};
use crate::trace::Trace;

/// Makes such a field nullable in each alternative that decodes a null, or can be given that rule.
pub fn share_nulls(alternatives: &mut [Alternative], tag: Option<&str>) {
    let fields = alternatives
        .iter()
        .flat_map(|each| each.draft.schema.fields());
    let nullable = fields.filter(|(_, field)| field.is_nullable());
    let names: BTreeSet<String> = nullable.map(|(wire, _)| wire.to_owned()).collect();
    for alternative in alternatives {
        for wire in &names {
            admit_null(alternative, wire, tag);
        }
    }
}

fn admit_null(alternative: &mut Alternative, wire: &str, tag: Option<&str>) -> Option<()> {
    let variant = &mut alternative.draft;
    let member = Node::at(&variant.schema, &variant.trace, "").member(wire)?;
    match member.absence() {
        _ if member.node.schema.is_nullable() => return None,
        Absence::Unset => {}
        Absence::Never => {
            // The enum may itself be one variant of another, or a flattened `Option`.
            let has_tag = has("self", &crdsmith_cel::escape(tag?)?);
            let is_another = is_another(&variant.schema, tag?)?("self");
            let wanted = Wanted {
                expression: format!(
                    "!{has_tag} || {is_another} || {}",
                    has("self", &member.name()?)
                ),
                message: format!("{wire} must not be null"),
            };
            variant.trace.want(wanted, alternative.origin);
        }
        Absence::Is(_) | Absence::Unseen => return None,
    }
    variant.schema.field_mut(wire)?.nullable = Some(true);
    Some(())
}

/// Notes each field with a default that some of the alternatives lack.
pub fn note_strays(alternatives: &[Alternative], trace: &mut Trace) {
    let schemas = Vec::from_iter(alternatives.iter().map(|each| &each.draft.schema));
    note_strays_at("", &schemas, trace);
}

/// `objects` are what some alternatives have at `pointer`.
fn note_strays_at(pointer: &str, objects: &[&Schema], trace: &mut Trace) {
    let fields = objects.iter().flat_map(|object| object.fields());
    let names: BTreeSet<&str> = fields.map(|(wire, _)| wire).collect();
    for wire in names {
        let owned = Vec::from_iter(objects.iter().filter_map(|object| object.field(wire)));
        let pointer = format!("{pointer}{}", property_pointer(wire));
        if owned.len() < objects.len() && owned.iter().any(|field| field.default.is_some()) {
            trace.read_as(pointer.clone(), Reading::Stray);
        }
        if owned.len() > 1 {
            note_strays_at(&pointer, &owned, trace);
        }
    }
}
