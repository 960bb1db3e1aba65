//! Whether a field's type can be in a CRD, and whether it clashes with a flattened neighbour.

use crdsmith_rules::Arg::{Text, Words};
use crdsmith_rules::facts::Kind;
use crdsmith_rules::markers::Key;
use crdsmith_rules::message::fail;
use crdsmith_rules::presence::Written;
use crdsmith_rules::text::eq;
use crdsmith_rules::{Problem, Verdict, ensure, verdict};

use super::{At, variant};
use crate::shape::presence::Presence;
use crate::shape::view::{Lookup, View, lookup_in};
use crate::shape::{Body, Field, Item, Ref, Shape, Unsupported, find};

/// How deep and how long the search for a cycle goes. rustc allows `const` code 128 frames, and warns of a long run.
/// `gen-crds` finds a cycle that is out of reach.
const CYCLE_DEPTH: usize = 48;
const CYCLE_STEPS: usize = 20_000;

pub const fn check(at: &At) -> Verdict<'static> {
    let Some(field) = at.field() else {
        return Ok(());
    };
    ensure!(supported(field.shape));
    if let Some(through) = leads_to(at.item, field.shape.get(), 0, &mut { CYCLE_STEPS }) {
        return recursive(at.item, field, through);
    }
    ensure!(sets(at.view));
    if matches!(field.declared().written, Written::UnlessSkipped) && field.presence().is_required()
    {
        let message = "`skip_serializing_if` may leave out `{0}`, which is required";
        return fail(
            Problem::ConflictingMarkers,
            message,
            "mark it `optional` instead",
            &[Words(field.rust)],
        );
    }
    if let Some(subresource) = find(at.item.markers, Key::Subresource)
        && find(subresource.parts(), Key::Status).is_some()
        && eq(field.wire, "status")
    {
        ensure!(verdict::status_presence(field.presence().is_required()));
    }
    if !field.is_flattened() {
        ensure!(clash(at, field.wire, at.item.fields(at.variant)));
    }
    variant::shared_field(at, field)
}

/// Looks through containers only: an item answers for its own fields.
const fn supported(shape: Ref) -> Verdict<'static> {
    match shape.get() {
        Shape::Option(inner) | Shape::List { item: inner, .. } => supported(*inner),
        Shape::Map { key, value } => {
            ensure!(supported(*value));
            keys(&View::of(*key))
        }
        Shape::Unsupported(why) => unsupported(*why),
        _ => Ok(()),
    }
}

/// A schema says nothing of a map's keys, so the server admits any string as one.
const fn keys(key: &View) -> Verdict<'static> {
    if !matches!(key.shape, Shape::Str) && !key.is_opaque() {
        let help =
            "use `String` keys, a struct of optional fields, or a list with `list_type = \"map\"`";
        return fail(
            Problem::UnsupportedType,
            "the server admits any string as a key, and this map can't hold one",
            help,
            &[],
        );
    }
    if key.has(Key::Pattern)
        || key.has(Key::MinLength)
        || key.has(Key::MaxLength)
        || key.has(Key::EnumValues)
        || key.has(Key::Format)
        || key.has(Key::Rule)
    {
        let help = "use `String` keys, and a rule such as `self.all(key, size(key) <= 63)`";
        return fail(
            Problem::InapplicableConstraint,
            "the markers of a map's key type constrain nothing",
            help,
            &[],
        );
    }
    Ok(())
}

const fn unsupported(why: Unsupported) -> Verdict<'static> {
    let (problem, message, help, name) = match why {
        Unsupported::Tuple => (
            Problem::UnsupportedType,
            "a CRD's schema can't describe a tuple",
            "use a struct with named fields, a map, or an array such as `[i32; 2]`",
            "",
        ),
        Unsupported::NoSchema(name) => (
            Problem::UnsupportedType,
            "a CRD's schema can't describe `{0}`",
            "use a 64-bit integer, a string, or a struct with no fields",
            name,
        ),
        Unsupported::SharedState(name) => (
            Problem::SharedState,
            "`{0}` is shared mutable state, which has no `DeepClone`",
            "hold the plain value here, and keep what is shared in the controller",
            name,
        ),
    };
    fail(problem, message, help, &[Words(name)])
}

pub const fn no_shared_state(shape: Ref) -> Verdict<'static> {
    match shape.get() {
        Shape::Option(inner)
        | Shape::List { item: inner, .. }
        | Shape::Map { value: inner, .. } => no_shared_state(*inner),
        Shape::Unsupported(why @ Unsupported::SharedState(_)) => unsupported(*why),
        _ => Ok(()),
    }
}

