//! Names that two CRDs of one group both claim.
//!
//! The server accepts both CRDs, and then serves only one. Here a name belongs to the first CRD
//! that claims it, and each later claim is a clash.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use crdsmith_rules::Problem;
use crdsmith_rules::names::{default_list_kind, default_singular};
use crdsmith_schema::value::quote;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceDefinition, CustomResourceDefinitionNames,
};

use super::finding::Finding;
use super::names::given;

/// A name that two CRDs of a group both claim.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clash {
    /// The index of the later CRD, which the finding's `place` is in.
    pub crd: usize,
    /// The index of the earlier one, which the finding's `related` is in.
    pub other: usize,
    /// What is wrong.
    pub finding: Finding,
}

/// The names that clash among CRDs that would be installed together: one finding for each pair of
/// CRDs.
#[must_use]
pub fn together<'a>(crds: impl IntoIterator<Item = &'a CustomResourceDefinition>) -> Vec<Clash> {
    let mut first_claims = HashMap::new();
    let mut clashes = Vec::new();
    for (index, crd) in crds.into_iter().enumerate() {
        let mut rivals = Vec::new();
        for claim in claims(index, &crd.spec.names) {
            let first = match first_claims.entry((&crd.spec.group, claim.set, claim.name.clone())) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => {
                    entry.insert(claim);
                    continue;
                }
            };
            if first.crd != index && !rivals.contains(&first.crd) {
                rivals.push(first.crd);
                clashes.push(clash(&claim, first));
            }
        }
    }
    clashes
}

/// A group has two sets of names, and a word may be in both.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum NameSet {
    Kinds,
    /// What may follow `kubectl get`.
    Resources,
}

/// One name of one CRD.
struct Claim<'a> {
    /// The CRD's index.
    crd: usize,
    /// The CRD's kind.
    kind: &'a str,
    set: NameSet,
    name: String,
    pointer: String,
}

/// Every name of the CRD with this index, including those that the server would fill in.
fn claims(crd: usize, names: &CustomResourceDefinitionNames) -> Vec<Claim<'_>> {
    let kind = &names.kind;
    let claim = |set, key: &str, name: &str| Claim {
        crd,
        kind,
        set,
        name: name.to_owned(),
        pointer: format!("/spec/names/{key}"),
    };
    let default_list_kind = default_list_kind(kind);
    let default_singular = default_singular(kind);
    let list_kind = given(names.list_kind.as_ref()).unwrap_or(&default_list_kind);
    let singular = given(names.singular.as_ref()).unwrap_or(&default_singular);

    let mut claims = vec![
        claim(NameSet::Kinds, "kind", kind),
        claim(NameSet::Kinds, "listKind", list_kind),
        claim(NameSet::Resources, "plural", &names.plural),
        claim(NameSet::Resources, "singular", singular),
    ];
    for (index, name) in names.short_names.iter().flatten().enumerate() {
        let key = format!("shortNames/{index}");
        claims.push(claim(NameSet::Resources, &key, name));
    }
    claims
}

fn clash(later: &Claim<'_>, first: &Claim<'_>) -> Clash {
    let message = format!(
        "`{}` and `{}` both claim the name `{}`, so only one of them would be served",
        quote(later.kind),
        quote(first.kind),
        quote(&later.name)
    );
    let help = "rename one of them";
    let mut finding = Finding::new(Problem::NameClash, &later.pointer, message, help);
    finding.relate(&first.pointer);
    Clash {
        crd: later.crd,
        other: first.crd,
        finding,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn crd(group: &str, kind: &str, plural: &str, short_name: &str) -> CustomResourceDefinition {
        let mut crd = CustomResourceDefinition::default();
        crd.spec.group = group.into();
        crd.spec.names.kind = kind.into();
        crd.spec.names.plural = plural.into();
        crd.spec.names.short_names = Some(vec![short_name.into()]);
        crd
    }

    #[test]
    fn a_pair_in_one_group_clashes_once_on_its_first_shared_name() {
        let crds = [
            crd("a.io", "Box", "boxes", "crate"),
            crd("b.io", "Box", "boxes", "box"),
            crd("a.io", "Crate", "crates", "boxes"),
        ];
        let [clash] = together(&crds).try_into().unwrap();
        assert_eq!([clash.crd, clash.other], [2, 0]);
        assert_eq!(clash.finding.place.pointer, "/spec/names/singular");
        let related = clash.finding.related.unwrap();
        assert_eq!(related.place.pointer, "/spec/names/shortNames/0");
    }
}
