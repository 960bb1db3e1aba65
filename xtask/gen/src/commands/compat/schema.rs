//! Walks two schemas side by side: types, fields, and how lists and maps merge.
//!
//! The walk follows the old schema, since only what was valid can break. A field that the new
//! schema no longer names is compared with whatever keeps it there, such as a map's values, and is
//! removed only if nothing does.

use std::collections::{BTreeSet, HashMap};

use crdsmith_rules::facts::Kind;
use crdsmith_rules::markers::Key;
use crdsmith_schema::openapi::{
    RESOURCE_FIELDS, Schema, SchemaExt, SchemaMut, or_empty, root_schema,
};
use crdsmith_schema::pointer::property_pointer;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinitionVersion as Version;

use super::change::{Change, Finding, Place};
use super::side::{Side, type_name};
use super::{combinators, rules};
use crate::check::narrowing::{self, admitted_kinds};
use crate::spelling::field_path;

/// The changes between the schemas of two versions. `pointer` is that of `new` in its CRD.
pub fn compare(old: &Version, new: &Version, pointer: &str) -> Vec<Finding> {
    let mut walk = Walk {
        version: &new.name,
        findings: Vec::new(),
    };
    let root = Site {
        path: String::new(),
        pointer: format!("{pointer}/schema/openAPIV3Schema"),
    };
    let old_root = Side::new(root_schema(old));
    let new_root = Side::new(root_schema(new));
    walk.node(old_root, new_root, &root);
    walk.findings
}

/// Where the walk is: a value's path, which is empty for the root, and a pointer into the new CRD.
struct Site {
    path: String,
    pointer: String,
}

impl Site {
    fn is_root(&self) -> bool {
        self.path.is_empty()
    }

    fn field(&self, name: &str) -> Self {
        Self {
            path: field_path(&self.path, name),
            pointer: self.pointer.clone() + &property_pointer(name),
        }
    }

    fn items(&self) -> Self {
        self.below("[*]", "items")
    }

    fn values(&self) -> Self {
        self.below(".*", "additionalProperties")
    }

    /// The same value, but pointing at one of its keywords.
    fn keyword(&self, key: Key) -> Self {
        self.below("", key.keyword())
    }

    fn below(&self, path_step: &str, pointer_steps: &str) -> Self {
        Self {
            path: format!("{}{path_step}", self.path),
            pointer: format!("{}/{pointer_steps}", self.pointer),
        }
    }

    /// Whether the object here has the field `name` by being a resource, declared or not.
    fn supplies(&self, object: &Schema, name: &str) -> bool {
        (self.is_root() || object.is_embedded()) && RESOURCE_FIELDS.contains(&name)
    }
}

/// Enough of a field to guess that another is the same one under a new name.
#[derive(PartialEq, Eq, Hash)]
struct Outline<'a> {
    type_name: &'a str,
    format: &'a str,
    item_type: &'a str,
    field_names: Vec<&'a str>,
}

impl<'a> Outline<'a> {
    fn of(field: &'a Schema) -> Self {
        let items = or_empty(field.items());
        let fields = field.fields().chain(items.fields());
        Self {
            type_name: type_name(field),
            format: field.format_name(),
            item_type: items.type_name(),
            field_names: fields.map(|(name, _)| name).collect(),
        }
    }
}

struct Walk<'a> {
    version: &'a str,
    findings: Vec<Finding>,
}

