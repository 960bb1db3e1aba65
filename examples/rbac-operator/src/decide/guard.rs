//! Whether the admission policy in `config/guard` is in force.
//!
//! The operator can bind any role, so only that policy keeps a template's author from gaining
//! rights through it. A *gap* is a way in which a write of a template could pass it by. This looks
//! at what the policy applies to. Its expressions are the cluster administrator's to adjust.

use k8s_openapi::api::admissionregistration::v1::{
    MatchResources, NamedRuleWithOperations, ValidatingAdmissionPolicy,
    ValidatingAdmissionPolicyBinding,
};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;

use crate::api::GROUP;

/// The name of the policy, and of its binding.
pub const NAME: &str = "no-escalation.rbac.crdsmith.io";

const TEMPLATES: [&str; 2] = ["rolebindingtemplates", "clusterrolebindingtemplates"];

/// Why a template may have been written unchecked, or `None` if every write is checked.
pub fn gap(
    policy: Option<&ValidatingAdmissionPolicy>,
    binding: Option<&ValidatingAdmissionPolicyBinding>,
) -> Option<String> {
    if let Some(gap) = policy_gap(policy) {
        return Some(format!("the ValidatingAdmissionPolicy {NAME} {gap}"));
    }
    let gap = binding_gap(binding)?;
    Some(format!("the ValidatingAdmissionPolicyBinding {NAME} {gap}"))
}

fn policy_gap(policy: Option<&ValidatingAdmissionPolicy>) -> Option<&'static str> {
    let Some(spec) = policy.and_then(|policy| policy.spec.as_ref()) else {
        return Some("is missing");
    };
    if spec.failure_policy.as_deref() == Some("Ignore") {
        return Some("ignores its own failures");
    }
    if items(&spec.validations).is_empty() {
        return Some("has no validations");
    }
    if !spec.match_constraints.as_ref().is_some_and(covers_all) {
        return Some("does not cover every write of a template");
    }
    None
}

fn binding_gap(binding: Option<&ValidatingAdmissionPolicyBinding>) -> Option<&'static str> {
    let Some(spec) = binding.map(|binding| &binding.spec) else {
        return Some("is missing");
    };
    if spec.policy_name != NAME {
        return Some("names another policy");
    }
    let actions = &spec.validation_actions;
    if !actions.iter().any(|action| action == "Deny") {
        return Some("lacks the action Deny");
    }
    if !spec.match_resources.as_ref().is_none_or(covers_all) {
        return Some("does not cover every write of a template");
    }
    None
}

/// Whether it matches every write of every template.
fn covers_all(matches: &MatchResources) -> bool {
    let rules = items(&matches.resource_rules);
    // Only a binding can have no rules, and it then leaves the policy's as they are.
    let has_rules_for_all = rules.is_empty()
        || TEMPLATES
            .iter()
            .all(|resource| covers_writes(rules, resource));
    has_rules_for_all
        && matches.match_policy.as_deref() != Some("Exact")
        && items(&matches.exclude_resource_rules).is_empty()
        && selects_all(matches.namespace_selector.as_ref())
        && selects_all(matches.object_selector.as_ref())
}

fn covers_writes(rules: &[NamedRuleWithOperations], resource: &str) -> bool {
    let is_covered = |operation| rules.iter().any(|rule| covers(rule, resource, operation));
    is_covered("CREATE") && is_covered("UPDATE")
}

fn covers(rule: &NamedRuleWithOperations, resource: &str, operation: &str) -> bool {
    // An older version must be judged after conversion, as its annotations can hold fields of the
    // spec.
    let is_for_v1_alone = items(&rule.api_versions) == ["v1"];
    is_for_v1_alone
        && includes(items(&rule.api_groups), GROUP)
        && includes(items(&rule.resources), resource)
        && includes(items(&rule.operations), operation)
        && items(&rule.resource_names).is_empty()
        && rule.scope.as_deref().is_none_or(|scope| scope == "*")
}

fn includes(list: &[String], wanted: &str) -> bool {
    list.iter().any(|item| item == wanted || item == "*")
}

fn selects_all(selector: Option<&LabelSelector>) -> bool {
    selector.is_none_or(|selector| *selector == LabelSelector::default())
}

/// An absent list has no items.
fn items<T>(list: &Option<Vec<T>>) -> &[T] {
    list.as_deref().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn whole_rule() -> Value {
        json!({
            "apiGroups": [GROUP],
            "apiVersions": ["v1"],
            "resources": ["*"],
            "operations": ["CREATE", "UPDATE"],
        })
    }

    fn policy(rule: Value) -> ValidatingAdmissionPolicy {
        let spec = json!({
            "validations": [{"expression": "true"}],
            "matchConstraints": {"resourceRules": [rule]},
        });
        serde_json::from_value(json!({"spec": spec})).unwrap()
    }

    fn binding(action: &str, matches: Value) -> ValidatingAdmissionPolicyBinding {
        let spec = json!({
            "policyName": NAME,
            "validationActions": [action],
            "matchResources": matches,
        });
        serde_json::from_value(json!({"spec": spec})).unwrap()
    }

    #[test]
    fn it_takes_both_the_policy_and_its_binding() {
        let policy = policy(whole_rule());
        let binding = binding("Deny", json!({}));
        assert_eq!(gap(Some(&policy), Some(&binding)), None);
        assert_eq!(
            gap(None, Some(&binding)).unwrap(),
            format!("the ValidatingAdmissionPolicy {NAME} is missing")
        );
        assert_eq!(
            gap(Some(&policy), None).unwrap(),
            format!("the ValidatingAdmissionPolicyBinding {NAME} is missing")
        );
    }

    #[test]
    fn a_rule_that_lets_some_write_pass_is_a_gap() {
        let edits = [
            ("apiVersions", json!(["*"])),
            ("operations", json!(["CREATE"])),
            ("resources", json!(["rolebindingtemplates"])),
            ("resourceNames", json!(["readers"])),
            ("scope", json!("Namespaced")),
        ];
        for (field, value) in edits {
            let mut rule = whole_rule();
            rule[field] = value;
            let gap = policy_gap(Some(&policy(rule)));
            assert_eq!(
                gap,
                Some("does not cover every write of a template"),
                "{field}"
            );
        }
    }

    #[test]
    fn a_binding_must_deny_in_every_namespace() {
        let warns = binding("Warn", json!({}));
        assert_eq!(binding_gap(Some(&warns)), Some("lacks the action Deny"));

        let matches = json!({"namespaceSelector": {"matchLabels": {"team": "red"}}});
        let gap = binding_gap(Some(&binding("Deny", matches)));
        assert_eq!(gap, Some("does not cover every write of a template"));
    }
}
