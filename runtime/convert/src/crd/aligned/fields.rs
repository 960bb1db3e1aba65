//! Gives each field of an aligned object a property, in the place that it has in the hub.
//!
//! A parent that only the spoke has gets a node too, for its rules to stand on.

use crdsmith_rules::markers::Key;
use crdsmith_schema::openapi::{Schema, SchemaMut};
use crdsmith_schema::pointer::property_pointer;
use crdsmith_schema::shape::view::View;
use crdsmith_schema::shape::{Field, Item, Marker, Shape};
use crdsmith_schema::trace::Origin;
use crdsmith_schema::with::Side;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::JSON;

use super::aligner::{Aligner, add_type_layers, shared_name};
use super::model::Spelling;
use super::rules::{self, Layer};
use crate::grouping::{Group, Member, Place, TOP};
use crate::pair::Pair;
use crate::pairing::{FieldLists, ItemPair, is_always_set};

/// A group, at the pointer of its top.
#[derive(Clone, Copy)]
struct Layout<'a> {
    group: &'a Group,
    top: &'a str,
}

impl Layout<'_> {
    /// The names of the properties that lead to a side's parent.
    fn names(self, side: Side, parent: usize) -> Vec<String> {
        let own = &self.group.parents[side][parent];
        match (side, own.twin, own.place) {
            (_, _, None) => Vec::new(),
            (Side::Spoke, Some(twin), _) => self.names(Side::Hub, twin),
            (Side::Spoke, None, Some(place)) => [
                self.names(side, place.parent),
                vec![format!("spoke {}", place.field.rust)],
            ]
            .concat(),
            (Side::Hub, _, Some(place)) => self.names_in_hub(place),
        }
    }

    fn names_in_hub(self, place: Place) -> Vec<String> {
        [
            self.names(Side::Hub, place.parent),
            vec![shared_name(place.field.rust)],
        ]
        .concat()
    }

    fn pointer(self, names: &[String]) -> String {
        let steps = names.iter().map(|name| property_pointer(name));
        steps.fold(self.top.to_owned(), |pointer, step| pointer + &step)
    }

    fn is_always_set(self, side: Side, place: Place) -> bool {
        let way = self.group.way_to(side, place);
        way.iter().all(|step| is_always_set(step.field))
    }
}

impl Aligner {
    /// Adds a property for each pair of fields. `lifting` are the markers of their variant.
    pub(super) fn fields(
        &mut self,
        object: &mut Schema,
        lists: FieldLists,
        lifting: &'static [Marker],
        pointer: &str,
    ) {
        let Ok(group) = &Group::of(lists) else { return };
        let layout = Layout {
            group,
            top: pointer,
        };
        for parent in TOP + 1..group.parents[self.side].len() {
            self.parent(object, layout, parent);
        }
        for member in &group.members {
            if let Member::Shared { lists, places } = *member
                && !places.hub.item.is_metadata(places.hub.field)
            {
                self.member(object, layout, lists.items, places, lifting);
            }
        }
    }

    fn parent(&mut self, top: &mut Schema, layout: Layout<'_>, index: usize) {
        let Some(place) = layout.group.parents[self.side][index].place else {
            return;
        };
        let names = layout.names(self.side, index);
        let pointer = layout.pointer(&names);
        let origin = place.origin();
        let markers = place.field.markers;
        let mut layers = vec![Layer { markers, origin }];
        add_type_layers(place.field.content(), &mut layers);
        self.aligned.trace.source(&pointer, origin);
        rules::rewrite(node_at(top, &names), &layers, &pointer, &mut self.aligned);
        self.spell(layout, place, &names);
    }

    fn member(
        &mut self,
        top: &mut Schema,
        layout: Layout<'_>,
        items: ItemPair,
        places: Pair<Place>,
        lifting: &'static [Marker],
    ) {
        let own = places[self.side];
        let names = layout.names_in_hub(places.hub);
        let pointer = layout.pointer(&names);
        let fields = places.map(|place| place.field);
        let frozen = frozen_around(layout.group, self.side, own);
        let mut node = self.field(items, own.item, fields, lifting, frozen, &pointer);

        let name = shared_name(fields.hub.rust);
        let object = node_at(top, &layout.names(Side::Hub, places.hub.parent));
        let is_opaque = self.aligned.names.opaque.contains(&pointer);
        node.default = None;
        if layout.is_always_set(self.side, own) {
            object.require(&name);
        } else if is_always_set(fields[!self.side]) && !is_opaque {
            node.default = implied_plain_value(own.field).map(JSON);
        }
        object.set_field(name, node);
        self.spell(layout, own, &names);
    }

    /// `item` has this side's field. `layers` speak of it beside its own markers.
    pub(super) fn field(
        &mut self,
        items: ItemPair,
        item: &'static Item,
        fields: Pair<&'static Field>,
        lifting: &'static [Marker],
        mut layers: Vec<Layer>,
        pointer: &str,
    ) -> Schema {
        let field = fields[self.side];
        let mut draft = self.builder.field(item, field);
        draft.trace.allow(lifting);
        self.aligned.trace.nest(pointer, draft.trace);
        layers.push(Layer {
            markers: field.markers,
            origin: Origin::of_field(item, field),
        });
        self.content(&mut draft.schema, items, fields, layers, pointer);
        draft.schema
    }

    /// Notes which key of which object this side has for the property that `names` lead to.
    fn spell(&mut self, layout: Layout<'_>, own: Place, names: &[String]) {
        let spelling = if own.field.is_flattened() {
            Spelling::Flattened
        } else {
            Spelling::Key(own.field.wire)
        };
        let pointer = layout.pointer(names);
        let object = layout.names(self.side, own.parent);
        if names
            .split_last()
            .is_some_and(|(_, around)| around == object)
        {
            self.aligned.names.spellings.insert(pointer, spelling);
        } else {
            let moved = self.aligned.names.moved.entry(layout.pointer(&object));
            moved.or_default().push((spelling, pointer));
        }
    }
}

/// The object that these properties lead to, which is added if it is new.
fn node_at<'a>(top: &'a mut Schema, names: &[String]) -> &'a mut Schema {
    names.iter().fold(top, |object, name| {
        let properties = object.properties.get_or_insert_default();
        properties
            .entry(name.clone())
            .or_insert_with(|| Schema::of_type("object"))
    })
}

/// The `immutable` of each parent around a spoke's field that the hub lacks, and so can't compare.
fn frozen_around(group: &Group, side: Side, place: Place) -> Vec<Layer> {
    let parents = group
        .way_up(side, place.parent)
        .map(|index| &group.parents[side][index]);
    let own = parents.filter(|parent| side == Side::Spoke && parent.twin.is_none());
    let layer_of = |held_by: Place| {
        let marker = View::of_field(held_by.field).find(Key::Immutable)?;
        Some(Layer {
            markers: std::slice::from_ref(marker),
            origin: held_by.origin(),
        })
    };
    own.filter_map(|parent| layer_of(parent.place?)).collect()
}

/// What Rust fills in for the field, if that is written alike in every version.
fn implied_plain_value(field: &'static Field) -> Option<serde_json::Value> {
    let value = field.implied_value()?;
    let is_plain = match View::of_field(field).shape {
        Shape::Item(_) => false,
        Shape::List { .. } => value.as_array().is_some_and(Vec::is_empty),
        Shape::Map { .. } => value.as_object().is_some_and(serde_json::Map::is_empty),
        _ => !value.is_null(),
    };
    is_plain.then_some(value)
}
