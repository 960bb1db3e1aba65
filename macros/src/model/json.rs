//! JSON that was written in a marker.

use proc_macro2::Span;

use crate::expression::Expression;

/// A JSON value, and where it starts.
pub struct Json {
    pub span: Span,
    pub value: JsonValue,
}

/// A JSON value. An object keeps its keys in the order in which they were written.
pub enum JsonValue {
    Null,
    Bool(bool),
    Int(i128),
    Float(f64),
    Str(String),
    List(Vec<Json>),
    Map(Vec<(String, Json)>),
    /// An item or a member that is written in Rust.
    Const(Expression),
}

impl Json {
    /// Its text, if it is a string.
    pub fn as_str(&self) -> Option<&str> {
        match &self.value {
            JsonValue::Str(text) => Some(text),
            _ => None,
        }
    }
}
