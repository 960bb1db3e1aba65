//! What Rust writes in kube-derive's dialect, and the dialect's own schema refuses or drops.

use crdsmith_rules::Problem;
use crdsmith_rules::presence::Written;

use crate::build::draft::Draft;
use crate::build::object::is_required;
use crate::openapi::{Schema, SchemaExt};
use crate::shape::view::View;
use crate::shape::{Body, Field, Item, Shape};
use crate::trace::{Fault, Origin};

/// The warnings for one field, whose schema is `draft`.
pub fn of_field(item: &'static Item, field: &'static Field, draft: &Draft) -> Vec<Fault> {
    let mut warnings = Vec::new();
    let mut warn = |message: &str, help: &str| {
        let origin = Origin::of_field(item, field);
        warnings.push(Fault::new(Problem::DialectMismatch, origin, message, help));
    };
    let schema = &draft.schema;
    let written = field.declared().written;
    let is_property =
        !field.is_flattened() && !field.wire.is_empty() && !matches!(item.body, Body::Newtype(_));
    if is_property && written == Written::UnlessSkipped && is_required(item, field, draft) {
        warn(
            "this field is required, so the server refuses each write in which \
             `skip_serializing_if` leaves it out",
            "add `#[serde(default)]`, and remove any `required`",
        );
    }
    let writes_null = is_property && field.is_option() && written == Written::Always;
    if writes_null && schema.is_nullable() && schema.enum_.is_some() {
        warn(
            "`None` is written as null, which the server refuses wherever there is an `enum`",
            "add `#[serde(skip_serializing_if = \"Option::is_none\")]`",
        );
    }
    if !field.is_flattened() && empties_objects(View::of_field(field), schema) {
        warn(
            "the server drops every field of the free-form objects here",
            "add `preserve_unknown_fields` where they stand, as in \
             `values(schemaless, preserve_unknown_fields)` for a map",
        );
    }
    warnings
}

/// The server prunes below `additionalProperties: true`, and in an object that names no field.
fn empties_objects(view: View, schema: &Schema) -> bool {
    match *view.shape {
        Shape::List { item, .. } => {
            let items = schema.items();
            items.is_some_and(|items| empties_objects(View::of(item), items))
        }
        Shape::Foreign(_, path) if path.ends_with("RawExtension") => !schema.preserves_unknown(),
        _ => schema.allows_other_fields(),
    }
}
