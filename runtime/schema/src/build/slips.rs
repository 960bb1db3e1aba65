//! What an item's Rust says against its schema: a default that doesn't decode, a `Default` that
//! gives something else, a `schema_as` that nothing makes true, and keys that the server can't check.

use crdsmith_rules::Problem;
use crdsmith_rules::facts::Kind;
use crdsmith_rules::markers::Key;
use crdsmith_rules::presence::Absent;
use serde_json::Value;

use super::draft::Draft;
use crate::openapi::{Schema, SchemaExt};
use crate::shape::view::View;
use crate::shape::{Body, Field, Item, Lit, Marker, Shape, allows, find};
use crate::trace::{Fault, Origin};
use crate::value::{self, canonical, kind_of, show};

/// Adds what the macro found in `item`, and what its `Default` says against `draft`, its schema.
pub fn of_item(item: &'static Item, draft: &mut Draft) {
    let origin = Origin::of(item);
    for warning in item.warnings {
        let origin = origin.at(warning.site);
        let fault = Fault::new(warning.problem, origin, warning.message, warning.help);
        draft.trace.fault(fault);
    }
    hidden_type(item.markers, origin, draft);

    let Some(Ok(whole)) = item.rust_default.map(|fill| fill()) else {
        return;
    };
    default_against(&whole, "", origin, draft);
    let Body::Struct(fields) = item.body else {
        return;
    };
    // A type's own default is what its absence stands for, whatever its fields' are.
    if draft.schema.default.is_some() {
        return;
    }
    for field in fields
        .iter()
        .filter(|field| find(field.markers, Key::Default).is_some())
    {
        let actual = whole.get(field.wire).unwrap_or(&Value::Null);
        let origin = Origin::of_field(item, field);
        if !allows(field.markers, Problem::DefaultMismatch) {
            default_against(actual, field.wire, origin, draft);
        }
    }
}

/// Adds what is wrong with one field, whose schema is `draft`.
pub fn of_field(item: &'static Item, field: &'static Field, draft: &mut Draft) {
    let origin = Origin::of_field(item, field);
    hidden_type(field.markers, origin, draft);
    if let Some(marker) = find(field.markers, Key::Default) {
        undecodable_default(field, origin.at(marker.site), draft);
    }
    let Some(implied) = field.implied_value().filter(|implied| !implied.is_null()) else {
        return;
    };
    if field.is_option() && !draft.schema.is_nullable() {
        let message = format!(
            "`None` is left out, and the struct's default makes an absent `{}` {}",
            field.rust,
            show(&implied)
        );
        let help = "take the `Option` away, or make its default `None`";
        let warning = Fault::new(Problem::DefaultMismatch, origin, message, help);
        draft.trace.fault(warning);
    } else if field.fill.is_some() && View::of_field(field).has(Key::Default) {
        // The type's own check tells if its `Default` is the one that differs.
        let of_type = field.content().item().and_then(|item| item.rust_default);
        if of_type.and_then(|fill| fill().ok()).as_ref() != Some(&implied) {
            default_against(&implied, "", origin, draft);
        }
    }
}

/// Decoding would panic on it. What breaks the schema as well is reported on that.
fn undecodable_default(field: &Field, origin: Origin, draft: &mut Draft) {
    let fits = |default| value::check(&draft.schema, default).findings.is_empty();
    if field.declared().absent == Absent::Defaulted(())
        && draft.schema.default_value().is_some_and(fits)
        && let Some(Err(error)) = field.fill.map(|fill| fill())
    {
        let message = format!("Rust can't decode this default: {error}");
        let help = "write a value of the field's type, as it is on the wire";
        let fault = Fault::new(Problem::InvalidDefault, origin, message, help);
        draft.trace.fault(fault);
    }
}

