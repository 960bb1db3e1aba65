//! A store whose Rust type is erased, so that one list can hold them all.

use std::any::Any;
use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;
use kube::Client;
use kube::core::ObjectMeta;
use tokio::sync::watch::Sender;

use super::options::WatchOptions;
use super::store::{Progress, Store};
use super::watch;
use crate::object::{Key, Object};

/// A store, whatever its type.
pub(super) trait AnyStore: Any + Send + Sync {
    /// The [`resource_name`] of its type.
    fn resource_name(&self) -> String;

    fn options(&self) -> &WatchOptions;

    fn progress(&self) -> &Sender<Progress>;

    /// Whether it has an object with this key that passes `test`.
    fn holds(&self, key: &Key, test: &dyn Fn(&ObjectMeta) -> bool) -> bool;

    /// Keeps it up to date, for ever.
    fn watch(self: Arc<Self>, client: Client) -> BoxFuture<'static, ()>;
}

impl<K: Object> AnyStore for Store<K> {
    fn resource_name(&self) -> String {
        resource_name::<K>()
    }

    fn options(&self) -> &WatchOptions {
        &self.options
    }

    fn progress(&self) -> &Sender<Progress> {
        &self.progress
    }

    fn holds(&self, key: &Key, test: &dyn Fn(&ObjectMeta) -> bool) -> bool {
        let contents = self.read();
        let entry = contents.entries.get(key);
        entry.is_some_and(|entry| test(entry.metadata()))
    }

    fn watch(self: Arc<Self>, client: Client) -> BoxFuture<'static, ()> {
        async move { watch::run(client, &self).await }.boxed()
    }
}

/// As kubectl spells it: `cronjobs.batch`, or `pods` in the core group.
pub(super) fn resource_name<K: Object>() -> String {
    let name = format!("{}.{}", K::plural(&()), K::group(&()));
    name.trim_end_matches('.').into()
}
