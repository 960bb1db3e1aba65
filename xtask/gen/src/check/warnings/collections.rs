//! Lists that server-side apply can't merge, and sizes that no list or object can have.

use std::cmp::Ordering;

use crdsmith_rules::Problem;
use crdsmith_rules::facts::Kind;
use crdsmith_rules::markers::Key;
use crdsmith_schema::openapi::{Schema, SchemaExt};

use super::node::{Node, may_be_absent};
use crate::check::finding::Findings;

pub(super) fn check(node: Node<'_, '_>, findings: &mut Findings) {
    if let Some(items) = node.schema.items() {
        check_set(node, items, findings);
        check_min_items(node, items, findings);
    }
    check_max_properties(node, findings);
}

fn check_set(node: Node<'_, '_>, items: &Schema, findings: &mut Findings) {
    if node.schema.list_type() != "set" {
        return;
    }
    let help = match items.kind() {
        Kind::Object => {
            "use `list_type = \"map\"` with a `list_map_key`, or `list_type = \"atomic\"`"
        }
        Kind::Map | Kind::Array => "use `list_type = \"atomic\"`",
        _ => return,
    };
    let message = format!(
        "each item of this set is {}, so server-side apply fails on any object that has one",
        items.kind().noun()
    );
    let pointer = node.pointer.key(Key::ListType.keyword());
    findings.add(Problem::UnmergeableSet, &pointer, message, help);
}

/// The items of a set differ, and so do the keys of a keyed list.
fn check_min_items(node: Node<'_, '_>, items: &Schema, findings: &mut Findings) {
    let Some(min) = node.schema.min_items else {
        return;
    };
    let distinct = match node.schema.list_type() {
        "set" => count_values(items),
        "map" => count_keys(items, node.schema.list_map_keys()),
        _ => None,
    };
    if let Some(distinct) = distinct
        && distinct < min
    {
        let message =
            format!("`min_items` is {min}, but the list can hold only {distinct} distinct items");
        let pointer = node.pointer.key(Key::MinItems.keyword());
        findings.add(Problem::ImpossibleConstraint, &pointer, message, "lower it");
    }
}

/// At most how many values a scalar can have.
fn count_values(scalar: &Schema) -> Option<i64> {
    if !scalar.members().is_empty() {
        return scalar.members().len().try_into().ok();
    }
    match scalar.value_kind() {
        Kind::Boolean => Some(2),
        Kind::Integer => {
            let span = scalar.maximum?.trunc() - scalar.minimum?.trunc();
            (span >= 0.0).then_some((span + 1.0) as i64)
        }
        _ => None,
    }
}

fn count_keys(item: &Schema, keys: &[String]) -> Option<i64> {
    let mut count: i64 = 1;
    for key in keys {
        count = count.checked_mul(count_values(item.field(key)?)?)?;
    }
    Some(count)
}

/// The server counts an object's fields after it has filled in their defaults.
fn check_max_properties(node: Node<'_, '_>, findings: &mut Findings) {
    let object = node.schema;
    let Some(max) = object.max_properties else {
        return;
    };
    let Some((defaulted, _)) = object
        .fields()
        .find(|(_, field)| field.default_value().is_some())
    else {
        return;
    };
    let names = object.fields().map(|(name, _)| name);
    let always_set = names.filter(|name| !may_be_absent(object, name)).count();
    let has_optional = always_set < object.fields().count();
    let consequence = match (always_set as i64).cmp(&max) {
        Ordering::Greater => "no object is valid",
        Ordering::Equal if has_optional => "no other field can ever be set",
        _ => return,
    };
    let message = format!(
        "`max_properties` is {max}, and defaults make each object have {always_set}, so {consequence}"
    );
    let help = "raise it, or remove a `default`";
    let pointer = node.pointer.key(Key::MaxProperties.keyword());
    let finding = findings.add(Problem::ConflictingDefault, &pointer, message, help);
    finding.relate(&node.pointer.key("properties").key(defaulted).key("default"));
}
