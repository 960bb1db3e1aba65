//! Deleting a CRD or a Namespace deletes every object in it, so neither Helm nor Argo CD may.

use serde_json::{Value, json};

const HELM_POLICY: &str = "helm.sh/resource-policy";
const ARGO_OPTIONS: &str = "argocd.argoproj.io/sync-options";

/// `object`, with the annotations that say so if it is one of those. What its author says stands.
pub(super) fn kept(mut object: Value) -> Value {
    if object["kind"] != "CustomResourceDefinition" && object["kind"] != "Namespace" {
        return object;
    }
    let annotations = &mut object["metadata"]["annotations"];
    if annotations[HELM_POLICY].is_null() {
        annotations[HELM_POLICY] = json!("keep");
    }

    let stated = annotations[ARGO_OPTIONS].as_str().unwrap_or_default();
    let mut options = Vec::from_iter(stated.split_terminator(',').map(str::to_owned));
    for option in ["Prune=", "Delete="] {
        if !options.iter().any(|it| it.trim().starts_with(option)) {
            options.push(format!("{option}false"));
        }
    }
    annotations[ARGO_OPTIONS] = json!(options.join(","));
    object
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn argos_options_are_added_to_those_that_are_stated() {
        let stated = json!({ ARGO_OPTIONS: "ServerSideApply=true, Prune=confirm" });
        let namespace = kept(json!({ "kind": "Namespace", "metadata": { "annotations": stated } }));
        let options = "ServerSideApply=true, Prune=confirm,Delete=false";
        let expected = json!({ HELM_POLICY: "keep", ARGO_OPTIONS: options });
        assert_eq!(namespace["metadata"]["annotations"], expected);
    }
}
