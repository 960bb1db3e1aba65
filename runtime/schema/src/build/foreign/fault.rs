//! The faults in a foreign type's schema.
//!
//! A foreign type may hold one of ours, whose `JsonSchema` has no way to return a fault. So that
//! one travels inside the schema, under a key of our own.

use crdsmith_rules::Problem;
use serde_json::{Map, Value, json};

use crate::asserts::cycle::how_to_cut;
use crate::trace::Fault;

const FAULT_KEY: &str = "x-crdsmith-fault";

/// Puts a fault into a schema that is handed to schemars.
pub fn stow(fault: &Fault, schema: &mut Value) {
    schema[FAULT_KEY] = json!([fault.problem.name(), fault.message, fault.help]);
}

/// Takes out what [`stow`] put in.
pub fn take_stowed(keywords: &mut Map<String, Value>) -> Option<Fault> {
    let stowed = keywords.remove(FAULT_KEY)?;
    let [name, message, help]: [String; 3] = serde_json::from_value(stowed).ok()?;
    let problem = Problem::from_name(&name).unwrap_or(Problem::UnsupportedType);
    Some(Fault::unplaced(problem, message, help))
}

/// `why` completes "a part of it".
pub fn unsupported(why: &str) -> Fault {
    let message = format!("a CRD can't hold this type: a part of it {why}");
    let help = "mark the field `schemaless, preserve_unknown_fields`, or give it a `schema_as`";
    Fault::unplaced(Problem::UnsupportedType, message, help)
}

pub fn recursive(name: &str) -> Fault {
    let message = format!("`{name}` contains itself, and a CRD's schema can't be recursive");
    Fault::unplaced(Problem::RecursiveType, message, how_to_cut(None))
}
