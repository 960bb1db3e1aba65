//! Compares two revisions of a CRD, down to where their schemas begin.

use serde_json::Value;

use super::change::{Change, Finding};
use super::schema;
use crate::io::view::View;

/// The changes from `old` to `new`.
pub fn compare(old: &Value, new: &Value) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut whole = Reporter {
        findings: &mut findings,
        version: "",
        base: "/spec".to_owned(),
    };
    whole.names(&old["spec"], &new["spec"]);
    whole.storage(&old["spec"], &new["spec"]);

    let versions = new["spec"].list("versions");
    for before in old["spec"].list("versions") {
        let name = before.text("name");
        let index = versions.iter().position(|version| version["name"] == name);
        let base = index.map_or("/spec/versions".to_owned(), |index| {
            format!("/spec/versions/{index}")
        });
        let is_stored = before.flag("storage")
            || old["status"]
                .texts("storedVersions")
                .any(|stored| stored == name);
        let mut reporter = Reporter {
            findings: &mut findings,
            version: name,
            base,
        };
        reporter.version(before, index.map(|index| &versions[index]), is_stored);
    }
    findings
}

/// What an object of version `from` loses when it is read as version `to`, which is at `pointer`.
fn losses(from: &Value, to: &Value, pointer: &str) -> Vec<Finding> {
    use Change::{FieldRemoved, FieldRenamed, TypeChanged, UnknownFieldsDropped};
    let mut findings = schema::compare(from, to, pointer);
    findings.retain(|found| {
        matches!(
            found.change,
            FieldRemoved | FieldRenamed | TypeChanged | UnknownFieldsDropped
        )
    });
    findings
}

struct Reporter<'a> {
    findings: &'a mut Vec<Finding>,
    version: &'a str,
    base: String,
}

impl Reporter<'_> {
    fn report(&mut self, change: Change, below: &str, message: String) {
        let (version, pointer) = (self.version.to_owned(), format!("{}{below}", self.base));
        self.findings.push(Finding {
            change,
            version,
            path: String::new(),
            pointer,
            message,
        });
    }

    fn names(&mut self, old: &Value, new: &Value) {
        if old["scope"] != new["scope"] {
            let message = format!(
                "the scope changes from {} to {}",
                old.text("scope"),
                new.text("scope")
            );
            self.report(Change::ScopeChanged, "/scope", message);
        }
        let (old, new) = (&old["names"], &new["names"]);
        let or_default = |names: &Value, key: &str, default: String| {
            names[key].as_str().map_or(default, str::to_owned)
        };
        let kinds = |names: &Value| {
            let kind = names.text("kind");
            [
                ("kind", kind.to_owned()),
                (
                    "listKind",
                    or_default(names, "listKind", format!("{kind}List")),
                ),
            ]
        };
        if let Some(((key, before), (_, after))) =
            kinds(old).into_iter().zip(kinds(new)).find(|(a, b)| a != b)
        {
            self.report(
                Change::KindChanged,
                &format!("/names/{key}"),
                format!("`{key}` changes from {before} to {after}"),
            );
        }
        let aliases = |names: &Value| -> Vec<String> {
            let singular = or_default(names, "singular", names.text("kind").to_lowercase());
            names
                .texts("shortNames")
                .chain(names.texts("categories"))
                .map(str::to_owned)
                .chain([singular])
                .collect()
        };
        let kept = aliases(new);
        for name in aliases(old).into_iter().filter(|name| !kept.contains(name)) {
            self.report(
                Change::NameRemoved,
                "/names",
                format!("`kubectl get {name}` no longer finds this kind"),
            );
        }
    }

    /// With no webhook, the server moves an object between versions by relabelling it, and prunes what doesn't fit.
    fn storage(&mut self, old: &Value, new: &Value) {
        let has_webhook = |spec: &Value| spec["conversion"]["strategy"] == "Webhook";
        let versions = new.list("versions");
        let before = old
            .list("versions")
            .iter()
            .find(|version| version.flag("storage"));
        let index = versions.iter().position(|version| version.flag("storage"));
        let Some((before, index)) = before.zip(index).filter(|_| !has_webhook(new)) else {
            return;
        };
        let storage = &versions[index];
        let (from, to) = (before.text("name"), storage.text("name"));
        if from != to {
            for mut finding in losses(before, storage, &format!("/spec/versions/{index}")) {
                finding.message +=
                    &format!(", as storage moves from {from} to {to} with no conversion webhook");
                self.findings.push(finding);
            }
        }
        let differs = |version| {
            !losses(version, storage, "").is_empty() || !losses(storage, version, "").is_empty()
        };
        if has_webhook(old) && versions.iter().any(differs) {
            let message = "the conversion webhook is gone, but the versions' fields still differ";
            self.report(Change::ConversionRemoved, "/conversion", message.to_owned());
        }
    }

    fn version(&mut self, old: &Value, new: Option<&Value>, is_stored: bool) {
        let (name, was_served) = (self.version, old.flag("served"));
        let Some(new) = new else {
            let (change, state) = match (was_served, is_stored) {
                (true, _) => (Change::VersionRemoved, "was served"),
                (_, true) => (Change::VersionRemoved, "has stored objects"),
                _ => (Change::UnservedVersionRemoved, "was not served"),
            };
            return self.report(
                change,
                "",
                format!("version {name}, which {state}, is removed"),
            );
        };
        if was_served && !new.flag("served") {
            self.report(
                Change::VersionUnserved,
                "/served",
                format!("version {name} is no longer served"),
            );
        } else if was_served {
            self.endpoints(old, new);
        }
        if is_stored || (was_served && new.flag("served")) {
            self.findings.extend(schema::compare(old, new, &self.base));
        }
    }

    fn endpoints(&mut self, old: &Value, new: &Value) {
        let has =
            |version: &Value, subresource: &str| version["subresources"].get(subresource).is_some();
        for subresource in ["status", "scale"]
            .into_iter()
            .filter(|name| has(old, name) && !has(new, name))
        {
            self.report(
                Change::SubresourceRemoved,
                "/subresources",
                format!("`/{subresource}` is no longer served"),
            );
        }
        if has(new, "status")
            && !has(old, "status")
            && old.root_schema()["properties"].get("status").is_some()
        {
            let message = "writes to the object itself no longer change `status`".to_owned();
            self.report(
                Change::StatusSubresourceAdded,
                "/subresources/status",
                message,
            );
        }
        for field in old
            .list("selectableFields")
            .iter()
            .filter(|field| !new.list("selectableFields").contains(field))
        {
            let message = format!(
                "`{}` is no longer a selectable field",
                field.text("jsonPath")
            );
            self.report(Change::NameRemoved, "/selectableFields", message);
        }
    }
}
