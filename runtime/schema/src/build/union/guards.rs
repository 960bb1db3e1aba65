//! The CEL rules of a tagged variant.
//!
//! A branch can't hold rules, so a variant's own go on the whole, where they first ask whether the
//! value is that variant.

use serde_json::Value;

use crate::build::guard::guarded;
use crate::openapi::{Schema, SchemaExt, SchemaMut};

/// Moves the rules of `variant` to `whole`, and gives their indexes there. They stay if the variant
/// has no one name, or if CEL can't spell the tag.
pub fn move_rules(variant: &mut Schema, tag: &str, whole: &mut Schema) -> Vec<usize> {
    let Some(name) = name_of(variant, tag).cloned() else {
        return Vec::new();
    };
    let Some(tag) = crdsmith_cel::escape(tag) else {
        return Vec::new();
    };
    let is_another = |object: &str| format!("{object}.{tag} != {name}");
    let mut indexes = Vec::new();
    for rule in variant.x_kubernetes_validations.take().unwrap_or_default() {
        indexes.push(whole.add_rule(guarded(rule, is_another)));
    }
    indexes
}

fn name_of<'a>(variant: &'a Schema, tag: &str) -> Option<&'a Value> {
    let names = variant.field(tag)?.members();
    Some(&names.first()?.0)
}
