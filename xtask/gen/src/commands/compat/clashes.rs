//! Finds where the versions of a CRD with no webhook have come to disagree.
//!
//! The server then moves an object between versions by relabelling it, and prunes what doesn't fit.
//! So each served version is compared with the storage version, in both directions: a write through
//! either must keep what the other holds. The old CRD is compared in the same way, and a clash that
//! it had is no change.
//!
//! A version that is newly served may be stricter, as the server lets an update keep an invalid
//! value. It clashes only where the server would refuse even that.

use std::collections::HashSet;

use crdsmith_schema::openapi::has_webhook;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceDefinitionSpec as Spec, CustomResourceDefinitionVersion as Version,
};

use super::change::{Change, Finding};
use super::scale;
use super::schema::{self, Side, Write};

/// How a value of one version doesn't fit another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Misfit {
    Field,
    UnknownFields,
    Null,
    Type,
    ListKeys,
}

impl Misfit {
    fn of(finding: &Finding) -> Option<Self> {
        match finding.problem.reported_as() {
            Change::FieldRemoved => Some(Self::Field),
            Change::UnknownFieldsDropped => Some(Self::UnknownFields),
            Change::NullableRemoved => Some(Self::Null),
            Change::TypeChanged | Change::UnknownFieldTyped => Some(Self::Type),
            Change::ListKeyChanged => Some(Self::ListKeys),
            _ => None,
        }
    }

    fn message(self, path: &str, from: &str, to: &str) -> String {
        let clash = match self {
            Self::Field => format!("is in {from} but not in {to}"),
            Self::UnknownFields => format!("keeps unknown fields in {from} but not in {to}"),
            Self::Null => format!("is nullable in {from} but not in {to}"),
            Self::Type => format!("has another type in {from} than in {to}"),
            Self::ListKeys => format!("tells its items apart otherwise in {from} than in {to}"),
        };
        let outcome = match self {
            Self::Field | Self::UnknownFields | Self::Null => "a write drops data",
            Self::Type | Self::ListKeys => "an apply can fail",
        };
        format!("`{path}` {clash}, so with no conversion webhook {outcome}")
    }
}

/// The version that new writes are stored in.
pub fn storage(spec: &Spec) -> Option<&Version> {
    spec.versions.iter().find(|version| version.storage)
}

/// The versions of `new` that objects are stored in: until their next write, and after it.
pub fn stores<'a>(new: &'a Spec, old_storage: &Version) -> Vec<&'a Version> {
    let stores = |version: &&Version| version.storage || version.name == old_storage.name;
    new.versions.iter().filter(stores).collect()
}

/// The changes that an object of `from` would meet in `to`, reported for `version` at `pointer`.
pub fn differences(from: &Version, to: &Version, version: &str, pointer: &str) -> Vec<Finding> {
    let from = Side::root(from, from);
    let to = Side::root(to, to);
    schema::compare(from, to, Write::Any, version, pointer)
}

/// The clashes that `new` has and `old` had not, but for those that the `reported` findings cover.
pub fn new_ones(old: &Spec, new: &Spec, reported: &[Finding]) -> Vec<Finding> {
    let Some(storage) = storage(new).filter(|_| !has_webhook(new)) else {
        return Vec::new();
    };
    let loses_webhook = |finding: &Finding| finding.problem == Change::ConversionRemoved;
    if reported.iter().any(loses_webhook) {
        return Vec::new();
    }
    let mut findings = Vec::new();
    for (index, version) in new.versions.iter().enumerate() {
        let pointer = format!("/spec/versions/{index}");
        if version.served && !version.storage {
            let pair = Pair {
                version,
                storage,
                pointer: &pointer,
            };
            findings.extend(pair.misfits(old, reported));
        }
        let was_served = in_use(old, version).is_some_and(|before| before.served);
        if version.served && !was_served && !has_webhook(old) {
            findings.extend(refusals(old, new, version, &pointer));
        }
    }
    findings
}

