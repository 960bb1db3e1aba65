//! Verdicts on the type that `convert(hub = ..)` or `convert(within = ..)` names.

use crdsmith_rules::markers::Key;
use crdsmith_rules::message::Arg::{Text, Words};
use crdsmith_rules::message::fail;
use crdsmith_rules::text::eq;
use crdsmith_rules::{Problem, Verdict};
use crdsmith_schema::registry::Names;
use crdsmith_schema::shape::{Body, Item, Shape, find};

use super::type_name::type_name;
use crate::pairing::{as_struct, hub_of, last_name, within};

/// It is a type of the same sort, which is not a spoke itself.
pub(crate) const fn hub(spoke: &'static Item, named: &'static Shape) -> Verdict<'static> {
    let Shape::Item(hub) = named else {
        return fail(
            Problem::InvalidHub,
            "`{1}` can't be the counterpart of `{0}`",
            "name a type under `#[custom_resource]`, or put `convert(with = ..)` on the field \
             that holds `{0}`",
            &[Text(spoke.name), Text(type_name(named))],
        );
    };
    if spoke.is(hub) {
        return fail(
            Problem::InvalidHub,
            "`{0}` names itself as its hub",
            "name the type in the hub version",
            &[Text(spoke.name)],
        );
    }
    if let Some(real_hub) = hub_of(hub) {
        let module = match real_hub {
            Shape::Item(item) => last_name(item.module),
            _ => "",
        };
        return fail(
            Problem::InvalidHub,
            "the hub of `{0}` has `convert(hub = ..)` itself",
            "every version converts straight to one hub: name `{1}::{2}`",
            &[Text(spoke.name), Text(module), Text(type_name(real_hub))],
        );
    }
    if !eq(sort(spoke), sort(hub)) {
        return fail(
            Problem::InvalidHub,
            "`{0}` is {1}, but its hub is {2}",
            "name its counterpart, or put `convert(with = ..)` on the field that holds it",
            &[Text(spoke.name), Words(sort(spoke)), Words(sort(hub))],
        );
    }
    Ok(())
}

/// It is a struct of the hub's.
pub(crate) const fn within_a_struct(named: &'static Shape) -> Verdict<'static> {
    let is_fit = match as_struct(named) {
        Some(item) => hub_of(item).is_none() && within(item.markers).is_none(),
        None => named.is_unseen(),
    };
    if is_fit {
        return Ok(());
    }
    fail(
        Problem::InvalidHub,
        "`within` takes a struct of the hub version, and `{0}` is none",
        "name the hub's counterpart of a struct that this stands inside",
        &[Text(type_name(named))],
    )
}

const fn sort(item: &Item) -> &'static str {
    if find(item.markers, Key::Root).is_some() {
        return "a root";
    }
    match item.body {
        Body::Struct(_) | Body::Broken => "a struct",
        Body::Newtype(_) => "a newtype",
        Body::Enum(..) => "an enum",
    }
}

/// A root's hub is another version of its kind.
pub(crate) const fn same_kind(spoke: &Names, hub: &Names) -> Verdict<'static> {
    const HELP: &str = "name the root of another version of this kind";
    if !eq(spoke.group, hub.group) || !eq(spoke.kind, hub.kind) {
        return fail(
            Problem::InvalidHub,
            "the hub of `{0}` is of another kind: `{1}` in `{2}`",
            HELP,
            &[Text(spoke.kind), Text(hub.kind), Text(hub.group)],
        );
    }
    if eq(spoke.version, hub.version) {
        return fail(
            Problem::InvalidHub,
            "the hub of `{0}` has its version, `{1}`",
            HELP,
            &[Text(spoke.kind), Text(hub.version)],
        );
    }
    Ok(())
}
