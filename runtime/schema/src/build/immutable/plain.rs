//! The two rules of `immutable`, as controller-gen writes them.

/// The rule on the value.
pub const UNCHANGED: &str = "self == oldSelf";

/// The rule on the parent of the field that CEL calls `name`.
pub fn is_kept(name: &str) -> String {
    format!("!has(oldSelf.{name}) || has(self.{name})")
}
