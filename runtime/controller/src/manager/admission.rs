//! Gives a manager its admission hooks, and lets them read its caches as a pass does.

use crdsmith_schema::admission::{DeclaredDefaulter, DeclaredValidator, Hook};
use crdsmith_webhook::admission::{Defaulter, Request, Result, Validator, Verdict};
use tokio::sync::Mutex;

use super::builder::Manager;
use crate::cache::with_synced_caches;

impl Manager {
    /// Serves a declared validator on every replica, once the caches have synced.
    ///
    /// ```standalone_crate
    /// use crdsmith::admission::{FieldError, Request, Result, Validator, Verdict};
    /// use crdsmith::controller::{Key, Lister, Manager};
    /// use k8s_openapi::api::core::v1::{Node, Pod};
    ///
    /// struct KnownNodes(Lister<Node>);
    ///
    /// #[crdsmith::validator(operations(create))]
    /// impl Validator for KnownNodes {
    ///     type Object = Pod;
    ///
    ///     async fn validate(&self, pod: &Pod, _: &Request<Pod>) -> Result<Verdict> {
    ///         let mut verdict = Verdict::default();
    ///         if let Some(node) = pod.spec.as_ref().and_then(|spec| spec.node_name.as_ref())
    ///             && self.0.get(&Key::cluster(node)).is_none()
    ///         {
    ///             verdict.refuse(FieldError::not_found("spec.nodeName", node));
    ///         }
    ///         Ok(verdict)
    ///     }
    /// }
    ///
    /// fn check_pods(manager: &mut Manager) {
    ///     let nodes = manager.informers().lister();
    ///     manager.add_validator(KnownNodes(nodes));
    /// }
    /// ```
    pub fn add_validator(&mut self, validator: impl Validator + DeclaredValidator) -> &mut Self {
        self.hooks.add_validator(OverCaches(validator));
        self
    }

    /// Serves a declared defaulter, as [`add_validator`](Self::add_validator) does a validator.
    pub fn add_defaulter(&mut self, defaulter: impl Defaulter + DeclaredDefaulter) -> &mut Self {
        self.hooks.add_defaulter(OverCaches(defaulter));
        self
    }
}

/// A handler that never takes a cache with no list yet for an empty one, even if it makes that
/// cache itself.
struct OverCaches<H>(H);

impl<V: Validator> Validator for OverCaches<V> {
    type Object = V::Object;

    async fn validate(&self, object: &V::Object, request: &Request<V::Object>) -> Result<Verdict> {
        let call = || async { Ok(self.0.validate(object, request).await) };
        with_synced_caches(call).await?
    }

    async fn validate_delete(
        &self,
        stored: &V::Object,
        request: &Request<V::Object>,
    ) -> Result<Verdict> {
        let call = || async { Ok(self.0.validate_delete(stored, request).await) };
        with_synced_caches(call).await?
    }
}

impl<D: Defaulter> Defaulter for OverCaches<D> {
    type Object = D::Object;

    async fn set_defaults(
        &self,
        object: &mut D::Object,
        request: &Request<D::Object>,
    ) -> Result<()> {
        // Each try borrows it in turn.
        let object = Mutex::new(object);
        let call = || async { Ok(self.0.set_defaults(*object.lock().await, request).await) };
        with_synced_caches(call).await?
    }
}

impl<V: DeclaredValidator> DeclaredValidator for OverCaches<V> {
    fn hook() -> &'static Hook {
        V::hook()
    }
}

impl<D: DeclaredDefaulter> DeclaredDefaulter for OverCaches<D> {
    fn hook() -> &'static Hook {
        D::hook()
    }
}
