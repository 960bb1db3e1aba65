//! How fields, flattened fields and a root's own properties make an object.
//!
//! A flattened field leaves no node of its own. Its fields, rules and constraints all move up into
//! the object that holds it.

use crdsmith_rules::Problem;
use crdsmith_rules::facts::Kind;
use crdsmith_rules::markers::Key;
use crdsmith_rules::presence::Absent;

use super::draft::Draft;
use super::markers;
use crate::asserts::flattened::{mixed_map, not_an_object};
use crate::openapi::{Keywords, Schema, SchemaExt, SchemaMut};
use crate::shape::view::View;
use crate::shape::{Field, Item, find};
use crate::trace::{Fault, Origin};

/// Whether a flattened field shares its object. A typed map can be spread only if it doesn't.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Company {
    Alone,
    BesideFields,
}

/// Adds one of `item`'s named fields, whose schema is `draft`.
pub fn add_field(object: &mut Draft, item: &'static Item, field: &'static Field, mut draft: Draft) {
    // The draft knows more than the shape does: a foreign type may bring a default, or admit null.
    let by_type = match draft.schema.default {
        Some(_) => Absent::Defaulted(()),
        None if draft.is_option => Absent::None,
        None => Absent::Invalid,
    };
    let is_required = field.declared().with_type(by_type, ()).is_required();
    if field.rust == "metadata" && find(item.markers, Key::Root).is_some() {
        draft = root_metadata(item, field);
    }
    if is_required {
        object.set_required_field(field.wire, draft);
        return;
    }
    object.set_field(field.wire, draft);

    // The rule on an immutable field doesn't run when the field is gone.
    if View::of_field(field).has(Key::Immutable) {
        let site = find(field.markers, Key::Immutable).map_or(field.site, |marker| marker.site);
        let origin = Origin::of_field(item, field).at(site);
        markers::forbid_removal(object, field.wire, origin);
    }
}

/// The server owns a root's metadata, and lets a schema constrain only two of its fields.
fn root_metadata(item: &'static Item, field: &'static Field) -> Draft {
    let origin = Origin::of_field(item, field);
    let mut metadata = Draft::of_type("object");
    for (key, name) in [(Key::Name, "name"), (Key::GenerateName, "generateName")] {
        if let Some(marker) = find(field.markers, key) {
            let mut draft = Draft::of_type("string");
            markers::apply(&mut draft.schema, &mut draft.trace, marker.parts(), origin);
            metadata.set_field(name, draft);
        }
    }
    metadata.trace.field(origin);
    metadata.trace.allow(field.markers);
    metadata.trace.allow(item.markers);
    metadata
}

/// Adds the two fields that every root has on the wire and not in Rust.
pub fn add_type_meta(root: &mut Draft) {
    let mut add = |name, description: &str| {
        let mut draft = Draft::of_type("string");
        draft.schema.description = Some(description.to_owned());
        root.set_field(name, draft);
    };
    add(
        "apiVersion",
        "The group and version of this object's schema.",
    );
    add(
        "kind",
        "The kind of this object, in CamelCase. It can't be changed.",
    );
}

/// Merges what `#[serde(flatten)]` spreads into `object`.
pub fn flatten(object: &mut Draft, flattened: Draft, company: Company) {
    let mut inner = flattened.schema;
    let kind = match inner.kind() {
        Kind::Unknown => inner.value_kind(),
        kind => kind,
    };
    if !kind.is_open() && !kind.is_object() {
        object.trace.fault(not_an_object(kind));
    }
    spread_entries(object, &mut inner, company);
    spread_fields(object, &mut inner);

    let extensions = [
        "x-kubernetes-preserve-unknown-fields",
        "x-kubernetes-embedded-resource",
        "x-kubernetes-map-type",
    ];
    for keyword in extensions {
        if !object.schema.has_keyword(keyword) {
            inner.move_keyword(keyword, &mut object.schema);
        }
    }
    let rules = inner.x_kubernetes_validations.take().into_iter().flatten();
    let rule_indexes: Vec<usize> = rules.map(|rule| object.schema.add_rule(rule)).collect();
    // A flattened `Option` is `None` whenever its content doesn't decode, so it asks for nothing.
    if !flattened.is_option {
        adopt_constraints(&mut object.schema, inner);
    }
    object.trace.merge(flattened.trace, &rule_indexes);
}

/// A map of anything becomes the object's unknown fields.
fn spread_entries(object: &mut Draft, inner: &mut Schema, company: Company) {
    let Some(values) = inner.values() else { return };
    let is_typed = values.type_.is_some() || values.x_kubernetes_int_or_string.is_some();
    if !is_typed {
        inner.x_kubernetes_preserve_unknown_fields = Some(true);
    } else if company == Company::Alone {
        object.schema.additional_properties = inner.additional_properties.take();
    } else {
        object.trace.fault(mixed_map());
    }
}

fn spread_fields(object: &mut Draft, inner: &mut Schema) {
    for (name, field) in inner.take_fields() {
        if object.schema.set_field(&name, field).is_some() {
            let message = format!("`{name}` is written twice: a flattened field has it too");
            let help = "remove or rename one of them";
            let fault = Fault::unplaced(Problem::WireNameClash, message, help);
            object.trace.fault(fault);
        }
    }
}

/// Moves each constraint of `inner` to `object`, or under its `allOf` if the keyword is taken.
fn adopt_constraints(object: &mut Schema, mut inner: Schema) {
    for name in inner.required() {
        object.require(name);
    }
    for constraints in inner.all_of.take().into_iter().flatten() {
        object.constrain(constraints);
    }
    let mut displaced = Schema::default();
    for keyword in ["oneOf", "anyOf", "not", "minProperties", "maxProperties"] {
        if object.has_keyword(keyword) {
            inner.move_keyword(keyword, &mut displaced);
        } else {
            inner.move_keyword(keyword, object);
        }
    }
    if displaced != Schema::default() {
        object.constrain(displaced);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn draft(schema: Value) -> Draft {
        Draft::from(serde_json::from_value::<Schema>(schema).unwrap())
    }

    #[test]
    fn a_flattened_constraint_whose_keyword_is_taken_goes_under_all_of() {
        let mut object = draft(json!({"required": ["b"], "minProperties": 1}));
        let inner = draft(json!({"required": ["a"], "minProperties": 2, "maxProperties": 3}));
        flatten(&mut object, inner, Company::BesideFields);
        let expected = json!({
            "required": ["a", "b"],
            "minProperties": 1,
            "maxProperties": 3,
            "allOf": [{"minProperties": 2}],
        });
        assert_eq!(json!(object.schema), expected);
    }

    #[test]
    fn a_flattened_option_brings_its_fields_and_asks_for_none() {
        let mut object = Draft::default();
        let mut inner = draft(json!({"required": ["a"], "properties": {"a": {}}}));
        inner.is_option = true;
        flatten(&mut object, inner, Company::BesideFields);
        assert_eq!(json!(object.schema), json!({"properties": {"a": {}}}));
    }
}