impl Walk<'_> {
    /// `predicate` goes on from the field's path.
    fn report(&mut self, change: Change, site: &Site, predicate: &str) {
        let mut place = Place {
            version: self.version.to_owned(),
            path: site.path.clone(),
            pointer: site.pointer.clone(),
        };
        let message = if site.is_root() {
            place.path = ".".to_owned();
            format!("the object {predicate}")
        } else {
            format!("`{}` {predicate}", site.path)
        };
        self.findings.push(change.at(place, message));
    }

    fn node(&mut self, before: Side, after: Side, site: &Site) {
        if after.is_undescribed() {
            return;
        }
        let old = before.schema;
        let new = after.schema;
        let admitted = admitted_kinds(old);
        let now_admitted = admitted_kinds(new);
        if admitted != now_admitted {
            let type_site = site.keyword(Key::Type);
            let predicate = changes("type", type_name(old), type_name(new));
            if !admitted.iter().all(|kind| now_admitted.contains(kind)) {
                self.report(Change::TypeChanged, &type_site, &predicate);
                return;
            }
            self.report(Change::TypeWidened, &type_site, &predicate);
        }
        self.absence(old, new, site);
        self.constraints(before, new, site);
        if old.kind() == Kind::Array {
            self.list_type(old, new, site);
            self.node(before.items(), after.items(), &site.items());
        } else if admitted.contains(&Kind::Object) {
            self.object(before, after, site);
        }
    }

    /// What becomes of a value that is null or left out.
    fn absence(&mut self, old: &Schema, new: &Schema, site: &Site) {
        if old.is_nullable() && !new.is_nullable() {
            let predicate = "is no longer nullable, so a `null` is dropped or refused";
            self.report(Change::NullableRemoved, site, predicate);
        }
        if old.default_value() != new.default_value() {
            let predicate = changes("default", &default_text(old), &default_text(new));
            let default_site = site.keyword(Key::Default);
            self.report(Change::DefaultChanged, &default_site, &predicate);
        }
    }

    fn constraints(&mut self, before: Side, new: &Schema, site: &Site) {
        let old = before.schema;
        for narrowing in narrowing::narrowed(old, new) {
            let keyword_site = site.keyword(narrowing.key);
            let change = match narrowing.key {
                Key::EnumValues => Change::EnumNarrowed,
                Key::Format => Change::FormatChanged,
                Key::Pattern => Change::PatternNarrowed,
                _ => Change::BoundTightened,
            };
            self.report(change, &keyword_site, &narrowing.predicate);
        }
        let was_closed = before.others().is_none();
        for key in combinators::narrowed(old, new, was_closed) {
            let keyword = key.keyword();
            let predicate =
                format!("has a new or changed `{keyword}`, which may refuse what was valid");
            self.report(Change::CombinatorChanged, &site.keyword(key), &predicate);
        }
        for (index, rule) in new.rules().iter().enumerate() {
            if !rules::held(rule, old, new) {
                let rule_site = site.keyword(Key::Rule).below("", &format!("{index}/rule"));
                let predicate = format!("has the new rule `{}`", rule.rule.trim());
                self.report(Change::RuleAdded, &rule_site, &predicate);
            }
        }
    }

    fn list_type(&mut self, old: &Schema, new: &Schema, site: &Site) {
        let before = list_type_text(old);
        let after = list_type_text(new);
        if before == after {
            return;
        }
        let change = if after == "atomic" {
            Change::MergeChanged
        } else {
            Change::ListKeyChanged
        };
        let key = if old.x_kubernetes_list_type == new.x_kubernetes_list_type {
            Key::ListMapKey
        } else {
            Key::ListType
        };
        let predicate = changes("list type", &before, &after);
        self.report(change, &site.keyword(key), &predicate);
    }

    fn object(&mut self, before: Side, after: Side, site: &Site) {
        let old = before.schema;
        let new = after.schema;
        if old.is_atomic_map() != new.is_atomic_map() {
            let predicate = if new.is_atomic_map() {
                "is now applied as a whole"
            } else {
                "is now applied key by key"
            };
            self.report(Change::MergeChanged, &site.keyword(Key::MapType), predicate);
        }
        if new.is_embedded() && !site.supplies(old, "kind") {
            let predicate = "is now an embedded resource, which requires `apiVersion` and `kind`";
            let keyword_site = site.keyword(Key::EmbeddedResource);
            self.report(Change::FieldRequired, &keyword_site, predicate);
        }

        let is_added = |name| old.field(name).is_none() && !site.supplies(old, name);
        let added: Vec<_> = new.fields().filter(|(name, _)| is_added(name)).collect();
        let new_names = self.old_fields(old, after, &added, site);
        self.others(before, after, &added, site);
        self.required_fields(old, new, new_names, site);
    }

    /// Follows each field that the old object had. Gives those of `added` that seem to be one of
    /// them under a new name.
    fn old_fields<'s>(
        &mut self,
        old: &Schema,
        after: Side,
        added: &[(&'s str, &Schema)],
        site: &Site,
    ) -> Vec<&'s str> {
        let undeclared = undeclared_resource_fields(old, site);
        let undeclared = undeclared.iter().map(|(name, field)| (*name, field));
        let mut added_by_outline = HashMap::new();
        for &(name, field) in added {
            added_by_outline.insert(Outline::of(field), name);
        }

        let mut new_names = Vec::new();
        for (name, field) in old.fields().chain(undeclared) {
            let field_site = site.field(name);
            let is_supplied = site.supplies(after.schema, name);
            match after.child(name) {
                Some(kept) if is_supplied && name == "metadata" => {
                    self.metadata(field, kept.schema, &field_site);
                }
                Some(kept) => self.node(Side::new(field), kept, &field_site),
                None if is_supplied => {}
                None => {
                    let new_name = added_by_outline.remove(&Outline::of(field));
                    new_names.extend(new_name);
                    self.removed(&field_site, new_name);
                }
            }
        }
        new_names
    }

    fn removed(&mut self, site: &Site, new_name: Option<&str>) {
        let (change, guess) = match new_name {
            Some(name) => (
                Change::FieldRenamed,
                format!(" (renamed to `{name}`, it seems)"),
            ),
            None => (Change::FieldRemoved, String::new()),
        };
        let predicate = format!("is removed{guess}, so its stored values are dropped");
        self.report(change, site, &predicate);
    }

    /// The server keeps a resource's metadata whatever the schema says, so only new constraints on
    /// it matter. The old side is taken to have had each new field, unconstrained.
    fn metadata(&mut self, old: &Schema, new: &Schema, site: &Site) {
        let mut old = old.clone();
        let old_fields = old.properties.get_or_insert_default();
        for (name, field) in new.fields() {
            old_fields.entry(name.to_owned()).or_insert_with(|| Schema {
                type_: field.type_.clone(),
                items: field.items.clone(),
                additional_properties: field.additional_properties.clone(),
                ..Schema::default()
            });
        }
        self.node(Side::open(&old), Side::open(new), site);
    }

    /// The fields that the old schema kept without naming them. The new one names those in `added`.
    fn others(&mut self, before: Side, after: Side, added: &[(&str, &Schema)], site: &Site) {
        let Some(old_others) = before.others() else {
            return;
        };
        for (name, field) in added {
            let field_site = site.field(name);
            let count = self.findings.len();
            self.node(old_others, Side::new(field), &field_site);
            // One finding says it better than one for each keyword.
            if old_others.is_undescribed() && self.findings.len() > count {
                self.findings.truncate(count);
                let predicate = "could hold anything, as an unknown field, and now has a schema";
                self.report(Change::UnknownFieldTyped, &field_site, predicate);
            }
        }
        match after.others() {
            Some(new_others) => self.node(old_others, new_others, &site.values()),
            None => {
                let predicate = "no longer keeps fields that it doesn't name";
                self.report(Change::UnknownFieldsDropped, site, predicate);
            }
        }
    }

    /// The fields that a client must send only now. Those in `new_names` have a finding already.
    fn required_fields(&mut self, old: &Schema, new: &Schema, new_names: Vec<&str>, site: &Site) {
        let excused: BTreeSet<_> = old.fields_to_send().chain(new_names).collect();
        let to_send: BTreeSet<_> = new.fields_to_send().collect();
        for &name in to_send.difference(&excused) {
            // Of a resource's own fields, only an embedded one's `metadata` could be left out.
            let was_always_sent =
                site.supplies(old, name) && (site.is_root() || name != "metadata");
            if was_always_sent {
                continue;
            }
            let predicate = match old.field(name) {
                Some(_) => "is now required",
                None => "is new and required",
            };
            self.report(Change::FieldRequired, &site.field(name), predicate);
        }
    }
}

/// The fields that `object` has by being a resource, and doesn't declare.
fn undeclared_resource_fields(object: &Schema, site: &Site) -> Vec<(&'static str, Schema)> {
    let mut fields = Vec::new();
    for name in RESOURCE_FIELDS {
        if site.supplies(object, name) && object.field(name).is_none() {
            let type_name = if name == "metadata" {
                "object"
            } else {
                "string"
            };
            fields.push((name, Schema::of_type(type_name)));
        }
    }
    fields
}

fn changes(what: &str, before: &str, after: &str) -> String {
    format!("changes its {what} from {before} to {after}")
}

fn default_text(schema: &Schema) -> String {
    match &schema.default {
        Some(default) => default.0.to_string(),
        None => "none".to_owned(),
    }
}

/// How a list tells its items apart. The order of its keys means nothing.
fn list_type_text(list: &Schema) -> String {
    match list.list_type() {
        "map" => {
            let keys: BTreeSet<_> = list.list_map_keys().iter().map(String::as_str).collect();
            format!("a map keyed by {}", Vec::from_iter(keys).join(", "))
        }
        "set" => "a set".to_owned(),
        _ => "atomic".to_owned(),
    }
}
