//! What a shape holds for a type that only its `JsonSchema` describes.

use schemars::{JsonSchema, Schema, SchemaGenerator};

/// Asks schemars about one type.
pub type Describe = fn(&mut SchemaGenerator) -> Schema;

/// Gives a reference, for a type that has a name: the name is how Kubernetes' own types are known.
pub fn describe<T: JsonSchema>(generator: &mut SchemaGenerator) -> Schema {
    generator.subschema_for::<T>()
}
