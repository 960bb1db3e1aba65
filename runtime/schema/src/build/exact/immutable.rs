//! The rules of `immutable`: on a value, and on the object that may lose it.

use serde_json::Value;

use super::parents::{is_held_by_a_rule, lone_field, removable, survives_absence};
use super::plain::{self, UNCHANGED, is_kept};
use super::plan::{Marked, Plan, Spot};
use crate::build::decoded::{Absence, Doubt, Member, Node, Writer};
use crate::openapi::SchemaExt;
use crate::reading::Frozen;

/// An immutable value at or below a node, with nothing on the way that may be `None`.
pub struct Bound<'a> {
    /// Wire names.
    way: Vec<&'a str>,
    marker: Marked,
    /// It goes with its variant, so it may be removed.
    is_in_variant: bool,
}

impl Bound<'_> {
    /// Whether it takes in the whole of the node's field with this name.
    pub fn covers(&self, wire: &str) -> bool {
        self.way.is_empty() || self.way == [wire]
    }

    /// Whether its way begins in this value of the node.
    fn is_within(&self, value: &Value) -> bool {
        self.way
            .first()
            .is_some_and(|wire| value.get(wire).is_some())
    }
}

/// Makes the rules at `spot` exact, and gives the values that they bind.
pub fn refine_rules<'a>(spot: &Spot<'a>, plan: &mut Plan<'a>) -> Vec<Bound<'a>> {
    let node = &spot.node;
    let mut bound = Vec::new();
    for index in 0..node.schema.rules().len() {
        let Some(frozen) = node.frozen(index) else {
            continue;
        };
        let marker = plan.marker_of("`immutable`", spot, index);
        let is_the_stray = matches!(frozen, Frozen::Value) && node.stray_default().is_some();
        if spot.stray.is_some() && !is_the_stray {
            plan.doubt(Doubt::InStrayDefault, &marker);
        }
        let mut bind = |way| {
            bound.push(Bound {
                way,
                marker: marker.clone(),
                is_in_variant: false,
            });
        };
        match frozen {
            Frozen::Value => {
                bind(Vec::new());
                plan.rewrite(spot, index, UNCHANGED, &marker, |writer| {
                    is_unchanged(writer, node)
                });
            }
            Frozen::Fields(fields) => {
                for member in fields.iter().filter_map(|wire| node.member(wire)) {
                    bind(vec![member.wire]);
                }
                let write = |writer: &mut Writer| writer.are_unchanged(node, &fields);
                plan.rewrite(spot, index, UNCHANGED, &marker, write);
            }
            Frozen::Presence(wire) => refine_presence(spot, index, wire, &marker, plan),
        }
    }
    bound
}

/// A stray default may be no value at all. The rule on its parent knows whether it is one.
fn is_unchanged(writer: &mut Writer, node: &Node<'_>) -> String {
    let same = writer.is_unchanged(node);
    let Some(default) = node.stray_default() else {
        return same;
    };
    let was_absent = writer.equals(node, "oldSelf", &default);
    let is_absent = writer.equals(node, "self", &default);
    format!("{was_absent} || {is_absent} || {same}")
}

fn refine_presence(
    spot: &Spot<'_>,
    index: usize,
    wire: &str,
    marker: &Marked,
    plan: &mut Plan<'_>,
) {
    let node = &spot.node;
    let Some(member) = node.member(wire) else {
        return;
    };
    let plain = is_kept(&member.name().unwrap_or_default());
    if member.absence() == Absence::Unseen {
        return plan.doubt(Doubt::UnseenDefault, marker);
    }
    plan.rewrite(spot, index, &plain, marker, |writer| {
        if member.node.stray_default().is_some() {
            return writer.are_unchanged(node, &[wire.to_owned()]);
        }
        survives_absence(writer, &member, &[]).unwrap_or_else(|| plain.clone())
    });
}

/// Sees to it that what is `bound` below a member doesn't change when the member comes or goes, and
/// gives it as seen from `spot`.
pub fn lift<'a>(
    spot: &Spot<'a>,
    member: &Member<'a>,
    mut bound: Bound<'a>,
    plan: &mut Plan<'a>,
) -> Option<Bound<'a>> {
    let node = &spot.node;
    let mut rules = (0..node.schema.rules().len()).filter_map(|index| node.frozen(index));
    let is_kept = rules.any(|rule| matches!(rule, Frozen::Presence(wire) if wire == member.wire));
    match (member.absence(), lone_field(member)) {
        _ if is_kept => {}
        (Absence::Never, _) => {}
        (Absence::Is(implied), _) if bound.is_in_variant => {
            if bound.is_within(&implied) {
                plan.doubt(Doubt::InImpliedVariant, &bound.marker);
            }
            return None;
        }
        (_, Some(_)) if bound.is_in_variant => return None,
        (Absence::Is(_), Some(_)) => guard_parent(spot, member, &bound, plan),
        (Absence::Unset, Some(parent)) if !is_held_by_a_rule(node, member) => {
            plan.warn(Some(removable(parent)), &bound.marker);
            return None;
        }
        (_, None) if is_union(node) => {}
        _ => return None,
    }
    bound.way.insert(0, member.wire);
    bound.is_in_variant |= is_union(node);
    Some(bound)
}

fn is_union(node: &Node<'_>) -> bool {
    node.schema.one_of.is_some() || node.schema.any_of.is_some()
}

/// Adds a rule to the object that holds the `optional` struct that `bound` is in.
fn guard_parent(spot: &Spot<'_>, member: &Member<'_>, bound: &Bound<'_>, plan: &mut Plan<'_>) {
    if let Some(test) = survives_absence(&mut Writer::default(), member, &bound.way) {
        let path = [&[member.wire], bound.way.as_slice()].concat().join(".");
        let rule = plain::rule(test, format!("field {path} is immutable"));
        plan.add(spot, rule, &bound.marker);
    }
}
