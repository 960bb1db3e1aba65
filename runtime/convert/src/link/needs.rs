//! Which parts of an object its conversion looks at, so that a large one need not be read whole.

use crdsmith_schema::value::Need;
use crdsmith_schema::with::{SIDES, Side};

use super::route::Hop;
use crate::grouping::TOP;
use crate::plan::{FieldPlan, Plan};

/// How much these hops need of the part that `path` leads to.
pub(crate) fn need_along(hops: &[Hop], path: &[String]) -> Need {
    let mut path: Vec<&str> = path.iter().map(String::as_str).collect();
    let mut need = match path[..] {
        [] => return Need::Fields,
        // The kept values are in there.
        ["metadata", "annotations"] => return Need::All,
        ["metadata"] => Need::Fields,
        _ => Need::Nothing,
    };
    for hop in hops {
        let root = hop.link.plan().ok();
        match root.and_then(|root| follow(root, hop.from, &mut path)) {
            Some(Plan::Same) => {}
            Some(Plan::Struct(_) | Plan::Group(_)) => need = Need::Fields,
            _ => return Need::All,
        }
    }
    need
}

/// The plan of the part at `path`, which gets the other side's keys. `None` unless the way there is
/// through fields that have one key on each side.
fn follow<'plan>(mut plan: &'plan Plan, from: Side, path: &mut [&str]) -> Option<&'plan Plan> {
    for key in path {
        if let Plan::Group(group) = plan {
            let is_taken = |side| {
                group.parent_with(side, TOP, key).is_some()
                    || group.member_with(side, TOP, key).is_some()
            };
            return (!SIDES.into_iter().any(is_taken)).then_some(&Plan::Same);
        }
        let Plan::Struct(fields) = plan else {
            return plan.is_same().then_some(plan);
        };
        let has_key = |field: &&FieldPlan| match field {
            FieldPlan::Shared(shared) => shared.keys[from].contains(key),
            FieldPlan::OneSided(one_sided) => one_sided.keys.contains(key),
        };
        match fields.iter().find(has_key) {
            None => return Some(&Plan::Same),
            Some(FieldPlan::Shared(shared)) => {
                *key = shared.keys[from].key().and(shared.keys[!from].key())?;
                plan = &shared.value;
            }
            Some(FieldPlan::OneSided(_)) => return None,
        }
    }
    Some(plan)
}
