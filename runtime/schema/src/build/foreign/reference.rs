//! The name that a `$ref` refers to.

use percent_encoding::percent_decode_str;
use serde_json::Value;

use crate::pointer::unescape;

/// The last step of a `$ref`, which is a JSON pointer in a URI, and so is escaped twice.
pub fn definition_name(reference: &Value) -> String {
    let pointer = reference.as_str().unwrap_or_default();
    let last_step = pointer.rsplit('/').next().unwrap_or_default();
    let decoded = percent_decode_str(last_step).decode_utf8_lossy();
    unescape(&decoded)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_escapes_are_undone() {
        let reference = "#/$defs/Caf%C3%A9%20a~1b~01".into();
        assert_eq!(definition_name(&reference), "Café a/b~1");
    }
}
