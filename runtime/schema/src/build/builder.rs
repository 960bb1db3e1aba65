//! The walk over shapes.

use std::cell::RefCell;
use std::collections::HashSet;

use crdsmith_rules::Problem;
use crdsmith_rules::markers::Key;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::JSON;

use super::foreign::Foreign;
use super::node::Node;
use super::union::{self, Alternative};
use super::{describe, markers, object};
use crate::asserts;
use crate::shape::{Body, Field, Item, Payload, Ref, Shape, Tagging, Variant, find};
use crate::trace::{Fault, Origin};

/// Deeper than this, a type is taken to contain itself. etcd's JSON decoder gives up long after; people, long before.
const MAX_DEPTH: usize = 128;

thread_local! {
    /// The items being built. It outlives one builder because a cycle may pass through a foreign type's `JsonSchema`.
    static OPEN: RefCell<Vec<&'static Item>> = const { RefCell::new(Vec::new()) };
}

#[derive(Default)]
pub struct Builder {
    foreign: Foreign,
    checked: HashSet<*const Shape>,
}

impl Builder {
    pub fn shape(&mut self, shape: Ref) -> Node {
        let shape = shape.get();
        match *shape {
            Shape::Bool => Node::of_type("boolean"),
            Shape::Int { min, max, .. } => Node::integer(min, max),
            Shape::Float { double } => {
                let mut node = Node::of_type("number");
                node.schema.format = Some(if double { "double" } else { "float" }.to_owned());
                node
            }
            Shape::Str => Node::of_type("string"),
            Shape::Char => {
                let mut node = Node::of_type("string");
                (node.schema.min_length, node.schema.max_length) = (Some(1), Some(1));
                node
            }
            // The field that holds an unsupported type reports it.
            Shape::Any | Shape::Unknown | Shape::Unsupported(_) => Node::any(),
            Shape::Schemaless => Node::default(),
            Shape::Option(inner) => Node {
                option: true,
                ..self.shape(inner)
            },
            Shape::List { item, unique, len } => self.list(item, unique, len),
            Shape::Map { value, .. } => {
                let mut node = Node::of_type("object");
                node.set_values(self.shape(value));
                node
            }
            Shape::Foreign(describe, _) => self.foreign.build(describe),
            Shape::Item(ref item) => self.guarded(shape, item),
        }
    }

    fn list(&mut self, item: Ref, unique: bool, len: Option<usize>) -> Node {
        let mut node = Node::of_type("array");
        node.set_items(self.shape(item));
        let len = len.and_then(|len| len.try_into().ok());
        (node.schema.min_items, node.schema.max_items) = (len, len);
        if let Shape::Foreign(describe, _) = item.get() {
            self.foreign.key_list(*describe, &mut node.schema);
        }
        if unique {
            node.schema.x_kubernetes_list_type = Some("set".to_owned());
            node.schema.x_kubernetes_list_map_keys = None;
        }
        node
    }

    fn guarded(&mut self, shape: &'static Shape, item: &'static Item) -> Node {
        let cycle = OPEN.with_borrow(|open| {
            let start = open
                .iter()
                .position(|other| other.is(item) && !item.generic);
            let start = start.or((open.len() >= MAX_DEPTH).then_some(0))?;
            Some(
                open[start..]
                    .iter()
                    .chain([&item])
                    .map(|item| format!("`{}`", item.name))
                    .collect::<Vec<_>>(),
            )
        });
        if let Some(cycle) = cycle {
            let message = format!("a CRD's schema can't be recursive: {}", cycle.join(" -> "));
            let help = "cut the cycle with `#[cr(schemaless, preserve_unknown_fields)]`";
            return Node::failed(Fault::unplaced(Problem::RecursiveType, message, help));
        }

        struct Close;
        impl Drop for Close {
            fn drop(&mut self) {
                OPEN.with_borrow_mut(Vec::pop);
            }
        }
        OPEN.with_borrow_mut(|open| open.push(item));
        let _close = Close;

        let mut node = self.item(item);
        if self.checked.insert(shape) {
            asserts::rerun(shape, &mut |at, site, failure| {
                node.trace.fault(Fault::from(failure).at(Origin {
                    item,
                    field: at.field(),
                    site,
                }));
            });
        }
        node
    }

    fn item(&mut self, item: &'static Item) -> Node {
        let origin = Origin::of(item);
        let mut node = match item.body {
            Body::Struct(fields) => self.object(item, fields),
            Body::Newtype(field) => {
                let mut node = self.content(item, field);
                node.trace.place_faults(Origin::of_field(item, field));
                node
            }
            Body::Enum(_, variants) if item.is_string_enum() => names(variants),
            Body::Enum(tagging, variants) => self.union(item, tagging, variants),
            Body::Broken => Node::any(),
        };
        if find(item.markers, Key::Root).is_some() {
            object::add_type_meta(&mut node);
        }
        node.trace.source("", origin);
        node.schema.description = description(item).or(node.schema.description);
        markers::apply(&mut node.schema, &mut node.trace, item.markers, origin);
        node.trace.place_faults(origin);
        node
    }

