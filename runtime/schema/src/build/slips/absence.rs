//! An absent field must mean one thing: to the schema, to the decoder and to `Default`.

use crdsmith_rules::Problem;
use crdsmith_rules::markers::Key;
use crdsmith_rules::presence::{Absent, Written};
use serde_json::Value;

use crate::build::decoded::{Absence, Node};
use crate::build::draft::Draft;
use crate::openapi::{Schema, SchemaExt};
use crate::shape::presence::run;
use crate::shape::{Body, Field, Item, allows, find};
use crate::trace::{Fault, Origin};
use crate::value::{self, canonical, kind_of, show};

/// Where the item's `Default` gives something else than the defaults in `schema`.
pub fn of_item(item: &'static Item, schema: &Schema) -> Vec<Fault> {
    let Some(Ok(whole)) = item.rust_default.and_then(run) else {
        return Vec::new();
    };
    // A type's own default is what its absence stands for, whatever its fields' are.
    let fields = match item.body {
        Body::Struct(fields) if schema.default.is_none() => fields,
        _ => return Vec::from_iter(other_default(&whole, schema, Origin::of(item))),
    };
    let is_checked = |field: &&Field| {
        find(field.markers, Key::Default).is_some()
            && !allows(field.markers, Problem::DefaultMismatch)
    };
    let faults = fields.iter().filter(is_checked).filter_map(|field| {
        let origin = Origin::of_field(item, field);
        // What the user's test leaves out is taken to be the default.
        if field.declared().written == Written::UnlessSkipped {
            whole.get(field.wire)?;
        }
        other_default(&whole[field.wire], schema.field(field.wire)?, origin)
    });
    faults.collect()
}

/// The first thing that is wrong with the absence of a field, whose schema is `draft`.
pub fn of_field(field: &'static Field, origin: Origin, draft: &Draft) -> Option<Fault> {
    let schema = &draft.schema;
    if let Some(fault) = undecodable_default(field, origin, schema) {
        return Some(fault);
    }
    let implied = field.implied_value().filter(|implied| !implied.is_null());
    if field.is_option() {
        return lost_none(field, origin, schema, implied.as_ref());
    }
    let implied = implied?;
    if schema.default.is_some() {
        // The type's own check tells if its `Default` is the one that differs.
        let of_type = field.content().item().and_then(|item| item.rust_default);
        let is_the_types = of_type.and_then(|fill| run(fill)?.ok()).as_ref() == Some(&implied);
        return other_default(&implied, schema, origin).filter(|_| !is_the_types);
    }
    out_of_bounds(&implied, schema, origin).or_else(|| unlike_an_empty_one(&implied, draft, origin))
}

/// Decoding would panic on it. What breaks the schema as well is reported on that.
fn undecodable_default(field: &Field, origin: Origin, schema: &Schema) -> Option<Fault> {
    let fits = value::check(schema, schema.default_value()?)
        .findings
        .is_empty();
    if field.declared().absent != Absent::Defaulted(()) || !fits {
        return None;
    }
    let error = run(field.fill?)?.err()?;
    let message = format!("Rust can't decode this default: {error}");
    let help = "write a value of the field's type, as it is on the wire";
    Some(Fault::new(
        Problem::InvalidDefault,
        at_default(origin),
        message,
        help,
    ))
}

/// A `None` that is left out reads back as what absence means. Beside a `default` on an `Option`
/// that can't be null, that is just what the user asked for.
fn lost_none(
    field: &Field,
    origin: Origin,
    schema: &Schema,
    implied: Option<&Value>,
) -> Option<Fault> {
    let of_schema = schema.default_value().filter(|_| schema.is_nullable());
    let instead = implied.or(of_schema)?;
    if field.declared().written == Written::Always {
        return None;
    }
    let message = format!("`None` is left out, and so reads back as {}", show(instead));
    let help = "take the `Option` away, or add `required, nullable` to have it written as null";
    Some(Fault::new(Problem::DefaultMismatch, origin, message, help))
}

