//! One type's objects, their indexes, and who hears of a change.
//!
//! A change goes in three steps: into the contents, to the subscribers, and into the progress. So
//! whoever sees the progress also finds the change in the cache, and every subscriber has heard of
//! it. The subscribers are locked before the contents, and run with the contents unlocked, so that
//! they can read listers.

use std::collections::BTreeMap;
use std::slice;
use std::sync::{Arc, Mutex, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use super::entry::{Entry, Notice};
use super::feed::{Feed, Part};
use super::index_table::{IndexTable, Indexer};
use crate::object::{Cacheable, Key, revision};
use crate::support::{contain, lock};

pub(super) type Entries<K> = BTreeMap<Key, Entry<K>>;
type Subscriber<K> = Box<dyn Fn(&Notice<'_, K>) + Send>;
type Transform<K> = Box<dyn Fn(&mut K) + Send>;

pub(super) struct Store<K> {
    pub feed: Arc<Feed>,
    pub transforms: Mutex<Vec<Transform<K>>>,
    /// Held from a change until all have heard of it, so that a new subscriber neither misses nor
    /// repeats one.
    subscribers: Mutex<Vec<Subscriber<K>>>,
    contents: RwLock<Contents<K>>,
}

pub(super) struct Contents<K> {
    pub entries: Entries<K>,
    pub indexes: Vec<IndexTable<K>>,
}

/// What a key is to hold. `None` deletes it.
struct Edit<K> {
    key: Key,
    new: Option<Entry<K>>,
}

/// An edit that has been made.
struct Change<K> {
    key: Key,
    old: Option<Entry<K>>,
    new: Option<Entry<K>>,
}

impl<K: Cacheable> Store<K> {
    pub fn new(feed: Feed) -> Self {
        Self {
            feed: Arc::new(feed),
            transforms: Mutex::default(),
            subscribers: Mutex::default(),
            contents: RwLock::new(Contents {
                entries: Entries::new(),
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

    /// Adds an index over present and future objects, and returns its number.
    pub fn add_index(&self, indexer: Indexer<K>) -> usize {
        let mut contents = self.write();
        let mut table = IndexTable::new(indexer);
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
            let added = Notice::Changed {
                key,
                old: None,
                new: Some(entry),
            };
            tell(slice::from_ref(&subscriber), &added);
        }
        subscribers.push(subscriber);
    }

    /// Tells every subscriber of each present object as if it had changed.
    pub fn resync(&self) {
        let subscribers = lock(&self.subscribers);
        for (key, entry) in &self.snapshot() {
            let unchanged = Notice::Changed {
                key,
                old: Some(entry),
                new: Some(entry),
            };
            tell(&subscribers, &unchanged);
        }
    }

    /// A copy, so that subscribers run with the contents unlocked.
    fn snapshot(&self) -> Entries<K> {
        self.read().entries.clone()
    }

    /// Takes in an object that the watch reports as new or changed.
    pub fn insert(&self, part: &Part, entry: Entry<K>) {
        let seen = revision(entry.metadata());
        let key = Key::from_meta(entry.metadata());
        let new = Some(entry);
        self.commit(vec![Edit { key, new }]);
        part.advance_to(seen);
    }

    /// Takes in the last state of an object that the watch reports as deleted.
    pub fn remove(&self, part: &Part, entry: Entry<K>) {
        let seen = revision(entry.metadata());
        let key = Key::from_meta(entry.metadata());
        self.commit(vec![Edit { key, new: None }]);
        part.advance_to(seen);
    }

    /// Takes in a whole list at once. What it lacks in the part's namespace was deleted.
    pub fn finish_list(&self, part: &Part, listed: Entries<K>) {
        let revisions = listed
            .values()
            .filter_map(|entry| revision(entry.metadata()));
        let seen = revisions.max().unwrap_or_default();

        let edits = self.read().edits_to_reach(part, listed);
        self.commit(edits);
        if part.progress.borrow().has_synced() {
            tell(&lock(&self.subscribers), &Notice::Relisted);
        }
        part.progress.send_modify(|progress| {
            // It may go down, as the versions of a restored etcd do.
            progress.revision = seen;
            progress.list_done = progress.lists_begun;
        });
    }

    /// Makes all the edits at once, and then tells the subscribers of each.
    fn commit(&self, edits: Vec<Edit<K>>) {
        let subscribers = lock(&self.subscribers);
        let mut contents = self.write();
        let changes: Vec<_> = edits.into_iter().map(|edit| contents.apply(edit)).collect();
        drop(contents);
        for change in &changes {
            change.announce(&subscribers);
        }
    }
}

impl<K: Cacheable> Contents<K> {
    /// The entries in `namespace`, found without looking at the others, or else all.
    pub fn within<'a>(&'a self, namespace: Option<&'a str>) -> impl Iterator<Item = &'a Entry<K>> {
        let onwards = self.entries.range(Key::new(namespace, "")..);
        let is_within = move |key: &Key| namespace.is_none() || key.namespace() == namespace;
        onwards.map_while(move |(key, entry)| is_within(key).then_some(entry))
    }

    /// The edits that turn the part's entries into `listed`, deletions first.
    fn edits_to_reach(&self, part: &Part, listed: Entries<K>) -> Vec<Edit<K>> {
        let mut edits = Vec::new();
        for key in self.entries.keys() {
            if part.covers(key.namespace()) && !listed.contains_key(key) {
                let key = key.clone();
                edits.push(Edit { key, new: None });
            }
        }
        for (key, entry) in listed {
            let cached = self.entries.get(&key);
            if !cached.is_some_and(|cached| cached.is_same_version(&entry)) {
                let new = Some(entry);
                edits.push(Edit { key, new });
            }
        }
        edits
    }

    fn apply(&mut self, Edit { key, new }: Edit<K>) -> Change<K> {
        let old = match &new {
            Some(entry) => self.entries.insert(key.clone(), entry.clone()),
            None => self.entries.remove(&key),
        };
        for table in &mut self.indexes {
            table.update(&key, old.as_ref(), new.as_ref());
        }
        Change { key, old, new }
    }
}

impl<K: Cacheable> Change<K> {
    fn announce(&self, subscribers: &[Subscriber<K>]) {
        let key = &self.key;
        let tell_of = |old, new| tell(subscribers, &Notice::Changed { key, old, new });
        match (self.old.as_ref(), self.new.as_ref()) {
            // Deleted and made again between two lists.
            (Some(old), Some(new)) if !old.is_same_object(new) => {
                tell_of(Some(old), None);
                tell_of(None, Some(new));
            }
            (old, new) => tell_of(old, new),
        }
    }
}

fn tell<K>(subscribers: &[Subscriber<K>], notice: &Notice<'_, K>) {
    for subscriber in subscribers {
        contain("an informer's handler", || subscriber(notice));
    }
}

#[cfg(test)]
pub(super) mod tests {
    use std::sync::mpsc;

    use crdsmith_net::Kind;
    use k8s_openapi::api::core::v1::Namespace;

    use super::*;
    use crate::cache::options::WatchOptions;

    pub fn empty(options: WatchOptions) -> Store<Namespace> {
        Store::new(Feed::new(Kind::of::<Namespace>(), options))
    }

    pub fn part(store: &Store<Namespace>) -> &Part {
        &store.feed.parts[0]
    }

    pub fn entry(name: &str, uid: &str, revision: u64) -> Entry<Namespace> {
        let mut object = Namespace::default();
        object.metadata.name = Some(name.into());
        object.metadata.uid = Some(uid.into());
        object.metadata.resource_version = Some(revision.to_string());
        Entry::Decoded(Arc::new(object))
    }

    pub fn list(store: &Store<Namespace>, entries: &[Entry<Namespace>]) {
        let keyed = |entry: &Entry<_>| (Key::from_meta(entry.metadata()), entry.clone());
        part(store).begin_list();
        store.finish_list(part(store), entries.iter().map(keyed).collect());
    }

    fn describe(notice: &Notice<'_, Namespace>) -> String {
        let Notice::Changed { key, old, new } = notice else {
            return "relisted".into();
        };
        match (old, new) {
            (None, _) => format!("added {key}"),
            (_, None) => format!("deleted {key}"),
            _ => format!("updated {key}"),
        }
    }

    #[test]
    fn a_second_list_tells_only_what_differs() {
        let store = empty(WatchOptions::default());
        let first = ["a", "b", "c", "d"].map(|name| entry(name, "1", 1));
        list(&store, &first);
        let (sender, heard) = mpsc::channel();
        store.subscribe(Box::new(move |notice| {
            sender.send(describe(notice)).unwrap()
        }));
        let replayed = Vec::from_iter(heard.try_iter());
        assert_eq!(replayed, ["added a", "added b", "added c", "added d"]);

        let second = [entry("a", "1", 1), entry("b", "1", 2), entry("c", "2", 3)];
        list(&store, &second);
        let expected = ["deleted d", "updated b", "deleted c", "added c", "relisted"];
        assert_eq!(Vec::from_iter(heard.try_iter()), expected);
        assert_eq!(part(&store).progress.borrow().revision, 3);
    }

    #[test]
    fn an_index_forgets_a_value_with_its_last_object() {
        let store = empty(WatchOptions::default());
        store.insert(part(&store), entry("a", "x", 1));
        let by_uid = |object: &Namespace| Vec::from_iter(object.metadata.uid.clone());
        let number = store.add_index(Box::new(by_uid));
        let values = || store.read().indexes[number].values();
        assert_eq!(values(), ["x"]);

        store.insert(part(&store), entry("a", "y", 2));
        assert_eq!(values(), ["y"]);
        store.remove(part(&store), entry("a", "y", 3));
        assert!(values().is_empty());
    }
}
