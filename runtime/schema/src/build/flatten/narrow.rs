//! Keeps the markers of a flattened value to the fields that they were written for.
//!
//! `immutable` and the counts of properties are restated over those fields by name. What can't be
//! restated draws a warning.

use crdsmith_cel::parse;
use crdsmith_rules::Problem;
use crdsmith_rules::facts::Measure;

use crate::build::decoded::Node;
use crate::build::draft::Draft;
use crate::build::immutable::UNCHANGED;
use crate::build::markers::on_count;
use crate::openapi::{SchemaExt, SchemaMut};
use crate::pointer::rule_pointer;
use crate::reading::Frozen;
use crate::trace::Fault;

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
        let is_narrowed = matches!(
            flattened.trace.frozen().get(&pointer),
            Some(Frozen::Fields(_))
        );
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
    let fields: Vec<&str> = flattened.schema.fields().map(|(wire, _)| wire).collect();
    let Some(rule) = on_count(&object, &fields, sizes).filter(|_| !is_open) else {
        let message = "the server can't count a flattened value's keys apart from its neighbours', \
                       so this bound is left out";
        return warn(flattened, keyword, message, "give it a field of its own");
    };
    let index = flattened.schema.add_rule(rule);
    if let Some(origin) = flattened.trace.origin(keyword) {
        flattened.trace.source(rule_pointer(index), origin);
    }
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
