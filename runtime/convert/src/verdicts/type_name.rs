//! What a message calls a type.

use crdsmith_schema::shape::Shape;

use crate::pairing::last_name;

/// Its outermost level, much as Rust writes it.
pub(super) const fn type_name(shape: &'static Shape) -> &'static str {
    match shape {
        Shape::Bool => "bool",
        Shape::Int { name, .. } => name,
        Shape::Float { double: true } => "f64",
        Shape::Float { double: false } => "f32",
        Shape::Str => "String",
        Shape::Char => "char",
        Shape::Any | Shape::Schemaless => "Value",
        Shape::Option(_) => "Option<..>",
        Shape::List { unique: true, .. } => "Set<..>",
        Shape::List { len: Some(_), .. } => "[..; N]",
        Shape::List { .. } => "Vec<..>",
        Shape::Map { .. } => "Map<..>",
        Shape::Item(item) => item.name,
        Shape::Foreign(_, path) if !path.is_empty() => last_name(path),
        _ => "(a foreign type)",
    }
}
