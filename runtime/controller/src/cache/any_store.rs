//! A store whose Rust type is erased, so that one list can hold them all.

use std::any::Any;
use std::sync::Arc;

use crdsmith_net::Connection;
use futures::FutureExt;
use futures::future::BoxFuture;
use kube::core::ObjectMeta;

use super::feed::Feed;
use super::store::Store;
use super::watch;
use crate::object::{Cacheable, Key};

/// A store, whatever its type.
pub(super) trait AnyStore: Any + Send + Sync {
    fn feed(&self) -> &Feed;

    /// Whether it has an object with this key that passes `test`.
    fn holds(&self, key: &Key, test: &dyn Fn(&ObjectMeta) -> bool) -> bool;

    /// Shows `visit` the metadata of each object in `namespace`, or in all.
    fn visit(&self, namespace: Option<&str>, visit: &mut dyn FnMut(&ObjectMeta));

    /// How many objects it has that don't decode.
    fn count_undecodable(&self) -> usize;

    /// Keeps it up to date, for ever.
    fn watch(self: Arc<Self>, connection: Connection) -> BoxFuture<'static, ()>;
}

impl<K: Cacheable> AnyStore for Store<K> {
    fn feed(&self) -> &Feed {
        &self.feed
    }

    fn holds(&self, key: &Key, test: &dyn Fn(&ObjectMeta) -> bool) -> bool {
        let contents = self.read();
        let entry = contents.entries.get(key);
        entry.is_some_and(|entry| test(entry.metadata()))
    }

    fn visit(&self, namespace: Option<&str>, visit: &mut dyn FnMut(&ObjectMeta)) {
        for entry in self.read().within(namespace) {
            visit(entry.metadata());
        }
    }

    fn count_undecodable(&self) -> usize {
        let contents = self.read();
        let entries = contents.entries.values();
        entries.filter(|entry| entry.decoded().is_none()).count()
    }

    fn watch(self: Arc<Self>, connection: Connection) -> BoxFuture<'static, ()> {
        async move { watch::run(&connection, &self).await }.boxed()
    }
}

/// The store as what it is, if it holds `K`s.
pub(super) fn downcast<K: Cacheable>(store: &Arc<dyn AnyStore>) -> Option<Arc<Store<K>>> {
    let store: Arc<dyn Any + Send + Sync> = store.clone();
    store.downcast().ok()
}
