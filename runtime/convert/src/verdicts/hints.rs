//! The failures of a name that the hub lacks, each with the marker that is likely meant.

use crdsmith_rules::message::Arg::Text;
use crdsmith_rules::message::fail;
use crdsmith_rules::text::{Nearest, eq};
use crdsmith_rules::{Problem, Verdict};
use crdsmith_schema::shape::{Field, Shape};

use super::hub_fields::{first_unaccounted, holder_of};
use crate::pair::Pair;
use crate::pairing::{Claim, FieldLists, FirstOf, Scope, Wanted, as_struct, field_named, hub_of};

const HUB_LACKS_FIELD: &str = "the hub's `{0}` has no field `{1}`";

/// The failure of a spoke's field that has no marker, and whose name `scope` lacks.
pub(super) const fn no_counterpart(
    fields: FieldLists,
    scope: Scope,
    field: &'static Field,
) -> Verdict<'static> {
    let name = field.rust;
    let (help, likely) = if let Some(parent) = holder_of(scope.fields, name) {
        let help = "add `convert(rename = {2}.{1})` if it has moved there, or else \
                    `convert(spoke_only)`";
        (help, parent.rust)
    } else if let Some(holder) = unmarked_holder(scope, field) {
        let help = "if its fields have moved out, put `convert(within = ..)` with the hub's `{0}` \
                    on `{2}`; or else add `convert(spoke_only)`";
        (help, holder)
    } else if let Some(hub) = likely_counterpart(fields, name) {
        (help_for(Pair { spoke: field, hub }), hub.rust)
    } else {
        let help = "add `convert(spoke_only)`, or `convert(within = ..)` if it has moved out of \
                    this struct";
        (help, "")
    };
    let args = [Text(scope.item.name), Text(name), Text(likely)];
    fail(Problem::UnaccountedField, HUB_LACKS_FIELD, help, &args)
}

/// The failure of a marker that names a field which the hub lacks.
pub(super) const fn no_such_field(scope: Scope, wrong: &'static str) -> Verdict<'static> {
    let (help, nearest) = match nearest_field(scope.fields, wrong, None) {
        Some(nearest) => ("did you mean `{2}`?", nearest.rust),
        None => ("write the Rust name of one of its fields", ""),
    };
    let args = [Text(scope.item.name), Text(wrong), Text(nearest)];
    fail(Problem::UnknownHubName, HUB_LACKS_FIELD, help, &args)
}

const fn help_for(fields: Pair<&'static Field>) -> &'static str {
    if FirstOf::of(fields).is_some() && !has_a_map(fields) {
        return "add `convert(first_of = {2})` if one is the first item of the other, or else \
                `convert(spoke_only)`";
    }
    if as_struct(fields.hub.content()).is_some() && as_struct(fields.spoke.content()).is_none() {
        return "add `convert(rename = {2}.its_name)` if it has moved into `{2}`, or else \
                `convert(spoke_only)`";
    }
    "add `convert(rename = {2})` if that is its name there, or else `convert(spoke_only)`"
}

const fn has_a_map(fields: Pair<&'static Field>) -> bool {
    matches!(fields.spoke.content(), Shape::Map { .. })
        || matches!(fields.hub.content(), Shape::Map { .. })
}

/// The name of the field's struct, if that has no hub, and a field that `scope` has.
const fn unmarked_holder(scope: Scope, field: &Field) -> Option<&'static str> {
    let Some(item) = as_struct(field.content()) else {
        return None;
    };
    let mut inner = item.fields(0);
    while let [field, later @ ..] = inner {
        if hub_of(item).is_none() && field_named(scope.fields, field.rust).is_some() {
            return Some(item.name);
        }
        inner = later;
    }
    None
}

/// The unaccounted field of the hub's whose name is nearest, or else the first.
const fn likely_counterpart(fields: FieldLists, name: &str) -> Option<&'static Field> {
    if let Some(nearest) = nearest_field(fields.hub, name, Some(fields)) {
        return Some(nearest);
    }
    match first_unaccounted(fields) {
        Some(first) if first.parent.is_empty() && !fields.is_partial() => Some(first.field),
        _ => None,
    }
}

/// The field whose wire name is `wrong`, or whose Rust name is near it. Those that `spoke` accounts
/// for are passed over.
const fn nearest_field(
    all: &'static [Field],
    wrong: &str,
    spoke: Option<FieldLists>,
) -> Option<&'static Field> {
    let mut search = Nearest::to(wrong);
    let mut candidates = all;
    while let [field, later @ ..] = candidates {
        let wanted = Wanted::at(field.rust);
        if !matches!(spoke, Some(spoke) if !matches!(spoke.claim_on(wanted), Claim::None)) {
            if eq(field.wire, wrong) {
                return Some(field);
            }
            search.offer(field.rust);
        }
        candidates = later;
    }
    match search.best() {
        Some(name) => field_named(all, name),
        None => None,
    }
}
