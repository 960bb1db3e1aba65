//! A flattened `Option` is all there, or not at all.
//!
//! Rust gives `None` for half of a struct, so the schema must refuse that half. Its constraints go
//! into one branch, and another refuses its fields. Its rules run only where it is there.

use crdsmith_rules::Problem;
use serde_json::json;

use crate::build::decoded::{Doubt, Member, Node, all, has};
use crate::build::draft::Draft;
use crate::build::guard::{excused, guarded, keep_out};
use crate::build::markers::forbid_loss;
use crate::openapi::{Keywords, Schema, SchemaExt, SchemaMut};
use crate::pointer::{property_pointer, rule_pointer};
use crate::reading::{Frozen, Reading, Wanted};
use crate::shape::Field;
use crate::trace::{Fault, Origin};
use crate::value;

const BRANCHING: [&str; 4] = ["allOf", "anyOf", "oneOf", "not"];

/// Restates `flattened` so that it also admits an object without it. `can_branch` is false at a root,
/// where the server may allow no `anyOf`.
pub fn all_or_nothing(flattened: &mut Draft, can_branch: bool) {
    if can_be_empty(&flattened.schema) {
        leave_defaults_to_rust(flattened);
    }
    keep_immutable_fields(flattened);
    guard_rules(flattened);
    note_strays(flattened);
    if !can_branch {
        want_whole_or_none(flattened);
    }

    let schema = &mut flattened.schema;
    let mut present = Schema::default();
    for keyword in BRANCHING.into_iter().chain(["required"]) {
        schema.move_keyword(keyword, &mut present);
    }
    let fields: Vec<String> = schema.fields().map(|(wire, _)| wire.to_owned()).collect();
    let mut absent = Schema::default();
    keep_out(&mut absent, schema, &fields);
    if can_branch && present != Schema::default() && absent != Schema::default() {
        schema.any_of = Some(vec![present, absent]);
    }
}

/// The warning for a flattened `field`, whose type has this draft, if it is an `Option` whose `None`
/// and `Some` can be written alike.
pub fn check_keyless(field: &'static Field, flattened: &Draft) -> Option<Fault> {
    if !flattened.is_option || !can_be_empty(&flattened.schema) {
        return None;
    }
    let inner_fields = field
        .content()
        .item()
        .map_or(&[][..], |item| item.fields(0));
    let object = Node::at(&flattened.schema, &flattened.trace, "");
    let is_always_written = |member: Member<'_>| member.node.schema.default.is_some();
    let message = if inner_fields.iter().any(Field::is_flattened) {
        "this struct requires nothing and flattens another, so `None` reads back as `Some`"
            .to_owned()
    } else if object.members().any(is_always_written) {
        return None;
    } else {
        let omitted = object.members().find(Member::may_be_left_out)?.wire;
        format!(
            "Rust may leave out `{omitted}` and every other key, and `Some` then reads back as `None`"
        )
    };
    let help = "give it a field of its own, or make one of its fields required";
    Some(Fault::unplaced(Problem::FlattenMismatch, message, help))
}

fn note_strays(flattened: &mut Draft) {
    for (wire, field) in flattened.schema.fields() {
        if field.default.is_some() {
            flattened
                .trace
                .read_as(property_pointer(wire), Reading::Stray);
        }
    }
}

/// A rule can ask for the required fields. It can't stand in for branches.
fn want_whole_or_none(flattened: &mut Draft) {
    let schema = &flattened.schema;
    let object = Node::at(schema, &flattened.trace, "");
    let needed: Vec<&str> = schema.fields_to_send().collect();
    let mut is_whole = Vec::new();
    let mut is_absent = Vec::new();
    for member in object
        .members()
        .filter(|member| member.node.schema.default.is_none())
    {
        let Some(name) = member.name() else { continue };
        is_absent.push(format!("!{}", has("self", &name)));
        if needed.contains(&member.wire) {
            is_whole.push(has("self", &name));
        }
    }
    if BRANCHING.iter().any(|keyword| schema.has_keyword(keyword)) {
        let message = "a root's schema can't have branches, so it admits what this reads as `None`";
        let help = "give it a field of its own";
        let warning = Fault::unplaced(Problem::FlattenMismatch, message, help);
        flattened.trace.fault(warning);
    }
    if !is_whole.is_empty() {
        let wanted = Wanted {
            expression: format!("{} || {}", all(is_whole), all(is_absent)),
            message: format!("the fields in [{}] must be set together", needed.join(" ")),
        };
        flattened.trace.want(wanted, flattened.trace.origin(""));
    }
}

