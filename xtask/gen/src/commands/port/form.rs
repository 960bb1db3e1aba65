//! The forms of a type that `#[custom_resource]` refuses, or might describe otherwise than schemars.

use crdsmith_rules::serde_keys::{FIELD_KEYS, TYPE_KEYS, VARIANT_KEYS};
use proc_macro2::Span;
use quote::ToTokens;
use syn::{Attribute, Data, Fields, TypeParam, Variant};

use super::declared::{Declared, is_skipped};
use super::entries::{ends_in, entries_of, mentions};
use super::flattening;
use super::plan::{Obstacle, Portable};
use super::sorts::{Sort, Written, is_restated};
use super::tree::Tree;

/// What `port` rewrites, and so must see.
const REWRITTEN: [&str; 12] = [
    "serde",
    "CustomResource",
    "Deserialize",
    "JsonSchema",
    "KubeSchema",
    "Serialize",
    "Validate",
    "garde",
    "kube",
    "schemars",
    "validate",
    "x_kube",
];
const SHARED_STATE: &str = "Mutex RwLock Cell RefCell OnceCell OnceLock AtomicBool AtomicI32 \
                            AtomicI64 AtomicU32 AtomicU64 AtomicUsize";

/// Checks what holds whether or not the type's schema is its own.
pub fn check_attributes(tree: &Tree, declared: &Declared) -> Portable<()> {
    let input = &declared.input;
    if let Some(lifetime) = input.generics.lifetimes().next() {
        return Err(Obstacle::new(lifetime, "it borrows"));
    }
    if let Some(parameter) = input
        .generics
        .type_params()
        .find(|it| !is_in_the_schema(declared, it))
    {
        return Err(Obstacle::new(
            parameter,
            "this parameter may have no schema",
        ));
    }
    if let Some(attribute) = declared.attributes("serde_as").next() {
        return Err(Obstacle::new(
            attribute,
            "`serde_as` writes attributes of its own",
        ));
    }
    check_list(&input.attrs, TYPE_KEYS)?;
    for variant in declared.variants() {
        check_list(&variant.attrs, VARIANT_KEYS)?;
    }
    for field in declared.fields() {
        check_list(&field.attrs, FIELD_KEYS)?;
        let mut parts = Written::of_field(tree, declared, field)
            .with_all_parts()
            .into_iter();
        if parts.any(|part| part.is_one_of(SHARED_STATE)) {
            return Err(Obstacle::new(&field.ty, "this is shared mutable state"));
        }
    }
    Ok(())
}

/// schemars asks for the schema of a parameter only then, and we always do.
fn is_in_the_schema(declared: &Declared, parameter: &TypeParam) -> bool {
    let name = parameter.ident.to_string();
    declared.fields().iter().any(|field| {
        let ty = field.ty.to_token_stream();
        let is_seen = !is_skipped(&field.attrs) && !is_restated(&field.attrs);
        is_seen && !mentions(ty.clone(), &["PhantomData"]) && mentions(ty, &[&name])
    })
}

/// Refuses a `cfg_attr` around something that `port` rewrites.
pub fn check_conditions(attributes: &[Attribute], names: &[&str]) -> Portable<()> {
    let is_in_the_way =
        |it: &&Attribute| ends_in(it.path(), "cfg_attr") && mentions(it.to_token_stream(), names);
    match attributes.iter().find(is_in_the_way) {
        Some(attribute) => Err(Obstacle::new(attribute, "it depends on this `cfg_attr`")),
        None => Ok(()),
    }
}

fn check_list(attributes: &[Attribute], serde_keys: &[&str]) -> Portable<()> {
    check_conditions(attributes, &REWRITTEN)?;
    for entry in entries_of(attributes, "serde") {
        let is_by_direction = entry.content.is_some() && entry.key != "bound";
        if is_by_direction || !serde_keys.contains(&entry.key.as_str()) {
            let why = "`#[custom_resource]` can't follow this key of serde's";
            return Err(Obstacle::new(&entry.span, why));
        }
    }
    Ok(())
}

/// Checks a type whose members give its schema.
pub fn check_members(tree: &Tree, declared: &Declared) -> Portable<()> {
    let unfollowed = [
        declared.serde("into"),
        declared
            .serde("deny_unknown_fields")
            .filter(|_| declared.flattens()),
        declared
            .serde("tag")
            .filter(|_| matches!(declared.input.data, Data::Struct(_))),
    ];
    if let Some(entry) = unfollowed.into_iter().flatten().next() {
        let why = "`#[custom_resource]` can't follow this key of serde's here";
        return Err(Obstacle::new(&entry.span, why));
    }
    flattening::check(tree, declared)?;
    match &declared.input.data {
        Data::Struct(data) => check_struct(tree, declared, &data.fields),
        _ => check_enum(tree, declared),
    }
}

