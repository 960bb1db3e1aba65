//! Objects, with what is flattened into them, and unions.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::JSONSchemaPropsOrBool;

use super::excuses::excuse;
use super::structural;
use crate::build::draft::Draft;
use crate::build::flatten::{Company, spread};
use crate::openapi::{Schema, SchemaExt};
use crate::shape::Item;

/// Spreads a flattened field with all its constraints. An `Option` then asks for nothing.
pub fn flatten(object: &mut Draft, mut flattened: Draft, company: Company) {
    let inner = &mut flattened.schema;
    if flattened.is_option {
        ask_for_nothing(inner);
    }
    let is_any_value = inner.type_.is_none() && inner.preserves_unknown();
    if is_any_value {
        inner.x_kubernetes_preserve_unknown_fields = None;
    }
    if is_any_value || inner.allows_other_fields() {
        object.schema.additional_properties = Some(JSONSchemaPropsOrBool::Bool(true));
    }
    spread(object, flattened, company);
}

fn ask_for_nothing(schema: &mut Schema) {
    schema.required = None;
    if let Some(one_of) = schema.one_of.take() {
        schema.any_of.get_or_insert_default().push(Schema {
            one_of: Some(one_of),
            ..Schema::default()
        });
    }
    if let Some(branches) = &mut schema.any_of {
        branches.push(Schema::default());
    }
}

/// The last step for a struct of `item`'s, or for one of its variants.
pub fn finish_object(item: &Item, object: &mut Schema) {
    if item.deny_unknown_fields {
        object.additional_properties = Some(JSONSchemaPropsOrBool::Bool(false));
    }
    structural::settle_fields(object);
}

/// kube's schema for a value that fits one of `branches`, with the trace of `ours`. Where kube has
/// none that a server takes, as for an enum with a tag, it is `ours`.
pub fn union(branches: Vec<Schema>, is_exclusive: bool, mut ours: Draft) -> Draft {
    let mut union = Schema::default();
    if is_exclusive {
        union.one_of = Some(branches);
    } else {
        union.any_of = Some(branches);
    }
    if structural::restate(&mut union).is_some() && union.type_.is_some() {
        ours.schema = union;
        excuse(&mut ours);
    }
    ours
}
