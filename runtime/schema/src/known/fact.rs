//! The vocabulary of the generated table.

/// What the server says of a type, or of one of its fields.
#[derive(Clone, Copy)]
pub enum Fact {
    /// The list type, where that is not `map`.
    List(&'static str),
    /// The list type is `map`, with these keys.
    Keyed(&'static [&'static str]),
    /// The map type.
    Map(&'static str),
    /// The default of a string that is some list's key.
    KeyDefault(&'static str),
    /// The type is a condition: any list of it is keyed by `type`.
    Condition,
}
