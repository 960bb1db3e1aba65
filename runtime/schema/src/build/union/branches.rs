//! What a branch holds, what the skeleton says for all of them, and how they are put on it.

use std::collections::BTreeSet;

use crdsmith_rules::markers::{Merge, Spec, TABLE};

use crate::openapi::{Keywords, Schema, SchemaExt, SchemaMut};

/// Takes out what only constrains a value.
pub fn take_constraints(schema: &mut Schema) -> Schema {
    let constraining = TABLE
        .iter()
        .filter(|spec| spec.constrains.is_some() || spec.merge == Merge::Both);
    let keywords = constraining.filter_map(Spec::schema_keyword);
    // Its `anyOf` is a part of that type.
    let is_int_or_string = schema.is_int_or_string();
    let mut taken = Schema::default();
    for keyword in keywords.chain(["format", "enum", "required"]) {
        if keyword != "anyOf" || !is_int_or_string {
            schema.move_keyword(keyword, &mut taken);
        }
    }
    taken
}

/// States in the skeleton what holds for every branch: tools and the cost estimate look only there.
pub fn hoist(skeleton: &mut Schema, branches: &mut [Schema]) {
    hoist_required(skeleton, branches);

    let format = &branches[0].format;
    if branches.iter().all(|branch| branch.format == *format) {
        for branch in branches.iter_mut() {
            skeleton.format = branch.format.take();
        }
    }

    skeleton.max_length = loosest(branches, |branch| branch.max_length);
    skeleton.max_items = loosest(branches, |branch| branch.max_items);
    skeleton.max_properties = loosest(branches, |branch| branch.max_properties);

    if branches.iter().all(|branch| branch.enum_.is_some()) {
        let members = skeleton.enum_.get_or_insert_default();
        for member in branches.iter().flat_map(|branch| &branch.enum_).flatten() {
            if !members.contains(member) {
                members.push(member.clone());
            }
        }
    }
}

fn hoist_required(skeleton: &mut Schema, branches: &mut [Schema]) {
    let mut common = branches[0].required().to_vec();
    for branch in branches.iter() {
        common.retain(|name| branch.required().contains(name));
    }
    for name in common {
        skeleton.require(&name);
        for branch in branches.iter_mut() {
            branch.unrequire(&name);
        }
    }
}

/// The greatest of the branches' limits, if each has one.
fn loosest(branches: &[Schema], limit: fn(&Schema) -> Option<i64>) -> Option<i64> {
    let mut greatest = 0;
    for branch in branches {
        greatest = greatest.max(limit(branch)?);
    }
    Some(greatest)
}

/// Puts the branches under the skeleton's `oneOf` or `anyOf`, unless they would add nothing.
pub fn attach(skeleton: &mut Schema, mut branches: Vec<Schema>, is_exclusive: bool) {
    let one_admits_all = branches.contains(&Schema::default());
    // The skeleton has the members of every `enum`.
    if one_admits_all || branches.iter().all(is_only_an_enum) {
        return;
    }
    if !is_exclusive {
        skeleton.any_of = Some(branches);
        return;
    }
    // Where each branch is one key, `oneOf` already refuses two of them.
    let keys: BTreeSet<_> = branches.iter().map(|branch| &branch.required).collect();
    if branches.iter().all(is_only_one_key) && keys.len() == skeleton.fields().count() {
        for branch in &mut branches {
            branch.not = None;
        }
    }
    skeleton.one_of = Some(branches);
}

fn is_only_an_enum(branch: &Schema) -> bool {
    let bare = Schema {
        enum_: branch.enum_.clone(),
        ..Schema::default()
    };
    *branch == bare
}

/// Whether it asks only for one field, and for the absence of others.
fn is_only_one_key(branch: &Schema) -> bool {
    let bare = Schema {
        required: branch.required.clone(),
        not: branch.not.clone(),
        ..Schema::default()
    };
    branch.required().len() == 1 && *branch == bare
}
