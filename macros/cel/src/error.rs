//! What is wrong with an expression: a finding whose place is the wrong bytes.

/// A reason for which the API server refuses an expression.
///
/// Its place is empty if something is missing at the expression's end.
pub type Error = crdsmith_rules::SyntaxError;