    /// A field's type, under the field's doc comment and markers.
    fn content(&mut self, item: &'static Item, field: &'static Field) -> Node {
        let mut node = self.shape(field.shape);
        node.option |= field.is_option();
        node.schema.description = describe::from_doc(field.doc).or(node.schema.description);
        markers::apply(
            &mut node.schema,
            &mut node.trace,
            field.markers,
            Origin::of_field(item, field),
        );
        node
    }

    pub fn field(&mut self, item: &'static Item, field: &'static Field) -> Node {
        let mut node = self.content(item, field);
        node.trace.field(Origin::of_field(item, field));
        node.trace.allow(item.markers);
        node
    }

    fn object(&mut self, item: &'static Item, fields: &'static [Field]) -> Node {
        let mut node = Node::of_type("object");
        for field in fields.iter().filter(|field| !field.is_flattened()) {
            object::add_field(
                &mut node,
                self.field(item, field),
                Origin::of_field(item, field),
            );
        }
        for field in fields.iter().filter(|field| field.is_flattened()) {
            let alone = fields.len() == 1 && find(item.markers, Key::Root).is_none();
            object::flatten(&mut node, self.field(item, field), alone);
            node.trace.place_faults(Origin::of_field(item, field));
        }
        node
    }

    fn union(
        &mut self,
        item: &'static Item,
        tagging: Tagging,
        variants: &'static [Variant],
    ) -> Node {
        let alternatives = variants.iter().map(|variant| {
            let mut node = self.variant(item, tagging, variant);
            node.trace.allow(variant.markers);
            let origin = Origin::of(item).at(variant.site);
            node.trace.place_faults(origin);
            Alternative {
                node,
                origin: Some(origin),
            }
        });
        let tag = match tagging {
            Tagging::Internal { tag } | Tagging::Adjacent { tag, .. } => Some(tag),
            Tagging::External | Tagging::Untagged => None,
        };
        let exclusive = !matches!(tagging, Tagging::Untagged);
        union::merge(
            alternatives.collect(),
            union::Rules {
                exclusive,
                tag,
                strict: item.deny_unknown_fields,
            },
        )
    }

    /// The whole value that one variant writes.
    fn variant(
        &mut self,
        item: &'static Item,
        tagging: Tagging,
        variant: &'static Variant,
    ) -> Node {
        let content = match variant.payload {
            Payload::Unit => None,
            Payload::Newtype(field) => Some(self.field(item, field)),
            Payload::Struct(fields) => Some(self.object(item, fields)),
        };
        let mut node = Node::of_type("object");
        let mut set = |name: &str, mut content: Node| {
            // A `None` can't be left out here: the key is what tells the variant.
            content.admit_none();
            node.set_property(name, content, true);
        };
        match (tagging, content) {
            (Tagging::Untagged, Some(content)) => return content,
            (Tagging::External, Some(mut content)) => {
                content.schema.description =
                    describe::from_doc(variant.doc).or(content.schema.description);
                set(variant.wire, content);
            }
            (Tagging::Adjacent { content: name, .. }, Some(content)) => set(name, content),
            (Tagging::Internal { .. }, Some(content)) => object::flatten(&mut node, content, false),
            (_, None) => {}
        }
        if let Tagging::Internal { tag } | Tagging::Adjacent { tag, .. } = tagging {
            let mut name = names(std::slice::from_ref(variant));
            if let (true, Body::Enum(_, all)) = (variant.other, &item.body) {
                let known = all
                    .iter()
                    .filter(|other| !other.other)
                    .map(|other| JSON(other.wire.into()));
                let mut not = Node::default().schema;
                not.enum_ = Some(known.collect());
                name.schema.not = Some(Box::new(not)).filter(|_| all.len() > 1);
            }
            node.set_property(tag, name, true);
        }
        node
    }
}

/// A string that names one of `variants`; any string, if one of them stands for all others.
fn names(variants: &[Variant]) -> Node {
    let mut node = Node::of_type("string");
    if !variants.iter().any(|variant| variant.other) {
        node.schema.enum_ = Some(
            variants
                .iter()
                .map(|variant| JSON(variant.wire.into()))
                .collect(),
        );
    }
    node
}

/// An item's doc comment, with those of variants that have no property of their own to describe.
fn description(item: &Item) -> Option<String> {
    let own = describe::from_doc(item.doc);
    let variants = match item.body {
        Body::Enum(tagging, variants)
            if item.is_string_enum() || !matches!(tagging, Tagging::External) =>
        {
            variants
        }
        _ => &[],
    };
    let line = |variant: &Variant| {
        Some(format!(
            "- `{}`: {}",
            variant.wire,
            describe::from_doc(variant.doc)?.replace('\n', "\n  ")
        ))
    };
    let list = variants
        .iter()
        .filter_map(line)
        .reduce(|list, line| format!("{list}\n{line}"));
    own.into_iter()
        .chain(list)
        .reduce(|own, list| format!("{own}\n\n{list}"))
}
