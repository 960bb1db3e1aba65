//! The `const` checks of a spoke's type. Expansions call each on the span of the marker or field at fault.

use crdsmith_rules::markers::Key;
use crdsmith_rules::message::Arg::Text;
use crdsmith_rules::message::fail;
use crdsmith_rules::text::eq;
use crdsmith_rules::{Problem, Verdict};

use crate::pairing::{Fields, Items, field_named, hub_of, hub_only_names, variants};
use crate::verdicts;
use crdsmith_schema::asserts::enforce;
use crdsmith_schema::registry::Names;
use crdsmith_schema::shape::allows;
use crdsmith_schema::shape::view::View;
use crdsmith_schema::shape::{Body, Field, Shape};

/// How many generic types and newtypes one check enters. `gen-crds` sees any that are deeper.
const FUEL: usize = 32;

/// The pair that the checks are about. `None` if either has an error of its own.
const fn items(shape: &'static Shape) -> Option<Items> {
    let Shape::Item(spoke) = shape else {
        return None;
    };
    match hub_of(spoke) {
        Some(named @ Shape::Item(hub))
            if !named.is_unseen() && verdicts::hub(spoke, named).is_ok() =>
        {
            Some(Items {
                spoke,
                hub,
                declared: true,
            })
        }
        _ => None,
    }
}

const fn fields(shape: &'static Shape, variant: usize) -> Option<Fields> {
    match items(shape) {
        Some(items) => items.fields(variant),
        None => None,
    }
}

/// `convert(hub = ..)`.
#[track_caller]
pub const fn hub(shape: &'static Shape) {
    if let Shape::Item(spoke) = shape
        && let Some(hub) = hub_of(spoke)
        && !hub.is_unseen()
    {
        enforce(verdicts::hub(spoke, hub));
    }
    match items(shape) {
        Some(items) if matches!(items.spoke.body, Body::Enum(..)) => {
            enforce(verdicts::hub_variants(items))
        }
        _ => hub_fields(shape, 0),
    }
}

/// A root's hub is another version of its kind.
#[track_caller]
pub const fn same_kind(spoke: &'static Names, hub: &'static Names) {
    let help = "name the root of another version of this kind";
    enforce(
        if !eq(spoke.group, hub.group) || !eq(spoke.kind, hub.kind) {
            let args = [Text(spoke.kind), Text(hub.kind), Text(hub.group)];
            fail(
                Problem::InvalidHub,
                "the hub of `{0}` is of another kind: `{1}` in `{2}`",
                help,
                &args,
            )
        } else if eq(spoke.version, hub.version) {
            fail(
                Problem::InvalidHub,
                "the hub of `{0}` has its version, `{1}`",
                help,
                &[Text(spoke.kind), Text(hub.version)],
            )
        } else {
            Ok(())
        },
    );
}

#[track_caller]
const fn hub_fields(shape: &'static Shape, variant: usize) {
    if let Some(fields) = fields(shape, variant) {
        enforce(verdicts::hub_fields(fields));
    }
}

#[track_caller]
pub const fn variant(shape: &'static Shape, variant: usize) {
    if let Some(items) = items(shape) {
        enforce(verdicts::variant(items, &variants(items.spoke)[variant]));
        hub_fields(shape, variant);
    }
}

#[track_caller]
pub const fn field_type(shape: &'static Shape, variant: usize, field: usize) {
    if let Some(fields) = fields(shape, variant) {
        let mut fuel = FUEL;
        enforce(verdicts::field_type(
            fields,
            &fields.spoke[field],
            &mut fuel,
        ));
    }
}

#[track_caller]
pub const fn field_name(shape: &'static Shape, variant: usize, field: usize) {
    if let Some(fields) = fields(shape, variant) {
        let own = &fields.spoke[field];
        enforce(verdicts::field_name(fields, own));
        if fields.is_spoke_only(own) {
            enforce(unruled(fields.items, own, fields.items.spoke.markers));
        }
    }
}

/// One name in the `hub_only` of a struct or a variant.
#[track_caller]
pub const fn hub_only_field(shape: &'static Shape, variant: usize, name: &str) {
    if let Some(fields) = fields(shape, variant)
        && let Some(marker) = fields.items.hub_only(fields.markers, name)
    {
        enforce(verdicts::hub_only_field(fields, marker));
        if let Some(kept) = field_named(fields.hub, hub_only_names(marker).0) {
            enforce(unruled(fields.items, kept, fields.items.hub.markers));
        }
    }
}

/// One pair in the `hub_only` of an enum.
#[track_caller]
pub const fn hub_only_variant(shape: &'static Shape, name: &str) {
    if let Some(items) = items(shape)
        && let Some(marker) = items.hub_only(items.spoke.markers, name)
    {
        enforce(verdicts::hub_only_variant(items, marker));
    }
}

/// A rule on the kept field itself. Those around it and inside it take `gen-crds`.
const fn unruled(
    items: Items,
    kept: &'static Field,
    owner: &'static [crdsmith_schema::shape::Marker],
) -> Verdict<'static> {
    let (view, lint) = (View::of_field(kept), Problem::KeptUnderRule);
    let is_allowed =
        allows(kept.markers, lint) || allows(owner, lint) || allows(items.spoke.markers, lint);
    if is_allowed || !(view.has(Key::Rule) || view.has(Key::Immutable)) {
        return Ok(());
    }
    Err(verdicts::kept_under_rule(kept.rust))
}
