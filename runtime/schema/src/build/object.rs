//! How fields, flattened fields and a root's own properties make an object.

use crdsmith_rules::Problem;
use crdsmith_rules::facts::Kind;
use crdsmith_rules::markers::Key;
use crdsmith_rules::presence::Absent;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    JSONSchemaProps, ValidationRule,
};

use super::markers;
use super::node::{Node, add_rule, constrain, require, values};
use crate::asserts::{mixed_map, not_an_object};
use crate::shape::view::View;
use crate::shape::{Field, find};
use crate::trace::{Fault, Origin};

pub fn add_field(object: &mut Node, mut node: Node, origin: Origin) {
    let Some(field) = origin.field else { return };
    // The node knows more than the shape does: a foreign type may bring a default, or admit null.
    let by_type = match node.schema.default {
        Some(_) => Absent::Defaulted(()),
        None if node.option => Absent::None,
        None => Absent::Invalid,
    };
    let required = field.declared().with_type(by_type, ()).is_required();
    if field.rust == "metadata" && find(origin.item.markers, Key::Root).is_some() {
        node = root_metadata(field, origin);
    }
    object.set_property(field.wire, node, required);

    // The field's own rule doesn't run when the field is gone.
    if !required && let Some(marker) = View::of_field(field).find(Key::Immutable) {
        let origin = origin.at(if find(field.markers, Key::Immutable).is_some() {
            marker.site
        } else {
            field.site
        });
        let Some(name) = markers::cel_name(field.wire, &mut object.trace, origin) else {
            return;
        };
        let rule = ValidationRule {
            rule: format!("!has(oldSelf.{name}) || has(self.{name})"),
            message: Some(format!("field {} is immutable once set", field.wire)),
            ..ValidationRule::default()
        };
        let index = add_rule(&mut object.schema, rule);
        object
            .trace
            .source(format!("/x-kubernetes-validations/{index}"), origin);
    }
}

/// The server owns a root's metadata, and lets a schema constrain only these two of its fields.
fn root_metadata(field: &'static Field, origin: Origin) -> Node {
    let mut metadata = Node::of_type("object");
    for (key, name) in [(Key::Name, "name"), (Key::GenerateName, "generateName")] {
        if let Some(marker) = find(field.markers, key) {
            let mut node = Node::of_type("string");
            markers::apply(&mut node.schema, &mut node.trace, marker.parts(), origin);
            metadata.set_property(name, node, false);
        }
    }
    metadata.trace.field(origin);
    metadata.trace.allow(field.markers);
    metadata.trace.allow(origin.item.markers);
    metadata
}

pub fn add_type_meta(root: &mut Node) {
    let properties = [
        (
            "apiVersion",
            "The group and version of this object's schema.",
        ),
        (
            "kind",
            "The kind of this object, in CamelCase. It can't be changed.",
        ),
    ];
    for (name, description) in properties {
        let mut node = Node::of_type("string");
        node.schema.description = Some(description.to_owned());
        root.set_property(name, node, false);
    }
}

/// Merges what `#[serde(flatten)]` spreads into `object`. A typed map can be spread only if it is `alone` there.
pub fn flatten(object: &mut Node, inner: Node, alone: bool) {
    let Node {
        schema: mut inner,
        option,
        trace,
    } = inner;
    let mut fail = |verdict: crdsmith_rules::Verdict<'_>| {
        verdict.unwrap_or_else(|failure| object.trace.fault(failure))
    };
    match inner.type_.as_deref().and_then(Kind::from_type) {
        None if inner.x_kubernetes_int_or_string == Some(true) => {
            fail(not_an_object(Kind::IntOrString))
        }
        Some(kind) if !kind.is_object() => fail(not_an_object(kind)),
        _ => {}
    }
    let schema = &mut object.schema;
    match values(&mut inner)
        .map(|values| values.type_.is_none() && values.x_kubernetes_int_or_string.is_none())
    {
        Some(true) => inner.x_kubernetes_preserve_unknown_fields = Some(true),
        Some(false) if alone => schema.additional_properties = inner.additional_properties.take(),
        Some(false) => fail(mixed_map()),
        None => {}
    }
    for (name, property) in inner.properties.take().into_iter().flatten() {
        if schema
            .properties
            .get_or_insert_default()
            .insert(name.clone(), property)
            .is_some()
        {
            let message = format!("`{name}` is written twice: a flattened field has it too");
            object.trace.fault(Fault::unplaced(
                Problem::WireNameClash,
                message,
                "remove or rename one of them",
            ));
        }
    }
    schema.x_kubernetes_preserve_unknown_fields = schema
        .x_kubernetes_preserve_unknown_fields
        .or(inner.x_kubernetes_preserve_unknown_fields);
    schema.x_kubernetes_embedded_resource = schema
        .x_kubernetes_embedded_resource
        .or(inner.x_kubernetes_embedded_resource);
    schema.x_kubernetes_map_type = schema
        .x_kubernetes_map_type
        .take()
        .or(inner.x_kubernetes_map_type);

    let rules = inner.x_kubernetes_validations.into_iter().flatten();
    let rules: Vec<usize> = rules.map(|rule| add_rule(schema, rule)).collect();
    let constraints = JSONSchemaProps {
        required: inner.required,
        one_of: inner.one_of,
        any_of: inner.any_of,
        all_of: inner.all_of,
        not: inner.not,
        min_properties: inner.min_properties,
        max_properties: inner.max_properties,
        ..JSONSchemaProps::default()
    };
    // A flattened `Option` decodes as `None` whenever its content doesn't decode, so it asks for nothing.
    if !option {
        adopt(schema, constraints);
    }
    object.trace.merge(trace, &rules);
}

/// Moves each constraint to `schema`, or under its `allOf` if the keyword is taken.
fn adopt(schema: &mut JSONSchemaProps, mut constraints: JSONSchemaProps) {
    fn offer<T>(place: &mut Option<T>, value: &mut Option<T>) {
        if place.is_none() {
            *place = value.take();
        }
    }
    constraints
        .required
        .take()
        .iter()
        .flatten()
        .for_each(|name| require(schema, name));
    constraints
        .all_of
        .take()
        .into_iter()
        .flatten()
        .for_each(|also| constrain(schema, also));
    offer(&mut schema.one_of, &mut constraints.one_of);
    offer(&mut schema.any_of, &mut constraints.any_of);
    offer(&mut schema.not, &mut constraints.not);
    offer(&mut schema.min_properties, &mut constraints.min_properties);
    offer(&mut schema.max_properties, &mut constraints.max_properties);
    if constraints != JSONSchemaProps::default() {
        constrain(schema, constraints);
    }
}
