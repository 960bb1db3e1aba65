//! Whether a spoke's type accounts for all of its counterpart. Each mistake fails one verdict, and the rest pass.

use crdsmith_rules::ensure;
use crdsmith_rules::markers::Key;
use crdsmith_rules::message::Arg::{Text, Words};
use crdsmith_rules::message::{Failure, Verdict, fail};
use crdsmith_rules::problem::Problem;
use crdsmith_rules::text::{Nearest, eq};

use crate::pairing::{
    Fields, Items, Types, field_named, hub_of, hub_only_names, is_newtype, last_name, types,
    variant_named, variants,
};
use crdsmith_rules::presence::Absent;
use crdsmith_schema::shape::presence::can_be_empty;
use crdsmith_schema::shape::{Body, Field, Item, Marker, Shape, Variant, find};

type Outcome = Verdict<'static>;

const HUB_LACKS: &str = "the hub's `{0}` has no variant `{1}`";

/// `convert(hub = ..)` names a type of the same sort, which is not a spoke itself.
pub(crate) const fn hub(spoke: &'static Item, hub: &'static Shape) -> Outcome {
    let args = [Text(spoke.name), Text(name(hub))];
    let Shape::Item(hub) = hub else {
        let help = "name a type under `#[custom_resource]`, or put `convert(with = ..)` on the field that holds `{0}`";
        return fail(
            Problem::InvalidHub,
            "`{1}` can't be the counterpart of `{0}`",
            help,
            &args,
        );
    };
    if spoke.is(hub) {
        return fail(
            Problem::InvalidHub,
            "`{0}` names itself as its hub",
            "name the type in the hub version",
            &args,
        );
    }
    if let Some(further) = hub_of(hub) {
        let module = if let Shape::Item(further) = further {
            last_name(further.module)
        } else {
            ""
        };
        let message = "the hub of `{0}` has `convert(hub = ..)` itself";
        let help = "every version converts straight to one hub: name `{1}::{2}`";
        return fail(
            Problem::InvalidHub,
            message,
            help,
            &[Text(spoke.name), Text(module), Text(name(further))],
        );
    }
    if !eq(sort(spoke), sort(hub)) {
        let args = [Text(spoke.name), Words(sort(spoke)), Words(sort(hub))];
        let help = "name its counterpart, or put `convert(with = ..)` on the field that holds it";
        return fail(
            Problem::InvalidHub,
            "`{0}` is {1}, but its hub is {2}",
            help,
            &args,
        );
    }
    Ok(())
}

const fn sort(item: &Item) -> &'static str {
    match item.body {
        _ if find(item.markers, Key::Root).is_some() => "a root",
        Body::Struct(_) | Body::Broken => "a struct",
        Body::Newtype(_) => "a newtype",
        Body::Enum(..) => "an enum",
    }
}

