//! Moves what a flattened value has into the object that holds it.

use crdsmith_rules::Problem;
use crdsmith_rules::facts::Kind;

use super::{narrow, optional};
use crate::asserts::flattened::{mixed_map, not_an_object};
use crate::build::draft::Draft;
use crate::openapi::{Keywords, Schema, SchemaExt, SchemaMut};
use crate::trace::Fault;

/// Whether a flattened field shares its object. A typed map can be spread only if it doesn't.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Company {
    Alone,
    /// A variant's content has only the tag beside it.
    BesideTag,
    BesideFields,
    /// As that, at the top of a CRD.
    AtTheRoot,
}

/// Merges what `#[serde(flatten)]` spreads into `object`.
pub fn flatten(object: &mut Draft, mut flattened: Draft, company: Company) {
    if company != Company::Alone || flattened.is_option {
        narrow::to_its_own_fields(
            &mut flattened,
            matches!(company, Company::BesideFields | Company::AtTheRoot),
        );
    }
    if flattened.is_option {
        optional::all_or_nothing(&mut flattened, company != Company::AtTheRoot);
    }
    spread(object, flattened, company);
}

/// Moves all that `flattened` has into `object`, as it is.
pub fn spread(object: &mut Draft, flattened: Draft, company: Company) {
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
    adopt_constraints(&mut object.schema, inner);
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
        let mut object = draft(json!({"required": ["b"], "not": {"required": ["c"]}}));
        let inner = draft(json!({"required": ["a"], "not": {"required": ["d"]}}));
        flatten(&mut object, inner, Company::BesideFields);
        let expected = json!({
            "required": ["a", "b"],
            "not": {"required": ["c"]},
            "allOf": [{"not": {"required": ["d"]}}],
        });
        assert_eq!(json!(object.schema), expected);
    }

    #[test]
    fn a_flattened_option_has_all_that_it_requires_or_none_of_its_fields() {
        let mut object = Draft::default();
        let mut inner = draft(json!({"required": ["a"], "properties": {"a": {}, "b": {}}}));
        inner.is_option = true;
        flatten(&mut object, inner, Company::BesideFields);
        let none = json!({"not": {"anyOf": [{"required": ["a"]}, {"required": ["b"]}]}});
        let expected = json!({
            "properties": {"a": {}, "b": {}},
            "anyOf": [{"required": ["a"]}, none],
        });
        assert_eq!(json!(object.schema), expected);
    }
}
