//! The faults in a foreign type's schema.
//!
//! A foreign type may hold one of ours, whose `JsonSchema` has no way to return a fault. So that
//! one travels inside the schema, under a key of our own.

use crdsmith_rules::{Level, Problem};
use serde_json::{Map, Value, json};

use crate::asserts::cycle::how_to_cut;
use crate::trace::Fault;

const FAULT_KEY: &str = "x-crdsmith-fault";

/// Puts the faults into a schema that is handed to schemars.
pub fn stow<'f>(faults: impl Iterator<Item = &'f Fault>, schema: &mut Value) {
    let row = |fault: &Fault| {
        json!([
            fault.problem.name(),
            fault.level.stops(),
            fault.message,
            fault.help
        ])
    };
    let stowed: Vec<Value> = faults.map(row).collect();
    if !stowed.is_empty() {
        schema[FAULT_KEY] = stowed.into();
    }
}

/// Takes out what [`stow`] put in.
pub fn take_stowed(node: Option<&mut Map<String, Value>>) -> Vec<Fault> {
    type Row = (String, bool, String, String);

    let stowed = node.and_then(|node| node.remove(FAULT_KEY));
    let rows: Option<Vec<Row>> = stowed.and_then(|rows| serde_json::from_value(rows).ok());
    let fault = |(name, stops, message, help): Row| {
        let problem = Problem::from_name(&name).unwrap_or(Problem::UnsupportedType);
        let level = if stops {
            problem.level()
        } else {
            Level::Warning
        };
        Fault {
            level,
            ..Fault::unplaced(problem, message, help)
        }
    };
    rows.into_iter().flatten().map(fault).collect()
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
