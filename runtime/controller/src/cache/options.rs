//! What an informer watches.

use std::time::Duration;

use kube::core::{ObjectMeta, Selector, SelectorExt};

/// What an informer watches. By default that is every object of its type, with a resync every ten hours.
#[derive(Clone, Debug)]
#[must_use]
pub struct WatchOptions {
    pub(super) namespace: Option<String>,
    pub(super) labels: Selector,
    pub(super) fields: Option<String>,
    pub(super) resync: Duration,
    pub(super) managed_fields: bool,
}

impl Default for WatchOptions {
    fn default() -> Self {
        let resync = Duration::from_hours(10);
        Self {
            namespace: None,
            labels: Selector::default(),
            fields: None,
            resync,
            managed_fields: false,
        }
    }
}

impl WatchOptions {
    /// Watches one namespace. Cluster-scoped types ignore it.
    pub fn namespace(self, namespace: impl Into<String>) -> Self {
        Self {
            namespace: Some(namespace.into()).filter(|namespace| !namespace.is_empty()),
            ..self
        }
    }

    /// Watches objects whose labels match. One that stops matching counts as deleted.
    pub fn labels(self, selector: impl Into<Selector>) -> Self {
        Self {
            labels: selector.into(),
            ..self
        }
    }

    /// Watches objects whose fields match, as in `metadata.name=web`.
    pub fn fields(self, selector: impl Into<String>) -> Self {
        Self {
            fields: Some(selector.into()),
            ..self
        }
    }

    /// How often every cached object is handed to update handlers and controllers again. Zero means never. A resync
    /// doesn't ask the server.
    pub fn resync(self, period: Duration) -> Self {
        Self {
            resync: period,
            ..self
        }
    }

    /// Keeps `metadata.managedFields`, which caches otherwise drop, as it is often most of an object.
    pub fn keep_managed_fields(self) -> Self {
        Self {
            managed_fields: true,
            ..self
        }
    }

    /// Whether the watch is sure to report the object. Only the server can judge a field selector.
    pub(super) fn surely_selects(&self, meta: &ObjectMeta) -> bool {
        self.fields.is_none()
            && self
                .namespace
                .as_ref()
                .zip(meta.namespace.as_ref())
                .is_none_or(|(ours, its)| ours == its)
            && self.labels.matches(
                meta.labels
                    .as_ref()
                    .unwrap_or(&std::collections::BTreeMap::new()),
            )
    }
}
