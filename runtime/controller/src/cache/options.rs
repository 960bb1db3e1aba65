//! What an informer watches.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use kube::api::ListParams;
use kube::core::{ObjectMeta, Selector, SelectorExt};

/// What an informer watches. By default that is every object of its type, with a resync every ten
/// hours.
///
/// ```
/// use std::time::Duration;
///
/// use crdsmith::controller::{Expression, Options, WatchOptions};
///
/// // What every informer of a manager watches, unless it has options of its own.
/// let mut options = Options::default();
/// options.watch = WatchOptions::default()
///     .namespace("shop")
///     .labels(Expression::Exists("example.com/owner".into()))
///     .resync(Duration::from_hours(1));
///
/// assert!(format!("{:?}", options.watch).contains("shop"));
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct WatchOptions {
    /// An empty set is all of them. With `None`, `--watch-namespace` decides.
    pub(super) namespaces: Option<BTreeSet<String>>,
    pub(super) labels: Selector,
    pub(super) fields: Option<String>,
    pub(super) resync: Duration,
    pub(super) managed_fields: bool,
    pub(super) is_optional: bool,
}

impl Default for WatchOptions {
    fn default() -> Self {
        Self {
            namespaces: None,
            labels: Selector::default(),
            fields: None,
            resync: Duration::from_hours(10),
            managed_fields: false,
            is_optional: false,
        }
    }
}

impl WatchOptions {
    /// Watches one namespace. Cluster-scoped types ignore it.
    pub fn namespace(self, namespace: impl Into<String>) -> Self {
        self.namespaces([namespace])
    }

    /// Watches these namespaces into one cache, with a watch for each, so a Role in each is enough.
    /// None, or an empty name, means all. Cluster-scoped types ignore it.
    ///
    /// ```
    /// use crdsmith::controller::{Informer, Manager, WatchOptions};
    /// use k8s_openapi::api::core::v1::Secret;
    ///
    /// fn watch_two_teams(manager: &Manager) -> crdsmith::controller::Result<Informer<Secret>> {
    ///     let teams = WatchOptions::default().namespaces(["shop", "bank"]);
    ///     manager.informers().informer_with(teams)
    /// }
    /// ```
    pub fn namespaces(self, namespaces: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let mut namespaces: BTreeSet<String> = namespaces.into_iter().map(Into::into).collect();
        if namespaces.contains("") {
            namespaces.clear();
        }
        Self {
            namespaces: Some(namespaces),
            ..self
        }
    }

    /// Watches every namespace, whatever `--watch-namespace` says.
    pub fn all_namespaces(self) -> Self {
        self.namespace("")
    }

    /// Does without the kind while the server lacks it, as when its CRD is not installed. The cache
    /// then counts as synced and empty. The watch begins within five seconds of the kind's arrival,
    /// which wakes every key of the controllers that watch it.
    ///
    /// ```
    /// use crdsmith::controller::{ApiResource, DynamicObject, Informer, Manager, WatchOptions};
    /// use crdsmith::kube::core::GroupVersionKind;
    ///
    /// fn service_monitors(manager: &Manager) -> Informer<DynamicObject> {
    ///     let kind = GroupVersionKind::gvk("monitoring.coreos.com", "v1", "ServiceMonitor");
    ///     let if_installed = WatchOptions::default().optional();
    ///     manager.informers().dynamic_informer(&ApiResource::from_gvk(&kind), if_installed)
    /// }
    /// ```
    pub fn optional(self) -> Self {
        Self {
            is_optional: true,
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

    /// How often every cached object is handed to update handlers and controllers again. Zero means
    /// never. A resync doesn't ask the server.
    pub fn resync(self, period: Duration) -> Self {
        Self {
            resync: period,
            ..self
        }
    }

    /// Keeps `metadata.managedFields`, which caches otherwise drop, as it is often most of an
    /// object.
    pub fn keep_managed_fields(self) -> Self {
        Self {
            managed_fields: true,
            ..self
        }
    }

    /// Its label and field selectors.
    pub(super) fn selectors(&self) -> ListParams {
        let has_labels = !self.labels.selects_all();
        ListParams {
            label_selector: has_labels.then(|| self.labels.to_string()),
            field_selector: self.fields.clone(),
            ..ListParams::default()
        }
    }

    /// Whether a watch of the object's namespace is sure to report it.
    pub(super) fn surely_selects(&self, meta: &ObjectMeta) -> bool {
        // Only the server can judge a field selector.
        if self.fields.is_some() {
            return false;
        }
        let no_labels = BTreeMap::new();
        let labels = meta.labels.as_ref().unwrap_or(&no_labels);
        self.labels.matches(labels)
    }
}

#[cfg(test)]
mod tests {
    use kube::core::Expression;

    use super::*;

    #[test]
    fn a_watch_is_sure_only_of_what_it_can_judge() {
        let in_shop = ObjectMeta {
            namespace: Some("shop".into()),
            ..ObjectMeta::default()
        };
        let watch = WatchOptions::default;
        assert!(watch().surely_selects(&in_shop));

        let labelled = Expression::Exists("owner".into());
        assert!(!watch().labels(labelled).surely_selects(&in_shop));
        let same_by_field = watch().fields("metadata.namespace=shop");
        assert!(!same_by_field.surely_selects(&in_shop));
    }
}
