//! The webhook configurations that have the server call an operator's hooks.

use serde_json::{Value, json};

use super::hook::{Hook, Phase, Requirement};

/// The label by which a selector knows a namespace's name.
pub const NAMESPACE_LABEL: &str = "kubernetes.io/metadata.name";

/// Where the server finds the hooks.
#[derive(Clone, Copy, Debug)]
pub enum Address<'a> {
    /// Behind the Service of this name, in the operator's namespace.
    Service(&'a str),
    /// At this scheme, host and port.
    Origin(&'a str),
}

/// A configuration named `name` for each phase that has some of `hooks`. The operator runs in
/// `namespace`.
pub fn configurations(
    name: &str,
    namespace: &str,
    address: Address<'_>,
    hooks: &[&Hook],
) -> Vec<Value> {
    let mut configurations = Vec::new();
    for phase in Phase::ALL {
        let mut of_phase = Vec::from_iter(hooks.iter().filter(|hook| hook.phase == phase));
        if of_phase.is_empty() {
            continue;
        }
        of_phase.sort_by_cached_key(|hook| hook.name());
        let webhooks = of_phase.iter().map(|hook| entry(hook, namespace, address));
        configurations.push(json!({
            "apiVersion": "admissionregistration.k8s.io/v1",
            "kind": phase.kind(),
            "metadata": { "name": name },
            "webhooks": Vec::from_iter(webhooks),
        }));
    }
    configurations
}

fn entry(hook: &Hook, namespace: &str, address: Address<'_>) -> Value {
    let mut entry = json!({
        "name": hook.name(),
        "admissionReviewVersions": ["v1"],
        "clientConfig": client_config(hook, namespace, address),
        "failurePolicy": hook.failure_policy,
        // A request in another version of the kind is converted, and does not slip by.
        "matchPolicy": "Equivalent",
        "rules": rules(hook),
        "sideEffects": hook.side_effects,
        "timeoutSeconds": hook.timeout_seconds,
    });
    if let Some(policy) = hook.reinvocation_policy {
        entry["reinvocationPolicy"] = json!(policy);
    }
    let selectors = [
        ("namespaceSelector", of_namespaces(hook, namespace)),
        ("objectSelector", expressions(hook.object_selector)),
    ];
    for (key, expressions) in selectors {
        if !expressions.is_empty() {
            entry[key] = json!({ "matchExpressions": expressions });
        }
    }
    if !hook.match_conditions.is_empty() {
        let conditions = hook.match_conditions.iter();
        entry["matchConditions"] = conditions
            .map(|condition| json!({ "name": condition.name, "expression": condition.expression }))
            .collect();
    }
    entry
}

fn client_config(hook: &Hook, namespace: &str, address: Address<'_>) -> Value {
    let path = hook.path();
    match address {
        Address::Service(name) => {
            json!({ "service": { "name": name, "namespace": namespace, "path": path } })
        }
        Address::Origin(origin) => json!({ "url": format!("{origin}{path}") }),
    }
}

/// The list is atomic, so each has the `scope` that the server would add: an apply then changes
/// nothing.
fn rules(hook: &Hook) -> Vec<Value> {
    let target = (hook.target)();
    let rule = |operations: &[&str], resources: Vec<String>| {
        json!({
            "apiGroups": [target.group],
            "apiVersions": [target.version],
            "operations": operations,
            "resources": resources,
            "scope": "*",
        })
    };
    let mut rules = vec![rule(hook.operations, vec![target.plural.clone()])];

    let mut subresources = hook.subresources.to_vec();
    subresources.extend(hook.checked_scale().map(|_| "scale"));
    if !subresources.is_empty() {
        let in_full = subresources
            .iter()
            .map(|name| format!("{}/{name}", target.plural));
        rules.push(rule(&["UPDATE"], in_full.collect()));
    }
    rules
}

/// A hook on a foreign kind, such as Pod or Secret, could keep its own operator from starting, or
/// the cluster from mending itself.
fn of_namespaces(hook: &Hook, own_namespace: &str) -> Vec<Value> {
    let mut expressions = expressions(hook.namespace_selector);
    if (hook.target)().root().is_none() && !hook.in_system_namespaces {
        let spared = [own_namespace, "kube-system"];
        expressions.push(expression(NAMESPACE_LABEL, "NotIn", &spared));
    }
    expressions
}

fn expressions(selector: &[Requirement]) -> Vec<Value> {
    let of_part = |part: &Requirement| expression(part.key, part.operator, part.values);
    selector.iter().map(of_part).collect()
}

fn expression(key: &str, operator: &str, values: &[&str]) -> Value {
    let mut expression = json!({ "key": key, "operator": operator });
    if !values.is_empty() {
        expression["values"] = json!(values);
    }
    expression
}
