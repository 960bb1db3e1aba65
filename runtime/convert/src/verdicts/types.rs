//! Verdicts on the types of two fields that go together.
//!
//! A type is judged where it is declared, so these stop at one under `#[custom_resource]`, unless
//! it is generic: its arguments are new, so it is judged again as a whole. A recursive type would
//! make that endless, so `fuel` says how many more generic types and newtypes may be entered.

use crdsmith_rules::markers::Key;
use crdsmith_rules::message::Arg::{Text, Words};
use crdsmith_rules::message::fail;
use crdsmith_rules::presence::Absent;
use crdsmith_rules::{Problem, Verdict, ensure};
use crdsmith_schema::shape::{Body, Field, Item, Shape};

use super::fields::{field_name, hub_fields, hub_only_field};
use super::hub::hub;
use super::type_name::type_name;
use super::variants::{hub_only_variant, hub_variants, variant};
use crate::pairing::{FieldLists, ItemPair, Relation, hub_of, last_name, relation};

/// Every verdict on a pair of types.
pub(crate) const fn whole_pair(items: ItemPair, fuel: &mut usize) -> Verdict<'static> {
    if items.is_declared
        && let Some(named) = hub_of(items.spoke)
    {
        ensure!(hub(items.spoke, named));
    }
    let mut index = 0;
    while index < items.spoke.variant_count() {
        if let Body::Enum(_, variants) = items.spoke.body {
            ensure!(variant(items, &variants[index]));
        }
        if let Some(fields) = items.fields(index) {
            let mut spoke_fields = fields.spoke;
            while let [field, later @ ..] = spoke_fields {
                ensure!(field_name(fields, field));
                ensure!(field_type(fields, field, fuel));
                spoke_fields = later;
            }
            let mut markers = fields.markers;
            while let [marker, later @ ..] = markers {
                if items.is_declared && marker.key.is(Key::HubOnly) {
                    ensure!(hub_only_field(fields, marker));
                }
                markers = later;
            }
            ensure!(hub_fields(fields));
        }
        index += 1;
    }
    if items.is_declared && matches!(items.spoke.body, Body::Enum(..)) {
        let mut markers = items.spoke.markers;
        while let [marker, later @ ..] = markers {
            if marker.key.is(Key::HubOnly) {
                ensure!(hub_only_variant(items, marker));
            }
            markers = later;
        }
    }
    hub_variants(items)
}

/// The type of one of the spoke's fields converts to its counterpart's.
pub(crate) const fn field_type(
    fields: FieldLists,
    field: &'static Field,
    fuel: &mut usize,
) -> Verdict<'static> {
    let Some(hub_field) = fields.hub_field(field) else {
        return Ok(());
    };
    // rustc holds a `with` module to the two types.
    if fields.items.marker(field.markers, Key::With).is_some() {
        return Ok(());
    }
    let name = if fields.is_newtype {
        fields.items.spoke.name
    } else {
        field.rust
    };
    ensure!(same_type(name, field.content(), hub_field.content(), fuel));
    if leaves_without_value(field, hub_field) {
        return needs_a_value(name, "here", "in the hub");
    }
    if leaves_without_value(hub_field, field) {
        return needs_a_value(name, "in the hub", "here");
    }
    Ok(())
}

const fn same_type(
    field: &'static str,
    spoke: &'static Shape,
    hub: &'static Shape,
    fuel: &mut usize,
) -> Verdict<'static> {
    match relation(spoke, hub) {
        Relation::Same | Relation::Foreign => Ok(()),
        Relation::Wrapped(contents) | Relation::Lists(contents) => {
            // A newtype may hold itself, which is reported elsewhere.
            let enters_newtype = matches!(spoke, Shape::Item(_)) || matches!(hub, Shape::Item(_));
            if enters_newtype && !spend(fuel) {
                return Ok(());
            }
            same_type(field, contents.spoke, contents.hub, fuel)
        }
        Relation::Maps { keys, values } => {
            ensure!(same_type(field, keys.spoke, keys.hub, fuel));
            same_type(field, values.spoke, values.hub, fuel)
        }
        Relation::Items(items) if items.spoke.generic && spend(fuel) => whole_pair(items, fuel),
        Relation::Items(_) => Ok(()),
        Relation::Unrelated(items) => unrelated(items.spoke, items.hub),
        Relation::Different => fail(
            Problem::MismatchedTypes,
            "`{0}` holds `{1}` here, but `{2}` in the hub",
            "make the types the same, or add `convert(with = module)` with `to_hub` and \
             `from_hub` in it",
            &[Text(field), Text(type_name(spoke)), Text(type_name(hub))],
        ),
    }
}

/// Takes one unit, if there is one.
const fn spend(fuel: &mut usize) -> bool {
    if *fuel == 0 {
        return false;
    }
    *fuel -= 1;
    true
}

const fn unrelated(spoke: &Item, hub: &Item) -> Verdict<'static> {
    let message = if hub_of(spoke).is_some() {
        "this holds `{0}`, whose hub is not `{1}::{2}`, which the hub holds here"
    } else {
        "`{0}` is not the hub's `{1}::{2}`, and doesn't name it as its counterpart"
    };
    let module = last_name(hub.module);
    fail(
        Problem::MismatchedTypes,
        message,
        "put `#[cr(convert(hub = {1}::{2}))]` on `{0}`, or `convert(with = ..)` on this field",
        &[Text(spoke.name), Text(module), Text(hub.name)],
    )
}

/// Whether `source` may be absent, with nothing to give a `target` that needs a value.
const fn leaves_without_value(source: &Field, target: &Field) -> bool {
    let in_source = source.presence_of_keys().on_the_server();
    let in_target = target.presence_of_keys().on_the_server();
    match (in_source, in_target) {
        (Absent::None, Absent::Invalid) => true,
        (Absent::Implied(value), Absent::Invalid | Absent::Defaulted(_)) => {
            // Should the `Default` turn out to be out of sight, `gen-crds` warns.
            source.fill.is_none() && value.lit().is_none() && !source.content().is_unseen()
        }
        _ => false,
    }
}

const fn needs_a_value(
    field: &'static str,
    where_absent: &'static str,
    where_needed: &'static str,
) -> Verdict<'static> {
    fail(
        Problem::MismatchedTypes,
        "`{0}` may be absent {1}, but needs a value {2}",
        "make it optional in the same way in both versions, or add `convert(with = module)`",
        &[Text(field), Words(where_absent), Words(where_needed)],
    )
}
