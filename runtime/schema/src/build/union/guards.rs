//! The CEL rules of a tagged variant.
//!
//! A branch can't hold rules, so a variant's own go on the whole, where they first ask whether the
//! value is that variant.

use crate::build::guard::guarded;
use crate::openapi::{Schema, SchemaExt, SchemaMut};

/// Moves the rules of `variant` to `whole`, and gives their indexes there. They stay if the variant
/// has no one name, or if CEL can't spell the tag.
pub fn move_rules(variant: &mut Schema, tag: &str, whole: &mut Schema) -> Vec<usize> {
    let Some(is_another) = is_another(variant, tag) else {
        return Vec::new();
    };
    let mut indexes = Vec::new();
    for rule in variant.x_kubernetes_validations.take().unwrap_or_default() {
        indexes.push(whole.add_rule(guarded(rule, &is_another)));
    }
    indexes
}

/// Writes the test that `self` or `oldSelf` is not this variant.
pub fn is_another(variant: &Schema, tag: &str) -> Option<impl Fn(&str) -> String + use<>> {
    let name = variant.field(tag)?.members().first()?.0.clone();
    let tag = crdsmith_cel::escape(tag)?;
    Some(move |object: &str| format!("{object}.{tag} != {name}"))
}
