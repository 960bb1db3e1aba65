//! Merges grants into the fewest rules that allow the same.
//!
//! Grants are kept apart by group, resource and object's name. To make rules, a verb that is
//! allowed on every object is first dropped from the named ones. Then names with the same verbs are
//! merged, and last the resources of a group that have the same names and verbs.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

/// The verb that stands for all.
const ANY_VERB: &str = "*";

type Verbs = BTreeSet<String>;
type Words<'a> = BTreeSet<&'a str>;

/// One role's grants.
#[derive(Default)]
pub(super) struct Grants {
    resources: BTreeMap<Target, Verbs>,
    urls: BTreeMap<String, Verbs>,
}

/// What a grant is for.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Target {
    group: String,
    resource: String,
    /// One object's name. `None` means any.
    name: Option<String>,
}

impl Target {
    fn new(group: &str, resource: &str, name: Option<&str>) -> Self {
        Self {
            group: group.into(),
            resource: resource.into(),
            name: name.map(Into::into),
        }
    }
}

/// A rule for resources. Rules sort by their fields, in this order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rule<'a> {
    group: &'a str,
    resources: Words<'a>,
    /// With none, it covers every object.
    names: Words<'a>,
    verbs: Words<'a>,
}

impl Grants {
    /// With no `names`, it covers every object.
    pub fn allow(&mut self, group: &str, resource: &str, names: &[&str], verbs: &[&str]) {
        let mut allow_on = |name| {
            let target = Target::new(group, resource, name);
            add(self.resources.entry(target).or_default(), verbs);
        };
        if names.is_empty() {
            allow_on(None);
        }
        for &name in names {
            allow_on(Some(name));
        }
    }

    pub fn allow_url(&mut self, url: &str, verbs: &[&str]) {
        add(self.urls.entry(url.into()).or_default(), verbs);
    }

    /// Whether it grants anything but URLs.
    pub fn has_resources(&self) -> bool {
        !self.resources.is_empty()
    }

    /// Each resource that it names, as `plural.group`.
    pub fn resources(&self) -> impl Iterator<Item = String> {
        let targets = self.resources.keys();
        targets.map(|target| format!("{}.{}", target.resource, target.group))
    }

    /// The rules, sorted by group, resource and name, with URLs last.
    pub fn rules(&self) -> Vec<Value> {
        let mut rules = Vec::new();
        for rule in self.resource_rules() {
            rules.push(rule.to_json());
        }
        for (urls, verbs) in self.verbs_by_urls() {
            rules.push(json!({ "nonResourceURLs": urls, "verbs": verbs }));
        }
        rules
    }

    fn resource_rules(&self) -> BTreeSet<Rule<'_>> {
        let mut merged_names: BTreeMap<_, Words> = BTreeMap::new();
        for (target, verbs) in &self.resources {
            let verbs = self.not_implied(target, verbs);
            if !verbs.is_empty() {
                let shared = (target.group.as_str(), target.resource.as_str(), verbs);
                let names = merged_names.entry(shared).or_default();
                names.extend(target.name.as_deref());
            }
        }

        let mut merged_resources: BTreeMap<_, Words> = BTreeMap::new();
        for ((group, resource, verbs), names) in merged_names {
            let resources = merged_resources.entry((group, names, verbs)).or_default();
            resources.insert(resource);
        }

        let mut rules = BTreeSet::new();
        for ((group, names, verbs), resources) in merged_resources {
            rules.insert(Rule {
                group,
                resources,
                names,
                verbs,
            });
        }
        rules
    }

    /// Those of a target's `verbs` that no grant on every object of the resource has allowed.
    fn not_implied<'a>(&self, target: &Target, verbs: &'a Verbs) -> Words<'a> {
        let mut needed: Words = verbs.iter().map(String::as_str).collect();
        let every_object = Target::new(&target.group, &target.resource, None);
        if target.name.is_some()
            && let Some(implied) = self.resources.get(&every_object)
        {
            needed.retain(|&verb| !implied.contains(verb) && !implied.contains(ANY_VERB));
        }
        needed
    }

    /// The URLs that have the same verbs, merged.
    fn verbs_by_urls(&self) -> BTreeMap<Words<'_>, &Verbs> {
        let mut urls_by_verbs: BTreeMap<&Verbs, Words> = BTreeMap::new();
        for (url, verbs) in &self.urls {
            urls_by_verbs.entry(verbs).or_default().insert(url);
        }
        let merged = urls_by_verbs.into_iter();
        merged.map(|(verbs, urls)| (urls, verbs)).collect()
    }
}

impl Rule<'_> {
    fn to_json(&self) -> Value {
        let mut rule = json!({
            "apiGroups": [self.group],
            "resources": self.resources,
            "verbs": self.verbs,
        });
        if !self.names.is_empty() {
            rule["resourceNames"] = json!(self.names);
        }
        rule
    }
}

fn add(verbs: &mut Verbs, more: &[&str]) {
    verbs.extend(more.iter().map(|&verb| verb.to_owned()));
    if verbs.contains(ANY_VERB) {
        verbs.retain(|verb| verb == ANY_VERB);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn resources_merge_within_a_group_and_urls_come_last() {
        let mut grants = Grants::default();
        grants.allow_url("/metrics", &["get"]);
        grants.allow_url("/healthz", &["get"]);
        grants.allow("batch", "jobs", &[], &["get"]);
        grants.allow("", "services", &[], &["get"]);
        grants.allow("", "pods", &[], &["get"]);
        let expected = [
            json!({ "apiGroups": [""], "resources": ["pods", "services"], "verbs": ["get"] }),
            json!({ "apiGroups": ["batch"], "resources": ["jobs"], "verbs": ["get"] }),
            json!({ "nonResourceURLs": ["/healthz", "/metrics"], "verbs": ["get"] }),
        ];
        assert_eq!(grants.rules(), expected);
    }

    #[test]
    fn a_name_keeps_only_the_verbs_that_not_every_object_has() {
        let mut grants = Grants::default();
        grants.allow("", "pods", &[], &["get"]);
        grants.allow("", "pods", &["a"], &["get", "patch"]);
        grants.allow("", "pods", &["b"], &["patch"]);
        grants.allow("", "pods", &["c"], &["get"]);
        let on_named = json!({
            "apiGroups": [""],
            "resources": ["pods"],
            "resourceNames": ["a", "b"],
            "verbs": ["patch"],
        });
        let on_every = |verb| json!({ "apiGroups": [""], "resources": ["pods"], "verbs": [verb] });
        assert_eq!(grants.rules(), [on_every("get"), on_named]);

        grants.allow("", "pods", &[], &["*"]);
        assert_eq!(grants.rules(), [on_every("*")]);
    }
}
