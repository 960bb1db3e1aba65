//! One type's objects, their indexes, and who hears of a change.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, Mutex, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use kube::core::{ObjectMeta, PartialObjectMeta};
use tokio::sync::watch;

use super::options::WatchOptions;
use crate::object::{Key, Object, revision};
use crate::support::{contain, lock};

/// An object as the server sent it.
#[derive(Clone, Debug)]
pub(crate) enum Entry<K> {
    Decoded(Arc<K>),
    /// Its metadata, and why the rest doesn't fit `K`.
    Undecodable(Arc<PartialObjectMeta<K>>, Arc<str>),
}

impl<K: Object> Entry<K> {
    pub fn metadata(&self) -> &ObjectMeta {
        match self {
            Self::Decoded(object) => object.meta(),
            Self::Undecodable(object, _) => &object.metadata,
        }
    }

    pub fn decoded(&self) -> Option<&Arc<K>> {
        match self {
            Self::Decoded(object) => Some(object),
            Self::Undecodable(..) => None,
        }
    }
}

/// What a subscriber hears, always after the cache holds it.
pub(crate) enum Notice<'a, K> {
    /// When there are both, they have one UID. On a resync they have one version too.
    Changed {
        key: &'a Key,
        old: Option<&'a Entry<K>>,
        new: Option<&'a Entry<K>>,
    },
    /// The watch lost its place and listed again, so an object may have come and gone unseen.
    Relisted,
}

/// How far a cache has come.
#[derive(Clone, Copy, Default)]
pub(super) struct Progress {
    /// The highest resource version seen.
    pub revision: u64,
    pub lists_begun: u64,
    /// The number of the last list that was completed, or 0.
    pub list_done: u64,
}