/// Warns if `actual` is not the default of the schema, or of its field `wire` if that isn't empty.
fn default_against(actual: &Value, wire: &str, origin: Origin, draft: &mut Draft) {
    let schema = draft.schema.field(wire).unwrap_or(&draft.schema);
    let Some(stated) = schema.default_value() else {
        return;
    };
    if agrees(stated, actual, schema) {
        return;
    }
    let markers = origin
        .field
        .map_or(origin.item.markers, |field| field.markers);
    let origin = origin.at(find(markers, Key::Default).map_or(origin.site, |marker| marker.site));
    let actual = match actual {
        Value::Null => "`None`".to_owned(),
        _ => show(actual),
    };
    let message = format!(
        "the schema's default is {}, but `Default` gives {actual}",
        show(stated)
    );
    let help = "derive `Default` for a struct, which then follows the markers, \
                or write a bare `default`, which follows `Default`";
    let warning = Fault::new(Problem::DefaultMismatch, origin, message, help);
    draft.trace.fault(warning);
}

/// Whether they may be one value to Rust. What Rust could spell anew is taken to agree.
fn agrees(stated: &Value, actual: &Value, schema: &Schema) -> bool {
    match (stated, actual) {
        (Value::Object(stated), Value::Object(actual)) => stated.iter().all(|(key, stated)| {
            let pair = actual.get(key).zip(schema.child(key));
            pair.is_none_or(|(actual, child)| agrees(stated, actual, child))
        }),
        (Value::Array(stated), Value::Array(actual)) => stated.len() == actual.len(),
        (_, Value::Null) => false,
        _ if schema.is_int_or_string() => kind_of(stated) != kind_of(actual) || stated == actual,
        _ if matches!(schema.format_name(), "date-time" | "ipv6") => true,
        _ => canonical(stated) == canonical(actual),
    }
}

/// The shape of a `schema_as` holds the type that it hides, if nothing else could convert that.
fn hidden_type(markers: &'static [Marker], origin: Origin, draft: &mut Draft) {
    let Some(marker) = find(markers, Key::SchemaAs) else {
        return;
    };
    let Lit::Shape(shape) = marker.value else {
        return;
    };
    if let Some(difference) = difference(View::of(shape), &draft.schema) {
        let message = format!("`schema_as` only describes the value: {difference}");
        let help = "remove it, or convert the value with `#[serde(with = \"..\")]`";
        let origin = origin.at(marker.site);
        let warning = Fault::new(Problem::SchemaAsMismatch, origin, message, help);
        draft.trace.fault(warning);
    }
}

/// How the schema differs from what Rust reads, if that is certain.
fn difference(rust: View, schema: &Schema) -> Option<String> {
    let stated = schema.value_kind();
    let written = rust.rust_kind();
    let are_objects = stated.is_object() && written.is_object();
    if stated != written && !stated.is_open() && !written.is_open() && !are_objects {
        let stated = stated.noun();
        let written = written.noun();
        return Some(format!(
            "the server stores {stated}, and Rust still reads {written}"
        ));
    }
    match *rust.shape {
        Shape::List { item, .. } => difference(View::of(item), schema.items()?),
        Shape::Map { value, .. } => difference(View::of(value), schema.values()?),
        Shape::Int { name, min, max } => {
            let own = Draft::integer(min, max).schema;
            let is_below = own
                .minimum
                .is_some_and(|own| schema.minimum.is_none_or(|it| it < own));
            let is_above = own
                .maximum
                .is_some_and(|own| schema.maximum.is_none_or(|it| it > own));
            let is_wider = (is_below || is_above) && schema.enum_.is_none();
            is_wider.then(|| format!("the server stores integers that `{name}` can't hold"))
        }
        _ => None,
    }
}

/// The warning for a map whose keys have the schema `key`, if that refuses some string.
pub fn of_key(key: &Schema) -> Option<Fault> {
    let is_narrow = key.pattern.is_some()
        || key.format.is_some()
        || key.enum_.is_some()
        || key.any_of.is_some()
        || key.value_kind() != Kind::String;
    let message = "the server admits any string as a key, and this map can't hold one";
    let help = "use `String` keys, or a list with `list_type = \"map\"`";
    is_narrow.then(|| Fault::unplaced(Problem::UncheckedKey, message, help))
}
