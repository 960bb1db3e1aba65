//! Turns what the caches tell into reasons to run.
//!
//! Subscribers run on their watch's task and must not block, so all they do is send a [`Wake`] down
//! an unbounded channel to the controller's queue.

use tokio::sync::mpsc::UnboundedSender;

use crate::cache::{Entry, Informer, InformerFactory, Notice};
use crate::object::{Cacheable, Key, Object};

/// A reason to run.
#[derive(Debug, PartialEq)]
pub(super) enum Wake {
    Key(Key),
    /// The object got this version, perhaps by our own status write.
    Updated {
        key: Key,
        version: String,
    },
    /// A watch may have missed something.
    All,
}

/// Tells from the old and the new state whether an update is worth a pass.
pub(super) type Filter<K> = Box<dyn Fn(&K, &K) -> bool + Send>;

/// Starts to send wakes, first for what the cache holds already.
pub(super) type Subscribe = Box<dyn FnOnce(UnboundedSender<Wake>) + Send>;

/// Which keys the old and the new state of a `W` wake.
pub(super) trait Mapper<W>:
    Fn(Option<&Entry<W>>, Option<&Entry<W>>) -> Vec<Key> + Send + 'static
{
}

impl<W, M> Mapper<W> for M where
    M: Fn(Option<&Entry<W>>, Option<&Entry<W>>) -> Vec<Key> + Send + 'static
{
}

/// Another cache whose changes wake the controller.
pub(super) struct Source(Box<dyn FnOnce(&InformerFactory) -> Subscribe + Send>);

impl Source {
    /// The cache that everyone shares for `W`.
    pub fn shared<W: Object>(map: impl Mapper<W>) -> Self {
        Self(Box::new(|informers| {
            subscription(informers.informer(), map)
        }))
    }

    /// The cache of this informer.
    pub fn given<W: Cacheable>(informer: &Informer<W>, map: impl Mapper<W>) -> Self {
        let informer = informer.clone();
        Self(Box::new(|_| subscription(informer, map)))
    }

    /// Makes sure that the cache exists, which a standby keeps too.
    pub fn prepare(self, informers: &InformerFactory) -> Subscribe {
        self.0(informers)
    }
}

fn subscription<W: Cacheable>(informer: Informer<W>, map: impl Mapper<W>) -> Subscribe {
    Box::new(move |wakes| subscribe_to_source(&informer, map, wakes))
}

fn subscribe_to_source<W: Cacheable>(
    informer: &Informer<W>,
    map: impl Mapper<W>,
    wakes: UnboundedSender<Wake>,
) {
    informer.subscribe(move |notice| match *notice {
        Notice::Changed { old, new, .. } => {
            let mut keys = map(old, new);
            keys.dedup();
            for key in keys {
                send(&wakes, Wake::Key(key));
            }
        }
        Notice::Relisted => send(&wakes, Wake::All),
    });
}

/// Starts to send wakes for the reconciled kind, first for what the cache holds already.
pub(super) fn subscribe_to_reconciled<K: Object>(
    informer: &Informer<K>,
    filters: Vec<Filter<K>>,
    wakes: UnboundedSender<Wake>,
) {
    informer.subscribe(move |notice| {
        if let Some(wake) = wake_for(notice, &filters) {
            send(&wakes, wake);
        }
    });
}

/// What a change to the reconciled kind means for the queue.
fn wake_for<K: Object>(notice: &Notice<'_, K>, filters: &[Filter<K>]) -> Option<Wake> {
    let Notice::Changed { key, old, new } = *notice else {
        return Some(Wake::All);
    };
    // Filters judge only between two states that decode.
    let Some((Entry::Decoded(old), Entry::Decoded(new))) = old.zip(new) else {
        return Some(Wake::Key(key.clone()));
    };
    let is_resync = old.meta().resource_version == new.meta().resource_version;
    let begins_deletion = old.meta().deletion_timestamp != new.meta().deletion_timestamp;
    if is_resync || begins_deletion {
        return Some(Wake::Key(key.clone()));
    }
    if !filters.iter().all(|wanted| wanted(old, new)) {
        return None;
    }
    Some(Wake::Updated {
        key: key.clone(),
        version: new.meta().resource_version.clone().unwrap_or_default(),
    })
}

/// The queue is closed only when the controller has stopped, and then nobody needs to know.
fn send(wakes: &UnboundedSender<Wake>, wake: Wake) {
    let _ = wakes.send(wake);
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use k8s_openapi::api::core::v1::Node;

    use super::*;
    use crate::conditions::now;

    fn node(version: &str) -> Node {
        let mut node = Node::default();
        node.metadata.resource_version = Some(version.into());
        node
    }

    fn wake(old: Option<Node>, new: Option<Node>, wanted: bool) -> Option<Wake> {
        let entry = |node| Entry::Decoded(Arc::new(node));
        let old = old.map(entry);
        let new = new.map(entry);
        let notice = Notice::Changed {
            key: &Key::cluster("a"),
            old: old.as_ref(),
            new: new.as_ref(),
        };
        wake_for(&notice, &[Box::new(move |_, _| wanted)])
    }

    #[test]
    fn an_update_goes_through_the_filters() {
        let updated = Wake::Updated {
            key: Key::cluster("a"),
            version: "2".into(),
        };
        assert_eq!(wake(Some(node("1")), Some(node("2")), true), Some(updated));
        assert_eq!(wake(Some(node("1")), Some(node("2")), false), None);
    }

    #[test]
    fn no_filter_stops_a_creation_a_deletion_or_a_resync() {
        let woken = Some(Wake::Key(Key::cluster("a")));
        let mut going = node("2");
        going.metadata.deletion_timestamp = Some(now());

        assert_eq!(wake(None, Some(node("1")), false), woken);
        assert_eq!(wake(Some(node("1")), None, false), woken);
        assert_eq!(wake(Some(node("1")), Some(going), false), woken);
        assert_eq!(wake(Some(node("1")), Some(node("1")), false), woken);
    }
}
