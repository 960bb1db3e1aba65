//! Finds the members that share a name on the wire.

use std::collections::HashMap;

use crdsmith_rules::{Finding, Problem};
use proc_macro2::Span;

use crate::errors::Errors;

/// The wire names of one object's fields, or of one enum's variants.
#[derive(Default)]
pub struct WireNames<'a> {
    /// The Rust name that last took each.
    owners: HashMap<&'a str, String>,
}

impl<'a> WireNames<'a> {
    /// Takes `wire` for the member called `rust`. If it was taken, reports that on `span`.
    pub fn claim(&mut self, rust: String, wire: &'a str, span: Span, errors: &mut Errors) {
        if let Some(earlier) = self.owners.get(wire) {
            errors.push(Finding::new(
                Problem::WireNameClash,
                span,
                format!("`{rust}` and `{earlier}` are both `{wire}` on the wire"),
                "rename one, in Rust or with `#[serde(rename = \"..\")]`",
            ));
        }
        self.owners.insert(wire, rust);
    }
}
