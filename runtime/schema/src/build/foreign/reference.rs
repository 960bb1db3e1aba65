//! The name that a `$ref` refers to.

use serde_json::Value;

use crate::pointer::unescape;

/// The last step of a `$ref`, which is a JSON pointer in a URI, and so is escaped twice.
pub fn definition_name(reference: &Value) -> String {
    let pointer = reference.as_str().unwrap_or_default();
    let last_step = pointer.rsplit('/').next().unwrap_or_default();
    unescape(&percent_decode(last_step))
}

fn percent_decode(text: &str) -> String {
    let mut pieces = text.split('%');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let (code, literal) = piece.split_at_checked(2).unwrap_or(("", piece));
        bytes.extend(u8::from_str_radix(code, 16));
        bytes.extend(literal.bytes());
    }
    String::from_utf8_lossy(&bytes).into_owned()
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