const fn name(shape: &'static Shape) -> &'static str {
    match shape {
        Shape::Bool => "bool",
        Shape::Int { name, .. } => name,
        Shape::Float { double: true } => "f64",
        Shape::Float { double: false } => "f32",
        Shape::Str => "String",
        Shape::Char => "char",
        Shape::Any | Shape::Schemaless => "Value",
        Shape::Option(_) => "Option<..>",
        Shape::List { unique: true, .. } => "Set<..>",
        Shape::List { len: Some(_), .. } => "[..; N]",
        Shape::List { .. } => "Vec<..>",
        Shape::Map { .. } => "Map<..>",
        Shape::Item(item) => item.name,
        Shape::Foreign(_, name) if !name.is_empty() => last_name(name),
        _ => "(a foreign type)",
    }
}

/// Every verdict on a pair of types. `fuel` is how many more pairs may be entered.
pub(crate) const fn all(items: Items, fuel: &mut usize) -> Outcome {
    if items.declared
        && let Some(named) = hub_of(items.spoke)
    {
        ensure!(hub(items.spoke, named));
    }
    let mut at = 0;
    while at < items.spoke.variant_count() {
        if let Body::Enum(_, own) = items.spoke.body {
            ensure!(variant(items, &own[at]));
        }
        if let Some(fields) = items.fields(at) {
            let mut rest = fields.spoke;
            while let [own, tail @ ..] = rest {
                ensure!(field_name(fields, own));
                ensure!(field_type(fields, own, fuel));
                rest = tail;
            }
            let mut markers = fields.markers;
            while let [marker, tail @ ..] = markers {
                if items.declared && marker.key.is(Key::HubOnly) {
                    ensure!(hub_only_field(fields, marker));
                }
                markers = tail;
            }
            ensure!(hub_fields(fields));
        }
        at += 1;
    }
    let mut markers = items.spoke.markers;
    while let [marker, tail @ ..] = markers {
        if items.declared
            && marker.key.is(Key::HubOnly)
            && matches!(items.spoke.body, Body::Enum(..))
        {
            ensure!(hub_only_variant(items, marker));
        }
        markers = tail;
    }
    hub_variants(items)
}

/// One of the spoke's fields has a counterpart, or says that it has none.
pub(crate) const fn field_name(fields: Fields, own: &'static Field) -> Outcome {
    let items = fields.items;
    if fields.is_spoke_only(own) {
        return can_be_absent(own, "the hub");
    }
    let wanted = items.hub_name(own.markers, own.rust);
    let Some(theirs) = fields.hub_field(own) else {
        if items.marker(own.markers, Key::Rename).is_some() {
            return no_such_field(fields, wanted);
        }
        let message = "the hub's `{0}` has no field `{1}`";
        let (help, other) = match (
            nearest_field(fields, wanted, true),
            unaccounted_field(fields),
        ) {
            (Some(other), _) | (_, Some(Field { rust: other, .. })) => (
                "add `convert(rename = {2})` if that is its name there, or else `convert(spoke_only)`",
                *other,
            ),
            _ => ("add `convert(spoke_only)`", ""),
        };
        return fail(
            Problem::UnaccountedField,
            message,
            help,
            &[Text(items.hub.name), Text(wanted), Text(other)],
        );
    };
    if let Some(first) = fields.spoke_field(theirs.rust)
        && !eq(first.rust, own.rust)
    {
        let args = [Text(first.rust), Text(own.rust), Text(theirs.rust)];
        let help = "give one of them another `rename`, or `convert(spoke_only)`";
        return fail(
            Problem::UnaccountedField,
            "`{0}` and `{1}` both convert to the hub's `{2}`",
            help,
            &args,
        );
    }
    Ok(())
}

/// A field's type converts to its counterpart's.
pub(crate) const fn field_type(fields: Fields, own: &'static Field, fuel: &mut usize) -> Outcome {
    let items = fields.items;
    let (Some(theirs), None) = (fields.hub_field(own), items.marker(own.markers, Key::With)) else {
        return Ok(());
    };
    let shown = if fields.newtype {
        items.spoke.name
    } else {
        own.rust
    };
    ensure!(same_type(shown, own.content(), theirs.content(), fuel));
    ensure!(absence(shown, [own, theirs], ["here", "in the hub"]));
    absence(shown, [theirs, own], ["in the hub", "here"])
}

const fn same_type(
    field: &'static str,
    spoke: &'static Shape,
    hub: &'static Shape,
    fuel: &mut usize,
) -> Outcome {
    match types(spoke, hub) {
        Types::Same | Types::Foreign => Ok(()),
        Types::Through(own, theirs) | Types::Lists(own, theirs) => {
            // A newtype may hold itself, which is reported elsewhere.
            if matches!((spoke, hub), (Shape::Item(_), _) | (_, Shape::Item(_))) && !spend(fuel) {
                return Ok(());
            }
            same_type(field, own, theirs, fuel)
        }
        Types::Maps(keys, values) => {
            ensure!(same_type(field, keys[0], keys[1], fuel));
            same_type(field, values[0], values[1], fuel)
        }
        // Only a generic type's arguments are news; any other is checked where it is declared.
        Types::Items(items) if items.spoke.generic && spend(fuel) => all(items, fuel),
        Types::Items(_) => Ok(()),
        Types::Unrelated(own, theirs) => {
            let message = if hub_of(own).is_some() {
                "this holds `{0}`, whose hub is not `{1}::{2}`, which the hub holds here"
            } else {
                "`{0}` is not the hub's `{1}::{2}`, and doesn't name it as its counterpart"
            };
            let help = "put `#[cr(convert(hub = {1}::{2}))]` on `{0}`, or `convert(with = ..)` on this field";
            fail(
                Problem::MismatchedTypes,
                message,
                help,
                &[
                    Text(own.name),
                    Text(last_name(theirs.module)),
                    Text(theirs.name),
                ],
            )
        }
        Types::Different => {
            let help = "make the types the same, or add `convert(with = module)` with `to_hub` and `from_hub` in it";
            let args = [Text(field), Text(name(spoke)), Text(name(hub))];
            fail(
                Problem::MismatchedTypes,
                "`{0}` holds `{1}` here, but `{2}` in the hub",
                help,
                &args,
            )
        }
    }
}

const fn spend(fuel: &mut usize) -> bool {
    let had = *fuel > 0;
    *fuel = fuel.saturating_sub(1);
    had
}

/// When the first of `fields` is absent, there is something to give the second.
const fn absence(name: &'static str, fields: [&Field; 2], places: [&'static str; 2]) -> Outcome {
    let is_lacking = match (
        fields[0].presence_of_keys().on_the_server(),
        fields[1].presence_of_keys().on_the_server(),
    ) {
        // A newtype of an `Option` builds in the first release, and so must still.
        (Absent::None, Absent::Invalid) => fields[0].is_option(),
        (Absent::Implied(value), Absent::Invalid | Absent::Defaulted(_)) => {
            value.lit().is_none() && !fields[0].content().is_unseen()
        }
        _ => false,
    };
    if !is_lacking {
        return Ok(());
    }
    let message = "`{0}` may be absent {1}, but needs a value {2}";
    let help = "make it optional in the same way in both versions, or add `convert(with = module)`";
    fail(
        Problem::MismatchedTypes,
        message,
        help,
        &[Text(name), Words(places[0]), Words(places[1])],
    )
}

