//! Two revisions of a CRD with no webhook, and the manifests to try them with.

use std::fmt;

use crdsmith_gen::__private::check;
use crdsmith_rules::Kubernetes;
use fastrand::Rng;
use serde_json::{Value, json};

use super::edits;
use super::manifests::{self, Manifest};
use crate::random;
use crate::server::{self, object_of};

pub struct Pair {
    pub old: Value,
    pub new: Value,
    /// To be stored under the old CRD.
    pub manifests: Vec<Manifest>,
    /// To be stored under the new one. There are none if the old versions differ, as what these
    /// lose might then have been lost before.
    pub later_manifests: Vec<Manifest>,
}

impl Pair {
    /// A CRD of one to three versions, and the same after one or two changes.
    pub fn random(rng: &mut Rng, group: &str) -> Self {
        loop {
            let old = random_crd(rng, group);
            let mut new = old.clone();
            for _ in 0..rng.usize(1..=2) {
                change(rng, &mut new, revise);
            }
            let pair = Self::new(rng, old, new);
            if pair.old != pair.new && !pair.manifests.is_empty() {
                return pair;
            }
        }
    }

    /// A pair whose versions have these schemas of `spec`. The first is the storage version.
    pub fn of_specs(rng: &mut Rng, group: &str, old: &[Value], new: &[Value]) -> Self {
        let crd = |specs: &[Value]| {
            let mut crd = server::crd(group, object_of(json!({"spec": specs[0]})));
            for spec in &specs[1..] {
                add_version(&mut crd)["properties"]["spec"] = spec.clone();
            }
            crd
        };
        Self::new(rng, crd(old), crd(new))
    }

    fn new(rng: &mut Rng, old: Value, new: Value) -> Self {
        let schemas: Vec<_> = versions(&old).iter().map(|it| &it["schema"]).collect();
        let were_alike = schemas.iter().all(|schema| *schema == schemas[0]);
        let mut later_manifests = Vec::new();
        if were_alike && versions(&new).len() > 1 {
            later_manifests = manifests::choose(rng, &new, None);
        }
        Self {
            manifests: manifests::choose(rng, &old, Some(&new)),
            later_manifests,
            old,
            new,
        }
    }
}

impl fmt::Display for Pair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let change = json_patch::diff(&self.old, &self.new);
        write!(f, "{}\n{change}", self.old["spec"])
    }
}

pub fn versions(crd: &Value) -> &[Value] {
    crd["spec"]["versions"].as_array().unwrap()
}

pub fn versions_mut(crd: &mut Value) -> &mut Vec<Value> {
    crd["spec"]["versions"].as_array_mut().unwrap()
}

/// The names of the served versions.
pub fn served(crd: &Value) -> Vec<&str> {
    let served = versions(crd).iter().filter(|it| it["served"] == true);
    served.map(|it| it["name"].as_str().unwrap()).collect()
}

fn root_mut(version: &mut Value) -> &mut Value {
    &mut version["schema"]["openAPIV3Schema"]
}

fn is_valid(crd: &Value) -> bool {
    let errors = check::errors(&server::decode(crd), Kubernetes::DEFAULT);
    errors.is_empty() && !served(crd).is_empty()
}

fn random_crd(rng: &mut Rng, group: &str) -> Value {
    let mut crd = loop {
        let depth = rng.usize(1..=3);
        let crd = server::crd(
            group,
            object_of(json!({"spec": random::object(rng, depth)})),
        );
        if is_valid(&crd) {
            break crd;
        }
    };
    for _ in 0..rng.usize(1..4) {
        change(rng, &mut crd, |rng, crd| edit_all(rng, crd, edits::edit));
    }
    for _ in 0..rng.usize(..4) {
        change(rng, &mut crd, |rng, crd| edit_all(rng, crd, edits::watch));
    }
    for _ in 0..*rng.choice(&[0, 0, 0, 1, 1, 2]).unwrap() {
        add_version(&mut crd);
        if rng.u8(..3) == 0 {
            change(rng, &mut crd, edit_one);
        }
    }
    crd
}

/// Tries `edit` until it makes another CRD that the server should take.
fn change(rng: &mut Rng, crd: &mut Value, edit: fn(&mut Rng, &mut Value)) {
    for _ in 0..20 {
        let mut edited = crd.clone();
        edit(rng, &mut edited);
        if edited != *crd && is_valid(&edited) {
            *crd = edited;
            return;
        }
    }
}

/// One change of a release.
fn revise(rng: &mut Rng, crd: &mut Value) {
    let index = rng.usize(..versions(crd).len());
    match rng.u8(..24) {
        0 | 1 => {
            let root = add_version(crd);
            if rng.u8(..4) > 0 {
                edits::edit(rng, root);
            }
        }
        2 => {
            for (other, version) in versions_mut(crd).iter_mut().enumerate() {
                version["storage"] = (other == index).into();
            }
        }
        3 => versions_mut(crd)[index]["served"] = false.into(),
        4..=12 => edit_one(rng, crd),
        _ => edit_all(rng, crd, edits::edit),
    }
}

fn edit_one(rng: &mut Rng, crd: &mut Value) {
    let version = rng.choice(versions_mut(crd)).unwrap();
    edits::edit(rng, root_mut(version));
}

/// Versions that are alike get the same edit.
fn edit_all(rng: &mut Rng, crd: &mut Value, edit: fn(&mut Rng, &mut Value)) {
    let seed = rng.u64(..);
    for version in versions_mut(crd) {
        edit(&mut Rng::with_seed(seed), root_mut(version));
    }
}

/// Adds a served copy of the first version, and gives its schema.
fn add_version(crd: &mut Value) -> &mut Value {
    let versions = versions_mut(crd);
    let mut copy = versions[0].clone();
    copy["name"] = format!("v{}", versions.len() + 1).into();
    copy["served"] = true.into();
    copy["storage"] = false.into();
    versions.push(copy);
    root_mut(versions.last_mut().unwrap())
}
