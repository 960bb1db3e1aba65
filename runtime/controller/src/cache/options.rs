//! What an informer watches.

use std::collections::BTreeMap;
use std::time::Duration;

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
    pub(super) namespace: Option<String>,
    pub(super) labels: Selector,
    pub(super) fields: Option<String>,
    pub(super) resync: Duration,
    pub(super) managed_fields: bool,
}

impl Default for WatchOptions {
    fn default() -> Self {
        Self {
            namespace: None,
            labels: Selector::default(),
            fields: None,
            resync: Duration::from_hours(10),
            managed_fields: false,
        }
    }
}

impl WatchOptions {
    /// Watches one namespace. Cluster-scoped types ignore it.
    pub fn namespace(self, namespace: impl Into<String>) -> Self {
        let namespace = namespace.into();
        Self {
            namespace: (!namespace.is_empty()).then_some(namespace),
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

    /// Whether the watch is sure to report the object.
    pub(super) fn surely_selects(&self, meta: &ObjectMeta) -> bool {
        // Only the server can judge a field selector.
        if self.fields.is_some() {
            return false;
        }
        if let Some(watched) = &self.namespace
            && let Some(namespace) = &meta.namespace
            && namespace != watched
        {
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
        let cluster_scoped = ObjectMeta::default();
        let watch = WatchOptions::default;

        assert!(watch().namespace("shop").surely_selects(&in_shop));
        assert!(watch().namespace("").surely_selects(&in_shop));
        assert!(!watch().namespace("bank").surely_selects(&in_shop));
        assert!(watch().namespace("bank").surely_selects(&cluster_scoped));

        let labelled = Expression::Exists("owner".into());
        assert!(!watch().labels(labelled).surely_selects(&in_shop));
        let same_by_field = watch().fields("metadata.namespace=shop");
        assert!(!same_by_field.surely_selects(&in_shop));
    }
}
