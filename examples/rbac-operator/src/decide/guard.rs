//! Whether the admission policy in `config/guard` is in force.

use k8s_openapi::api::admissionregistration::v1::{
    MatchResources, NamedRuleWithOperations, ValidatingAdmissionPolicy,
    ValidatingAdmissionPolicyBinding,
};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;

use crate::api::GROUP;

/// The name of the policy, and of its binding.
pub const NAME: &str = "no-escalation.rbac.crdsmith.io";

/// Why a template may have been written unchecked, or `None` if every write is checked.
///
/// This looks at what the policy applies to. Its expressions are the cluster administrator's to adjust.
pub fn gap(
    policy: Option<&ValidatingAdmissionPolicy>,
    binding: Option<&ValidatingAdmissionPolicyBinding>,
) -> Option<String> {
    let of_policy =
        policy_gap(policy).map(|gap| format!("the ValidatingAdmissionPolicy {NAME} {gap}"));
    of_policy.or_else(|| {
        binding_gap(binding).map(|gap| format!("the ValidatingAdmissionPolicyBinding {NAME} {gap}"))
    })
}

fn policy_gap(policy: Option<&ValidatingAdmissionPolicy>) -> Option<&'static str> {
    let Some(spec) = policy.and_then(|policy| policy.spec.as_ref()) else {
        return Some("is missing");
    };
    if spec.failure_policy.as_deref() == Some("Ignore") {
        Some("ignores its own failures")
    } else if spec.validations.as_ref().is_none_or(Vec::is_empty) {
        Some("has no validations")
    } else if !spec.match_constraints.as_ref().is_some_and(covers_all) {
        Some("does not cover every write of a template")
    } else {
        None
    }
}

fn binding_gap(binding: Option<&ValidatingAdmissionPolicyBinding>) -> Option<&'static str> {
    let Some(spec) = binding.map(|binding| &binding.spec) else {
        return Some("is missing");
    };
    if spec.policy_name != NAME {
        Some("names another policy")
    } else if !spec
        .validation_actions
        .iter()
        .any(|action| action == "Deny")
    {
        Some("lacks the action Deny")
    } else if !spec.match_resources.as_ref().is_none_or(covers_all) {
        Some("does not cover every write of a template")
    } else {
        None
    }
}

fn covers_all(matches: &MatchResources) -> bool {
    let selects_all = |selector: &Option<LabelSelector>| {
        selector
            .as_ref()
            .is_none_or(|it| *it == LabelSelector::default())
    };
    // Only a binding can have no rules, and it then leaves the policy's as they are.
    let rules = matches.resource_rules.as_deref().unwrap_or_default();
    let covered = |resource, operation| {
        rules.is_empty() || rules.iter().any(|rule| covers(rule, resource, operation))
    };
    let resources = ["rolebindingtemplates", "clusterrolebindingtemplates"];
    resources
        .into_iter()
        .all(|resource| covered(resource, "CREATE") && covered(resource, "UPDATE"))
        && matches.match_policy.as_deref() != Some("Exact")
        && matches
            .exclude_resource_rules
            .as_ref()
            .is_none_or(Vec::is_empty)
        && selects_all(&matches.namespace_selector)
        && selects_all(&matches.object_selector)
}

fn covers(rule: &NamedRuleWithOperations, resource: &str, operation: &str) -> bool {
    let has = |list: &Option<Vec<String>>, wanted| {
        list.iter()
            .flatten()
            .any(|item| item == wanted || item == "*")
    };
    has(&rule.api_groups, GROUP)
        && has(&rule.resources, resource)
        && has(&rule.operations, operation)
        // An older version must be judged after conversion, as its annotations can hold fields of the spec.
        && rule.api_versions.as_deref().is_some_and(|versions| versions == ["v1"])
        && rule.resource_names.as_ref().is_none_or(Vec::is_empty)
        && rule.scope.as_deref().is_none_or(|scope| scope == "*")
}
