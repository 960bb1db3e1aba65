//! What becomes of a null in a default, which the server doesn't keep.

use crdsmith_rules::Problem;
use serde_json::Value;

use crate::shape::Lit;
use crate::trace::Fault;

/// The default that a marker's value gives, if any. A null that the user wrote out is a mistake,
/// but one that comes of serializing a Rust value only stands for `None`.
pub fn of_marker(value: &Lit) -> Result<Option<Value>, Fault> {
    let mut json = value.to_json();
    if let Lit::Computed(_) = value {
        strip_nulls(&mut json);
        // serde's `default = "function"` may well give `None`.
        return Ok((!json.is_null()).then_some(json));
    }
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

/// Removes null members, which the server refuses in a default.
pub fn strip_nulls(value: &mut Value) {
    match value {
        Value::Object(members) => members.retain(|_, member| {
            strip_nulls(member);
            !member.is_null()
        }),
        Value::Array(items) => {
            for item in items {
                strip_nulls(item);
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_null_that_is_written_out_is_a_mistake() {
        let default = |value| of_marker(&value).map_err(|fault| fault.problem);
        assert_eq!(default(Lit::Null), Err(Problem::InvalidDefault));
        assert_eq!(default(Lit::Computed(|| json!(null))), Ok(None));
        let nested = Lit::Computed(|| json!({"a": null, "b": [null, {"c": null}]}));
        assert_eq!(default(nested), Ok(Some(json!({"b": [null, {}]}))));
    }
}