const fn can_be_absent(field: &Field, lacker: &'static str) -> Outcome {
    let is_opaque = field.is_flattened() && matches!(field.content(), Shape::Foreign(..));
    if is_opaque || !matches!(field.presence_of_keys().on_the_server(), Absent::Invalid) {
        return Ok(());
    }
    let message = "`{0}` is required, so an object made in {1} would have no value for it";
    let help = "make `{0}` an `Option`, or mark it `optional`, or give it a `default`";
    fail(
        Problem::RequiredInOneVersion,
        message,
        help,
        &[Text(field.rust), Words(lacker)],
    )
}

const fn no_such_field(fields: Fields, wrong: &'static str) -> Outcome {
    let (help, near) = match nearest_field(fields, wrong, false) {
        Some(near) => ("did you mean `{2}`?", *near),
        None => ("write the Rust name of one of its fields", ""),
    };
    let args = [Text(fields.items.hub.name), Text(wrong), Text(near)];
    fail(
        Problem::UnknownHubName,
        "the hub's `{0}` has no field `{1}`",
        help,
        &args,
    )
}

/// The hub's field whose wire name is `wrong`, or whose Rust name is near it.
const fn nearest_field(
    fields: Fields,
    wrong: &str,
    only_free: bool,
) -> Option<&'static &'static str> {
    let (mut search, mut rest) = (Nearest::to(wrong), fields.hub);
    while let [field, tail @ ..] = rest {
        if !only_free || !is_accounted(fields, field) {
            if eq(field.wire, wrong) {
                return Some(&field.rust);
            }
            search.offer(field.rust);
        }
        rest = tail;
    }
    let Some(best) = search.best() else {
        return None;
    };
    if let Some(field) = field_named(fields.hub, best) {
        Some(&field.rust)
    } else {
        None
    }
}