/// An empty text or list that its bounds refuse is the usual way to say "unset". A 0 is a number
/// like any other to the code that reads it.
fn out_of_bounds(implied: &Value, schema: &Schema, origin: Origin) -> Option<Fault> {
    if !implied.is_number() {
        return None;
    }
    let refusal = value::check(schema, implied).findings.pop()?.message;
    let message =
        format!("Rust reads this field's absence as a value that it may not have: {refusal}");
    let help = "give it a `default = ..`, or make it an `Option`";
    Some(Fault::new(Problem::DefaultMismatch, origin, message, help))
}

/// A hand-written `Default` may set a field that is `optional`, and so is something else in `{}`.
fn unlike_an_empty_one(implied: &Value, draft: &Draft, origin: Origin) -> Option<Fault> {
    let object = Node::at(&draft.schema, &draft.trace, "");
    let is_struct = draft.schema.one_of.is_none() && draft.schema.any_of.is_none();
    object.members().filter(|_| is_struct).find_map(|member| {
        let Absence::Is(in_empty) = member.absence() else {
            return None;
        };
        let in_absent = implied
            .get(member.wire)
            .filter(|value| **value != in_empty)?;
        let message = format!(
            "`{}` is {} when this field is absent, but {} when only it is",
            member.wire,
            show(in_absent),
            show(&in_empty)
        );
        let help = "put `#[serde(default)]` on that struct in place of its fields' `optional`, \
                    or give them `default = ..`";
        Some(Fault::new(Problem::DefaultMismatch, origin, message, help))
    })
}

/// The warning for an `actual` value of `Default` that is not the schema's default.
fn other_default(actual: &Value, schema: &Schema, origin: Origin) -> Option<Fault> {
    let stated = schema
        .default_value()
        .filter(|stated| !agrees(stated, actual, schema))?;
    let actual = match actual {
        Value::Null => "`None`".to_owned(),
        _ => show(actual),
    };
    let message = format!(
        "the schema's default is {}, but `Default` gives {actual}",
        show(stated)
    );
    let help = match origin.item.body {
        _ if origin.item.is_in_dialect() => "implement `Default` with the same value",
        Body::Enum(..) => "write a bare `default`, which follows `Default`",
        _ => {
            "derive `Default`, which then follows the markers, \
              or write a bare `default`, which follows `Default`"
        }
    };
    Some(Fault::new(
        Problem::DefaultMismatch,
        at_default(origin),
        message,
        help,
    ))
}

/// The place of its `default` marker, if it has one.
fn at_default(origin: Origin) -> Origin {
    let markers = origin
        .field
        .map_or(origin.item.markers, |field| field.markers);
    find(markers, Key::Default).map_or(origin, |marker| origin.at(marker.site()))
}

/// Whether they may be one value to Rust. What Rust could spell anew is taken to agree.
fn agrees(stated: &Value, actual: &Value, schema: &Schema) -> bool {
    match (stated, actual) {
        (Value::Object(stated), Value::Object(actual)) => stated.iter().all(|(key, stated)| {
            let pair = actual.get(key).zip(schema.child(key));
            pair.is_none_or(|(actual, child)| agrees(stated, actual, child))
        }),
        (Value::Array(stated), Value::Array(actual)) => stated.len() == actual.len(),
        (_, Value::Null) => stated.is_null(),
        _ if schema.is_int_or_string() => kind_of(stated) != kind_of(actual) || stated == actual,
        (Value::Number(stated), Value::Number(actual)) if schema.format_name() == "float" => {
            let [stated, actual] = [stated, actual].map(|it| it.as_f64().map(|wide| wide as f32));
            stated == actual
        }
        _ if matches!(schema.format_name(), "date-time" | "ipv6") => true,
        _ => canonical(stated) == canonical(actual),
    }
}
