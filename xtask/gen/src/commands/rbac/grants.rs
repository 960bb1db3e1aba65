//! Merges grants into the fewest rules that allow the same.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

type Words = BTreeSet<String>;

/// One role's grants.
#[derive(Default)]
pub struct Grants {
    /// Verbs by group, resource and object's name. No name means any.
    resources: BTreeMap<(String, String, Option<String>), Words>,
    urls: BTreeMap<String, Words>,
}

impl Grants {
    /// With no `names`, it covers every object.
    pub fn allow(&mut self, group: &str, resource: &str, names: &[&str], verbs: &[&str]) {
        for name in names
            .iter()
            .map(|name| Some((*name).to_owned()))
            .chain(names.is_empty().then_some(None))
        {
            add(
                self.resources
                    .entry((group.into(), resource.into(), name))
                    .or_default(),
                verbs,
            );
        }
    }

    pub fn allow_url(&mut self, url: &str, verbs: &[&str]) {
        add(self.urls.entry(url.into()).or_default(), verbs);
    }

    /// Each resource that it names, as `plural.group`.
    pub fn resources(&self) -> impl Iterator<Item = String> {
        self.resources
            .keys()
            .map(|(group, resource, _)| format!("{resource}.{group}"))
    }

    /// The rules, sorted by group, resource and name, with URLs last.
    pub fn rules(&self) -> Vec<Value> {
        let mut names: BTreeMap<_, Words> = BTreeMap::new();
        for ((group, resource, name), verbs) in &self.resources {
            let any = name
                .as_ref()
                .and_then(|_| self.resources.get(&(group.clone(), resource.clone(), None)));
            let is_new =
                |verb: &&String| any.is_none_or(|any| !any.contains(*verb) && !any.contains("*"));
            let verbs: Vec<_> = verbs.iter().filter(is_new).collect();
            if !verbs.is_empty() {
                names
                    .entry((group, resource, verbs))
                    .or_default()
                    .extend(name.clone());
            }
        }
        let merged = fold(
            names
                .into_iter()
                .map(|((group, resource, verbs), names)| ((group, names, verbs), resource)),
        );
        let sorted: BTreeSet<_> = merged
            .into_iter()
            .map(|((group, names, verbs), resources)| (group, resources, names, verbs))
            .collect();
        let for_resources = sorted.into_iter().map(|(group, resources, names, verbs)| {
            let mut rule = json!({ "apiGroups": [group], "resources": resources, "verbs": verbs });
            if !names.is_empty() {
                rule["resourceNames"] = json!(names);
            }
            rule
        });
        let urls = fold(self.urls.iter().map(|(url, verbs)| (verbs, url)));
        let urls: BTreeMap<_, _> = urls
            .into_iter()
            .map(|(verbs, urls)| (urls, verbs))
            .collect();
        for_resources
            .chain(
                urls.iter()
                    .map(|(urls, verbs)| json!({ "nonResourceURLs": urls, "verbs": verbs })),
            )
            .collect()
    }
}

fn add(verbs: &mut Words, more: &[&str]) {
    verbs.extend(more.iter().map(|verb| (*verb).to_owned()));
    if verbs.contains("*") {
        verbs.retain(|verb| verb == "*");
    }
}

/// Gathers the values that have one key.
fn fold<K: Ord, V>(pairs: impl Iterator<Item = (K, V)>) -> BTreeMap<K, Vec<V>> {
    let mut folded: BTreeMap<_, Vec<_>> = BTreeMap::new();
    pairs.for_each(|(key, value)| folded.entry(key).or_default().push(value));
    folded
}
