//! Rules and fields that belong to a part which an object may lack: a variant, or a flattened
//! `Option`.
//!
//! Such a part has no node of its own. So its rules stand on the whole, where they first ask whether
//! the part is there, and a branch refuses its fields where it is not.

use crdsmith_cel::is_transition;
use crdsmith_rules::facts::Kind;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{JSON, ValidationRule};

use crate::openapi::{Schema, SchemaExt, SchemaMut};
use crate::value::apply_defaults_within;

/// A default with more values than this is too large to repeat in a branch.
const MAX_VALUES: usize = 256;

/// The rule, made to pass if an object that it reads lacks the part. `lacks` writes that test for
/// `self` or for `oldSelf`.
pub fn guarded(rule: ValidationRule, lacks: impl Fn(&str) -> String) -> ValidationRule {
    let mut excuse = lacks("self");
    if rule.optional_old_self != Some(true) && is_transition(&rule.rule) {
        excuse = format!("{excuse} || {}", lacks("oldSelf"));
    }
    excused(rule, &excuse)
}

/// The rule, made to pass if `excuse` holds.
pub fn excused(mut rule: ValidationRule, excuse: &str) -> ValidationRule {
    let written = rule.rule;
    // The server's own message would show the guard.
    if rule.message.is_none() {
        rule.message = Some(format!("failed rule: {}", written.trim()));
    }
    // The line break ends a comment that the rule may end in.
    let end = if written.contains("//") { "\n" } else { "" };
    rule.rule = format!("{excuse} || ({written}{end})");
    rule
}

/// Makes a branch refuse what Rust would drop: a value in any of these fields of `whole`.
///
/// The server gives a default to every object, so such a field can only be held to that.
pub fn keep_out(branch: &mut Schema, whole: &Schema, names: &[String]) {
    let mut forbidden = Vec::new();
    for name in names {
        match whole.field(name).filter(|field| field.default.is_some()) {
            None => forbidden.push(requiring(name)),
            Some(field) => {
                if let Some(constraint) = only_its_default(field) {
                    branch.set_field(name, constraint);
                }
            }
        }
    }
    if forbidden.is_empty() {
        return;
    }
    let not = Some(Box::new(Schema {
        any_of: Some(forbidden),
        ..Schema::default()
    }));
    if branch.not.is_none() {
        branch.not = not;
    } else {
        branch.constrain(Schema {
            not,
            ..Schema::default()
        });
    }
}

/// A constraint that only the field's default meets, with the defaults inside that.
fn only_its_default(field: &Schema) -> Option<Schema> {
    let mut default = field.default_value()?.clone();
    // The server would take 0.3 for a member 0.
    let is_whole = |number: &f64| field.kind() == Kind::Number && number.fract() == 0.0;
    if let Some(whole) = default.as_f64().filter(is_whole) {
        return Some(Schema {
            minimum: Some(whole),
            maximum: Some(whole),
            ..Schema::default()
        });
    }
    let is_filled = apply_defaults_within(field, &mut default, MAX_VALUES);
    is_filled.then(|| Schema {
        enum_: Some(vec![JSON(default)]),
        ..Schema::default()
    })
}

fn requiring(name: &str) -> Schema {
    Schema {
        required: Some(vec![name.to_owned()]),
        ..Schema::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn guard(expression: &str) -> String {
        let rule = ValidationRule {
            rule: expression.to_owned(),
            ..ValidationRule::default()
        };
        guarded(rule, |object| format!("{object}.mode != 'Fast'")).rule
    }

    #[test]
    fn a_transition_rule_passes_when_the_variant_changes() {
        assert_eq!(
            guard("self.a == oldSelf.a"),
            "self.mode != 'Fast' || oldSelf.mode != 'Fast' || (self.a == oldSelf.a)"
        );
    }

    #[test]
    fn a_rule_that_only_mentions_old_self_still_runs_on_a_create() {
        for rule in ["self.oldSelfLink != ''", "self.a != 'oldSelf'"] {
            assert_eq!(guard(rule), format!("self.mode != 'Fast' || ({rule})"));
        }
    }

    #[test]
    fn a_comment_does_not_swallow_the_parenthesis() {
        assert_eq!(
            guard("self.a // why"),
            "self.mode != 'Fast' || (self.a // why\n)"
        );
    }
}
