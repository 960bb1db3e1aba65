//! From a Rust value to the JSON that a client sends for it.
//!
//! `serde_json::to_value` widens an `f32`, so that 0.3 becomes 0.30000001192092896 and breaks a
//! `maximum` of 0.3. Text has the shortest spelling, so values go through text.

use serde::Serialize;
use serde_json::{Result, Serializer, Value};

/// The JSON of `value`.
///
/// # Errors
///
/// If its `Serialize` fails.
pub fn encode<T: Serialize + ?Sized>(value: &T) -> Result<Value> {
    encode_with(|serializer| value.serialize(serializer))
}

/// The JSON that `write` gives, such as a function of serde's `serialize_with`.
///
/// # Errors
///
/// If `write` fails.
pub fn encode_with(write: impl FnOnce(&mut Serializer<Vec<u8>>) -> Result<()>) -> Result<Value> {
    let mut serializer = Serializer::new(Vec::new());
    write(&mut serializer)?;
    serde_json::from_slice(&serializer.into_inner())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_f32_keeps_its_spelling() {
        assert_eq!(encode(&[0.3_f32]).unwrap(), json!([0.3]));
    }
}
