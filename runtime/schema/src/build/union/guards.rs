//! The CEL rules of a tagged variant.
//!
//! A branch can't hold rules, so a variant's own go on the whole, where they first ask whether the
//! value is that variant.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::ValidationRule;
use serde_json::Value;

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
    let mut indexes = Vec::new();
    for rule in variant.x_kubernetes_validations.take().unwrap_or_default() {
        indexes.push(whole.add_rule(guarded(rule, &tag, &name)));
    }
    indexes
}

fn name_of<'a>(variant: &'a Schema, tag: &str) -> Option<&'a Value> {
    let names = variant.field(tag)?.members();
    Some(&names.first()?.0)
}

/// The rule, made to pass unless `tag` is `name`.
fn guarded(mut rule: ValidationRule, tag: &str, name: &Value) -> ValidationRule {
    let written = rule.rule;
    // The server's own message would show the guard.
    if rule.message.is_none() {
        rule.message = Some(format!("failed rule: {}", written.trim()));
    }
    let mut guard = format!("self.{tag} != {name}");
    if rule.optional_old_self != Some(true) && written.contains("oldSelf") {
        guard += &format!(" || oldSelf.{tag} != {name}");
    }
    // The line break ends a comment that the rule may end in.
    let end = if written.contains("//") { "\n" } else { "" };
    rule.rule = format!("{guard} || ({written}{end})");
    rule
}

#[cfg(test)]
mod tests {
    use super::*;

    fn guard(expression: &str) -> String {
        let rule = ValidationRule {
            rule: expression.to_owned(),
            ..ValidationRule::default()
        };
        guarded(rule, "mode", &"Fast".into()).rule
    }

    #[test]
    fn a_transition_rule_passes_when_the_variant_changes() {
        assert_eq!(
            guard("self.a == oldSelf.a"),
            r#"self.mode != "Fast" || oldSelf.mode != "Fast" || (self.a == oldSelf.a)"#
        );
    }

    #[test]
    fn a_comment_does_not_swallow_the_parenthesis() {
        assert_eq!(
            guard("self.a // why"),
            "self.mode != \"Fast\" || (self.a // why\n)"
        );
    }
}
