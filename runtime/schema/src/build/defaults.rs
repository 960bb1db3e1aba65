//! From a marker's value to a schema's default, which has no stray null and is the same on every run.

use crdsmith_rules::Problem;
use serde_json::Value;

use super::decoded::Node;
use crate::openapi::{Schema, SchemaExt, or_empty};
use crate::shape::Lit;
use crate::trace::Fault;

/// The default that a marker's value gives, if any. A null that the user wrote out is a mistake,
/// but one that comes of serializing a Rust value only stands for `None`.
pub fn of_marker(value: &Lit, node: &Node<'_>) -> Result<Option<Value>, Fault> {
    if value.is_computed() {
        let steady = node.steady_value(|| Some(value.to_json()));
        let mut json = steady.ok_or_else(unsteady)?;
        strip_nulls(&mut json, node.schema);
        // serde's `default = "function"` may well give `None`.
        return Ok((!json.is_null()).then_some(json));
    }
    let json = value.to_json();
    if json.is_null() {
        let message = "the server drops a default of null";
        return Err(Fault::unplaced(
            Problem::InvalidDefault,
            message,
            "remove it",
        ));
    }
    Ok(Some(json))
}

/// The warning for a default that is left out, since it would change the CRD from run to run.
pub fn unsteady() -> Fault {
    let message = "this default is not always the same, so the schema goes without it, \
                   and each read from Rust makes up another";
    let help = "make the field an `Option`, and fill it in from the controller";
    Fault::unplaced(Problem::UnsteadyDefault, message, help)
}

/// Removes the null members that the server refuses in a default: all but the `nullable` ones.
pub fn strip_nulls(value: &mut Value, schema: &Schema) {
    match value {
        Value::Object(members) => members.retain(|key, member| {
            let schema = or_empty(schema.child(key));
            strip_nulls(member, schema);
            !member.is_null() || schema.is_nullable()
        }),
        Value::Array(items) => {
            for item in items {
                strip_nulls(item, or_empty(schema.items()));
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::build::draft::Draft;

    #[test]
    fn only_a_null_that_is_written_out_is_a_mistake() {
        let draft = Draft::default();
        let node = Node::at(&draft.schema, &draft.trace, "");
        let default = |value| of_marker(&value, &node).map_err(|fault| fault.problem);
        assert_eq!(default(Lit::Null), Err(Problem::InvalidDefault));
        assert_eq!(default(Lit::Computed(|| json!(null))), Ok(None));
        let nested = Lit::Computed(|| json!({"a": null, "b": [null, {"c": null}]}));
        assert_eq!(default(nested), Ok(Some(json!({"b": [null, {}]}))));
    }
}