/// If `shape` holds `target`, the first item on the way there.
const fn leads_to(
    target: &Item,
    mut shape: &'static Shape,
    depth: usize,
    steps: &mut usize,
) -> Option<&'static Item> {
    while let Shape::Option(inner)
    | Shape::List { item: inner, .. }
    | Shape::Map { value: inner, .. } = shape
    {
        shape = inner.get();
    }
    let Shape::Item(item) = shape else {
        return None;
    };
    // One instantiation of a generic type may well hold another.
    if item.is(target) && !item.generic {
        return Some(item);
    }
    if depth == CYCLE_DEPTH {
        *steps = 0;
    }
    let mut variant = 0;
    while variant < item.variant_count() {
        let mut fields = item.fields(variant);
        while let ([field, rest @ ..], 1..) = (fields, *steps) {
            *steps -= 1;
            if leads_to(target, field.shape.get(), depth + 1, steps).is_some() {
                return Some(item);
            }
            fields = rest;
        }
        variant += 1;
    }
    None
}

const fn recursive(
    item: &'static Item,
    field: &'static Field,
    through: &'static Item,
) -> Verdict<'static> {
    let message = match through.is(item) {
        true => "`{0}` contains itself, and a CRD's schema can't be recursive: `{0}::{1}` -> `{0}`",
        false => {
            "`{0}` contains itself, and a CRD's schema can't be recursive: `{0}::{1}` -> `{2}` -> .. -> `{0}`"
        }
    };
    let help = match View::of_field(field).shape {
        Shape::List { .. } => {
            "cut the cycle with `#[cr(items(schemaless, preserve_unknown_fields))]`"
        }
        Shape::Map { .. } => {
            "cut the cycle with `#[cr(values(schemaless, preserve_unknown_fields))]`"
        }
        _ => "cut the cycle with `#[cr(schemaless, preserve_unknown_fields)]`",
    };
    fail(
        Problem::RecursiveType,
        message,
        help,
        &[Words(item.name), Words(field.rust), Words(through.name)],
    )
}

/// A Rust set has list type `set` without a marker to check it on.
const fn sets(mut view: View) -> Verdict<'static> {
    let mut budget = 8;
    while budget > 0 {
        budget -= 1;
        view = match view.shape {
            Shape::List { unique, .. } => {
                let items = view.inside(Key::Items);
                if *unique && !view.has(Key::ListType) {
                    ensure!(verdict::list_items("set", items.facts(Presence::UNKNOWN)));
                }
                items
            }
            Shape::Map { .. } => view.inside(Key::Values),
            _ => break,
        };
    }
    Ok(())
}

/// Whether one of the flattened fields among `fields` also writes `name`.
const fn clash(at: &At, name: &'static str, mut fields: &'static [Field]) -> Verdict<'static> {
    while let [other, rest @ ..] = fields {
        if other.is_flattened()
            && matches!(
                lookup_in(std::slice::from_ref(other), name),
                Lookup::Found(..)
            )
        {
            return fail(
                Problem::WireNameClash,
                "`{0}` writes `{1}` twice: the flattened field `{2}` has it too",
                "remove one, or give one another name with `#[serde(rename = \"..\")]`",
                &[Words(at.item.name), Text(name), Words(other.rust)],
            );
        }
        fields = rest;
    }
    Ok(())
}

pub const fn flatten(at: &At) -> Verdict<'static> {
    let (Some(field), Some(index)) = (at.field(), at.field) else {
        return Ok(());
    };
    let fields = at.item.fields(at.variant);
    match (at.view.rust_kind(), at.view.shape) {
        _ if !field.is_flattened() => Ok(()),
        (Kind::Map, _)
            if fields.len() > 1 && !at.view.inside(Key::Values).rust_kind().is_open() =>
        {
            mixed_map()
        }
        (
            _,
            Shape::Item(Item {
                body: Body::Struct(own),
                ..
            }),
        ) => {
            let mut own = *own;
            while let [inner, rest @ ..] = own {
                if !inner.is_flattened() {
                    ensure!(clash(at, inner.wire, fields.split_at(index).0));
                }
                own = rest;
            }
            Ok(())
        }
        (Kind::Object | Kind::Map | Kind::Any | Kind::Unknown, _) => Ok(()),
        (kind, _) => not_an_object(kind),
    }
}

pub const fn mixed_map() -> Verdict<'static> {
    fail(
        Problem::InvalidFlatten,
        "a CRD's schema can't give one object both named fields and typed map entries",
        "give the map a field of its own, or flatten a map of `serde_json::Value`",
        &[],
    )
}

pub const fn not_an_object(kind: Kind) -> Verdict<'static> {
    let message = "only a struct, a map or an enum with data can be flattened, and this is {0}";
    fail(
        Problem::InvalidFlatten,
        message,
        "remove `flatten`",
        &[Words(kind.noun())],
    )
}

/// Whether some flattened field may keep what the others don't name.
pub const fn has_catch_all(mut fields: &'static [Field]) -> bool {
    while let [field, rest @ ..] = fields {
        if field.is_flattened()
            && !matches!(
                lookup_in(std::slice::from_ref(field), "\0"),
                Lookup::Missing
            )
        {
            return true;
        }
        fields = rest;
    }
    false
}
