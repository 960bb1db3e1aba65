//! A test's handle on one template: changing it, and waiting for what the operator makes of it.

use std::collections::BTreeMap;

use crdsmith::kube::ResourceExt;
use crdsmith::kube::api::{Api, DynamicObject, ListParams, Patch, PatchParams, PostParams};
use crdsmith_envtest::eventually;
use k8s_openapi::api::rbac::v1::RoleBinding;
use rbac_operator::api::v1::{ClusterRoleBindingTemplate, RoleBindingTemplate};
use serde_json::{Value, json};

use crate::objects::object;
use crate::world::World;

impl World {
    /// Creates a template in a namespace, or with `""` a ClusterRoleBindingTemplate.
    pub async fn template(&self, namespace: &str, word: &str, spec: Value) -> Template<'_> {
        let name = self.name(word);
        let value = json!({"metadata": {"name": name}, "spec": spec});
        let (api, object) = if namespace.is_empty() {
            (
                self.api::<ClusterRoleBindingTemplate>(""),
                object::<ClusterRoleBindingTemplate>(value),
            )
        } else {
            (
                self.api::<RoleBindingTemplate>(namespace),
                object::<RoleBindingTemplate>(value),
            )
        };
        let uid = api
            .create(&PostParams::default(), &object)
            .await
            .unwrap()
            .uid()
            .unwrap();
        let binding = if namespace.is_empty() {
            format!("crbt:{name}")
        } else {
            format!("rbt:{namespace}:{name}")
        };
        Template {
            world: self,
            api,
            name,
            uid,
            binding,
        }
    }
}

/// A template that a test has created.
pub struct Template<'a> {
    world: &'a World,
    pub api: Api<DynamicObject>,
    pub name: String,
    pub uid: String,
    /// The name of its bindings.
    pub binding: String,
}

impl Template<'_> {
    pub async fn patch(&self, patch: Value) {
        self.api
            .patch(&self.name, &PatchParams::default(), &Patch::Merge(patch))
            .await
            .unwrap();
    }

    pub async fn set(&self, spec: Value) {
        self.patch(json!({"spec": spec})).await;
    }

    pub async fn set_status(&self, status: Value) {
        self.api
            .patch_status(
                &self.name,
                &PatchParams::default(),
                &Patch::Merge(json!({"status": status})),
            )
            .await
            .unwrap();
    }

    pub async fn delete(&self) {
        self.api
            .delete(&self.name, &Default::default())
            .await
            .unwrap();
    }

    pub async fn gone(&self) {
        eventually("the template is gone", async || {
            self.api.get_opt(&self.name).await.unwrap().is_none()
        })
        .await;
    }

    /// Waits for a status of the current spec with this reason and these `boundNamespaces`, and gives it.
    pub async fn reports(&self, reason: &str, bound: &[&str]) -> Value {
        self.status_where(reason, |status| {
            status.get("boundNamespaces").unwrap_or(&json!([])) == &json!(bound)
        })
        .await
    }

    pub async fn status_where(&self, reason: &str, wanted: impl Fn(&Value) -> bool) -> Value {
        eventually(&format!("{} reports {reason}", self.name), async || {
            let template = self.api.get(&self.name).await.unwrap();
            let status = template.data["status"].clone();
            let ready = &status["conditions"][0];
            let current = ready["type"] == "Ready"
                && ready["observedGeneration"].as_i64() == template.metadata.generation;
            let as_expected =
                ready["reason"] == reason && (ready["status"] == "True") == (reason == "Synced");
            if current && as_expected && wanted(&status) {
                Ok(status)
            } else {
                Err(status)
            }
        })
        .await
    }

    /// The RoleBindings that have the name of its own, by namespace.
    pub async fn bindings(&self) -> BTreeMap<String, RoleBinding> {
        let by_name = ListParams::default().fields(&format!("metadata.name={}", self.binding));
        let listed = Api::<RoleBinding>::all(self.world.client.clone())
            .list(&by_name)
            .await
            .unwrap();
        listed
            .into_iter()
            .map(|binding| (binding.namespace().unwrap(), binding))
            .collect()
    }

    /// Waits until it is ready, with bindings in exactly these namespaces.
    pub async fn binds(&self, namespaces: &[&str]) -> Value {
        let status = self.reports("Synced", namespaces).await;
        eventually("the bindings are those of the status", async || {
            self.bindings().await.keys().eq(namespaces)
        })
        .await;
        status
    }
}

pub fn message(status: &Value) -> &str {
    status["conditions"][0]["message"].as_str().unwrap()
}
