//! `unbounded_kept`: a list or a map that a version can't show, and that may outgrow the annotations.
//!
//! Past their limit the conversion fails, and the server then ends each watch of that version in
//! silence.

use crdsmith_rules::Problem;
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::trace::{Fault, Trace};

use super::origin::is_allowed;
use crate::kept::Reason;
use crate::plan::Plan;

pub(super) fn check(plan: &Plan, trace: &mut Trace) {
    // One marker may keep a value on both sides, and its type may be used more than once.
    let mut reported = Vec::new();
    for keepable in plan.keepables() {
        let origin = keepable.origin;
        let place = (origin.item.file, origin.site);
        if keepable.reason != Reason::Marker
            || is_allowed(keepable, Problem::UnboundedKept)
            || reported.contains(&place)
        {
            continue;
        }
        let path = keepable.path.label();
        let Some((part, marker)) = keepable.schema().and_then(|it| unbounded(it, path)) else {
            continue;
        };
        reported.push(place);
        let message = format!(
            "`{part}` has no bound, and may be kept in annotations, which hold 256 KiB; past that, \
             lists and watches of the version that lacks it fail"
        );
        let help = format!("give it `{marker}`, or let every version show it");
        trace.fault(Fault::new(Problem::UnboundedKept, origin, message, help));
    }
}

/// The path of the first list or map with no bound, at or below `path`, and the marker that it lacks.
fn unbounded(schema: &Schema, path: String) -> Option<(String, &'static str)> {
    if let Some(items) = schema.items() {
        return match schema.max_items {
            Some(_) => unbounded(items, path + "[*]"),
            None => Some((path, "max_items")),
        };
    }
    if let Some(values) = schema.values() {
        return match schema.max_properties {
            Some(_) => unbounded(values, path + "[*]"),
            None => Some((path, "max_properties")),
        };
    }
    let mut fields = schema.fields();
    fields.find_map(|(name, field)| unbounded(field, format!("{path}.{name}")))
}
