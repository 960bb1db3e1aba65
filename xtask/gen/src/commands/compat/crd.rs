//! Compares two revisions of a CRD, down to where their schemas begin.
//!
//! First come the names and the move of storage, which concern the whole CRD. Then each old version
//! is compared with its namesake. Its schema matters only while it is served, or has stored
//! objects. Last come the versions' clashes with each other.

use std::collections::HashSet;

use crdsmith_rules::names::{default_list_kind, default_singular};
use crdsmith_schema::openapi::version::selectable_fields;
use crdsmith_schema::openapi::{SchemaExt, has_webhook, root_schema};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceDefinition, CustomResourceDefinitionNames as Names,
    CustomResourceDefinitionSpec as Spec, CustomResourceDefinitionVersion as Version,
};

use super::change::{Change, Finding, Place};
use super::schema::{self, Side, Write};
use super::{clashes, scale};

/// The changes that lose data when an object is read with another schema.
const LOSSES: [Change; 5] = [
    Change::FieldRemoved,
    Change::FieldRenamed,
    Change::NullableRemoved,
    Change::TypeChanged,
    Change::UnknownFieldsDropped,
];

/// The changes from `old` to `new`.
pub fn compare(old: &CustomResourceDefinition, new: &CustomResourceDefinition) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut whole = Reporter {
        findings: &mut findings,
        version: "",
        pointer: "/spec".to_owned(),
    };
    whole.scope(&old.spec, &new.spec);
    whole.kinds(&old.spec.names, &new.spec.names);
    whole.aliases(&old.spec.names, &new.spec.names);
    whole.storage(&old.spec, &new.spec);

    let new_versions = &new.spec.versions;
    for before in &old.spec.versions {
        let is_stored = has_stored_objects(old, before);
        let mut reporter = Reporter {
            findings: &mut findings,
            version: &before.name,
            pointer: "/spec/versions".to_owned(),
        };
        let is_namesake = |version: &Version| version.name == before.name;
        match new_versions.iter().position(is_namesake) {
            Some(index) => {
                reporter.pointer += &format!("/{index}");
                let after = &new_versions[index];
                reporter.kept_version(before, after);
                if is_stored || (before.served && after.served) {
                    reporter.schemas(&old.spec, before, &new.spec, after);
                }
            }
            None => reporter.removed_version(before, is_stored),
        }
    }
    let clashes = clashes::new_ones(&old.spec, &new.spec, &findings);
    findings.extend(clashes);

    // Several shifts of one value, or several stored versions, can lead to the same words.
    let mut said = HashSet::new();
    findings.retain(|it| said.insert((it.place.version.clone(), it.message.clone())));
    findings
}

/// Collects the findings for the whole CRD, or for one version.
struct Reporter<'a> {
    findings: &'a mut Vec<Finding>,
    /// Empty for the whole CRD.
    version: &'a str,
    /// That of the spec or of the version, in the new CRD.
    pointer: String,
}

