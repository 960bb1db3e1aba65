//! The way from a handler's type to its hook. One type may be both kinds of handler.

use super::hook::Hook;

/// A type whose `impl Validator` has its marker.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not declared as a validator",
    note = "put `#[crdsmith::validator]` on its `impl Validator`"
)]
pub trait DeclaredValidator {
    /// What the marker says.
    fn hook() -> &'static Hook;
}

/// A type whose `impl Defaulter` has its marker.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not declared as a defaulter",
    note = "put `#[crdsmith::defaulter]` on its `impl Defaulter`"
)]
pub trait DeclaredDefaulter {
    /// What the marker says.
    fn hook() -> &'static Hook;
}