/// Whether an object in which the user sets none of its fields is one of its values.
fn can_be_empty(schema: &Schema) -> bool {
    let mut filled = json!({});
    for (wire, field) in schema.fields() {
        if let Some(default) = field.default_value() {
            filled[wire] = default.clone();
        }
    }
    value::check(schema, &filled).findings.is_empty()
}

/// The server would give every object these defaults, and so make every `None` a `Some`. But a rule
/// may count on them.
fn leave_defaults_to_rust(flattened: &mut Draft) {
    let fields = flattened.schema.fields();
    let defaulted = fields.filter(|(_, field)| field.default.is_some());
    let names: Vec<String> = defaulted.map(|(wire, _)| wire.to_owned()).collect();
    let mut rules = flattened.schema.rules().iter().enumerate();
    let is_the_users = |index| flattened.trace.frozen(&rule_pointer(index)).is_none();
    if let Some(name) = names.first()
        && rules.any(|(index, _)| is_the_users(index))
    {
        let message = format!(
            "the server gives every object the default of `{name}`, which this type's rules may \
             read, so the flattened `Option` is never `None`"
        );
        let help = "give it a field of its own, or make one of its fields required";
        let warning = Fault::unplaced(Problem::FlattenMismatch, message, help);
        return flattened.trace.fault(warning);
    }
    for name in names {
        flattened.schema.unrequire(&name);
        if let Some(field) = flattened.schema.field_mut(&name) {
            field.default = None;
        }
    }
}

/// A field that was required can now be removed, so an `immutable` one needs the rule against that.
fn keep_immutable_fields(flattened: &mut Draft) {
    let object = Node::at(&flattened.schema, &flattened.trace, "");
    let needed = object
        .schema
        .fields_to_send()
        .filter_map(|wire| object.member(wire));
    let origins: Vec<Origin> = needed
        .filter_map(|member| member.origins().next())
        .collect();
    for origin in origins {
        forbid_loss(&mut flattened.trace, origin);
    }
}

fn guard_rules(flattened: &mut Draft) {
    let signs = signs_of_presence(&Node::at(&flattened.schema, &flattened.trace, ""));
    if signs.is_empty() {
        return;
    }
    let is_nullable = |(_, field): (&str, &Schema)| field.is_nullable();
    let may_hide = flattened.schema.fields_to_send().next().is_none()
        && flattened.schema.fields().any(is_nullable);
    let lacks = |object: &str| all(signs.iter().map(|name| format!("!{}", has(object, name))));
    let rules = flattened
        .schema
        .x_kubernetes_validations
        .iter_mut()
        .flatten();
    for (index, rule) in rules.enumerate() {
        let pointer = rule_pointer(index);
        *rule = match flattened.trace.frozen(&pointer) {
            // As any immutable `Option`, it may be set once and never removed.
            Some(_) => excused(rule.clone(), &lacks("oldSelf")),
            None => guarded(rule.clone(), lacks),
        };
        if may_hide && matches!(flattened.trace.frozen(&pointer), Some(Frozen::Fields(_))) {
            let marker = flattened.trace.origin(&pointer);
            let warning = Doubt::LoneNull.warning("`immutable`", "");
            flattened.trace.fault(warning.at(marker));
        }
        // The const checks have judged the rule as written.
        flattened.trace.lift(pointer, Problem::UnguardedOptional);
    }
}

/// CEL's names for some fields, of which the value has one just when it is there.
fn signs_of_presence(object: &Node<'_>) -> Vec<String> {
    let has_no_default = |wire| {
        object
            .schema
            .field(wire)
            .is_some_and(|it| it.default.is_none())
    };
    let needed = object
        .schema
        .fields_to_send()
        .filter_map(|wire| object.member(wire));
    let mut never_null = needed.filter(|member| !member.node.schema.is_nullable());
    if let Some(name) = never_null.find_map(|member| member.name()) {
        return vec![name];
    }
    let members = object
        .members()
        .filter(|member| has_no_default(member.wire));
    members.filter_map(|member| member.name()).collect()
}
