//! The rules that count an object's fields. To Rust, one with the value that its absence means is
//! not set.

use crdsmith_rules::markers::Key;

use super::plain::{self, count_of};
use super::plan::{Plan, Spot};
use crate::build::decoded::{Member, Writer, has};
use crate::openapi::SchemaExt;

/// Makes the one-of markers at `spot` count as Rust does, and `min_properties` too.
pub fn refine(spot: &Spot<'_>, plan: &mut Plan<'_>) {
    for index in 0..spot.node.schema.rules().len() {
        choice(spot, index, plan);
    }
    if let Some(min) = spot.node.schema.min_properties.filter(|min| *min > 0) {
        at_least(spot, min, plan);
    }
}

fn choice(spot: &Spot<'_>, index: usize, plan: &mut Plan<'_>) {
    let Some(choice) = spot.node.choice(index) else {
        return;
    };
    let members = choice
        .fields
        .iter()
        .filter_map(|wire| spot.node.member(wire));
    let members: Vec<Member<'_>> = members.collect();
    let names = members.iter().filter_map(Member::name);
    let plain_tests: Vec<String> = names.map(|name| has("self", &name)).collect();
    let plain = plain::choice(choice.key, &plain_tests);
    let marker = plan.marker_of("this marker", spot, index);
    plan.rewrite(spot, index, &plain, &marker, |writer| {
        plain::choice(choice.key, &tests(writer, &members))
    });
}

/// `min_properties` lets in an object that Rust may write back with fewer.
fn at_least(spot: &Spot<'_>, min: i64, plan: &mut Plan<'_>) {
    let pointer = format!("{}/{}", spot.node.pointer, Key::MinProperties.keyword());
    let marker = plan.marker_at("`min_properties`", pointer);
    // kube-derive's CRDs have no such rule.
    if marker.origin.is_some_and(|it| it.item.is_in_dialect()) {
        return;
    }
    let members: Vec<Member<'_>> = spot.node.members().collect();
    let can_count = members.iter().all(|member| member.name().is_some());
    if !can_count
        || spot.node.schema.preserves_unknown()
        || !members.iter().any(Member::may_be_left_out)
    {
        return;
    }
    let mut writer = Writer::default();
    let expression = format!("{} >= {min}", count_of(&tests(&mut writer, &members)));
    let names: Vec<&str> = members.iter().map(|member| member.wire).collect();
    let message = format!(
        "at least {min} of the fields in [{}] must be set",
        names.join(" ")
    );
    plan.add(spot, plain::rule(expression, message), &marker);
    plan.warn(writer.warning(marker.name), &marker);
}

fn tests(writer: &mut Writer, members: &[Member<'_>]) -> Vec<String> {
    let test = |member: &Member<'_>| Some(writer.has_a_value(member, &member.name()?));
    members.iter().filter_map(test).collect()
}