/// Checks the type that gives a field its schema, and is named at `place`.
pub fn check_type(written: Written<'_>, place: Span) -> Portable<()> {
    // That type stays foreign, and the dialect would then require the field.
    if written.is_option_in_disguise() {
        return Err(Obstacle::new(&place, "this type hides an `Option`"));
    }
    for part in written.with_all_parts() {
        let is_tuple = matches!(part.ty, syn::Type::Tuple(_));
        let has_odd_keys = part.key().is_some_and(|key| {
            key.is_one_of("bool char")
                || (key.declaration().is_none() && matches!(key.sort(), Some(Sort::Number)))
        });
        if is_tuple || has_odd_keys || part.is_one_of("i128 u128") {
            return Err(Obstacle::new(
                &place,
                "no structural schema describes this type",
            ));
        }
    }
    Ok(())
}

fn check_struct(tree: &Tree, declared: &Declared, fields: &Fields) -> Portable<()> {
    let name = &declared.input.ident;
    let Some(content) = declared.content() else {
        return match fields {
            Fields::Named(_) => Ok(()),
            _ => Err(Obstacle::new(name, "it is a tuple or a null on the wire")),
        };
    };
    if Written::of_field(tree, declared, content)
        .optional()
        .is_some()
    {
        return Err(Obstacle::new(name, "it is a newtype of an `Option`"));
    }
    Ok(())
}

fn check_enum(tree: &Tree, declared: &Declared) -> Portable<()> {
    let name = &declared.input.ident;
    let variants = Vec::from_iter(declared.variants().filter(|it| !is_skipped(&it.attrs)));
    let is_tuple =
        |it: &&&Variant| matches!(&it.fields, Fields::Unnamed(list) if list.unnamed.len() != 1);
    if let Some(tuple) = variants.iter().find(is_tuple) {
        return Err(Obstacle::new(
            &tuple.ident,
            "this variant is a tuple on the wire",
        ));
    }
    let unit_count = variants
        .iter()
        .filter(|it| matches!(it.fields, Fields::Unit))
        .count();
    let has_one_type = if declared.serde("untagged").is_some() {
        are_of_one_type(tree, declared, &variants)
    } else {
        declared.serde("tag").is_some() || unit_count == 0 || unit_count == variants.len()
    };
    if variants.is_empty() || !has_one_type {
        return Err(Obstacle::new(
            name,
            "its variants may not be of one type on the wire",
        ));
    }
    Ok(())
}

/// Whether untagged variants are all objects, all strings or all numbers of one Rust type.
fn are_of_one_type(tree: &Tree, declared: &Declared, variants: &[&Variant]) -> bool {
    let type_name = |variant: &&Variant| match &variant.fields {
        Fields::Unit => None,
        Fields::Named(_) => Some("object".to_owned()),
        Fields::Unnamed(fields) => {
            name_of_type(Written::of_field(tree, declared, &fields.unnamed[0]))
        }
    };
    let names = Vec::from_iter(variants.iter().map(type_name));
    names.iter().all(|name| name.is_some() && *name == names[0])
}

fn name_of_type(written: Written<'_>) -> Option<String> {
    if written.optional().is_some() {
        return None;
    }
    let declaration = written.declaration();
    match written.sort() {
        Some(Sort::Text) => Some("string".to_owned()),
        Some(Sort::Number) => Some(written.ty.to_token_stream().to_string()),
        Some(Sort::Other) if declaration.is_some_and(|it| it.content().is_none()) => {
            Some("object".to_owned())
        }
        _ => declaration
            .filter(|it| is_a_list_of_names(it))
            .map(|_| "string".to_owned()),
    }
}

/// Whether it is an enum of unit variants, and so a string on the wire.
pub fn is_a_list_of_names(declared: &Declared) -> bool {
    let is_plain = ["tag", "untagged"]
        .iter()
        .all(|key| declared.serde(key).is_none());
    let is_enum = matches!(declared.input.data, Data::Enum(_));
    is_enum && is_plain && declared.fields().is_empty() && declared.derives_its_schema()
}
