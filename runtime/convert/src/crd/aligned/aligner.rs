//! Goes down a spoke's shape and its hub's, and restates the schema of one of them.
//!
//! Each field starts from its own schema, which has its constraints. Lists and maps stay as they
//! are. A struct or an enum loses its properties, and gets one for each pair of fields or variants.

use crdsmith_rules::markers::Key;
use crdsmith_schema::build::Builder;
use crdsmith_schema::openapi::{Schema, SchemaExt, SchemaMut};
use crdsmith_schema::pointer::property_pointer;
use crdsmith_schema::shape::view::View;
use crdsmith_schema::shape::{Body, Field, Shape, Variant};
use crdsmith_schema::trace::Origin;
use crdsmith_schema::with::Side;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::JSON;

use super::model::{Aligned, Spelling};
use super::rules::{self, Layer};
use crate::grouping::{Group, Member};
use crate::link::Link;
use crate::pair::Pair;
use crate::pairing::{Bridge, FieldLists, ItemPair, KeyedBy, Relation, relation, variants};
use crate::wire::EnumLayout;

/// One side of a link.
pub(super) fn align(link: &Link, side: Side) -> Aligned {
    let mut builder = Builder::default();
    let root = link.root(side);
    let mut draft = builder.shape(root.shape);
    let aligned = Aligned {
        version: root.names.version,
        trace: draft.trace,
        ..Aligned::default()
    };
    let mut aligner = Aligner {
        side,
        builder,
        aligned,
    };
    let shapes = Pair::from_fn(|side| link.root(side).shape.get());
    aligner.value(&mut draft.schema, shapes, Vec::new(), "");
    Aligned {
        schema: draft.schema,
        ..aligner.aligned
    }
}

/// The property for what the hub calls `rust`. The prefix keeps it apart from the wire names, under
/// which the trace still has the notes of the finished schema.
pub(super) fn shared_name(rust: &str) -> String {
    format!("hub {rust}")
}

/// The property for an item or a value, where the two versions have containers of different sorts.
const ELEMENT: &str = "hub element";

pub(super) struct Aligner {
    pub(super) side: Side,
    pub(super) builder: Builder,
    pub(super) aligned: Aligned,
}

impl Aligner {
    /// Restates `node`, which is at `pointer`. `layers` are those that stand outside its type.
    fn value(
        &mut self,
        node: &mut Schema,
        shapes: Pair<&'static Shape>,
        mut layers: Vec<Layer>,
        pointer: &str,
    ) {
        let own_shape = shapes[self.side];
        match relation(shapes.spoke, shapes.hub) {
            Relation::Wrapped(contents) => {
                if !std::ptr::eq(contents[self.side], own_shape) {
                    add_type_layers(own_shape, &mut layers);
                }
                return self.value(node, contents, layers, pointer);
            }
            Relation::Lists(items) if let Some(inner) = node.items_mut() => {
                self.element(inner, items, &layers, Key::Items, pointer);
            }
            Relation::Maps { values, .. } if let Some(inner) = node.values_mut() => {
                self.element(inner, values, &layers, Key::Values, pointer);
            }
            Relation::Items(items) => {
                add_type_layers(own_shape, &mut layers);
                return self.item(node, items, layers, pointer);
            }
            _ => {}
        }
        rules::rewrite(node, &layers, pointer, &mut self.aligned);
    }

    /// The items or the values of the container at `pointer`, as `key` says.
    fn element(
        &mut self,
        node: &mut Schema,
        shapes: Pair<&'static Shape>,
        layers: &[Layer],
        key: Key,
        pointer: &str,
    ) {
        let pointer = format!("{pointer}/{}", key.keyword());
        self.value(node, shapes, rules::nested(layers, key), &pointer);
    }

    fn item(&mut self, node: &mut Schema, items: ItemPair, layers: Vec<Layer>, pointer: &str) {
        let item = items.of(self.side);
        if items.is_declared {
            let origin = Origin::of(item);
            self.aligned.types.insert(pointer.to_owned(), origin);
        }
        match (&item.body, items.fields(0)) {
            (Body::Newtype(_), Some(lists)) => {
                let contents = Pair::new(&lists.spoke[0], &lists.hub[0]);
                return self.content(node, items, contents, layers, pointer);
            }
            (Body::Struct(_), Some(lists)) => self.structure(node, lists, pointer),
            _ if let Some(layout) = EnumLayout::of(item) => {
                self.enumeration(node, items, layout, pointer);
            }
            _ => {}
        }
        rules::rewrite(node, &layers, pointer, &mut self.aligned);
    }

    /// What two fields hold, as far as their types tell how it converts.
    pub(super) fn content(
        &mut self,
        node: &mut Schema,
        items: ItemPair,
        fields: Pair<&'static Field>,
        layers: Vec<Layer>,
        pointer: &str,
    ) {
        let is_verbatim = fields.map(|field| View::of_field(field).has(Key::Schema));
        let mut own = std::mem::take(node);
        if items.marker(fields.spoke.markers, Key::Widen).is_some() {
            forget_range(&mut own);
        }
        let element = match Bridge::of(items, fields) {
            _ if is_verbatim.spoke || is_verbatim.hub => None,
            Bridge::With(_) => None,
            Bridge::First(first) if first.list == self.side => {
                own.items().cloned().zip(Some(first.values))
            }
            Bridge::First(first) => Some((own, first.values)),
            Bridge::Keyed(keyed) => map_value(&own, keyed, self.side).zip(Some(keyed.values)),
            Bridge::None => {
                *node = own;
                return self.value(node, fields.map(Field::content), layers, pointer);
            }
        };
        self.aligned.names.opaque.insert(pointer.to_owned());
        // The rules on a container are not those on what it holds, so only that is compared.
        if let Some((mut element, shapes)) = element {
            let pointer = format!("{pointer}{}", property_pointer(ELEMENT));
            self.value(&mut element, shapes, Vec::new(), &pointer);
            element.default = None;
            self.aligned.names.opaque.insert(pointer);
            node.set_field(ELEMENT, element);
        }
    }

