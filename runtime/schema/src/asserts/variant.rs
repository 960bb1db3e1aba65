//! Whether an enum's variants can share one structural schema.
//!
//! Unless the enum is externally tagged, its variants describe the same value, and a schema gives
//! that value and each of its fields one type. A variant is compared only with those before it, so
//! that a conflict is reported once, on the later of the two.

use std::slice;

use crdsmith_rules::Arg::{Text, Words};
use crdsmith_rules::facts::Kind;
use crdsmith_rules::markers::Key;
use crdsmith_rules::message::fail;
use crdsmith_rules::{Problem, Verdict, ensure};

use super::cursor::Cursor;
use super::lists::MAX_CONTAINERS;
use crate::shape::lookup::{Lookup, lookup_in};
use crate::shape::view::View;
use crate::shape::{Body, Field, Payload, Shape, Tagging, Variant};

/// A variant as a whole, against those before it.
pub const fn check(cursor: &Cursor) -> Verdict<'static> {
    let Body::Enum(tagging, variants) = cursor.item.body else {
        return Ok(());
    };
    let (mut earlier, [variant, ..]) = variants.split_at(cursor.variant_index) else {
        return Ok(());
    };
    match (tagging, &variant.payload) {
        (Tagging::External, _) | (_, Payload::Unit) => return Ok(()),
        (Tagging::Internal { tag }, Payload::Newtype(field)) => {
            ensure!(holds_tag(variant, &View::of_field(field), tag))
        }
        _ => {}
    }
    let kind = kind_of(variant);
    let is_untagged = matches!(tagging, Tagging::Untagged);
    while let [other, later @ ..] = earlier {
        earlier = later;
        if matches!(other.payload, Payload::Unit) {
            continue;
        }
        let other_kind = kind_of(other);
        if is_untagged && is_int_or_string(kind) && is_int_or_string(other_kind) {
            continue;
        }
        if differ(kind, other_kind) {
            return fail(
                Problem::VariantConflict,
                "this variant is {0} where `{1}` is {2}, and a schema has one type",
                "give every variant named fields, make the enum externally tagged, \
                 or mark it `schemaless, preserve_unknown_fields`",
                &[
                    Words(kind.noun()),
                    Words(other.rust),
                    Words(other_kind.noun()),
                ],
            );
        }
        if is_untagged && !cursor.item.deny_unknown_fields && shadows(other, variant) {
            return fail(
                Problem::ShadowedVariant,
                "every `{0}` decodes as the earlier `{1}`, and loses the fields that only it has",
                "put `{0}` first, or add a tag or `#[serde(deny_unknown_fields)]`",
                &[Words(variant.rust), Words(other.rust)],
            );
        }
    }
    Ok(())
}

/// Whether serde can write `tag` among the fields of a newtype variant's `content`.
const fn holds_tag(
    variant: &'static Variant,
    content: &View,
    tag: &'static str,
) -> Verdict<'static> {
    let kind = content.rust_kind();
    let args = [Words(variant.rust), Words(kind.noun()), Text(tag)];
    match kind {
        Kind::Object if let Lookup::Found(..) = content.lookup(tag, &mut None) => fail(
            Problem::WireNameClash,
            "`{0}` has a field `{2}`, which is also the tag",
            "rename one of them",
            &args,
        ),
        Kind::Object | Kind::Unknown | Kind::Any => Ok(()),
        _ => fail(
            Problem::VariantConflict,
            "`{0}` holds {1}, which can't take the tag `{2}` as a field",
            "write `{0} { value: .. }`, or add `content = \"..\"` beside the tag",
            &args,
        ),
    }
}

/// A variant's field against the same field in the variants before it. The content of a newtype
/// variant stands for all the fields that it has.
pub const fn shared_field(cursor: &Cursor, field: &'static Field) -> Verdict<'static> {
    let Body::Enum(tagging, variants) = cursor.item.body else {
        return Ok(());
    };
    let (mut earlier, [variant, ..]) = variants.split_at(cursor.variant_index) else {
        return Ok(());
    };
    if matches!(tagging, Tagging::External) || field.is_flattened() {
        return Ok(());
    }
    let written = if let Payload::Struct(_) = variant.payload {
        slice::from_ref(field)
    } else if let Shape::Item(content) = cursor.view.shape
        && let Body::Struct(fields) = content.body
    {
        fields
    } else {
        return Ok(());
    };
    while let [other, later_variants @ ..] = earlier {
        let mut fields = written;
        while let [field, later_fields @ ..] = fields {
            if !field.is_flattened()
                && let Lookup::Found(namesake, _) = lookup(other, field.wire)
            {
                ensure!(same_kinds(field.wire, View::of_field(field), namesake));
            }
            fields = later_fields;
        }
        earlier = later_variants;
    }
    Ok(())
}

/// Compares what two variants hold under one `name`, looking through lists and maps.
const fn same_kinds(name: &'static str, mut here: View, mut earlier: View) -> Verdict<'static> {
    let mut budget = MAX_CONTAINERS;
    while budget > 0 {
        budget -= 1;
        let kind = here.kind();
        let earlier_kind = earlier.kind();
        if differ(kind, earlier_kind) {
            return fail(
                Problem::VariantConflict,
                "`{0}` holds {1} here and {2} in an earlier variant, \
                 and the variants share one schema",
                "give them one type or different names, or make the enum externally tagged",
                &[Text(name), Words(kind.noun()), Words(earlier_kind.noun())],
            );
        }
        let key = match kind {
            Kind::Array => Key::Items,
            Kind::Map => Key::Values,
            _ => break,
        };
        here = here.inside(key);
        earlier = earlier.inside(key);
    }
    Ok(())
}

const fn lookup(variant: &'static Variant, name: &str) -> Lookup {
    match variant.payload {
        Payload::Newtype(field) => View::of_field(field).lookup(name, &mut None),
        _ => lookup_in(variant.fields(), name),
    }
}

const fn kind_of(variant: &'static Variant) -> Kind {
    match variant.payload {
        Payload::Newtype(field) => View::of_field(field).kind(),
        _ => Kind::Object,
    }
}

const fn is_int_or_string(kind: Kind) -> bool {
    matches!(kind, Kind::Integer | Kind::String | Kind::IntOrString)
}

const fn differ(a: Kind, b: Kind) -> bool {
    !matches!(a, Kind::Unknown) && !matches!(b, Kind::Unknown) && a as u8 != b as u8
}

/// Whether serde, which takes the first untagged variant that fits and ignores unknown fields,
/// takes every `later` for an `earlier`.
const fn shadows(earlier: &'static Variant, later: &'static Variant) -> bool {
    let mut fields = match earlier.payload {
        Payload::Newtype(content) => {
            if let Shape::Item(item) = View::of_field(content).shape
                && let Body::Struct(fields) = item.body
                && !item.deny_unknown_fields
            {
                fields
            } else {
                return false;
            }
        }
        _ => earlier.fields(),
    };
    while let [field, later_fields @ ..] = fields {
        if field.is_flattened() {
            return false;
        }
        let is_optional = field.presence().is_optional();
        let always_decodes = match lookup(later, field.wire) {
            Lookup::Missing => is_optional,
            Lookup::Found(namesake, presence) if is_optional || presence.is_required() => {
                View::of_field(field).shape.holds_every(namesake.shape)
            }
            _ => false,
        };
        if !always_decodes {
            return false;
        }
        fields = later_fields;
    }
    true
}