type Subscriber<K> = Box<dyn Fn(&Notice<'_, K>) + Send>;
type Transform<K> = Box<dyn Fn(&mut K) + Send>;
pub(super) type Indexer<K> = Box<dyn Fn(&K) -> Vec<String> + Send + Sync>;

pub(super) struct Store<K> {
    pub options: WatchOptions,
    pub progress: watch::Sender<Progress>,
    pub transforms: Mutex<Vec<Transform<K>>>,
    /// Held from a change until all have heard of it, so that a new subscriber neither misses nor repeats one.
    subscribers: Mutex<Vec<Subscriber<K>>>,
    contents: RwLock<Contents<K>>,
}

pub(super) struct Contents<K> {
    pub entries: BTreeMap<Key, Entry<K>>,
    pub indexes: Vec<Table<K>>,
}

pub(super) struct Table<K> {
    indexer: Indexer<K>,
    pub keys: HashMap<String, BTreeSet<Key>>,
}

impl<K: Object> Table<K> {
    fn values(&self, entry: Option<&Entry<K>>) -> Vec<String> {
        let object = entry.and_then(Entry::decoded);
        object
            .and_then(|object| contain("an index function", || (self.indexer)(object)))
            .unwrap_or_default()
    }

    fn update(&mut self, key: &Key, old: Option<&Entry<K>>, new: Option<&Entry<K>>) {
        for value in self.values(old) {
            if self
                .keys
                .get_mut(&value)
                .is_some_and(|keys| keys.remove(key) && keys.is_empty())
            {
                self.keys.remove(&value);
            }
        }
        for value in self.values(new) {
            self.keys.entry(value).or_default().insert(key.clone());
        }
    }
}

impl<K: Object> Store<K> {
    pub fn new(options: WatchOptions) -> Self {
        Self {
            options,
            progress: watch::Sender::default(),
            transforms: Mutex::default(),
            subscribers: Mutex::default(),
            contents: RwLock::new(Contents {
                entries: BTreeMap::new(),
                indexes: Vec::new(),
            }),
        }
    }

    pub fn read(&self) -> RwLockReadGuard<'_, Contents<K>> {
        self.contents.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, Contents<K>> {
        self.contents
            .write()
            .unwrap_or_else(PoisonError::into_inner)
    }

    /// Adds an index over present and future objects, and returns its position.
    pub fn add_index(&self, indexer: Indexer<K>) -> usize {
        let mut contents = self.write();
        let mut table = Table {
            indexer,
            keys: HashMap::new(),
        };
        for (key, entry) in &contents.entries {
            table.update(key, None, Some(entry));
        }
        contents.indexes.push(table);
        contents.indexes.len() - 1
    }

    /// Tells `subscriber` of each present object as if it were new, and then of every change.
    pub fn subscribe(&self, subscriber: Subscriber<K>) {
        let mut subscribers = lock(&self.subscribers);
        for (key, entry) in &self.snapshot() {
            tell(
                std::slice::from_ref(&subscriber),
                &Notice::Changed {
                    key,
                    old: None,
                    new: Some(entry),
                },
            );
        }
        subscribers.push(subscriber);
    }

    pub fn resync(&self) {
        let subscribers = lock(&self.subscribers);
        for (key, entry) in &self.snapshot() {
            tell(
                &subscribers,
                &Notice::Changed {
                    key,
                    old: Some(entry),
                    new: Some(entry),
                },
            );
        }
    }

    /// A copy, so that subscribers run with the contents unlocked.
    fn snapshot(&self) -> BTreeMap<Key, Entry<K>> {
        self.read().entries.clone()
    }

    /// Takes in one event of the watch.
    pub fn apply(&self, entry: Entry<K>, deleted: bool) {
        let seen = revision(entry.metadata()).unwrap_or_default();
        self.change(vec![(
            Key::from_meta(entry.metadata()),
            Some(entry).filter(|_| !deleted),
        )]);
        self.progress
            .send_modify(|progress| progress.revision = progress.revision.max(seen));
    }

    /// Takes in a whole list at once. What it lacks was deleted.
    pub fn replace(&self, listed: BTreeMap<Key, Entry<K>>) {
        let seen = listed
            .values()
            .filter_map(|entry| revision(entry.metadata()))
            .max()
            .unwrap_or_default();
        let changes = {
            let entries = &self.read().entries;
            let gone = entries
                .keys()
                .filter(|key| !listed.contains_key(key))
                .map(|key| (key.clone(), None));
            let mut changes: Vec<_> = gone.collect();
            let fresh = listed
                .into_iter()
                .filter(|(key, new)| !entries.get(key).is_some_and(|old| same(old, new)));
            changes.extend(fresh.map(|(key, entry)| (key, Some(entry))));
            changes
        };
        self.change(changes);
        if self.progress.borrow().list_done > 0 {
            tell(&lock(&self.subscribers), &Notice::Relisted);
        }
        self.progress.send_modify(|progress| {
            (progress.revision, progress.list_done) = (seen, progress.lists_begun)
        });
    }

    fn change(&self, changes: Vec<(Key, Option<Entry<K>>)>) {
        let subscribers = lock(&self.subscribers);
        let mut contents = self.write();
        let mut made = Vec::with_capacity(changes.len());
        for (key, new) in changes {
            let old = match &new {
                Some(entry) => contents.entries.insert(key.clone(), entry.clone()),
                None => contents.entries.remove(&key),
            };
            for table in &mut contents.indexes {
                table.update(&key, old.as_ref(), new.as_ref());
            }
            made.push((key, old, new));
        }
        drop(contents);
        for (key, old, new) in &made {
            let (mut old, new) = (old.as_ref(), new.as_ref());
            // Deleted and made again between two lists.
            if old
                .zip(new)
                .is_some_and(|(old, new)| old.metadata().uid != new.metadata().uid)
            {
                tell(
                    &subscribers,
                    &Notice::Changed {
                        key,
                        old: old.take(),
                        new: None,
                    },
                );
            }
            tell(&subscribers, &Notice::Changed { key, old, new });
        }
    }
}

/// Whether two entries are one version of one object.
pub(super) fn same<K: Object>(a: &Entry<K>, b: &Entry<K>) -> bool {
    let (a, b) = (a.metadata(), b.metadata());
    (&a.uid, &a.resource_version) == (&b.uid, &b.resource_version)
}

fn tell<K>(subscribers: &[Subscriber<K>], notice: &Notice<'_, K>) {
    for subscriber in subscribers {
        contain("an informer's handler", || subscriber(notice));
    }
}
