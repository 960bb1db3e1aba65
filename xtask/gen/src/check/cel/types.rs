//! From a CRD's schema to what rules see of it, with the sizes that the server assumes where there is no bound.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;
use std::sync::LazyLock;

use crdsmith_cel::{self as cel, Field, Form, Type};
use crdsmith_rules::facts::Kind;
use crdsmith_rules::presence::{Absent, Presence};
use crdsmith_schema::openapi::{Schema, SchemaExt};

use crate::check::metadata::RESOURCE;

/// The largest request that the server takes, in bytes.
pub(super) const MAX_REQUEST: u64 = 3 << 20;
/// What is left of it inside quotes or brackets.
const MAX_CONTENT: u64 = MAX_REQUEST - 2;

/// The fields that rules see on every resource.
static IMPLICIT: LazyLock<Schema> = LazyLock::new(|| {
    let string = || Schema {
        type_: Some("string".into()),
        ..Schema::default()
    };
    let object = |fields: Vec<(&str, Schema)>| Schema {
        type_: Some("object".into()),
        properties: Some(
            fields
                .into_iter()
                .map(|(name, field)| (name.into(), field))
                .collect(),
        ),
        ..Schema::default()
    };
    let metadata = object(vec![("name", string()), ("generateName", string())]);
    object(vec![
        ("apiVersion", string()),
        ("kind", string()),
        ("metadata", metadata),
    ])
});

/// What tells one node of a schema from the others.
pub(super) fn id(schema: &Schema) -> usize {
    std::ptr::from_ref(schema).addr()
}

/// An object's field, as rules see it. The implicit fields replace a resource's own, unless it declares them all.
pub(super) fn field<'s>(object: &'s Schema, root: bool, name: &str) -> Option<&'s Schema> {
    fn declares(schema: &Schema, wanted: &Schema) -> bool {
        let has = |(name, wanted): (_, &Schema)| {
            schema.field(name).is_some_and(|own| declares(own, wanted))
        };
        schema.type_ == wanted.type_ && wanted.fields().all(has)
    }
    let implicit = IMPLICIT
        .field(name)
        .filter(|_| (root || object.is_embedded()) && !declares(object, &IMPLICIT));
    implicit.or(object.field(name))
}

fn count(bound: Option<i64>) -> Option<u64> {
    bound.map(|bound| bound.try_into().unwrap_or(0))
}

/// A schema's own bound on the size of its values.
pub(super) fn bound(schema: &Schema) -> Option<u64> {
    count(match schema.value_kind() {
        Kind::Array => schema.max_items,
        Kind::Map => schema.max_properties,
        _ => schema.max_length,
    })
}

/// The size that the server assumes for a value with this bound. A character may take four bytes.
pub(super) fn size(schema: &Schema, bound: u64) -> u64 {
    match schema.value_kind() {
        Kind::Array | Kind::Map => bound,
        Kind::String if schema.format.as_deref() == Some("byte") => bound,
        _ => bound.wrapping_mul(4),
    }
}

/// What rules see of `schema`, unless it has no type for them.
pub(super) fn convert(schema: &Schema, root: bool) -> Option<Rc<cel::Schema>> {
    let at_most = |otherwise| bound(schema).map_or(otherwise, |bound| size(schema, bound));
    let (form, min_bytes, max_size) = match (schema.value_kind(), schema.values()) {
        (Kind::Any | Kind::Unknown, _) => return None,
        (Kind::IntOrString, _) => (Form::Scalar(Type::Dyn), 1, at_most(MAX_CONTENT)),
        (Kind::Boolean, _) => (Form::Scalar(Type::Bool), 4, 0),
        (Kind::Integer, _) => (Form::Scalar(Type::Int), 1, 0),
        (Kind::Number, _) => (Form::Scalar(Type::Double), 1, 0),
        (Kind::String, _) => match schema.format.as_deref() {
            Some("byte") => (Form::Scalar(Type::Bytes), 2, at_most(MAX_CONTENT)),
            Some("duration") => (Form::Scalar(Type::Duration), 3, 32),
            Some("date") => (Form::Scalar(Type::Timestamp), 12, 12),
            Some("date-time") => (Form::Scalar(Type::Timestamp), 21, 32),
            _ => {
                let lengths = schema
                    .enum_
                    .iter()
                    .flatten()
                    .map(|member| member.0.as_str().map_or(0, str::len) as u64);
                (
                    Form::Scalar(Type::String),
                    2,
                    at_most(lengths.max().unwrap_or(MAX_CONTENT)),
                )
            }
        },
        (Kind::Array, _) => {
            let items = convert(schema.items()?, false)?;
            let most = at_most(MAX_CONTENT / (items.min_bytes + 1));
            (Form::List(items), 2, most)
        }
        (Kind::Map, Some(values)) => {
            let values = convert(values, false)?;
            let most = at_most(MAX_CONTENT / (values.min_bytes + 6));
            (Form::Map(values), 2, most)
        }
        (Kind::Map | Kind::Object, _) => {
            let (fields, min_bytes) = fields(schema, root);
            (Form::Object(fields), min_bytes, 0)
        }
    };
    Some(Rc::new(cel::Schema {
        form,
        max_size,
        min_bytes,
        id: id(schema),
    }))
}

/// An object's fields, and the fewest bytes that it can take.
fn fields(object: &Schema, root: bool) -> (BTreeMap<String, Field>, u64) {
    const UNTYPED: &str =
        "it has no type in the schema, or holds values that have none; give it a type";
    let is_resource = root || object.is_embedded();
    let implicit = IMPLICIT
        .fields()
        .filter(|(name, _)| is_resource && object.field(name).is_none());
    let required: HashSet<&str> = object.required().iter().map(String::as_str).collect();
    let (mut fields, mut min_bytes) = (BTreeMap::new(), 2);
    for (name, declared) in object.fields().chain(implicit) {
        let schema = field(object, root, name).unwrap_or(declared);
        let Some(mut seen) = convert(schema, false) else {
            fields.insert(name.to_owned(), Field::Hidden(UNTYPED));
            continue;
        };
        let presence = Presence::in_schema(required.contains(name), schema.default_value());
        if presence.absent == Absent::Invalid {
            min_bytes += name.len() as u64 + seen.min_bytes + 4;
        }
        let given = is_resource && IMPLICIT.field(name).is_some();
        if given
            && let Some(cel::Schema {
                form: Form::Object(metadata),
                ..
            }) = Rc::get_mut(&mut seen)
        {
            describe_metadata(metadata);
        }
        fields.insert(
            name.to_owned(),
            Field::Visible {
                schema: seen,
                optional: presence.may_be_unset() && !given,
            },
        );
    }
    (fields, min_bytes)
}

fn describe_metadata(fields: &mut BTreeMap<String, Field>) {
    const HELP: &str = "of `metadata`, rules see only `name` and `generateName`; for the rest, use an admission policy";
    for (name, _) in RESOURCE
        .field("metadata")
        .into_iter()
        .flat_map(Schema::fields)
    {
        if let Field::Visible { optional, .. } =
            fields.entry(name.to_owned()).or_insert(Field::Hidden(HELP))
        {
            *optional &= name != "name";
        }
    }
}
