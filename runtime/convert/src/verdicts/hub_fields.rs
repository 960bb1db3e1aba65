//! The verdict that a spoke accounts for each of the hub's fields, and for each field of a struct
//! that one of its paths leads into.

use crdsmith_rules::markers::Key;
use crdsmith_rules::message::Arg::Text;
use crdsmith_rules::message::fail;
use crdsmith_rules::{Problem, Verdict};
use crdsmith_schema::shape::Field;

use crate::pairing::{
    Claim, FieldLists, HubOnly, HubPaths, Role, Scope, Wanted, as_struct, field_named,
};

const UNACCOUNTED: &str =
    "the hub's `{0}` has a field `{1}`, which this version doesn't account for";

/// One of the hub's fields that nothing claims.
#[derive(Clone, Copy)]
pub(super) struct Unaccounted {
    /// The name of the type that has it.
    owner: &'static str,
    /// The path of that struct. It is empty for the hub of the pair.
    pub(super) parent: &'static str,
    pub(super) field: &'static Field,
}

pub(crate) const fn hub_fields(fields: FieldLists) -> Verdict<'static> {
    if fields.is_partial() {
        return Ok(());
    }
    let Some(unaccounted) = first_unaccounted(fields) else {
        return Ok(());
    };
    // Such a name was probably meant for this field, and has an error of its own.
    if names_a_missing_field(fields) {
        return Ok(());
    }
    let name = unaccounted.field.rust;
    let (help, parent) = if !unaccounted.parent.is_empty() {
        let help = "add a field with `convert(rename = {2}.{1})`, or `convert(hub_only({2}.{1}))` \
                    to keep its value in an annotation";
        (help, unaccounted.parent)
    } else if let Some(holder) = holder_of(fields.spoke, name) {
        let help = "if `{2}.{1}` has moved there, give it `convert(within = ..)` with the hub's \
                    `{0}`; or else add `convert(hub_only({1}))`";
        (help, holder.rust)
    } else {
        let help = "add the field, or `convert(hub_only({1}))` to keep its value in an annotation, \
                    or `convert(elsewhere({1}))` if it moves in from outside";
        (help, "")
    };
    let args = [Text(unaccounted.owner), Text(name), Text(parent)];
    fail(Problem::UnaccountedField, UNACCOUNTED, help, &args)
}

pub(super) const fn first_unaccounted(fields: FieldLists) -> Option<Unaccounted> {
    first_among(fields, fields.scope(), "")
}

/// `scope` is the hub's struct at the path `parent`.
const fn first_among(
    fields: FieldLists,
    scope: Scope,
    parent: &'static str,
) -> Option<Unaccounted> {
    let mut hub_fields = scope.fields;
    while let [field, later @ ..] = hub_fields {
        let name = field.rust;
        match fields.claim_on(Wanted { parent, name }) {
            Claim::None => {
                let owner = scope.item.name;
                return Some(Unaccounted {
                    owner,
                    parent,
                    field,
                });
            }
            Claim::Parts(path)
                if let Some(inner) = as_struct(field.content())
                    && let Some(found) = first_among(fields, Scope::of_struct(inner), path) =>
            {
                return Some(found);
            }
            Claim::Parts(_) | Claim::Whole => {}
        }
        hub_fields = later;
    }
    None
}

/// The first of these fields whose struct has a field of this name.
pub(super) const fn holder_of(mut fields: &'static [Field], name: &str) -> Option<&'static Field> {
    while let [field, later @ ..] = fields {
        if let Some(inner) = as_struct(field.content())
            && field_named(inner.fields(0), name).is_some()
        {
            return Some(field);
        }
        fields = later;
    }
    None
}

/// Whether one of the spoke's fields, or a name in its `hub_only`, leads nowhere in the hub.
const fn names_a_missing_field(fields: FieldLists) -> bool {
    let mut spoke_fields = fields.spoke;
    while let [field, later @ ..] = spoke_fields {
        let role = fields.role(field);
        if let Role::Holder(item) = role
            && !matches!(FieldLists::of_holder(item), Some(inner) if !names_a_missing_field(inner))
        {
            return true;
        }
        let mut paths = HubPaths::of(field, role);
        while let Some(path) = paths.take_next() {
            if !matches!(fields.scope_of(field), Some(scope) if scope.target(path).is_some()) {
                return true;
            }
        }
        spoke_fields = later;
    }
    let mut markers = fields.markers;
    while let [marker, later @ ..] = markers {
        if matches!(marker.key, Key::HubOnly | Key::Elsewhere)
            && fields.scope().target(HubOnly::of(marker).name).is_none()
        {
            return true;
        }
        markers = later;
    }
    false
}
