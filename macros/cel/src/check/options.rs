//! How an expression is used.

/// What an expression is for, which decides the type that it must have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expect {
    /// A rule.
    Bool,
    /// A message expression.
    String,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Options {
    pub expect: Expect,
    /// The rule's own setting, which makes `oldSelf` an optional.
    pub optional_old_self: bool,
}
