//! Walks two schemas side by side: types, fields, and how lists and maps merge.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use serde_json::{Value, json};

use super::change::{Change, Finding};
use super::{combinators, rules, values};
use crate::io::input::child_pointer;
use crate::io::view::{
    EMBEDDED, INT_OR_STRING, LIST_KEYS, LIST_TYPE, MAP_TYPE, PRESERVE, RESOURCE_FIELDS, RULES,
    View, field_path,
};

/// The schema of a field that is kept but not described.
static ANYTHING: LazyLock<Value> = LazyLock::new(|| json!({ PRESERVE: true }));

fn is_undescribed(node: &Value) -> bool {
    std::ptr::eq(node, &*ANYTHING)
}

/// The changes between the schemas of two versions. `pointer` is that of `new` in its CRD.
pub fn compare(old: &Value, new: &Value, pointer: &str) -> Vec<Finding> {
    let mut walk = Walk {
        version: new.text("name"),
        findings: Vec::new(),
    };
    let root = Place {
        path: String::new(),
        pointer: format!("{pointer}/schema/openAPIV3Schema"),
    };
    walk.node(
        Side::new(old.root_schema()),
        Side::new(new.root_schema()),
        &root,
    );
    walk.findings
}

/// A schema node, with what its parent adds.
#[derive(Clone, Copy)]
struct Side<'a> {
    node: &'a Value,
    /// A list that keeps unknown fields passes that on to its items.
    keeps_unknown: bool,
}

impl<'a> Side<'a> {
    fn new(node: &'a Value) -> Self {
        Self {
            node,
            keeps_unknown: node.flag(PRESERVE),
        }
    }

    fn items(self) -> Self {
        let items = Self::new(self.node.object("items").unwrap_or(&ANYTHING));
        Self {
            keeps_unknown: items.keeps_unknown || self.keeps_unknown,
            ..items
        }
    }

    /// The schema of the fields that `properties` doesn't name, unless they are dropped.
    fn others(self) -> Option<&'a Value> {
        let is_open = self.keeps_unknown || self.node.flag("additionalProperties");
        self.node
            .object("additionalProperties")
            .or(is_open.then_some(&*ANYTHING))
    }
}

struct Place {
    path: String,
    pointer: String,
}

impl Place {
    fn field(&self, name: &str) -> Self {
        Self {
            path: field_path(&self.path, name),
            pointer: child_pointer(&format!("{}/properties", self.pointer), name),
        }
    }

    fn inner(&self, step: &str, keywords: &str) -> Self {
        Self {
            path: format!("{}{step}", self.path),
            pointer: format!("{}/{keywords}", self.pointer),
        }
    }
}

/// The JSON types that a node admits.
fn types(node: &Value) -> &'static [&'static str] {
    match node.text("type") {
        _ if node.flag(INT_OR_STRING) => &["integer", "string"],
        "string" => &["string"],
        "integer" => &["integer"],
        "number" => &["integer", "number"],
        "boolean" => &["boolean"],
        "array" => &["array"],
        "object" => &["object"],
        _ => &["string", "integer", "number", "boolean", "array", "object"],
    }
}

fn type_name(node: &Value) -> &str {
    match node.text("type") {
        _ if node.flag(INT_OR_STRING) => "integer or string",
        "" => "any value",
        name => name,
    }
}

/// The fields that a client must send. The server fills in a default before it looks for what is required.
fn must_send(node: &Value) -> BTreeSet<&str> {
    node.texts("required")
        .filter(|name| node["properties"][name]["default"].is_null())
        .collect()
}

/// Enough of a field to guess that another is the same one under a new name.
fn outline(field: &Value) -> (&str, &str, &str, Vec<&str>) {
    let fields = field
        .entries("properties")
        .chain(field["items"].entries("properties"))
        .map(|(name, _)| name);
    (
        type_name(field),
        field.text("format"),
        field["items"].text("type"),
        fields.collect(),
    )
}

struct Walk<'a> {
    version: &'a str,
    findings: Vec<Finding>,
}

