//! One type: its derives and its own attributes, and then each of its members.

use crdsmith_rules::markers::Key;
use syn::spanned::Spanned;
use syn::{Attribute, Path};

use super::declared::{Declared, KUBE_DERIVE, derived_paths, is_skipped};
use super::entries::{Entry, comments_in, ends_in, entries_of, schemars_entries, source_of};
use super::field::{self, out_of_the_schema};
use super::imports::Spelling;
use super::plan::{Edit, Obstacle, Plan, Portable};
use super::stand_in::StandIn;
use super::tree::Tree;
use super::{extensions, form, rules};
use crate::io::rust::attribute::{self, Meta, cr_lines};
use crate::io::rust::marker::{Argument, Marker};

const SERDE_DERIVES: [&str; 2] = ["Serialize", "Deserialize"];
/// The derives whose work `#[custom_resource]` takes over.
const REPLACED: [&str; 5] = [
    "Serialize",
    "Deserialize",
    "JsonSchema",
    "KubeSchema",
    KUBE_DERIVE,
];
/// The keys of `#[schemars(..)]` that have no effect on a CRD, and those that name a stand-in.
const NOT_EXTENSIONS: [&str; 5] = ["crate", "rename", "inline", "with", "schema_with"];

/// The edits that put a type under `#[custom_resource]`.
pub fn port(tree: &Tree, declared: &Declared, spelling: Spelling) -> Portable<Plan> {
    form::check_attributes(tree, declared)?;
    let attributes = &declared.input.attrs;
    let schemars = schemars_entries(attributes);
    let stand_in = StandIn::of(attributes).map(|stand_in| stand_in.marker);
    let mut plan = Plan::default();
    port_members(tree, declared, stand_in.is_some(), &mut plan)?;

    let mut markers = Vec::from_iter(stand_in);
    markers.extend(own_extensions(declared, schemars)?);
    markers.extend(rules::of_x_kube(entries_of(attributes, "x_kube"))?.markers);
    out_of_the_schema(declared, attributes).add_to(&mut plan);

    let by_hand = Vec::from_iter(SERDE_DERIVES.into_iter().filter(|it| !declared.derives(it)));
    let skipped = (!by_hand.is_empty()).then_some(Marker {
        key: Key::SkipDerive,
        value: Argument::Names(by_hand),
    });
    let head = spelling.attribute(skipped.as_slice()) + &cr_lines(&markers, 0);
    plan.edits.extend(edit_derives(declared, &REPLACED, head));
    Ok(plan)
}

/// Takes these names out of each `#[derive(..)]`, and puts `head` above the first.
pub fn edit_derives(declared: &Declared, removed: &[&str], mut head: String) -> Vec<Edit> {
    let mut edits = Vec::new();
    for attribute in declared.attributes("derive") {
        let range = attribute.span().byte_range();
        let head = std::mem::take(&mut head);
        match without(attribute, removed) {
            Some(lines) => edits.push(Edit::Replace(range, head + &lines)),
            None if head.is_empty() => {}
            None => edits.push(Edit::Replace(range.start..range.start, head)),
        }
    }
    edits
}

/// What is left of a `#[derive(..)]`, if it has any of these names.
fn without(attribute: &Attribute, removed: &[&str]) -> Option<String> {
    let is_removed = |path: &Path| removed.iter().any(|name| ends_in(path, name));
    let (gone, kept): (Vec<Path>, Vec<Path>) =
        derived_paths(attribute).into_iter().partition(is_removed);
    let names = Vec::from_iter(kept.iter().map(source_of));
    (!gone.is_empty()).then(|| comments_in(attribute) + &derive_line(&names))
}

/// The attribute with these derives, if there are any.
pub fn derive_line(names: &[String]) -> String {
    if names.is_empty() {
        return String::new();
    }
    attribute::attribute(&Meta::Word(format!("derive({})", names.join(", "))), 0)
}

fn own_extensions(declared: &Declared, mut entries: Vec<Entry>) -> Portable<Vec<Marker>> {
    // It has an effect only beside serde's own, or on a struct with no fields.
    let is_idle =
        |entry: &Entry| entry.key == "deny_unknown_fields" && !declared.fields().is_empty();
    entries.retain(|entry| !NOT_EXTENSIONS.contains(&entry.key.as_str()) && !is_idle(entry));
    let may_have_rules = declared.content().is_some() || declared.flattens();
    extensions::markers(&entries, may_have_rules)
}

fn port_members(
    tree: &Tree,
    declared: &Declared,
    are_hidden: bool,
    plan: &mut Plan,
) -> Portable<()> {
    if !are_hidden {
        form::check_members(tree, declared)?;
    }
    let mut hidden_fields = Vec::new();
    for variant in declared.variants() {
        let is_hidden = are_hidden || is_skipped(&variant.attrs);
        if is_hidden {
            hidden_fields.extend(&variant.fields);
        } else if let Some(entry) = schemars_entries(&variant.attrs).first() {
            return Err(Obstacle::new(
                &entry.span,
                "no marker stands for this on a variant",
            ));
        }
        out_of_the_schema(declared, &variant.attrs).add_to(plan);
    }
    for field in declared.fields() {
        if are_hidden
            || hidden_fields
                .iter()
                .any(|hidden| std::ptr::eq(*hidden, field))
        {
            out_of_the_schema(declared, &field.attrs).add_to(plan);
        } else {
            field::port(tree, declared, field)?.add_to(plan);
        }
    }
    Ok(())
}