const fn is_accounted(fields: Fields, theirs: &Field) -> bool {
    fields.spoke_field(theirs.rust).is_some()
        || fields.items.hub_only(fields.markers, theirs.rust).is_some()
}

const fn unaccounted_field(fields: Fields) -> Option<&'static Field> {
    let mut rest = fields.hub;
    while let [theirs, tail @ ..] = rest {
        if !is_accounted(fields, theirs) {
            return Some(theirs);
        }
        rest = tail;
    }
    None
}

/// One name in a struct's or a variant's `hub_only`.
pub(crate) const fn hub_only_field(fields: Fields, marker: &Marker) -> Outcome {
    let name = hub_only_names(marker).0;
    let Some(theirs) = field_named(fields.hub, name) else {
        return no_such_field(fields, name);
    };
    if let Some(own) = fields.spoke_field(name) {
        let help = "take it out of `hub_only`, or mark `{1}` with `convert(spoke_only)`";
        return fail(
            Problem::UnaccountedField,
            "this version has `{0}` too",
            help,
            &[Text(name), Text(own.rust)],
        );
    }
    can_be_absent(theirs, "this version")
}

/// The spoke accounts for each of the hub's fields.
pub(crate) const fn hub_fields(fields: Fields) -> Outcome {
    let Some(theirs) = unaccounted_field(fields) else {
        return Ok(());
    };
    // A name that leads nowhere was probably meant for this field, and has an error of its own.
    let (mut rest, mut markers) = (fields.spoke, fields.markers);
    while let [own, tail @ ..] = rest {
        if !fields.is_spoke_only(own) && fields.hub_field(own).is_none() {
            return Ok(());
        }
        rest = tail;
    }
    while let [marker, tail @ ..] = markers {
        if marker.key.is(Key::HubOnly)
            && field_named(fields.hub, hub_only_names(marker).0).is_none()
        {
            return Ok(());
        }
        markers = tail;
    }
    let message = "the hub's `{0}` has a field `{1}`, which this version doesn't account for";
    let help = "add the field, or `convert(hub_only({1}))` to keep its value in an annotation";
    fail(
        Problem::UnaccountedField,
        message,
        help,
        &[Text(fields.items.hub.name), Text(theirs.rust)],
    )
}

/// One of the spoke's variants has a counterpart of its form.
pub(crate) const fn variant(items: Items, own: &'static Variant) -> Outcome {
    let wanted = items.hub_name(own.markers, own.rust);
    let Some(theirs) = items.hub_variant(own) else {
        if items.marker(own.markers, Key::Rename).is_some() {
            return no_such_variant(items.hub, HUB_LACKS, wanted);
        }
        let other = match (unaccounted_variant(items), variants(items.hub)) {
            (Some(other), _) | (_, [other, ..]) => other.rust,
            _ => "..",
        };
        let help =
            "say which variant it is there, or shows as, with `convert(rename = {2})` or the like";
        let args = [Text(items.hub.name), Text(wanted), Text(other)];
        return fail(Problem::UnaccountedVariant, HUB_LACKS, help, &args);
    };
    if is_newtype(own) == is_newtype(&variants(items.hub)[theirs]) {
        return Ok(());
    }
    let help = "give both one form, or put `convert(with = ..)` on the field that holds the enum";
    fail(
        Problem::MismatchedTypes,
        "`{0}` holds an unnamed value in only one version",
        help,
        &[Text(own.rust)],
    )
}

