//! The walk over a finished schema.

use std::collections::HashSet;

use serde_json::Value;

use super::cost::Surroundings;
use super::immutable::{self, Bound};
use super::plan::{Marked, Plan, Spot};
use super::{count, plain};
use crate::build::decoded::Node;
use crate::build::draft::Draft;
use crate::openapi::{Schema, SchemaMut};

/// Makes each of our rules in `draft` exact, or warns that it can't be. `is_whole` says that nothing
/// is around it.
pub fn refine(draft: &mut Draft, is_whole: bool) {
    let top = Spot {
        node: Node::at(&draft.schema, &draft.trace, ""),
        around: if is_whole {
            Surroundings::default()
        } else {
            Surroundings::unknown()
        },
        stray: None,
    };
    let mut plan = Plan::of(draft);
    visit(&top, &mut plan);
    plan.into_changes().apply(draft);
    tell_rules_apart(&mut draft.schema);
}

/// Server-side apply of a CRD knows a rule by its expression, and fails on two that have the same.
/// A space at the end keeps each with its own message, and moves no place that a finding points at.
fn tell_rules_apart(node: &mut Schema) {
    let mut seen = HashSet::new();
    for rule in node.x_kubernetes_validations.iter_mut().flatten() {
        while !seen.insert(rule.rule.clone()) {
            rule.rule.push(' ');
        }
    }
    for child in node.children_mut() {
        tell_rules_apart(child);
    }
}

/// Gives the immutable values at and below `spot` that would go if it went.
fn visit<'a>(spot: &Spot<'a>, plan: &mut Plan<'a>) -> Vec<Bound<'a>> {
    let node = &spot.node;
    let mut bound = immutable::refine_rules(spot, plan);
    count::refine(spot, plan);
    add_wanted(spot, plan);

    let around = spot.around.inside(node.schema);
    let visit_child = |node: &Node<'a>, stray: Option<&Value>, plan: &mut Plan<'a>| {
        let child = Spot {
            node: node.afresh(),
            around: around.clone(),
            stray: stray.cloned().or_else(|| node.stray_default()),
        };
        visit(&child, plan)
    };
    for element in node.items().into_iter().chain(node.values()) {
        visit_child(&element, spot.stray.as_ref().and_then(first_element), plan);
    }
    let mut inner = Vec::new();
    for member in node.members() {
        let stray = spot.stray.as_ref().and_then(|it| it.get(member.wire));
        let below = visit_child(&member.node, stray, plan);
        // What is inside an immutable value needs no more rules of its own.
        if !bound.iter().any(|outer| outer.covers(member.wire)) {
            let lifted = below
                .into_iter()
                .filter_map(|it| immutable::lift(spot, &member, it, plan));
            inner.extend(lifted);
        }
    }
    bound.append(&mut inner);
    bound
}

/// The first item of a list, or the first value of a map.
fn first_element(container: &Value) -> Option<&Value> {
    match container {
        Value::Object(entries) => entries.values().next(),
        list => list.get(0),
    }
}

fn add_wanted(spot: &Spot<'_>, plan: &mut Plan<'_>) {
    let pointer = &spot.node.pointer;
    let here = plan.wanted.extract_if(.., |(at, ..)| at == pointer);
    for (_, wanted, origin) in Vec::from_iter(here) {
        let marker = Marked {
            name: "the schema",
            origin,
            pointer: pointer.clone(),
        };
        plan.add(
            spot,
            plain::rule(&wanted.expression, &wanted.message),
            &marker,
        );
    }
}
