//! `#[cfg_attr(feature = "schemars", derive(JsonSchema))]`, and its like.
//!
//! A kind needs the schema of each type that it reaches. So wherever the crate builds, that condition
//! holds, and what it guards counts as written plainly.

use proc_macro2::TokenStream;
use syn::{Attribute, Data, DeriveInput, Meta};

use super::entries::{comments_in, ends_in};
use super::literals::items;

/// Unwraps that derive, and each of schemars' attributes that has the same condition. An attribute
/// keeps its place, so an edit to it replaces the whole `cfg_attr`.
pub fn unwrap_those_of_the_schema(input: &mut DeriveInput) {
    let mut guards = input.attrs.iter().filter_map(guarded);
    let Some((condition, _)) = guards.find(|(_, meta)| is_the_derive(meta)) else {
        return;
    };
    for attribute in all_attributes(input) {
        if let Some((other, meta)) = guarded(attribute)
            && other == condition
            && (is_the_derive(&meta) || meta.path().is_ident("schemars"))
        {
            attribute.meta = meta;
        }
    }
}

/// The condition and the attribute of a `cfg_attr` that guards just one, and holds no comment.
fn guarded(attribute: &Attribute) -> Option<(String, Meta)> {
    let list = attribute.meta.require_list().ok()?;
    if !list.path.is_ident("cfg_attr") || !comments_in(attribute).is_empty() {
        return None;
    }
    let parts: [_; 2] = items(list.tokens.clone()).try_into().ok()?;
    let [condition, guarded] = parts.map(TokenStream::from_iter);
    let condition = condition.to_string();
    // A slash outside the attribute would be taken for a comment's.
    Some((condition, syn::parse2(guarded).ok()?)).filter(|(text, _)| !text.contains('/'))
}

fn is_the_derive(meta: &Meta) -> bool {
    let only = meta
        .require_list()
        .and_then(|list| list.parse_args::<syn::Path>());
    meta.path().is_ident("derive") && only.is_ok_and(|path| ends_in(&path, "JsonSchema"))
}

fn all_attributes(input: &mut DeriveInput) -> Vec<&mut Attribute> {
    let mut all = Vec::from_iter(&mut input.attrs);
    match &mut input.data {
        Data::Struct(data) => all.extend(data.fields.iter_mut().flat_map(|field| &mut field.attrs)),
        Data::Enum(data) => {
            for variant in &mut data.variants {
                all.extend(&mut variant.attrs);
                all.extend(variant.fields.iter_mut().flat_map(|field| &mut field.attrs));
            }
        }
        Data::Union(_) => {}
    }
    all
}
