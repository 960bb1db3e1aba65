//! From a CRD's schema to what rules see of it.
//!
//! Each node gets a type and two sizes. Where it has no bound, the server assumes as many of its
//! smallest elements as fit in one request, so each node also knows the fewest bytes that it takes.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use crdsmith_cel::{self as cel, Field, Form, Type};
use crdsmith_rules::Kubernetes;
use crdsmith_rules::facts::Kind;
use crdsmith_rules::presence::{Absent, Presence};

use super::implicit::{self, IMPLICIT};
use super::sizes::{self, MAX_REQUEST};
use crate::openapi::implicit::RESOURCE;
use crate::openapi::{Schema, SchemaExt};

/// The bytes of a pair of quotes or brackets.
const DELIMITERS: u64 = 2;
/// What is left of a request inside them.
const MAX_CONTENT: u64 = MAX_REQUEST - DELIMITERS;

/// The first release that heeds the `maxLength` of an int-or-string.
const BOUNDS_INT_OR_STRING: Kubernetes = Kubernetes::v1(34);
/// The first that knows how long a name can be.
const BOUNDS_NAMES: Kubernetes = Kubernetes::v1(37);
const LONGEST_NAME: u64 = 253;

const UNTYPED: &str =
    "it has no type in the schema, or holds values that have none; give it a type";
const OTHER_METADATA: &str = "of `metadata`, rules see only `name` and `generateName`; \
                              for the rest, use an admission policy";

/// What rules see of `schema`, unless it has no type for them. Only its sizes differ by release.
pub fn convert(schema: &Schema, is_root: bool, kubernetes: Kubernetes) -> Option<Rc<cel::Schema>> {
    let seen = match schema.value_kind() {
        Kind::Any | Kind::Unknown => return None,
        Kind::IntOrString if kubernetes < BOUNDS_INT_OR_STRING => {
            fixed(schema, Form::Scalar(Type::Dyn), 1, MAX_CONTENT)
        }
        Kind::IntOrString => bounded(schema, Form::Scalar(Type::Dyn), 1, MAX_CONTENT),
        Kind::Boolean => fixed(schema, Form::Scalar(Type::Bool), 4, 0),
        Kind::Integer => fixed(schema, Form::Scalar(Type::Int), 1, 0),
        Kind::Number => fixed(schema, Form::Scalar(Type::Double), 1, 0),
        Kind::String => string(schema),
        Kind::Array => {
            let items = convert(schema.items()?, false, kubernetes)?;
            // Each item has a comma.
            let most = MAX_CONTENT / (items.min_bytes + 1);
            bounded(schema, Form::List(items), DELIMITERS, most)
        }
        Kind::Map if let Some(values) = schema.values() => {
            let values = convert(values, false, kubernetes)?;
            // Each value has a key, quotes, a colon and a comma.
            let most = MAX_CONTENT / (values.min_bytes + 6);
            bounded(schema, Form::Map(values), DELIMITERS, most)
        }
        Kind::Map | Kind::Object => object(schema, is_root, kubernetes),
    };
    Some(Rc::new(seen))
}

/// A node whose size no bound changes.
fn fixed(schema: &Schema, form: Form, min_bytes: u64, max_size: u64) -> cel::Schema {
    cel::Schema {
        form,
        max_size,
        min_bytes,
        id: sizes::id(schema),
    }
}

/// A node whose size is its bound, or `unbounded` if it has none.
fn bounded(schema: &Schema, form: Form, min_bytes: u64, unbounded: u64) -> cel::Schema {
    let max_size = sizes::bound(schema).map_or(unbounded, |bound| sizes::size(schema, bound));
    fixed(schema, form, min_bytes, max_size)
}

fn string(schema: &Schema) -> cel::Schema {
    match schema.format_name() {
        "byte" => bounded(schema, Form::Scalar(Type::Bytes), DELIMITERS, MAX_CONTENT),
        "duration" => fixed(schema, Form::Scalar(Type::Duration), 3, 32),
        "date" => fixed(schema, Form::Scalar(Type::Timestamp), 12, 12),
        "date-time" => fixed(schema, Form::Scalar(Type::Timestamp), 21, 32),
        _ => {
            let longest = longest_member(schema).unwrap_or(MAX_CONTENT);
            bounded(schema, Form::Scalar(Type::String), DELIMITERS, longest)
        }
    }
}

