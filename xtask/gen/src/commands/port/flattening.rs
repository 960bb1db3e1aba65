//! The flattened fields that schemars takes, and `#[custom_resource]` refuses.

use std::collections::BTreeSet;

use syn::{Data, Field, Fields};

use super::declared::{Declared, has_serde_key, is_skipped};
use super::entries::{entries_of, find};
use super::plan::{Obstacle, Portable};
use super::sorts::Written;
use super::tree::Tree;

/// Flattened types are followed this deep. Only a cycle goes on.
const MAX_DEPTH: usize = 16;

/// Checks the struct, or each variant.
pub fn check(tree: &Tree, declared: &Declared) -> Portable<()> {
    if !declared.flattens() {
        return Ok(());
    }
    let lists: Vec<&Fields> = match &declared.input.data {
        Data::Struct(data) => vec![&data.fields],
        _ => declared.variants().map(|variant| &variant.fields).collect(),
    };
    for fields in lists {
        let mut taken = BTreeSet::new();
        for field in fields {
            let content = flattened_type(tree, declared, field);
            if fields.len() > 1 && content.is_some_and(is_a_typed_map) {
                return Err(Obstacle::new(
                    &field.ty,
                    "a CRD can't have a typed map beside fields",
                ));
            }
            let names = names_of(tree, declared, field, MAX_DEPTH);
            if let Some(name) = names.intersection(&taken).next() {
                return Err(Obstacle::new(
                    &field.ty,
                    format!("`{name}` may be written twice"),
                ));
            }
            taken.extend(names);
        }
    }
    Ok(())
}

fn flattened_type<'a>(
    tree: &'a Tree,
    declared: &Declared,
    field: &'a Field,
) -> Option<Written<'a>> {
    let written = Written::of_field(tree, declared, field);
    let content = written.optional().unwrap_or(written);
    has_serde_key(&field.attrs, "flatten").then_some(content)
}

fn is_a_typed_map(written: Written<'_>) -> bool {
    let mut parts = written.with_all_parts().into_iter();
    written.key().is_some() && !parts.any(|part| part.is_one_of("Value"))
}

/// The keys that a field writes, in a form that no `rename_all` changes.
fn names_of(tree: &Tree, declared: &Declared, field: &Field, depth: usize) -> BTreeSet<String> {
    if is_skipped(&field.attrs) || depth == 0 {
        return BTreeSet::new();
    }
    let Some(content) = flattened_type(tree, declared, field) else {
        let serde = entries_of(&field.attrs, "serde");
        let renamed = find(&serde, "rename").and_then(|entry| entry.text());
        let name = renamed.or_else(|| Some(field.ident.as_ref()?.to_string()));
        let bare = name.map(|name| name.trim_start_matches("r#").replace(['_', '-'], ""));
        return bare.iter().map(|name| name.to_lowercase()).collect();
    };
    // Only with a tag of the right sort are an enum's fields its holder's.
    let is_spread = |inner: &&Declared| {
        let is_inline = inner.serde("untagged").is_some() || inner.serde("tag").is_some();
        inner.variants().next().is_none() || (is_inline && inner.serde("content").is_none())
    };
    let mut names = BTreeSet::new();
    if let Some(inner) = content.declaration().filter(is_spread) {
        for field in inner.fields() {
            names.extend(names_of(tree, inner, field, depth - 1));
        }
    }
    names
}
