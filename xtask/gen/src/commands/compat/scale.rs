//! Compares the paths of the scale subresource.
//!
//! A path that moves makes autoscalers read and write another field. A path that is new holds its
//! field to a type and a range on every write, which the server never forgives.

use crdsmith_rules::facts::Kind;
use crdsmith_rules::path::{self, To};
use crdsmith_schema::openapi::version::scale;
use crdsmith_schema::openapi::{Schema, SchemaExt};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceDefinitionVersion as Version, CustomResourceSubresourceScale as Scale,
};
use serde_json::Value;

use super::change::{Change, Finding, Place};
use super::schema::Side;
use crate::check::object::is_replica_count;

/// One of the three paths.
struct Slot {
    key: &'static str,
    path: fn(&Scale) -> Option<&str>,
    /// What the server wants to find there.
    kind: Kind,
}

const SLOTS: [Slot; 3] = [
    Slot {
        key: "specReplicasPath",
        path: |scale| Some(&scale.spec_replicas_path),
        kind: Kind::Integer,
    },
    Slot {
        key: "statusReplicasPath",
        path: |scale| Some(&scale.status_replicas_path),
        kind: Kind::Integer,
    },
    Slot {
        key: "labelSelectorPath",
        path: |scale| scale.label_selector_path.as_deref(),
        kind: Kind::String,
    },
];

impl Slot {
    fn of<'a>(&self, version: &'a Version) -> Option<&'a str> {
        (self.path)(scale(version)?).filter(|path| !path.is_empty())
    }

    /// The finding for a `null` or a default that the field at `path` gains, and can't have here.
    fn filled_in(
        &self,
        old: &Version,
        new: &Version,
        path: &str,
        pointer: &str,
    ) -> Option<Finding> {
        let before = field(old, path);
        let after = field(new, path)?;
        let gains_null = after.is_nullable() && before.is_some_and(|it| !it.is_nullable());
        let default = after.default_value();
        let new_default = default.filter(|_| default != before.and_then(Schema::default_value));
        let (change, value) = match new_default {
            Some(default) if !self.takes(default) => (Change::DefaultRefused, default),
            _ if gains_null => (Change::NullRefused, &Value::Null),
            _ => return None,
        };
        let message = format!(
            "`{path}` can now be {value}, which the `{}` refuses",
            self.key
        );
        Some(self.finding(change, new, pointer, message))
    }

    fn takes(&self, value: &Value) -> bool {
        match self.kind {
            Kind::Integer => is_replica_count(value),
            _ => value.is_string(),
        }
    }

    /// A finding on this slot of `version`, which is at `pointer`.
    fn finding(
        &self,
        change: Change,
        version: &Version,
        pointer: &str,
        message: String,
    ) -> Finding {
        let pointer = format!("{pointer}/subresources/scale/{}", self.key);
        change.at(Place::outside_schema(&version.name, pointer), message)
    }
}

/// The changes to the scale subresource of `new`, which is at `pointer`, if it still has one.
pub fn compare(old: &Version, new: &Version, pointer: &str) -> Vec<Finding> {
    let mut findings = demands(old, new, pointer);
    for slot in &SLOTS {
        let key = slot.key;
        let message = match (slot.of(old), slot.of(new)) {
            (Some(before), Some(after)) if before != after => {
                format!("`{key}` moves from `{before}` to `{after}`")
            }
            (Some(_), None) if scale(new).is_some() => {
                format!("`{key}` is gone, so autoscalers can't find the pods")
            }
            (_, Some(path)) => {
                findings.extend(slot.filled_in(old, new, path, pointer));
                continue;
            }
            (_, None) => continue,
        };
        findings.push(slot.finding(Change::ScaleChanged, new, pointer, message));
    }
    findings
}

/// What the paths that only `new` has may refuse of the objects of `old`.
pub fn demands(old: &Version, new: &Version, pointer: &str) -> Vec<Finding> {
    let mut findings = Vec::new();
    for slot in SLOTS.iter().filter(|slot| slot.of(old).is_none()) {
        let Some(path) = slot.of(new) else {
            continue;
        };
        let Some(field) = field(old, path) else {
            continue;
        };
        let cause = format!("`{path}` is now the `{}`", slot.key);
        if field.value_kind() != slot.kind {
            let message = format!("{cause}, so it must be {}", slot.kind.noun());
            findings.push(slot.finding(Change::ScaleChanged, new, pointer, message));
        } else if slot.kind == Kind::Integer && !holds_only_counts(field) {
            let message = format!("{cause}, so a count below 0 or beyond 32 bits is refused");
            findings.push(slot.finding(Change::ScaleAdded, new, pointer, message));
        }
    }
    findings
}

/// The schema of what an object could have at a scale path.
fn field<'a>(version: &'a Version, path: &str) -> Option<&'a Schema> {
    let mut side = Side::root(version, version);
    for step in path::scale(path) {
        if let To::Field(name) = step.to {
            side = side.child(&name)?;
        }
    }
    Some(side.schema)
}

fn holds_only_counts(field: &Schema) -> bool {
    let fits_32_bits = field.maximum.is_some_and(|max| max <= i32::MAX.into());
    let is_never_negative = field.minimum.is_some_and(|min| min >= 0.0);
    is_never_negative && (fits_32_bits || field.format_name() == "int32")
}
