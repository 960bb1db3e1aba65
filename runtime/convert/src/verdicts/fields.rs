//! Verdicts on the names in a spoke: each leads to one of the hub's fields, which no other does.

use crdsmith_rules::markers::Key;
use crdsmith_rules::message::Arg::{Text, Words};
use crdsmith_rules::message::{Failure, fail};
use crdsmith_rules::text::{contains, eq};
use crdsmith_rules::{Problem, Verdict, ensure};
use crdsmith_schema::shape::{Field, Marker, Shape, find};

use super::hints::{no_counterpart, no_such_field};
use super::hub::within_a_struct;
use crate::pairing::{
    Claim, FieldLists, HubOnly, HubPaths, Reached, Role, Target, Wanted, as_struct, is_required,
    within,
};

/// One of the spoke's fields has a counterpart to itself, or says that it has none.
pub(crate) const fn field_name(fields: FieldLists, field: &'static Field) -> Verdict<'static> {
    let role = fields.role(field);
    if matches!(role, Role::SpokeOnly) {
        return can_be_absent(field, "the hub");
    }
    let Some(scope) = fields.scope_of(field) else {
        return match within(field.markers) {
            Some(named) => within_a_struct(named),
            None => Ok(()),
        };
    };
    let mut paths = HubPaths::of(field, role);
    while let Some(path) = paths.take_next() {
        let target = match scope.follow(path) {
            Reached::Field(target) => target,
            Reached::Missing(..) if !names_its_counterpart(field) => {
                return no_counterpart(fields, scope, field);
            }
            astray => return leads_astray(&astray),
        };
        if matches!(role, Role::Joint(_)) {
            ensure!(is_always_given(target));
        }
        if !fields.moves_out(field) {
            ensure!(is_only_claim(fields, field, path));
        }
    }
    Ok(())
}

/// One path in a struct's or a variant's `hub_only` or `elsewhere` is of a field that it lacks.
pub(crate) const fn hub_only_field(fields: FieldLists, marker: &Marker) -> Verdict<'static> {
    let path = HubOnly::of(marker).name;
    let hub_field = match fields.scope().follow(path) {
        Reached::Field(target) => target.field,
        astray => return leads_astray(&astray),
    };
    let mut claimant = fields.spoke_field(path);
    if claimant.is_none() {
        claimant = fields.outer_claimant(path);
    }
    if let Some(spoke_field) = claimant {
        return fail(
            Problem::UnaccountedField,
            "this version has `{0}` too",
            "take it out of `{2}`, or mark `{1}` with `convert(spoke_only)`",
            &[Text(path), Text(spoke_field.rust), Words(marker.key.name())],
        );
    }
    if as_struct(hub_field.content()).is_some()
        && let Claim::Parts(_) = fields.claim_by_fields(Wanted::at(path), Claim::None)
    {
        return fail(
            Problem::UnaccountedField,
            "this version has some of the fields in `{0}`",
            "name the others one by one, as in `{1}({0}.its_name)`",
            &[Text(path), Words(marker.key.name())],
        );
    }
    if matches!(marker.key, Key::Elsewhere) {
        return Ok(());
    }
    can_be_absent(hub_field, "this version")
}

/// The failure of two fields that convert to one.
pub(crate) const fn converted_twice<'a>(
    first: &'a str,
    second: &'a str,
    hub: &'a str,
) -> Failure<'a> {
    Failure::new(
        Problem::UnaccountedField,
        "`{0}` and `{1}` both convert to the hub's `{2}`",
        "give one of them another `rename`, or `convert(spoke_only)`",
        &[Text(first), Text(second), Text(hub)],
    )
}

const fn names_its_counterpart(field: &Field) -> bool {
    find(field.markers, Key::Rename).is_some()
        || find(field.markers, Key::FirstOf).is_some()
        || find(field.markers, Key::HubFields).is_some()
}

const fn leads_astray(reached: &Reached) -> Verdict<'static> {
    match *reached {
        Reached::Field(_) | Reached::Unseen => Ok(()),
        Reached::Missing(scope, name) => no_such_field(scope, name),
        Reached::Closed(parent) => fail(
            Problem::InvalidMove,
            "the hub's `{0}` holds no struct under `#[custom_resource]`, so no path leads into it",
            "name `{0}` itself, and convert it by `convert(with = module)`",
            &[Text(parent.rust)],
        ),
    }
}

const fn is_only_claim(fields: FieldLists, field: &Field, path: &'static str) -> Verdict<'static> {
    if let Some(first) = fields.spoke_field(path)
        && !eq(first.rust, field.rust)
    {
        return Err(converted_twice(first.rust, field.rust, path));
    }
    if contains(path, b'.')
        && let Some(outer) = fields.outer_claimant(path)
    {
        return fail(
            Problem::UnaccountedField,
            "`{0}` converts to the hub's `{2}`, which `{1}` brings along too",
            "give `{1}` a struct of its own that lacks it, with `convert(elsewhere(..))` on that",
            &[Text(field.rust), Text(outer.rust), Text(path)],
        );
    }
    Ok(())
}

/// A `with` module takes each field's own type, which can't say that its parent is `None`.
const fn is_always_given(target: Target) -> Verdict<'static> {
    match target.optional_parent {
        Some(parent) if is_required(target.field) => fail(
            Problem::InvalidMove,
            "`{0}` has no value to give the `with` module while `{1}` is `None`",
            "name `{1}` in its place",
            &[Text(target.field.rust), Text(parent)],
        ),
        _ => Ok(()),
    }
}

/// A field that one version lacks needs no value in an object that is made there.
const fn can_be_absent(field: &Field, lacking_version: &'static str) -> Verdict<'static> {
    let is_opaque = field.is_flattened() && matches!(field.content(), Shape::Foreign(..));
    if is_opaque || !is_required(field) {
        return Ok(());
    }
    fail(
        Problem::RequiredInOneVersion,
        "`{0}` is required, so an object made in {1} would have no value for it",
        "make `{0}` an `Option`, or mark it `optional`, or give it a `default`",
        &[Text(field.rust), Words(lacking_version)],
    )
}
