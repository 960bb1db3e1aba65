//! Applies a list of markers, each by the step that its key calls for.

use crdsmith_rules::Problem;
use crdsmith_rules::facts::Kind;
use crdsmith_rules::markers::Key;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::JSON;

use super::application::Application;
use super::{bounds, plain, rules, verbatim};
use crate::build::decoded::Node;
use crate::build::{defaults, describe};
use crate::openapi::{Schema, SchemaMut};
use crate::shape::Marker;
use crate::trace::{Fault, Origin, Trace};

/// Applies the `markers` of the type or field at `origin`. Their faults go into `trace`.
pub fn apply(schema: &mut Schema, trace: &mut Trace, markers: &'static [Marker], origin: Origin) {
    trace.allow(markers);
    let early = markers.iter().filter(|marker| !is_late(marker));
    let late = markers.iter().filter(|marker| is_late(marker));
    for marker in early.chain(late) {
        let origin = origin.at(marker.site());
        let mut application = Application {
            schema,
            trace,
            marker,
            siblings: markers,
            origin,
        };
        if let Err(fault) = apply_one(&mut application) {
            trace.fault(fault.at(origin));
        }
    }
}

/// Whether it works on what all the others have made.
fn is_late(marker: &Marker) -> bool {
    matches!(marker.key, Key::MaxDescLen | Key::Schema)
}

fn apply_one(application: &mut Application<'_>) -> Result<(), Fault> {
    match application.marker.key {
        Key::Default | Key::SchemaDefault => default(application)?,
        Key::Minimum | Key::ExclusiveMinimum => bounds::lower(application),
        Key::Maximum | Key::ExclusiveMaximum => bounds::upper(application),
        Key::ListMapKey => list_map_key(application),
        Key::Rule => rules::written(application),
        Key::Immutable => rules::immutable(application),
        Key::AtMostOneOf | Key::ExactlyOneOf | Key::AtLeastOneOf => rules::one_of(application),
        Key::Items => items(application)?,
        Key::Values => values(application)?,
        Key::MaxDescLen => cut_descriptions(application),
        Key::Schema => verbatim::schema(application)?,
        Key::TypeMeta => verbatim::type_meta(application)?,
        key if let Some(keyword) = key.spec().schema_keyword() => plain::set(application, keyword)?,
        // It is about the field's presence or about the CRD.
        _ => {}
    }
    Ok(())
}

fn default(application: &mut Application<'_>) -> Result<(), Fault> {
    let node = Node::at(application.schema, application.trace, "");
    if let Some(value) = defaults::of_marker(&application.marker.value, &node)? {
        application.schema.default = Some(JSON(value));
        application.claim("/default".to_owned());
    }
    Ok(())
}

/// The keys in one list of markers replace those that the type brought.
fn list_map_key(application: &mut Application<'_>) {
    let marker = application.marker;
    let first = application.sibling(Key::ListMapKey);
    if first.is_some_and(|first| std::ptr::eq(first, marker)) {
        application.schema.x_kubernetes_list_map_keys = None;
        application.claim_keyword();
    }
    let schema = &mut application.schema;
    let keys = schema.x_kubernetes_list_map_keys.get_or_insert_default();
    let index = keys.len();
    keys.push(marker.value.text().to_owned());
    application.claim(format!("/{}/{index}", marker.key.keyword()));
}

fn cut_descriptions(application: &mut Application<'_>) {
    let max = plain::count(&application.marker.value)
        .and_then(|count| count.try_into().ok())
        .unwrap_or(usize::MAX);
    for child in application.schema.children_mut() {
        describe::truncate(child, max);
    }
}

fn items(application: &mut Application<'_>) -> Result<(), Fault> {
    if is_declared_by_markers(application, "array") && application.schema.items.is_none() {
        application.schema.set_items(Schema::default());
    }
    apply_inside(application, Kind::Array, Schema::items_mut)
}

fn values(application: &mut Application<'_>) -> Result<(), Fault> {
    let lacks_values = application.schema.additional_properties.is_none();
    if is_declared_by_markers(application, "object") && lacks_values {
        application.schema.set_values(Schema::default());
    }
    apply_inside(application, Kind::Map, Schema::values_mut)
}

/// Whether a `type` marker is what makes it a container. With no Rust type to go by, the markers
/// are then all there is of what it holds.
fn is_declared_by_markers(application: &Application<'_>, type_name: &str) -> bool {
    let stated = application.sibling(Key::Type);
    application.schema.properties.is_none()
        && stated.is_some_and(|stated| stated.value.text() == type_name)
}

/// Applies the markers in the parentheses to the node that `reach` finds in a `container`.
fn apply_inside(
    application: &mut Application<'_>,
    container: Kind,
    reach: fn(&mut Schema) -> Option<&mut Schema>,
) -> Result<(), Fault> {
    let marker = application.marker;
    let Some(inner) = reach(application.schema) else {
        let name = marker.key.name();
        let message = format!("`{name}(..)` is for {}, and this is none", container.noun());
        let help = "move the markers out of it";
        return Err(Fault::unplaced(Problem::MisplacedMarker, message, help));
    };
    let mut inner_trace = Trace::default();
    apply(inner, &mut inner_trace, marker.parts(), application.origin);
    let prefix = format!("/{}", marker.key.keyword());
    application.trace.nest(&prefix, inner_trace);
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::shape::Lit;
    use crate::shape::samples::{marker, structure};

    /// What `markers` make of a type's schema.
    fn applied(of_type: Value, markers: Vec<Marker>) -> Value {
        let mut schema: Schema = serde_json::from_value(of_type).unwrap();
        let mut trace = Trace::default();
        let origin = Origin::of(structure("Spec", vec![]).get().item().unwrap());
        apply(&mut schema, &mut trace, markers.leak(), origin);
        assert!(!trace.has_failed());
        json!(schema)
    }

    #[test]
    fn a_field_adds_to_what_its_type_asks() {
        let of_type = json!({"minLength": 2, "maxLength": 9, "pattern": "a", "format": "uuid"});
        let markers = vec![
            marker(Key::MinLength, Lit::Int(1)),
            marker(Key::MaxLength, Lit::Int(5)),
            marker(Key::Pattern, Lit::Str("b")),
            marker(Key::Format, Lit::Str("")),
        ];
        let expected =
            json!({"minLength": 2, "maxLength": 5, "pattern": "a", "allOf": [{"pattern": "b"}]});
        assert_eq!(applied(of_type, markers), expected);
    }

    #[test]
    fn an_exclusive_flag_goes_with_the_bound_beside_it() {
        let above_five = json!({"minimum": 5.0, "exclusiveMinimum": true});
        let at_least = |minimum| vec![marker(Key::Minimum, Lit::Int(minimum))];
        assert_eq!(applied(above_five.clone(), at_least(4)), above_five);
        assert_eq!(applied(above_five.clone(), at_least(5)), above_five);
        assert_eq!(
            applied(above_five.clone(), at_least(6)),
            json!({"minimum": 6.0})
        );

        let flag = vec![marker(Key::ExclusiveMinimum, Lit::Flag)];
        assert_eq!(applied(json!({"minimum": 5.0}), flag), above_five);
    }

    #[test]
    fn a_fields_list_keys_replace_its_types() {
        let keys = ["name", "port"].map(|key| marker(Key::ListMapKey, Lit::Str(key)));
        let schema = applied(json!({"x-kubernetes-list-map-keys": ["type"]}), keys.into());
        assert_eq!(
            schema["x-kubernetes-list-map-keys"],
            json!(["name", "port"])
        );
    }
}