    fn structure(&mut self, node: &mut Schema, lists: FieldLists, pointer: &str) {
        let finished = std::mem::replace(node, Schema::of_type("object"));
        if has_the_same_keys(lists) {
            node.min_properties = finished.min_properties;
            node.max_properties = finished.max_properties;
        }
        self.fields(node, lists, &[], pointer);
        // The constraints on a root's name are no part of its field's own schema.
        if lists.items.hub.is_root()
            && let Some(metadata) = finished.field("metadata")
        {
            node.set_field("metadata", metadata.clone());
        }
    }

    fn enumeration(
        &mut self,
        node: &mut Schema,
        items: ItemPair,
        layout: EnumLayout,
        pointer: &str,
    ) {
        let finished = std::mem::replace(node, Schema::of_type("object"));
        let are_strings = items.spoke.is_string_enum() && items.hub.is_string_enum();
        let mut unmatched: Vec<&str> = layout.variants.iter().map(|own| own.wire).collect();
        let mut members = Vec::new();
        for (index, hub) in matched_variants(items) {
            let spoke = &variants(items.spoke)[index];
            let own = Pair { spoke, hub }[self.side];
            unmatched.retain(|wire| *wire != own.wire);
            let name = shared_name(hub.rust);
            let is_listed = |member: &JSON| member.0 == own.wire;
            if finished.members().is_empty() || finished.members().iter().any(is_listed) {
                members.push(JSON(name.as_str().into()));
            }
            let Some(lists) = items.fields(index).filter(|_| !are_strings) else {
                continue;
            };
            let pointer = format!("{pointer}{}", property_pointer(&name));
            node.set_field(name, self.payload(lists, own, &pointer));
            let spelling = layout
                .payload_key(own)
                .map_or(Spelling::Flattened, Spelling::Key);
            self.aligned.names.spellings.insert(pointer, spelling);
        }
        self.aligned.names.unmatched_variants.extend(unmatched);
        // `enum_values` may leave out some of the variants.
        if are_strings {
            *node = Schema::of_type("string");
            node.enum_ = Some(members);
        }
    }

    fn payload(&mut self, lists: FieldLists, own: &'static Variant, pointer: &str) -> Schema {
        if lists.is_newtype {
            let contents = Pair::new(&lists.spoke[0], &lists.hub[0]);
            let item = lists.items.of(self.side);
            return self.field(
                lists.items,
                item,
                contents,
                own.markers,
                Vec::new(),
                pointer,
            );
        }
        let mut object = Schema::of_type("object");
        self.fields(&mut object, lists, own.markers, pointer);
        object
    }
}

/// Each of the hub's variants that the spoke has, after the index of that one.
fn matched_variants(items: ItemPair) -> impl Iterator<Item = (usize, &'static Variant)> {
    let hub_variants = variants(items.hub).iter();
    hub_variants.filter_map(move |hub| Some((items.spoke_variant(hub)?, hub)))
}

/// Adds the markers on a type under `#[custom_resource]`, and on its content if it is a newtype.
pub(super) fn add_type_layers(shape: &'static Shape, layers: &mut Vec<Layer>) {
    let Some(item) = shape.item() else { return };
    layers.push(Layer {
        markers: item.markers,
        origin: Origin::of(item),
    });
    if let Body::Newtype(content) = item.body {
        layers.push(Layer {
            markers: content.markers,
            origin: Origin::of_field(item, content),
        });
    }
}

/// Whether each key of one side's object is one key of the other's.
fn has_the_same_keys(lists: FieldLists) -> bool {
    let is_plain = |member: &Member| match member {
        Member::Shared { places, .. } => {
            !places.spoke.field.is_flattened() && !places.hub.field.is_flattened()
        }
        _ => false,
    };
    Group::of(lists).is_ok_and(|group| group.is_flat() && group.members.iter().all(is_plain))
}

/// The schema of what is the map's value, on the side that `container` is of.
fn map_value(container: &Schema, keyed: KeyedBy, side: Side) -> Option<Schema> {
    let value = match keyed.value {
        _ if side != keyed.list => container.values(),
        Some(field) => container.items()?.field(field.wire),
        None => container.items(),
    };
    value.cloned()
}

/// With `widen`, no number passes by the other version's bounds.
fn forget_range(node: &mut Schema) {
    (node.minimum, node.exclusive_minimum) = (None, None);
    (node.maximum, node.exclusive_maximum) = (None, None);
    node.format = None;
    if let Some(items) = node.items_mut() {
        forget_range(items);
    } else if let Some(values) = node.values_mut() {
        forget_range(values);
    }
}
