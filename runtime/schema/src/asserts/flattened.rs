//! What `#[serde(flatten)]` can spread, and whether it writes a name that a neighbour writes too.
//!
//! A foreign type is opaque here, so building a schema gives two of these failures again.

use std::slice;

use crdsmith_rules::Arg::{Text, Words};
use crdsmith_rules::facts::Kind;
use crdsmith_rules::markers::Key;
use crdsmith_rules::message::fail;
use crdsmith_rules::presence::IS_FLATTENED;
use crdsmith_rules::{Failure, Problem, Verdict, ensure};

use super::cursor::Cursor;
use crate::shape::lookup::{Lookup, lookup_in};
use crate::shape::{Body, Field, Item, Shape};

/// The cursor's field, if it is flattened.
pub(super) const fn check(cursor: &Cursor) -> Verdict<'static> {
    let Some(index) = cursor.field_index else {
        return Ok(());
    };
    let fields = cursor.item.fields(cursor.variant_index);
    if !fields[index].is_flattened() {
        return Ok(());
    }
    let view = &cursor.view;
    if let Shape::Item(item) = view.shape
        && let Body::Struct(mut spread) = item.body
    {
        let earlier = fields.split_at(index).0;
        while let [field, later @ ..] = spread {
            if !field.is_flattened() {
                ensure!(no_clash(cursor.item, field.wire, earlier));
            }
            spread = later;
        }
        return Ok(());
    }
    match view.rust_kind() {
        Kind::Map if fields.len() > 1 && !view.inside(Key::Values).rust_kind().is_open() => {
            Err(mixed_map())
        }
        Kind::Object | Kind::Map | Kind::Any | Kind::Unknown => Ok(()),
        kind => Err(not_an_object(kind)),
    }
}

/// Fails if one of the flattened fields among `fields`, which are `item`'s, also writes `name`.
pub(super) const fn no_clash(
    item: &Item,
    name: &'static str,
    mut fields: &'static [Field],
) -> Verdict<'static> {
    while let [field, later @ ..] = fields {
        if field.packed & IS_FLATTENED != 0
            && let Lookup::Found(..) = lookup_in(slice::from_ref(field), name)
        {
            return fail(
                Problem::WireNameClash,
                "`{0}` writes `{1}` twice: the flattened field `{2}` has it too",
                "remove one, or give one another name with `#[serde(rename = \"..\")]`",
                &[Words(item.name), Text(name), Words(field.rust)],
            );
        }
        fields = later;
    }
    Ok(())
}

/// Whether some flattened field may keep what the others don't name.
pub(super) const fn has_catch_all(mut fields: &'static [Field]) -> bool {
    let unused_name = "\0";
    while let [field, later @ ..] = fields {
        if field.is_flattened()
            && let Lookup::Found(..) | Lookup::Unknown =
                lookup_in(slice::from_ref(field), unused_name)
        {
            return true;
        }
        fields = later;
    }
    false
}

/// The failure for a typed map that is flattened beside other fields.
pub const fn mixed_map() -> Failure<'static> {
    Failure::new(
        Problem::InvalidFlatten,
        "a CRD's schema can't give one object both named fields and typed map entries",
        "give the map a field of its own, or flatten a map of `serde_json::Value`",
        &[],
    )
}

/// The failure for a flattened value of this kind, which has no keys.
pub const fn not_an_object(kind: Kind) -> Failure<'static> {
    Failure::new(
        Problem::InvalidFlatten,
        "only a struct, a map or an enum with data can be flattened, and this is {0}",
        "remove `flatten`",
        &[Words(kind.noun())],
    )
}