impl Walk<'_> {
    /// `predicate` goes on from the field's path. `keyword` is where to point inside the new node, if anywhere.
    fn report(&mut self, change: Change, place: &Place, keyword: &str, predicate: &str) {
        let subject = if place.path.is_empty() {
            "the object".to_owned()
        } else {
            format!("`{}`", place.path)
        };
        self.findings.push(Finding {
            change,
            version: self.version.to_owned(),
            path: if place.path.is_empty() {
                ".".to_owned()
            } else {
                place.path.clone()
            },
            pointer: if keyword.is_empty() {
                place.pointer.clone()
            } else {
                child_pointer(&place.pointer, keyword)
            },
            message: format!("{subject} {predicate}"),
        });
    }

    fn node(&mut self, before: Side, after: Side, place: &Place) {
        let (old, new) = (before.node, after.node);
        if is_undescribed(new) {
            return;
        }
        let admitted = types(old);
        if admitted != types(new) {
            let predicate = format!(
                "changes its type from {} to {}",
                type_name(old),
                type_name(new)
            );
            if !admitted.iter().all(|kind| types(new).contains(kind)) {
                return self.report(Change::TypeChanged, place, "type", &predicate);
            }
            self.report(Change::TypeWidened, place, "type", &predicate);
        }
        if old.flag("nullable") && !new.flag("nullable") {
            self.report(
                Change::NullableRemoved,
                place,
                "",
                "is no longer nullable, so a `null` is dropped or refused",
            );
        }
        if old["default"] != new["default"] {
            let show = |node: &Value| {
                node.get("default")
                    .map_or("none".to_owned(), Value::to_string)
            };
            let predicate = format!("changes its default from {} to {}", show(old), show(new));
            self.report(Change::DefaultChanged, place, "default", &predicate);
        }
        for (change, keyword, predicate) in values::narrowed(old, new, admitted) {
            self.report(change, place, keyword, &predicate);
        }
        for keyword in combinators::narrowed(old, new, before.others().is_none()) {
            let predicate =
                format!("has a new or changed `{keyword}`, which may refuse what was valid");
            self.report(Change::CombinatorChanged, place, keyword, &predicate);
        }
        for (index, rule) in new
            .list(RULES)
            .iter()
            .enumerate()
            .filter(|(_, rule)| !rules::held(rule, old, new))
        {
            let predicate = format!("has the new rule `{}`", rule.text("rule").trim());
            self.report(
                Change::RuleAdded,
                &place.inner("", &format!("{RULES}/{index}")),
                "rule",
                &predicate,
            );
        }
        if old["type"] == "array" {
            self.list_type(old, new, place);
            self.node(before.items(), after.items(), &place.inner("[*]", "items"));
        } else if admitted.contains(&"object") {
            self.object(before, after, place);
        }
    }

    fn list_type(&mut self, old: &Value, new: &Value, place: &Place) {
        let identity = |node: &Value| {
            let keys = Vec::from_iter(node.texts(LIST_KEYS).collect::<BTreeSet<_>>()).join(", ");
            match node.text(LIST_TYPE) {
                "map" => format!("a map keyed by {keys}"),
                "set" => "a set".to_owned(),
                _ => "atomic".to_owned(),
            }
        };
        let (before, after) = (identity(old), identity(new));
        if before != after {
            let change = if after == "atomic" {
                Change::MergeChanged
            } else {
                Change::ListKeyChanged
            };
            let keyword = if old[LIST_TYPE] == new[LIST_TYPE] {
                LIST_KEYS
            } else {
                LIST_TYPE
            };
            self.report(
                change,
                place,
                keyword,
                &format!("changes its list type from {before} to {after}"),
            );
        }
    }

    fn object(&mut self, before: Side, after: Side, place: &Place) {
        let (old, new) = (before.node, after.node);
        let is_root = place.path.is_empty();
        let is_supplied = |node: &Value, name: &str| {
            (is_root || node.flag(EMBEDDED)) && RESOURCE_FIELDS.contains(&name)
        };
        if (old[MAP_TYPE] == "atomic") != (new[MAP_TYPE] == "atomic") {
            let now = if new[MAP_TYPE] == "atomic" {
                "as a whole"
            } else {
                "key by key"
            };
            self.report(
                Change::MergeChanged,
                place,
                MAP_TYPE,
                &format!("is now applied {now}"),
            );
        }
        if new.flag(EMBEDDED) && !is_supplied(old, "kind") {
            let predicate = "is now an embedded resource, which requires `apiVersion` and `kind`";
            self.report(Change::FieldRequired, place, EMBEDDED, predicate);
        }
        let is_new = |name: &str| old["properties"].get(name).is_none();
        let added: Vec<_> = new
            .entries("properties")
            .filter(|(name, _)| is_new(name) && !is_supplied(old, name))
            .collect();
        let mut candidates: HashMap<_, _> = added
            .iter()
            .map(|(name, field)| (outline(field), *name))
            .collect();
        let mut excused = must_send(old);

        let (text, object) = (json!({"type": "string"}), json!({"type": "object"}));
        let implicit = RESOURCE_FIELDS
            .into_iter()
            .filter(|name| is_supplied(old, name) && is_new(name));
        let implicit =
            implicit.map(|name| (name, if name == "metadata" { &object } else { &text }));
        for (name, field) in old.entries("properties").chain(implicit) {
            let here = place.field(name);
            match new["properties"].get(name).or(after.others()) {
                Some(kept) if is_supplied(new, name) && name == "metadata" => {
                    self.metadata(field, kept, &here)
                }
                Some(kept) => self.node(Side::new(field), Side::new(kept), &here),
                None if is_supplied(new, name) => {}
                None => {
                    let renamed = candidates.remove(&outline(field));
                    excused.extend(renamed);
                    self.removed(&here, renamed);
                }
            }
        }
        self.others(before, after, &added, place);

        for name in must_send(new).difference(&excused) {
            if !(is_supplied(old, name) && (is_root || *name != "metadata")) {
                let predicate = if is_new(name) {
                    "is new and required"
                } else {
                    "is now required"
                };
                self.report(Change::FieldRequired, &place.field(name), "", predicate);
            }
        }
    }

    fn removed(&mut self, place: &Place, renamed: Option<&str>) {
        let change = if renamed.is_some() {
            Change::FieldRenamed
        } else {
            Change::FieldRemoved
        };
        let guess = renamed
            .map(|to| format!(" (renamed to `{to}`, it seems)"))
            .unwrap_or_default();
        self.report(
            change,
            place,
            "",
            &format!("is removed{guess}, so its stored values are dropped"),
        );
    }

    /// The server keeps a resource's metadata whatever the schema says, so only new constraints on it matter.
    fn metadata(&mut self, old: &Value, new: &Value, place: &Place) {
        let mut old = old.clone();
        for (name, field) in new.entries("properties") {
            if old.is_object() && old["properties"].get(name).is_none() {
                let structure = ["type", "items", "additionalProperties"].into_iter();
                old["properties"][name] = structure
                    .filter_map(|key| Some((key, field.get(key)?.clone())))
                    .collect();
            }
        }
        self.node(
            Side {
                node: &old,
                keeps_unknown: true,
            },
            Side {
                node: new,
                keeps_unknown: true,
            },
            place,
        );
    }

    /// The fields that the old schema kept without naming them. `added` are those that the new one names.
    fn others(&mut self, before: Side, after: Side, added: &[(&str, &Value)], place: &Place) {
        let Some(old) = before.others() else { return };
        for (name, field) in added {
            let count = self.findings.len();
            self.node(Side::new(old), Side::new(field), &place.field(name));
            if is_undescribed(old) && self.findings.len() > count {
                self.findings.truncate(count);
                let predicate = "could hold anything, as an unknown field, and now has a schema";
                self.report(Change::UnknownFieldTyped, &place.field(name), "", predicate);
            }
        }
        match after.others() {
            Some(new) => self.node(
                Side::new(old),
                Side::new(new),
                &place.inner(".*", "additionalProperties"),
            ),
            None => self.report(
                Change::UnknownFieldsDropped,
                place,
                "",
                "no longer keeps fields that it doesn't name",
            ),
        }
    }
}
