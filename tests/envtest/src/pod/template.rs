//! What a kubelet would give a Deployment's first container: its account, its variables, and its
//! arguments with those variables filled in.

use std::collections::BTreeMap;
use std::env;
use std::process::Command;

use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::core::v1::ServiceAccount;
use kube::{Api, Client};
use serde_json::{Value, json};

use crate::error::Error;

/// By name.
pub(super) type Variables = BTreeMap<String, String>;

/// A Deployment's pod.
pub(crate) struct Template {
    namespace: String,
    name: String,
    /// As JSON, since its parts are `Option`s in only some versions of k8s-openapi.
    spec: Value,
}

impl Template {
    pub(crate) async fn read(client: Client, namespace: &str, name: &str) -> Result<Self, Error> {
        let deployments = Api::<Deployment>::namespaced(client.clone(), namespace);
        let deployment = deployments.get(name).await.map_err(Error::api)?;
        let template = Self {
            namespace: namespace.to_owned(),
            name: name.to_owned(),
            spec: json!(deployment.spec)["template"]["spec"].take(),
        };
        let accounts = Api::<ServiceAccount>::namespaced(client, namespace);
        let account = template.account();
        let found = accounts.get_opt(account).await.map_err(Error::api)?;
        // A controller makes that one in a cluster, and none does here.
        if found.is_none() && account != "default" {
            return Err(template.error(format!("its account {account} does not exist")));
        }
        Ok(template)
    }

    pub(crate) fn account(&self) -> &str {
        self.spec["serviceAccountName"]
            .as_str()
            .unwrap_or("default")
    }

    /// Those with a value, or with the pod's name or namespace, and then those that `program` sets.
    pub(super) fn variables(&self, program: &Command) -> Variables {
        let mut variables = Variables::new();
        for variable in self.list("env") {
            let value = match variable["valueFrom"]["fieldRef"]["fieldPath"].as_str() {
                Some("metadata.namespace") => self.namespace.clone(),
                Some("metadata.name") => self.name.clone(),
                _ if variable["valueFrom"].is_object() => continue,
                _ => {
                    let text = variable["value"].as_str().unwrap_or_default();
                    expand(text, |name| variables.get(name).cloned())
                }
            };
            variables.insert(variable["name"].as_str().unwrap_or_default().into(), value);
        }
        for (name, value) in program.get_envs() {
            let name = name.display().to_string();
            match value {
                Some(value) => variables.insert(name, value.display().to_string()),
                None => variables.remove(&name),
            };
        }
        variables
    }

    /// What a Secret or a ConfigMap would give comes from this process's own variables.
    pub(super) fn arguments(&self, variables: &Variables) -> Result<Vec<String>, Error> {
        let mut unset = None;
        let mut look_up = |name: &str| {
            let value = variables.get(name).cloned().or_else(|| env::var(name).ok());
            if value.is_none() {
                unset = Some(name.to_owned());
            }
            value
        };
        let texts = self.list("args").filter_map(Value::as_str);
        let arguments = texts.map(|text| expand(text, &mut look_up)).collect();
        match unset {
            Some(name) => Err(self.error(format!("its arguments need {name}: set that variable"))),
            None => Ok(arguments),
        }
    }

    fn list(&self, field: &str) -> impl Iterator<Item = &Value> {
        self.spec["containers"][0][field]
            .as_array()
            .into_iter()
            .flatten()
    }

    fn error(&self, reason: String) -> Error {
        let name = self.name.clone();
        Error::Deployment { name, reason }
    }
}

/// As the kubelet does: `$(NAME)` is a variable, or stays if there is none, and `$$` is `$`.
fn expand(text: &str, mut look_up: impl FnMut(&str) -> Option<String>) -> String {
    let mut expanded = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('$') {
        expanded += before;
        if let Some((name, later)) = after.strip_prefix('(').and_then(|it| it.split_once(')')) {
            expanded += &look_up(name).unwrap_or_else(|| format!("$({name})"));
            rest = later;
        } else {
            expanded.push('$');
            rest = after.strip_prefix('$').unwrap_or(after);
        }
    }
    expanded + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variables_expand_as_in_a_pod() {
        let look_up = |name: &str| (name == "A").then(|| "$(A)!".to_owned());
        let expanded = expand("$(A) $$(A) $(B) $5 $(A $", look_up);
        assert_eq!(expanded, "$(A)! $(A) $(B) $5 $(A $");
    }

    #[test]
    fn the_program_has_the_last_word_and_an_unset_variable_is_named() {
        let env = json!([
            { "name": "NS", "valueFrom": { "fieldRef": { "fieldPath": "metadata.namespace" } } },
            { "name": "HOST", "value": "db.$(NS)" },
            { "name": "LEVEL", "value": "info" },
            { "name": "NO_SUCH_KEY", "valueFrom": { "secretKeyRef": { "name": "a", "key": "b" } } },
        ]);
        let args = ["--host=$(HOST)", "$(LEVEL)", "$(NO_SUCH_KEY)"];
        let template = Template {
            namespace: "shop".into(),
            name: "web".into(),
            spec: json!({ "containers": [{ "env": env, "args": args }] }),
        };
        let mut program = Command::new("true");
        program.env("LEVEL", "debug");
        let error = template
            .arguments(&template.variables(&program))
            .unwrap_err();
        assert!(error.to_string().contains("need NO_SUCH_KEY"), "{error}");

        program.env("NO_SUCH_KEY", "k");
        let arguments = template.arguments(&template.variables(&program)).unwrap();
        assert_eq!(arguments, ["--host=db.shop", "debug", "k"]);
    }
}