const fn no_such_variant(
    item: &'static Item,
    message: &'static str,
    wrong: &'static str,
) -> Outcome {
    let (mut search, mut rest, mut by_wire) = (Nearest::to(wrong), variants(item), None);
    while let [variant, tail @ ..] = rest {
        search.offer(variant.rust);
        if eq(variant.wire, wrong) {
            by_wire = Some(variant.rust);
        }
        rest = tail;
    }
    let (help, near) = match (by_wire, search.best()) {
        (Some(near), _) | (_, Some(near)) => ("did you mean `{2}`?", near),
        _ => ("write the Rust name of one of its variants", ""),
    };
    fail(
        Problem::UnknownHubName,
        message,
        help,
        &[Text(item.name), Text(wrong), Text(near)],
    )
}

const fn unaccounted_variant(items: Items) -> Option<&'static Variant> {
    let mut rest = variants(items.hub);
    while let [theirs, tail @ ..] = rest {
        if items.spoke_variant(theirs).is_none()
            && items.hub_only(items.spoke.markers, theirs.rust).is_none()
        {
            return Some(theirs);
        }
        rest = tail;
    }
    None
}

const fn can_stand_in(variant: &Variant) -> bool {
    !is_newtype(variant) && can_be_empty(variant.fields())
}

/// One pair in an enum's `hub_only`.
pub(crate) const fn hub_only_variant(items: Items, marker: &Marker) -> Outcome {
    let (name, shown) = hub_only_names(marker);
    let Some(theirs) = variant_named(variants(items.hub), name) else {
        return no_such_variant(items.hub, HUB_LACKS, name);
    };
    let Some(own) = variant_named(variants(items.spoke), shown) else {
        return no_such_variant(items.spoke, "`{0}` has no variant `{1}`", shown);
    };
    if let Some(twin) = items.spoke_variant(&variants(items.hub)[theirs]) {
        let args = [Text(name), Text(variants(items.spoke)[twin].rust)];
        return fail(
            Problem::UnaccountedVariant,
            "this version has `{0}` too, as `{1}`",
            "take it out of `hub_only`",
            &args,
        );
    }
    if can_stand_in(&variants(items.spoke)[own]) {
        return Ok(());
    }
    let help = "name a variant that needs no data, or put `convert(with = ..)` on the field that holds the enum";
    fail(
        Problem::MismatchedTypes,
        "`{0}` can't show as `{1}`, which needs data",
        help,
        &[Text(name), Text(shown)],
    )
}

/// The spoke accounts for each of the hub's variants.
pub(crate) const fn hub_variants(items: Items) -> Outcome {
    let Some(theirs) = unaccounted_variant(items) else {
        return Ok(());
    };
    let (mut rest, mut markers, mut example) = (variants(items.spoke), items.spoke.markers, None);
    while let [own, tail @ ..] = rest {
        if items.hub_variant(own).is_none() {
            return Ok(());
        }
        if example.is_none() && can_stand_in(own) {
            example = Some(own.rust);
        }
        rest = tail;
    }
    while let [marker, tail @ ..] = markers {
        if marker.key.is(Key::HubOnly)
            && variant_named(variants(items.hub), hub_only_names(marker).0).is_none()
        {
            return Ok(());
        }
        markers = tail;
    }
    let message = "the hub's `{0}` has a variant `{1}`, which this version doesn't account for";
    let (help, example) = match example {
        Some(example) => (
            "add the variant, or say what it shows as here: `convert(hub_only({1} = {2}))`",
            example,
        ),
        None => ("add the variant", ""),
    };
    fail(
        Problem::UnaccountedVariant,
        message,
        help,
        &[Text(items.hub.name), Text(theirs.rust), Text(example)],
    )
}

pub(crate) const fn kept_under_rule(field: &str) -> Failure<'_> {
    let message = "`{0}` may be kept in an annotation, and editing that would get round the rule that reads it";
    Failure::new(
        Problem::KeptUnderRule,
        message,
        "give both versions the same field and rule",
        &[Text(field)],
    )
}
