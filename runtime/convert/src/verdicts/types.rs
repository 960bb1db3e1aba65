//! Verdicts on the types of two fields that go together.
//!
//! A type is judged where it is declared, so these stop at one under `#[custom_resource]`, unless
//! it is generic: its arguments are new, so it is judged again as a whole. A recursive type would
//! make that endless, so `fuel` says how many more generic types and newtypes may be entered.

use crdsmith_rules::markers::Key;
use crdsmith_rules::message::Arg::Text;
use crdsmith_rules::message::fail;
use crdsmith_rules::{Problem, Verdict, ensure};
use crdsmith_schema::shape::{Body, Field, Item, Shape};

use super::bridges::{key_field, not_first_of, not_keyed, takes_one_item};
use super::fields::{field_name, hub_only_field};
use super::hub::hub;
use super::hub_fields::hub_fields;
use super::presence::presence;
use super::type_name::type_name;
use super::variants::{hub_only_variant, hub_variants, variant};
use crate::pair::Pair;
use crate::pairing::{
    FieldLists, FirstOf, ItemPair, KeyedBy, Relation, hub_of, last_name, relation,
};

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
                if items.is_declared && matches!(marker.key, Key::HubOnly | Key::Elsewhere) {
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
            if matches!(marker.key, Key::HubOnly) {
                ensure!(hub_only_variant(items, marker));
            }
            markers = later;
        }
    }
    hub_variants(items)
}

/// The type of one of the spoke's fields converts to its counterpart's.
pub(crate) const fn field_type(
    lists: FieldLists,
    spoke: &'static Field,
    fuel: &mut usize,
) -> Verdict<'static> {
    let Some(target) = lists.target(spoke) else {
        return Ok(());
    };
    let items = lists.items;
    let name = if lists.is_newtype {
        items.spoke.name
    } else {
        spoke.rust
    };
    // rustc holds a `with` module to the two types.
    if items.marker(spoke.markers, Key::With).is_none() {
        let widens = items.marker(spoke.markers, Key::Widen).is_some();
        let mut comparison = Comparison {
            field: name,
            widens,
            has_numbers: false,
            fuel,
        };
        let hub = target.field;
        ensure!(comparison.fields(items, Pair { spoke, hub }));
        if widens && !comparison.has_numbers {
            return fail(
                Problem::MismatchedTypes,
                "`widen` is for numbers, and `{0}` holds none",
                "remove it, or put it on the number's own field",
                &[Text(name)],
            );
        }
    }
    presence(lists, name, spoke, target)
}

/// The types of one field, level by level.
struct Comparison<'a> {
    field: &'static str,
    /// It has `widen`.
    widens: bool,
    /// It has met a number, or a type that may be one.
    has_numbers: bool,
    fuel: &'a mut usize,
}

impl Comparison<'_> {
    const fn fields(&mut self, items: ItemPair, fields: Pair<&'static Field>) -> Verdict<'static> {
        let (spoke, hub) = (fields.spoke.content(), fields.hub.content());
        if fields.spoke.markers.is_empty() || spoke.is_unseen() || hub.is_unseen() {
            return self.shapes(Pair { spoke, hub });
        }
        if items.marker(fields.spoke.markers, Key::FirstOf).is_some() {
            let Some(first) = FirstOf::of(fields) else {
                return Err(not_first_of(fields));
            };
            ensure!(takes_one_item(fields.get(first.list)));
            return self.shapes(first.values);
        }
        let Some(key) = items.marker(fields.spoke.markers, Key::KeyedBy) else {
            return self.shapes(Pair { spoke, hub });
        };
        let keyed = match KeyedBy::of(fields, key.value.text()) {
            Ok(keyed) => keyed,
            Err(why) => return Err(not_keyed(fields, key.value.text(), &why)),
        };
        ensure!(self.shapes(keyed.keys));
        ensure!(self.shapes(keyed.values));
        key_field(keyed)
    }

    const fn shapes(&mut self, shapes: Pair<&'static Shape>) -> Verdict<'static> {
        let Pair { spoke, hub } = shapes;
        self.has_numbers |= self.widens
            && (matches!(spoke, Shape::Int { .. } | Shape::Float { .. })
                || spoke.is_unseen()
                || hub.is_unseen());
        match relation(spoke, hub) {
            Relation::Same | Relation::Foreign => Ok(()),
            Relation::Numbers if self.widens => Ok(()),
            Relation::Wrapped(contents) | Relation::Lists(contents) => {
                // A newtype may hold itself, which is reported elsewhere.
                let enters_newtype =
                    matches!(spoke, Shape::Item(_)) || matches!(hub, Shape::Item(_));
                if enters_newtype && !spend(self.fuel) {
                    self.has_numbers = true;
                    return Ok(());
                }
                self.shapes(contents)
            }
            Relation::Maps { keys, values } => {
                ensure!(self.shapes(keys));
                self.shapes(values)
            }
            Relation::Items(items) if items.spoke.generic && spend(self.fuel) => {
                whole_pair(items, self.fuel)
            }
            Relation::Items(_) => Ok(()),
            Relation::Unrelated(items) => unrelated(items.spoke, items.hub),
            Relation::Numbers | Relation::Different => fail(
                Problem::MismatchedTypes,
                "`{0}` holds `{1}` here, but `{2}` in the hub",
                cure_for(shapes),
                &[
                    Text(self.field),
                    Text(type_name(spoke)),
                    Text(type_name(hub)),
                ],
            ),
        }
    }
}

const fn cure_for(shapes: Pair<&Shape>) -> &'static str {
    match (shapes.spoke, shapes.hub) {
        (Shape::Int { .. } | Shape::Float { .. }, Shape::Int { .. } | Shape::Float { .. }) => {
            "make the types the same, or add `convert(widen)`"
        }
        (Shape::List { .. }, Shape::Map { .. }) | (Shape::Map { .. }, Shape::List { .. }) => {
            "add `convert(keyed_by = name)` with the item's field that is the map's key, or \
             `convert(with = module)`"
        }
        (Shape::List { .. }, other) | (other, Shape::List { .. })
            if !matches!(other, Shape::List { .. }) =>
        {
            "add `convert(first_of = ..)` with the hub's field if one is the first item of the \
             other, or `convert(with = module)`"
        }
        _ => {
            "make the types the same, or add `convert(with = module)` with `to_hub` and `from_hub` \
             in it"
        }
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
