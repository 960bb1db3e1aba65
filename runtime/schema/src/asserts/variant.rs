//! Whether an enum's variants can share one structural schema.

use crdsmith_rules::Arg::{Text, Words};
use crdsmith_rules::facts::Kind;
use crdsmith_rules::markers::Key;
use crdsmith_rules::message::fail;
use crdsmith_rules::{Problem, Verdict, ensure};

use super::At;
use crate::shape::view::{Lookup, View, lookup_in};
use crate::shape::{Body, Field, Item, Payload, Shape, Tagging, Variant};

const WAYS_OUT: &str = "give them one type or different names, or make the enum externally tagged";

/// A variant as a whole, against those before it.
pub const fn check(at: &At) -> Verdict<'static> {
    let Body::Enum(tagging, variants) = at.item.body else {
        return Ok(());
    };
    let (mut earlier, [variant, ..]) = variants.split_at(at.variant) else {
        return Ok(());
    };
    let kind = kind(variant);
    match (tagging, &variant.payload) {
        (Tagging::External, _) | (_, Payload::Unit) => return Ok(()),
        (Tagging::Internal { tag }, Payload::Newtype(field)) => {
            ensure!(holds_tag(variant, &View::of_field(field), tag))
        }
        _ => {}
    }
    while let [other, rest @ ..] = earlier {
        earlier = rest;
        if matches!(other.payload, Payload::Unit) {
            continue;
        }
        let (theirs, is_untagged) = (self::kind(other), matches!(tagging, Tagging::Untagged));
        if is_untagged && is_int_or_string(kind) && is_int_or_string(theirs) {
            continue;
        }
        if differ(kind, theirs) {
            let args = [Words(kind.noun()), Words(other.rust), Words(theirs.noun())];
            let help = "give every variant named fields, make the enum externally tagged, \
                        or mark it `schemaless, preserve_unknown_fields`";
            return fail(
                Problem::VariantConflict,
                "this variant is {0} where `{1}` is {2}, and a schema has one type",
                help,
                &args,
            );
        }
        if is_untagged && !at.item.deny_unknown_fields && shadows(other, variant) {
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

const fn holds_tag(
    variant: &'static Variant,
    content: &View,
    tag: &'static str,
) -> Verdict<'static> {
    let args = [
        Words(variant.rust),
        Words(content.rust_kind().noun()),
        Text(tag),
    ];
    match (content.rust_kind(), content.lookup(tag, &mut None)) {
        (Kind::Object, Lookup::Found(..)) => fail(
            Problem::WireNameClash,
            "`{0}` has a field `{2}`, which is also the tag",
            "rename one of them",
            &args,
        ),
        (Kind::Object | Kind::Unknown | Kind::Any, _) => Ok(()),
        _ => {
            let help = "write `{0} { value: .. }`, or add `content = \"..\"` beside the tag";
            fail(
                Problem::VariantConflict,
                "`{0}` holds {1}, which can't take the tag `{2}` as a field",
                help,
                &args,
            )
        }
    }
}

/// A variant's field against the same field in the variants before it.
pub const fn shared_field(at: &At, field: &'static Field) -> Verdict<'static> {
    let Body::Enum(tagging, variants) = at.item.body else {
        return Ok(());
    };
    let (mut earlier, [variant, ..]) = variants.split_at(at.variant) else {
        return Ok(());
    };
    if matches!(tagging, Tagging::External) || field.is_flattened() {
        return Ok(());
    }
    let own = match (&variant.payload, at.view.shape) {
        (Payload::Struct(_), _) => std::slice::from_ref(field),
        (
            _,
            Shape::Item(Item {
                body: Body::Struct(fields),
                ..
            }),
        ) => *fields,
        _ => return Ok(()),
    };
    while let [other, rest @ ..] = earlier {
        let mut fields = own;
        while let [field, rest @ ..] = fields {
            if !field.is_flattened()
                && let Lookup::Found(theirs, _) = lookup(other, field.wire)
                && let Some((ours, theirs)) = mismatch(View::of_field(field), theirs)
            {
                let args = [Text(field.wire), Words(ours.noun()), Words(theirs.noun())];
                let message = "`{0}` holds {1} here and {2} in an earlier variant, and the variants share one schema";
                return fail(Problem::VariantConflict, message, WAYS_OUT, &args);
            }
            fields = rest;
        }
        earlier = rest;
    }
    Ok(())
}

const fn lookup(variant: &'static Variant, name: &str) -> Lookup {
    match variant.payload {
        Payload::Newtype(field) => View::of_field(field).lookup(name, &mut None),
        _ => lookup_in(variant.fields(), name),
    }
}

const fn kind(variant: &'static Variant) -> Kind {
    if let Payload::Newtype(field) = variant.payload {
        View::of_field(field).kind()
    } else {
        Kind::Object
    }
}

const fn is_int_or_string(kind: Kind) -> bool {
    matches!(kind, Kind::Integer | Kind::String | Kind::IntOrString)
}

const fn differ(a: Kind, b: Kind) -> bool {
    !matches!(a, Kind::Unknown) && !matches!(b, Kind::Unknown) && a as u8 != b as u8
}

/// The first kinds that differ, looking through lists and maps.
const fn mismatch(mut a: View, mut b: View) -> Option<(Kind, Kind)> {
    let mut budget = 8;
    while budget > 0 {
        let key = match a.kind() {
            kind if differ(kind, b.kind()) => return Some((kind, b.kind())),
            Kind::Array => Key::Items,
            Kind::Map => Key::Values,
            _ => break,
        };
        (a, b, budget) = (a.inside(key), b.inside(key), budget - 1);
    }
    None
}

/// Whether serde, which takes the first untagged variant that fits and ignores unknown fields, takes every `later`
/// for an `earlier`.
const fn shadows(earlier: &'static Variant, later: &'static Variant) -> bool {
    let mut fields = match earlier.payload {
        Payload::Newtype(field) => match View::of_field(field).shape {
            Shape::Item(Item {
                body: Body::Struct(fields),
                deny_unknown_fields: false,
                ..
            }) => *fields,
            _ => return false,
        },
        _ => earlier.fields(),
    };
    while let [field, rest @ ..] = fields {
        let is_optional = field.presence().is_optional();
        let fits = match lookup(later, field.wire) {
            _ if field.is_flattened() => false,
            Lookup::Missing => is_optional,
            Lookup::Found(theirs, presence) if is_optional || presence.is_required() => {
                matches!(
                    (View::of_field(field).shape, theirs.shape),
                    (Shape::Str, Shape::Str) | (Shape::Bool, Shape::Bool)
                ) || matches!((View::of_field(field).shape, theirs.shape),
                        (Shape::Int { min, max, .. }, Shape::Int { min: low, max: high, .. }) if *min <= *low && *max >= *high)
            }
            _ => false,
        };
        if !fits {
            return false;
        }
        fields = rest;
    }
    true
}
