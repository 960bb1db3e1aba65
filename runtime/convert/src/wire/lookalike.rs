//! Finds the untagged variants that serde takes for an earlier one.
//!
//! It makes a few values of each variant, as Rust would write them, and asks whether an earlier
//! variant decodes one. So each pair that it finds has a value to show for it.

use crdsmith_rules::facts::Kind;
use crdsmith_rules::presence::Absent;
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::shape::{Body, Field, Payload, Shape, Tagging, Variant};
use serde_json::{Map, Value, json};

use super::decode::Decodes;
use super::foreign::schema_of;
use super::layout::{EnumLayout, Tag};

/// Two variants of one enum, by their indexes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Lookalike {
    /// Some value of this one
    pub(crate) written: usize,
    /// decodes as this one.
    pub(crate) read: usize,
}

impl EnumLayout {
    /// Each variant that may be mistaken, with the first that it is taken for.
    pub(crate) fn lookalikes(self) -> Vec<Lookalike> {
        let mut found = Vec::new();
        if self.tagging != Tagging::Untagged {
            return found;
        }
        for (written, variant) in self.variants.iter().enumerate() {
            let payloads = payloads(variant);
            let takes_one = |earlier: &Variant| {
                let decodes = |payload| self.decodes_payload(earlier, payload) == Decodes::Yes;
                payloads.iter().any(decodes)
            };
            if let Some(read) = self.variants[..written].iter().position(takes_one) {
                found.push(Lookalike { written, read });
            }
        }
        found
    }
}

fn payloads(variant: &Variant) -> Vec<Value> {
    match variant.payload {
        Payload::Newtype(content) => values(content.content()),
        Payload::Unit | Payload::Struct(_) => objects(variant.fields()),
    }
}

/// Some values of a type. There are none if its shape tells nothing.
fn values(shape: &'static Shape) -> Vec<Value> {
    match shape {
        Shape::Bool => vec![json!(true)],
        Shape::Int { .. } => vec![json!(1)],
        Shape::Float { .. } => vec![json!(0.5)],
        Shape::Str => vec![json!("text")],
        Shape::Char => vec![json!("c")],
        Shape::Any => vec![json!("text"), json!({})],
        Shape::Option(inner) => values(inner.get()),
        Shape::List { item, len, .. } => {
            let list_of = |item| Value::Array(vec![item; len.unwrap_or(1)]);
            values(item.get()).into_iter().map(list_of).collect()
        }
        Shape::Map { value, .. } => {
            let map_of = |value| json!({ "key": value });
            values(value.get()).into_iter().map(map_of).collect()
        }
        Shape::Item(item) if let Some(layout) = EnumLayout::of(item) => variants(layout),
        Shape::Item(item) => match item.body {
            Body::Newtype(content) => values(content.content()),
            _ => objects(item.fields(0)),
        },
        Shape::Foreign(..) => vec![of_schema(&schema_of(shape))],
        Shape::Schemaless | Shape::Unknown | Shape::Unsupported(_) => Vec::new(),
    }
}

fn variants(layout: EnumLayout) -> Vec<Value> {
    let mut found = Vec::new();
    for variant in layout.variants {
        for payload in payloads(variant) {
            found.push(layout.assemble(variant, variant.wire, Tag::Written, Some(payload)));
        }
    }
    found
}

/// The object with the fewest fields, and that with them all.
fn objects(fields: &[Field]) -> Vec<Value> {
    let is_always_written = |field: &&Field| {
        let absent = field.presence().on_the_server();
        matches!(absent, Absent::Invalid | Absent::Defaulted(_))
    };
    let fewest = object(fields.iter().filter(is_always_written));
    let fullest = object(fields.iter());
    fewest.into_iter().chain(fullest).collect()
}

fn object<'a>(fields: impl Iterator<Item = &'a Field>) -> Option<Value> {
    let mut object = Map::new();
    for field in fields {
        match values(field.content()).into_iter().next()? {
            Value::Object(entries) if field.is_flattened() => object.extend(entries),
            value => drop(object.insert(field.wire.to_owned(), value)),
        }
    }
    Some(Value::Object(object))
}

/// A value of the right kind, with the required fields.
fn of_schema(schema: &Schema) -> Value {
    if let Some(member) = schema.members().first() {
        return member.0.clone();
    }
    match schema.value_kind() {
        Kind::Boolean => json!(true),
        Kind::Integer => json!(1),
        Kind::Number => json!(0.5),
        Kind::String | Kind::IntOrString => json!("text"),
        Kind::Array => schema.items().map(of_schema).into_iter().collect(),
        _ => {
            let required = schema.required().iter();
            let field = |name: &String| Some((name.clone(), of_schema(schema.field(name)?)));
            Value::Object(required.filter_map(field).collect())
        }
    }
}