/// The bytes of the longest string in the schema's `enum`, if it has one.
fn longest_member(schema: &Schema) -> Option<u64> {
    let members = schema.members().iter();
    let lengths = members.map(|member| member.0.as_str().map_or(0, str::len));
    Some(lengths.max()? as u64)
}

fn object(schema: &Schema, is_root: bool, kubernetes: Kubernetes) -> cel::Schema {
    let is_resource = is_root || schema.is_embedded();
    let undeclared = IMPLICIT
        .fields()
        .filter(|(name, _)| is_resource && schema.field(name).is_none());
    let required: HashSet<&str> = schema.required().iter().map(String::as_str).collect();
    let mut fields = BTreeMap::new();
    let mut min_bytes = DELIMITERS;
    for (name, declared) in schema.fields().chain(undeclared) {
        let field = implicit::field(schema, is_root, name).unwrap_or(declared);
        let Some(mut seen) = convert(field, false, kubernetes) else {
            fields.insert(name.to_owned(), Field::Hidden(UNTYPED));
            continue;
        };
        let presence = Presence::in_schema(required.contains(name), field.default_value());
        if presence.absent == Absent::Invalid {
            // The name has quotes, a colon and a comma.
            min_bytes += name.len() as u64 + seen.min_bytes + 4;
        }
        let is_implicit = is_resource && IMPLICIT.field(name).is_some();
        if is_implicit
            && let Some(seen) = Rc::get_mut(&mut seen)
            && let Form::Object(metadata) = &mut seen.form
        {
            describe_metadata(metadata);
            let is_replaced = schema
                .field(name)
                .is_none_or(|own| !std::ptr::eq(own, field));
            if is_replaced && kubernetes >= BOUNDS_NAMES {
                bound_names(metadata, schema.field(name));
            }
        }
        let optional = presence.may_be_unset() && !is_implicit;
        fields.insert(
            name.to_owned(),
            Field::Visible {
                schema: seen,
                optional,
            },
        );
    }
    fixed(schema, Form::Object(fields), min_bytes, 0)
}

/// Says why rules can't see the other fields of `metadata`, and that `name` is always there.
fn describe_metadata(fields: &mut BTreeMap<String, Field>) {
    let metadata = RESOURCE.field("metadata");
    for (name, _) in metadata.into_iter().flat_map(Schema::fields) {
        fields
            .entry(name.to_owned())
            .or_insert(Field::Hidden(OTHER_METADATA));
    }
    if let Some(Field::Visible { optional, .. }) = fields.get_mut("name") {
        *optional = false;
    }
}

/// Holds the implicit names to what any name may be, and to the bounds that `declared` gives them.
fn bound_names(fields: &mut BTreeMap<String, Field>, declared: Option<&Schema>) {
    // A generated name has at least one more character.
    for (name, longest) in [("name", LONGEST_NAME), ("generateName", LONGEST_NAME - 1)] {
        let own = declared.and_then(|metadata| sizes::bound(metadata.field(name)?));
        if let Some(Field::Visible { schema, .. }) = fields.get_mut(name)
            && let Some(seen) = Rc::get_mut(schema)
        {
            seen.max_size = longest.min(own.unwrap_or(longest)) * 4;
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn max_size(schema: Value) -> u64 {
        let schema: Schema = serde_json::from_value(schema).unwrap();
        convert(&schema, false, Kubernetes::DEFAULT)
            .unwrap()
            .max_size
    }

    #[test]
    fn a_size_comes_from_a_bound_or_from_what_fits_in_a_request() {
        assert_eq!(max_size(json!({"type": "string", "maxLength": 10})), 40);
        assert_eq!(max_size(json!({"type": "string", "enum": ["a", "abc"]})), 3);

        // The smallest item is `{"on":true,}`.
        let item = json!({
            "type": "object",
            "required": ["on"],
            "properties": {"on": {"type": "boolean"}, "note": {"type": "string"}},
        });
        assert_eq!(
            max_size(json!({"type": "array", "items": item})),
            MAX_CONTENT / 13
        );
    }
}
