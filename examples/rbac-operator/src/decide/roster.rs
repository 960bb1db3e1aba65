//! A list of subjects that exists once in memory, however many bindings have it.
//!
//! A template's bindings all have its subjects. With a copy in each, the caches would grow with
//! subjects times namespaces.

use std::collections::HashMap;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Deref;
use std::sync::{Arc, LazyLock, Mutex, PoisonError, Weak};

use k8s_openapi::api::rbac::v1::Subject;
use serde::{Deserialize, Serialize};

/// The rosters that are in use, by their hash.
static KNOWN: LazyLock<Mutex<HashMap<u64, Weak<Vec<Subject>>>>> = LazyLock::new(Mutex::default);

/// Subjects, which are shared with every equal roster.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(from = "Vec<Subject>")]
pub struct Roster(Arc<Vec<Subject>>);

impl From<Vec<Subject>> for Roster {
    fn from(subjects: Vec<Subject>) -> Self {
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        let hash = hash_of(&subjects, known.hasher());
        if let Some(same) = known.get(&hash).and_then(Weak::upgrade)
            && *same == subjects
        {
            return Self(same);
        }
        // Before the table would grow, it forgets those that nobody has any more.
        if known.len() == known.capacity() {
            known.retain(|_, roster| roster.strong_count() > 0);
        }
        let roster = Arc::new(subjects);
        known.insert(hash, Arc::downgrade(&roster));
        Self(roster)
    }
}

impl Deref for Roster {
    type Target = [Subject];

    fn deref(&self) -> &[Subject] {
        &self.0
    }
}

fn hash_of(subjects: &[Subject], hashing: &impl BuildHasher) -> u64 {
    let mut hasher = hashing.build_hasher();
    for subject in subjects {
        (&subject.kind, &subject.namespace, &subject.name).hash(&mut hasher);
    }
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decoded(name: &str) -> Roster {
        serde_json::from_value(serde_json::json!([{"kind": "User", "name": name}])).unwrap()
    }

    #[test]
    fn equal_rosters_are_one_until_the_last_is_dropped() {
        let [first, second, other] = ["ada", "ada", "only here"].map(decoded);
        assert!(Arc::ptr_eq(&first.0, &second.0));
        assert_eq!(other[0].name, "only here");

        let other_in_memory = Arc::downgrade(&other.0);
        drop(other);
        assert_eq!(other_in_memory.strong_count(), 0);
    }
}
