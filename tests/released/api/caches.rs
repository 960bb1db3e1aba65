//! Informers, listers and indexes.

use std::fmt::Debug;
use std::sync::Arc;
use std::time::Duration;

use crdsmith::controller::{
    Client, Index, Informer, InformerFactory, Key, Lister, Object, PartialObjectMeta, Result,
    Selector, WatchOptions,
};
use k8s_openapi::api::core::v1::Pod;

use super::{Portable, is, sends};

implements!(WatchOptions: Clone + Debug + Default + Portable);
const _: fn(WatchOptions, Duration) -> WatchOptions = WatchOptions::resync;
const _: fn(WatchOptions) -> WatchOptions = WatchOptions::keep_managed_fields;

fn watch_options(
    namespace: impl Into<String>,
    labels: impl Into<Selector>,
    fields: impl Into<String>,
) {
    is::<WatchOptions>(WatchOptions::default().namespace(namespace));
    is::<WatchOptions>(WatchOptions::default().labels(labels));
    is::<WatchOptions>(WatchOptions::default().fields(fields));
}

implements!(InformerFactory: Clone + Debug + Portable);
const _: fn(Client, WatchOptions) -> InformerFactory = InformerFactory::new;
const _: fn(&InformerFactory) = InformerFactory::start;
const _: fn(&InformerFactory) = InformerFactory::shutdown;

fn factory<K: Object>(factory: &InformerFactory) {
    is::<fn(&InformerFactory) -> Informer<K>>(InformerFactory::informer::<K>);
    is::<fn(&InformerFactory, WatchOptions) -> Result<Informer<K>>>(
        InformerFactory::informer_with::<K>,
    );
    is::<fn(&InformerFactory) -> Lister<K>>(InformerFactory::lister::<K>);
    sends::<bool>(factory.wait_for_sync());
}

implements!(Informer<Pod>: Clone + Debug + Portable);

fn informer<K: Object, I: IntoIterator<Item = String>>(
    informer: &Informer<K>,
    values: impl Fn(&K) -> I + Send + Sync + 'static,
    edit: impl Fn(&mut K) + Send + 'static,
    added: impl Fn(&Arc<K>) + Send + 'static,
    updated: impl Fn(&Arc<K>, &Arc<K>) + Send + 'static,
    deleted: impl Fn(&Arc<K>) + Send + 'static,
) {
    is::<fn(&Informer<K>) -> Lister<K>>(Informer::lister);
    is::<fn(&Informer<K>) -> bool>(Informer::has_synced);
    is::<Index<K>>(informer.index::<I>(values));
    is::<&Informer<K>>(informer.transform(edit));
    is::<&Informer<K>>(informer.on_add(added));
    is::<&Informer<K>>(informer.on_update(updated));
    is::<&Informer<K>>(informer.on_delete(deleted));
}

implements!(Lister<Pod>: Clone + Debug + Portable);

fn lister<K: Object>() {
    is::<fn(&Lister<K>, &Key) -> Option<Arc<K>>>(Lister::get);
    is::<fn(&Lister<K>) -> Vec<Arc<K>>>(Lister::list);
    is::<fn(&Lister<K>, &str) -> Vec<Arc<K>>>(Lister::in_namespace);
    is::<fn(&Lister<K>) -> Vec<Key>>(Lister::keys);
    is::<fn(&Lister<K>) -> Vec<Arc<PartialObjectMeta<K>>>>(Lister::undecodable);
}

implements!(Index<Pod>: Clone + Debug + Portable);

fn index<K: Object>() {
    is::<fn(&Index<K>, &str) -> Vec<Arc<K>>>(Index::get);
    is::<fn(&Index<K>) -> Vec<String>>(Index::values);
}
