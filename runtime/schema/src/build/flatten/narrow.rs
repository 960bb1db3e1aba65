//! Keeps the markers of a flattened value to the fields that they were written for.
//!
//! `immutable` and the counts of properties are restated over those fields by name. What can't be
//! restated draws a warning.

use crdsmith_cel::parse;
use crdsmith_rules::Problem;
use crdsmith_rules::facts::{Measure, Sizes};

use crate::build::decoded::Node;
use crate::build::draft::Draft;
use crate::build::exact::UNCHANGED;
use crate::openapi::{Schema, SchemaExt, SchemaMut};
use crate::pointer::rule_pointer;
use crate::reading::Frozen;
use crate::trace::Fault;

/// The most branches that a count is restated with.
const MAX_BRANCHES: usize = 64;

/// Restates what in `flattened` is about the whole object. `has_neighbours` is false where only a tag
/// is beside it, which changes only when the whole value does.
pub fn to_its_own_fields(flattened: &mut Draft, has_neighbours: bool) {
    let is_open = flattened.schema.preserves_unknown() || flattened.schema.values().is_some();
    let fields: Vec<String> = flattened
        .schema
        .fields()
        .map(|(wire, _)| wire.to_owned())
        .collect();
    for (index, rule) in flattened.schema.rules().to_vec().iter().enumerate() {
        let pointer = rule_pointer(index);
        let is_narrowed = matches!(flattened.trace.frozen(&pointer), Some(Frozen::Fields(_)));
        if is_narrowed {
            continue;
        }
        if rule.rule.trim() == UNCHANGED && !is_open {
            flattened
                .trace
                .freeze(pointer, Frozen::Fields(fields.clone()));
        } else if has_neighbours && parse(&rule.rule).is_ok_and(|ast| ast.reads_self_whole()) {
            let message = "this rule reads `self` whole, \
                           which here takes in the neighbours of the flattened field";
            warn(
                flattened,
                &pointer,
                message,
                "name the fields that it is about",
            );
        }
    }
    restate_counts(flattened, is_open);
    if has_neighbours && flattened.schema.is_atomic_map() {
        let message = "flattened, this makes the whole object around it atomic, \
                       and server-side apply then replaces the neighbours too";
        let help = "give it a field of its own, or remove `map_type`";
        warn(flattened, "/x-kubernetes-map-type", message, help);
    }
}

fn restate_counts(flattened: &mut Draft, is_open: bool) {
    let sizes = flattened.schema.sizes(Measure::Properties);
    let keyword = match (sizes.min, sizes.max) {
        (None, None) => return,
        (Some(_), _) => "/minProperties",
        (None, Some(_)) => "/maxProperties",
    };
    flattened.schema.min_properties = None;
    flattened.schema.max_properties = None;
    let object = Node::at(&flattened.schema, &flattened.trace, "");
    let counts_too_many = object.members().any(|member| member.may_be_left_out());
    let fields: Vec<&str> = flattened.schema.fields().map(|(wire, _)| wire).collect();
    let constraints = counting(&fields, sizes).filter(|_| !is_open);
    let message = match constraints {
        None => {
            "the server can't count a flattened value's keys apart from its neighbours', \
                 so this bound is left out"
        }
        Some(constraints) => {
            flattened.schema.constrain(constraints);
            if !counts_too_many {
                return;
            }
            "flattened, this also counts a field with a value that Rust leaves out"
        }
    };
    warn(flattened, keyword, message, "give it a field of its own");
}

/// Constraints on how many of these fields are there, unless they would be too long.
fn counting(fields: &[&str], sizes: Sizes) -> Option<Schema> {
    let mut constraints = Schema::default();
    let possible = |count: i64| {
        usize::try_from(count)
            .ok()
            .filter(|count| *count <= fields.len())
    };
    if let Some(min) = sizes.min.filter(|min| *min > 0) {
        constraints.any_of = Some(having(fields, possible(min)?)?);
    }
    if let Some(too_many) = sizes.max.and_then(|max| possible(max.saturating_add(1))) {
        constraints.not = Some(Box::new(Schema {
            any_of: Some(having(fields, too_many)?),
            ..Schema::default()
        }));
    }
    Some(constraints)
}

/// A branch for each way to have so many of the fields.
fn having(fields: &[&str], count: usize) -> Option<Vec<Schema>> {
    if count == 0 {
        return Some(vec![Schema::default()]);
    }
    let mut branches = Vec::new();
    for (index, first) in fields[..=fields.len() - count].iter().enumerate() {
        for mut branch in having(&fields[index + 1..], count - 1)? {
            branch.require(first);
            branches.push(branch);
        }
        if branches.len() > MAX_BRANCHES {
            return None;
        }
    }
    Some(branches)
}

/// Warns on the marker that gave what is at `pointer`.
fn warn(flattened: &mut Draft, pointer: &str, message: &str, help: &str) {
    let problem = Problem::FlattenMismatch;
    if !flattened.trace.allows(pointer, problem) {
        let origin = flattened.trace.origin(pointer);
        flattened
            .trace
            .fault(Fault::new(problem, origin, message, help));
    }
}
