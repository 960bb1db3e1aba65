//! The tests for a value that changes when a field comes or goes.
//!
//! A rule runs only where both objects have its value. But Rust takes an absent `optional` field for
//! its `Default`, so to add or remove one changes it, and all that is in it. To remove an `Option`
//! may well be meant, so that only draws a warning.

use crdsmith_rules::Problem;
use serde_json::Value;

use crate::build::decoded::{Absence, Member, Node, Writer, has};
use crate::openapi::SchemaExt;
use crate::shape::{Body, allows};
use crate::trace::{Fault, Origin};

/// The Rust field of a member that comes and goes alone, by the user's hand. A variant's goes with
/// its variant, and a root's status is absent until it is first written.
pub fn lone_field(member: &Member<'_>) -> Option<Origin> {
    let origin = member.origins().next()?;
    let is_status = origin.item.is_root() && member.wire == "status";
    let is_of_a_struct = matches!(origin.item.body, Body::Struct(_));
    (is_of_a_struct && !is_status && origin.field?.presence().is_optional()).then_some(origin)
}

/// Whether the user has seen to the member's removal: by a rule on its `object`, or by an `allow`.
pub fn is_held_by_a_rule(object: &Node<'_>, member: &Member<'_>) -> bool {
    let path = format!("oldSelf.{}", member.name().unwrap_or_default());
    let reads_it = |rule: &str| {
        let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
        let text = rule.replace('?', "");
        text.split(&path)
            .skip(1)
            .any(|after| !after.starts_with(is_in_name))
    };
    let mut fields = member.origins().filter_map(|origin| origin.field);
    object
        .schema
        .rules()
        .iter()
        .any(|rule| reads_it(&rule.rule))
        || fields.any(|field| allows(field.markers, Problem::RemovableImmutable))
}

/// The warning for an `immutable` that is inside the `Option` at `parent`.
pub fn removable(parent: Origin) -> Fault {
    let message = format!(
        "this can be changed in two updates: one removes `{}`, and one adds it anew",
        parent.owner()
    );
    let help = "make that field required, or `immutable` too";
    let warning = Fault::unplaced(Problem::RemovableImmutable, message, help);
    warning.against(parent, "this may be removed")
}

/// Whether the part at `way` inside an `optional` field is unchanged, if the field has come or gone.
/// `way` has wire names, and is empty for the field itself. It is `None` for any other field.
pub fn survives_absence(writer: &mut Writer, member: &Member<'_>, way: &[&str]) -> Option<String> {
    let Absence::Is(implied) = member.absence() else {
        return None;
    };
    let name = member.name()?;
    let node = &member.node;
    let has_new = has("self", &name);
    let has_old = has("oldSelf", &name);
    let may_go = part_equals(writer, node, &format!("oldSelf.{name}"), &implied, way);
    if is_unset(node, &implied, way) {
        return Some(format!("!{has_old} || {has_new} || {may_go}"));
    }
    let may_come = part_equals(writer, node, &format!("self.{name}"), &implied, way);
    let if_changed = format!("({has_new} ? ({may_come}) : ({may_go}))");
    Some(format!("{has_new} == {has_old} || {if_changed}"))
}

/// Whether the part at `way` inside `subject` is as it is inside `constant`.
fn part_equals(
    writer: &mut Writer,
    node: &Node<'_>,
    subject: &str,
    constant: &Value,
    way: &[&str],
) -> String {
    let first = way.first().and_then(|wire| node.member(wire));
    let Some(member) = first else {
        return writer.equals(node, subject, constant);
    };
    let test = |writer: &mut Writer, node: &Node<'_>, subject: &str, constant: &Value| {
        part_equals(writer, node, subject, constant, &way[1..])
    };
    writer.field_equals(&member, subject, constant.get(member.wire), test)
}

/// Whether that part of `constant` is `None`, and so may still be set once.
fn is_unset(node: &Node<'_>, constant: &Value, way: &[&str]) -> bool {
    let Some(member) = way.first().and_then(|wire| node.member(wire)) else {
        return false;
    };
    let written = constant.get(member.wire).filter(|value| !value.is_null());
    match (written, member.absence()) {
        (Some(inner), _) => is_unset(&member.node, inner, &way[1..]),
        (None, Absence::Is(implied)) => is_unset(&member.node, &implied, &way[1..]),
        (None, _) => true,
    }
}
