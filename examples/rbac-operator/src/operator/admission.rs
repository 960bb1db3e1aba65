//! Warns whoever writes a template whose ClusterRole does not exist.
//!
//! It refuses nothing, since the role may come later, and the status says the same. For that reason
//! too a template can be written while the operator is down.

use std::marker::PhantomData;
use std::time::Duration;

use crdsmith::admission::{Request, Result, Validator, Verdict};
use crdsmith::controller::{Api, Client, Manager};
use crdsmith::kube::api::ListParams;
use tokio::time::timeout;

use super::caches::{RoleMeta, Shared};
use crate::api::v1::{ClusterRoleBindingTemplate, RoleBindingTemplate};

/// Well within the hook's own, at which it would refuse.
const LOOKUP_TIMEOUT: Duration = Duration::from_secs(2);

/// Serves the hook of each kind.
pub fn add_hooks(manager: &mut Manager, shared: &Shared) {
    let client = manager.client().clone();
    manager.add_validator(Roles::<RoleBindingTemplate>::new(shared, &client));
    manager.add_validator(Roles::<ClusterRoleBindingTemplate>::new(shared, &client));
}

/// Looks up the roles of templates of the kind `T`.
struct Roles<T> {
    cached: Shared,
    live: Api<RoleMeta>,
    kind: PhantomData<T>,
}

#[crdsmith::validator(failure_policy = "Ignore", timeout_seconds = 5)]
impl Validator for Roles<RoleBindingTemplate> {
    type Object = RoleBindingTemplate;

    async fn validate(
        &self,
        template: &Self::Object,
        _: &Request<Self::Object>,
    ) -> Result<Verdict> {
        Ok(self.verdict(&template.spec.cluster_role_name).await)
    }
}

#[crdsmith::validator(failure_policy = "Ignore", timeout_seconds = 5)]
impl Validator for Roles<ClusterRoleBindingTemplate> {
    type Object = ClusterRoleBindingTemplate;

    async fn validate(
        &self,
        template: &Self::Object,
        _: &Request<Self::Object>,
    ) -> Result<Verdict> {
        Ok(self.verdict(&template.spec.cluster_role_name).await)
    }
}

impl<T> Roles<T> {
    fn new(cached: &Shared, client: &Client) -> Self {
        Self {
            cached: cached.clone(),
            live: Api::all(client.clone()),
            kind: PhantomData,
        }
    }

    async fn verdict(&self, role: &str) -> Verdict {
        let mut verdict = Verdict::default();
        if !self.cached.has_role(role) && self.is_surely_missing(role).await {
            verdict.warn(format!(
                "the ClusterRole {role:?} does not exist, so this template grants nothing yet"
            ));
        }
        verdict
    }

    /// One apply often makes a role and then its template, sooner than the cache can follow. This
    /// lists by name, which the operator's role allows.
    async fn is_surely_missing(&self, role: &str) -> bool {
        let escaped = role
            .replace('\\', r"\\")
            .replace(',', r"\,")
            .replace('=', r"\=");
        let by_name = ListParams::default().fields(&format!("metadata.name={escaped}"));
        let listed = timeout(LOOKUP_TIMEOUT, self.live.list(&by_name)).await;
        // If the server can't say, the cache's word stands.
        !matches!(listed, Ok(Ok(roles)) if !roles.items.is_empty())
    }
}
