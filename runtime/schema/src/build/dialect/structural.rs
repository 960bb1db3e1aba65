//! What kube does to one node to make it structural, once the nodes below it are.
//!
//! The branches of a union hand their types, their fields and their members up to it, and keep what
//! only constrains a value. Each function gives `None` where the branches disagree, and kube panics.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    JSON, JSONSchemaPropsOrBool,
};
use serde_json::Value;

use crate::build::describe::same_but_for_docs;
use crate::openapi::{Keywords, Schema, SchemaExt, SchemaMut};

const OF_OBJECTS: [&str; 5] = [
    "properties",
    "required",
    "additionalProperties",
    "minProperties",
    "maxProperties",
];
const OF_WHAT_IS_NO_LEAF: [&str; 5] = ["anyOf", "oneOf", "items", "minItems", "maxItems"];

/// Restates the node.
pub fn restate(node: &mut Schema) -> Option<()> {
    unwrap_option(node)?;
    join_enums(node);
    if let Some(mut branches) = node.one_of.take() {
        lift_from_branches(node, &mut branches)?;
        lift_members(node, &mut branches)?;
        node.one_of = Some(branches).filter(|branches| !branches.is_empty());
    }
    if let Some(mut branches) = node.any_of.take() {
        lift_scalar_type(node, &mut branches);
        lift_from_branches(node, &mut branches)?;
        node.any_of = Some(branches);
    }
    node.unique_items = None;
    settle_fields(node);
    Some(())
}

/// A CRD can't have `additionalProperties` beside fields. And an int-or-string has no type that
/// could have shown its null, so each that is optional gets one.
pub fn settle_fields(object: &mut Schema) {
    if object.fields().next().is_some()
        && let Some(JSONSchemaPropsOrBool::Bool(are_kept)) = object.additional_properties
    {
        object.additional_properties = None;
        if are_kept {
            object.x_kubernetes_preserve_unknown_fields = Some(true);
        }
    }
    let required = object.required().to_vec();
    for (name, field) in object.fields_mut() {
        if field.is_int_or_string() && !required.iter().any(|other| other == name) {
            field.nullable.get_or_insert(true);
        }
    }
}

/// The `Option` of a union is a union of that and null.
fn unwrap_option(node: &mut Schema) -> Option<()> {
    let null = Schema {
        enum_: Some(vec![JSON(Value::Null)]),
        nullable: Some(true),
        ..Schema::default()
    };
    let is_option = |branches: &mut Vec<Schema>| branches.len() == 2 && branches[1] == null;
    let Some(branches) = node.any_of.take_if(is_option) else {
        return Some(());
    };
    let description = node.description.take();
    let mut keywords = serde_json::to_value(&*node).ok()?;
    let of_content = serde_json::to_value(&branches[0]).ok()?;
    let of_content = of_content.as_object()?.clone();
    keywords.as_object_mut()?.extend(of_content);
    *node = serde_json::from_value(keywords).ok()?;
    node.description = description.or(node.description.take());
    node.nullable = Some(true);
    Some(())
}

/// Branches of one type that list their members, or that admit all of the type, are one `enum`.
fn join_enums(node: &mut Schema) {
    let Some(branches @ [first, ..]) = node.any_of.as_deref() else {
        return;
    };
    let is_only_an_enum = |branch: &Schema| {
        let bare = Schema {
            type_: first.type_.clone(),
            enum_: branch.enum_.clone(),
            description: branch.description.clone(),
            ..Schema::default()
        };
        *branch == bare
    };
    let mut members: Vec<JSON> = Vec::new();
    for member in branches.iter().flat_map(Schema::members) {
        if !members.contains(member) {
            members.push(member.clone());
        }
    }
    let is_undeclared = node.type_.is_none() && node.enum_.is_none();
    let are_enums = first.type_.is_some() && branches.iter().all(is_only_an_enum);
    if is_undeclared && are_enums && !members.is_empty() {
        let is_closed = branches.iter().all(|branch| branch.enum_.is_some());
        node.enum_ = is_closed.then_some(members);
        node.type_ = first.type_.clone();
        node.any_of = None;
    }
}

/// An object gives up its type and its fields. A leaf with no `enum` just loses its type.
fn lift_from_branches(node: &mut Schema, branches: &mut [Schema]) -> Option<()> {
    for branch in branches {
        if has_any(branch, OF_OBJECTS) {
            lift_type(node, branch.type_.take())?;
            lift_fields(node, branch)?;
            branch.additional_properties = None;
            branch.description = None;
        } else if branch.enum_.is_none() && !has_any(branch, OF_WHAT_IS_NO_LEAF) {
            strip(branch);
        }
    }
    Some(())
}

fn lift_fields(node: &mut Schema, branch: &mut Schema) -> Option<()> {
    let is_one_key = branch.fields().count() == 1;
    for (name, mut field) in branch.take_fields() {
        if is_one_key && field.description.is_none() {
            field.description = branch.description.take();
        }
        match node.field(&name) {
            Some(earlier) if same_but_for_docs(earlier, &field) => {}
            Some(_) => return None,
            None => drop(node.set_field(name, field)),
        }
    }
    Some(())
}

/// The branches that list members become the node's own `enum`.
fn lift_members(node: &mut Schema, branches: &mut Vec<Schema>) -> Option<()> {
    for branch in branches.extract_if(.., |branch| branch.enum_.is_some()) {
        lift_type(node, branch.type_)?;
        let members = node.enum_.get_or_insert_default();
        members.extend(branch.enum_.into_iter().flatten());
    }
    Some(())
}

fn lift_scalar_type(node: &mut Schema, branches: &mut [Schema]) {
    let Some(name) = branches.first().and_then(|first| first.type_.clone()) else {
        return;
    };
    let is_scalar = !matches!(name.as_str(), "object" | "array");
    let has_it =
        |branch: &Schema| branch.type_name() == name && !has_any(branch, OF_WHAT_IS_NO_LEAF);
    if is_scalar && branches.iter().all(has_it) && lift_type(node, Some(name.clone())).is_some() {
        branches.iter_mut().for_each(strip);
    }
}

fn lift_type(node: &mut Schema, name: Option<String>) -> Option<()> {
    let Some(name) = name else {
        return Some(());
    };
    (*node.type_.get_or_insert_with(|| name.clone()) == name).then_some(())
}

/// Takes out what the server allows in no branch.
fn strip(branch: &mut Schema) {
    branch.type_ = None;
    branch.description = None;
    branch.default = None;
}

fn has_any(node: &Schema, keywords: [&str; 5]) -> bool {
    keywords.iter().any(|keyword| node.has_keyword(keyword))
}
