//! How the user's texts and values stand in a message.

use crdsmith_rules::{Arg, Message};
use serde_json::Value;

/// The user's text for a message: control characters are escaped, and a long text is cut short.
#[must_use]
pub fn quote(text: &str) -> String {
    Message::new().arg(Arg::Text(text)).to_string()
}

/// A value for a message, as JSON.
#[must_use]
pub fn show(value: &Value) -> String {
    quote(&value.to_string())
}