impl Reporter<'_> {
    /// `below` goes on from the reporter's pointer.
    fn report(&mut self, change: Change, below: &str, message: String) {
        let place = Place::outside_schema(self.version, format!("{}{below}", self.pointer));
        self.findings.push(change.at(place, message));
    }

    fn scope(&mut self, old: &Spec, new: &Spec) {
        if old.scope != new.scope {
            let message = format!("the scope changes from {} to {}", old.scope, new.scope);
            self.report(Change::ScopeChanged, "/scope", message);
        }
    }

    /// A list's kind mostly follows the kind, so it is reported only if it changes alone.
    fn kinds(&mut self, old: &Names, new: &Names) {
        if old.kind != new.kind {
            self.changed_kind("kind", &old.kind, &new.kind);
        } else if list_kind(old) != list_kind(new) {
            self.changed_kind("listKind", &list_kind(old), &list_kind(new));
        }
    }

    fn changed_kind(&mut self, key: &str, old: &str, new: &str) {
        let message = format!("`{key}` changes from {old} to {new}");
        self.report(Change::KindChanged, &format!("/names/{key}"), message);
    }

    fn aliases(&mut self, old: &Names, new: &Names) {
        let kept = aliases(new);
        for name in aliases(old) {
            if !kept.contains(&name) {
                let message = format!("`kubectl get {name}` no longer finds this kind");
                self.report(Change::NameRemoved, "/names", message);
            }
        }
    }

    /// With no webhook, the server moves an object between versions by relabelling it, and prunes
    /// what doesn't fit.
    fn storage(&mut self, old: &Spec, new: &Spec) {
        if has_webhook(new) {
            return;
        }
        let Some(old_storage) = clashes::storage(old) else {
            return;
        };
        let Some(index) = new.versions.iter().position(|version| version.storage) else {
            return;
        };
        let storage = &new.versions[index];
        if old_storage.name != storage.name {
            let cause = format!(
                ", as storage moves from {} to {} with no conversion webhook",
                old_storage.name, storage.name
            );
            for mut finding in losses(old_storage, storage, &format!("/spec/versions/{index}")) {
                finding.message += &cause;
                self.findings.push(finding);
            }
        }
        let differs = |version| {
            !losses(version, storage, "").is_empty() || !losses(storage, version, "").is_empty()
        };
        if has_webhook(old) && new.versions.iter().any(differs) {
            let message = "the conversion webhook is gone, but the versions' fields still differ";
            self.report(Change::ConversionRemoved, "/conversion", message.to_owned());
        }
    }

    fn removed_version(&mut self, old: &Version, is_stored: bool) {
        let message = |state| format!("version {}, which {state}, is removed", old.name);
        if old.served {
            self.report(Change::VersionRemoved, "", message("was served"));
        } else if is_stored {
            self.report(Change::VersionRemoved, "", message("has stored objects"));
        } else {
            let message = message("was not served");
            self.report(Change::UnservedVersionRemoved, "", message);
        }
    }

    fn kept_version(&mut self, old: &Version, new: &Version) {
        if old.served && new.served {
            self.subresources(old, new);
            self.selectable_fields(old, new);
        } else if old.served {
            let message = format!("version {} is no longer served", old.name);
            self.report(Change::VersionUnserved, "/served", message);
        }
    }

    /// Compares the schemas of `before`, a version of `old`, and of its namesake `after`.
    fn schemas(&mut self, old: &Spec, before: &Version, new: &Spec, after: &Version) {
        // A webhook may move any field, so there the version's own defaults are all that we know.
        let is_converted = has_webhook(old) || has_webhook(new);
        let old_storage = clashes::storage(old).filter(|_| !is_converted);
        let mut stores = Vec::new();
        if let Some(old_storage) = old_storage {
            stores = clashes::stores(new, old_storage);
        }
        if stores.is_empty() {
            stores.push(after);
        }
        for stored in stores {
            let old_root = Side::root(before, old_storage.unwrap_or(before));
            let new_root = Side::root(after, stored);
            let found =
                schema::compare(old_root, new_root, Write::Any, self.version, &self.pointer);
            self.findings.extend(found);
        }
    }

    fn subresources(&mut self, old: &Version, new: &Version) {
        let before = old.subresources.clone().unwrap_or_default();
        let after = new.subresources.clone().unwrap_or_default();
        if before.status.is_some() && after.status.is_none() {
            self.removed_subresource("status");
        }
        if before.scale.is_some() && after.scale.is_none() {
            self.removed_subresource("scale");
        }
        let scale_changes = scale::compare(old, new, &self.pointer);
        self.findings.extend(scale_changes);

        let had_status_field = root_schema(old).field("status").is_some();
        let gains_status = before.status.is_none() && after.status.is_some();
        if gains_status && root_schema(new).required().iter().any(|it| it == "status") {
            let message = "`status` is required, and `/status` now drops it from each new object";
            self.report(
                Change::FieldRequired,
                "/subresources/status",
                message.to_owned(),
            );
        }
        if gains_status && had_status_field {
            self.report(
                Change::StatusSubresourceAdded,
                "/subresources/status",
                "writes to the object itself no longer change `status`".to_owned(),
            );
        }
    }

    fn removed_subresource(&mut self, name: &str) {
        let message = format!("`/{name}` is no longer served");
        self.report(Change::SubresourceRemoved, "/subresources", message);
    }

    fn selectable_fields(&mut self, old: &Version, new: &Version) {
        let kept = selectable_fields(new);
        for field in selectable_fields(old) {
            if !kept.contains(field) {
                let message = format!("`{}` is no longer a selectable field", field.json_path);
                self.report(Change::NameRemoved, "/selectableFields", message);
            }
        }
    }
}

/// What an object of version `from` loses when it is read as version `to`, which is at `pointer`.
fn losses(from: &Version, to: &Version, pointer: &str) -> Vec<Finding> {
    let mut findings = clashes::differences(from, to, &to.name, pointer);
    findings.retain(|finding| LOSSES.contains(&finding.problem));
    findings
}

fn has_stored_objects(crd: &CustomResourceDefinition, version: &Version) -> bool {
    let status = crd.status.as_ref();
    let stored = status.and_then(|status| status.stored_versions.as_ref());
    version.storage || stored.is_some_and(|names| names.contains(&version.name))
}

fn list_kind(names: &Names) -> String {
    let stated = names.list_kind.clone();
    stated.unwrap_or_else(|| default_list_kind(&names.kind))
}

/// What `kubectl get` takes in place of the plural.
fn aliases(names: &Names) -> Vec<String> {
    let mut aliases = names.short_names.clone().unwrap_or_default();
    aliases.extend(names.categories.iter().flatten().cloned());
    let singular = names.singular.clone();
    aliases.push(singular.unwrap_or_else(|| default_singular(&names.kind)));
    aliases
}
