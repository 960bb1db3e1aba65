//! What the keywords of one node refuse, and those of its counterpart let through.
//!
//! `narrowing` reports whatever it can't rule out, as `check-compat` must. Here a false warning is
//! the worse mistake, so what the looser node may imply in another way is left out.

use std::collections::BTreeSet;

use crdsmith_rules::facts::Kind;
use crdsmith_rules::markers::Key;
use crdsmith_rules::verdict::string_format;
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::value;

use super::outline::{ITEMS, Outline};
use crate::check::narrowing::{Narrowing, narrowed};

/// One constraint that the looser node lacks.
pub(super) struct Gap {
    /// The marker that states it.
    pub key: Key,
    /// The pointer of its keyword, from the stricter node.
    pub keyword: String,
}

impl Gap {
    fn of(key: Key, within: &str) -> Self {
        let keyword = format!("{within}/{}", key.keyword());
        Self { key, keyword }
    }
}

/// The constraints on one value: bounds, sizes, members, formats and patterns.
pub(super) fn value_gaps(looser: &Schema, stricter: &Schema) -> Vec<Gap> {
    let mut gaps = Vec::new();
    if looser.value_kind() != stricter.value_kind() {
        return gaps;
    }
    let mut add = |constraints: &Schema, within: &str| {
        for narrowing in narrowed(looser, constraints) {
            if is_certain(&narrowing, looser, constraints) {
                gaps.push(Gap::of(narrowing.key, within));
            }
        }
    };
    add(stricter, "");
    // A field's pattern goes here when its type has one too.
    for (index, constraints) in all_of(stricter).iter().enumerate() {
        if !all_of(looser).contains(constraints) {
            add(constraints, &format!("/allOf/{index}"));
        }
    }
    gaps
}

fn all_of(node: &Schema) -> &[Schema] {
    node.all_of.as_deref().unwrap_or_default()
}

fn is_certain(narrowing: &Narrowing, looser: &Schema, stricter: &Schema) -> bool {
    let has_format = string_format(looser.format_name()).is_some();
    let has_members = !looser.members().is_empty();
    let refuses = |member| !value::check(stricter, member).findings.is_empty();
    if has_members {
        return looser.members().iter().any(|member| refuses(&member.0));
    }
    match narrowing.key {
        // Before 1.36, no server holds a number to its format.
        Key::Format if looser.value_kind() != Kind::String => false,
        Key::Format | Key::EnumValues => looser.pattern.is_none(),
        Key::Pattern => narrowing.is_certain && !has_format,
        Key::MinLength | Key::MaxLength => !has_format,
        _ => narrowing.is_certain,
    }
}

/// Whether the looser node has branches of its own, which may ask for anything.
pub(super) fn has_other_branches(looser: &Schema, stricter: &Schema) -> bool {
    let is_shared = |constraints| all_of(stricter).contains(constraints);
    !all_of(looser).iter().all(is_shared)
        || (looser.any_of.is_some() && looser.any_of != stricter.any_of)
        || (looser.one_of.is_some() && looser.one_of != stricter.one_of)
        || (looser.not.is_some() && looser.not != stricter.not)
}

/// Whether the stricter node refuses the value that an absent field has in the looser version.
pub(super) fn refuses_default(looser: &Schema, stricter: &Schema) -> bool {
    let refuses = |default| !value::check(stricter, default).findings.is_empty();
    looser.value_kind() == stricter.value_kind()
        && looser.fields().next().is_none()
        && looser.default_value().is_some_and(refuses)
}

/// The marker by which the stricter list at `pointer` refuses two items that the looser one takes.
pub(super) fn list_gap(looser: &Outline<'_>, stricter: &Outline<'_>, pointer: &str) -> Option<Gap> {
    let looser_list = looser.nodes[pointer];
    if looser_list.kind() != Kind::Array || looser_list.max_items.is_some_and(|max| max < 2) {
        return None;
    }
    let is_as_strict = match (stricter.nodes[pointer].list_type(), looser_list.list_type()) {
        ("set", "set" | "map") => true,
        ("map", "map") => list_keys(looser, pointer).is_subset(&list_keys(stricter, pointer)),
        ("set" | "map", _) => false,
        _ => true,
    };
    if is_as_strict {
        return None;
    }
    let has_keys = !stricter.nodes[pointer].list_map_keys().is_empty();
    let key = if has_keys {
        Key::ListMapKey
    } else {
        Key::ListType
    };
    Some(Gap::of(key, ""))
}

/// The pointer of each key. One that only this version has keeps its name.
fn list_keys(outline: &Outline<'_>, list: &str) -> BTreeSet<String> {
    let item = format!("{list}{ITEMS}");
    let keys = outline.nodes[list].list_map_keys().iter();
    keys.map(|key| outline.field(&item, key).unwrap_or_else(|| key.clone()))
        .collect()
}