/// The namesake of `version` in `spec`, if objects pass through it.
fn in_use<'a>(spec: &'a Spec, version: &Version) -> Option<&'a Version> {
    let mut versions = spec.versions.iter();
    versions.find(|other| other.name == version.name && (other.served || other.storage))
}

/// A served version, which is at `pointer`, and the storage version.
struct Pair<'a> {
    version: &'a Version,
    storage: &'a Version,
    pointer: &'a str,
}

impl Pair<'_> {
    fn misfits(&self, old: &Spec, reported: &[Finding]) -> Vec<Finding> {
        // Each path gets one finding, and a change that is breaking within a version has its own.
        let names = [&self.version.name, &self.storage.name];
        let own = reported
            .iter()
            .filter(|it| names.contains(&&it.place.version));
        let own = own.filter(|finding| Misfit::of(finding).is_some());
        let mut covered: HashSet<_> = own.map(|finding| finding.place.path.clone()).collect();

        let mut findings = Vec::new();
        for (from, to) in [(self.version, self.storage), (self.storage, self.version)] {
            let mut known = Known::of(old, from, to);
            // A version shows a null that it has a default for, so it may only now drop it.
            for finding in reported.iter().filter(|it| it.place.version == to.name) {
                if finding.problem == Change::DefaultChanged {
                    known.0.remove(&(Misfit::Null, finding.place.path.clone()));
                }
            }
            for found in differences(from, to, &self.version.name, self.pointer) {
                let path = &found.place.path;
                if let Some(misfit) = Misfit::of(&found)
                    && !known.has(misfit, path)
                    && covered.insert(path.clone())
                {
                    let message = misfit.message(path, &from.name, &to.name);
                    findings.push(Change::VersionClash.at(found.place, message));
                }
            }
        }
        findings
    }
}

/// The misfits from one version to another that the old CRD had, with their paths.
#[derive(Default)]
struct Known(HashSet<(Misfit, String)>);

impl Known {
    fn of(old: &Spec, from: &Version, to: &Version) -> Self {
        let mut known = Self::default();
        if let Some(from) = in_use(old, from)
            && let Some(to) = in_use(old, to)
            && !has_webhook(old)
        {
            for found in differences(from, to, "", "") {
                let misfit = Misfit::of(&found);
                known.0.extend(misfit.map(|it| (it, found.place.path)));
            }
        }
        known
    }

    fn has(&self, misfit: Misfit, path: &str) -> bool {
        let had = |misfit, path: &str| self.0.contains(&(misfit, path.to_owned()));
        // To drop a part of a field is no worse than to drop all of it.
        let is_dropped = matches!(misfit, Misfit::Field | Misfit::UnknownFields | Misfit::Null);
        let ends = path.match_indices(['.', '[']).map(|(index, _)| index);
        let mut outer_paths = ends.chain([path.len()]).map(|end| &path[..end]);
        had(misfit, path) || (is_dropped && outer_paths.any(|outer| had(Misfit::Field, outer)))
    }
}

/// Why a stored object can't be updated through `version`, which is newly served.
fn refusals(old: &Spec, new: &Spec, version: &Version, pointer: &str) -> Vec<Finding> {
    let Some(old_storage) = storage(old) else {
        return Vec::new();
    };
    let mut sources = vec![old_storage];
    if !old_storage.served {
        sources = old.versions.iter().filter(|it| it.served).collect();
    }
    let mut findings = Vec::new();
    for source in sources {
        findings.extend(scale::demands(source, version, pointer));
        for stored in stores(new, old_storage) {
            let before = Side::root(source, old_storage);
            let after = Side::root(version, stored);
            let found = schema::compare(before, after, Write::Unchanged, &version.name, pointer);
            let refuses = |it: &Finding| it.is_error() && Misfit::of(it).is_none();
            for found in found.into_iter().filter(refuses) {
                let message = format!(
                    "with no conversion webhook, any update of an object from {} may be refused: {}",
                    source.name, found.message
                );
                findings.push(Change::VersionClash.at(found.place, message));
            }
        }
    }
    findings
}
