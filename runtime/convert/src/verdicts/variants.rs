//! Verdicts on an enum's variants: each has a counterpart, or one that it shows as.

use crdsmith_rules::markers::Key;
use crdsmith_rules::message::Arg::Text;
use crdsmith_rules::message::fail;
use crdsmith_rules::text::{Nearest, eq};
use crdsmith_rules::{Problem, Verdict};
use crdsmith_schema::shape::presence::can_be_empty;
use crdsmith_schema::shape::{Item, Marker, Variant};

use crate::pairing::{HubOnly, ItemPair, is_newtype, variant_named, variants};

const HUB_LACKS_VARIANT: &str = "the hub's `{0}` has no variant `{1}`";

/// One of the spoke's variants has a counterpart of its form.
pub(crate) const fn variant(items: ItemPair, variant: &'static Variant) -> Verdict<'static> {
    let Some(hub_index) = items.hub_variant(variant) else {
        return match items.marker(variant.markers, Key::Rename) {
            Some(rename) => no_such_variant(items.hub, HUB_LACKS_VARIANT, rename.value.text()),
            None => no_counterpart(items, variant.rust),
        };
    };
    if is_newtype(variant) == is_newtype(&variants(items.hub)[hub_index]) {
        return Ok(());
    }
    fail(
        Problem::MismatchedTypes,
        "`{0}` holds an unnamed value in only one version",
        "give both one form, or put `convert(with = ..)` on the field that holds the enum",
        &[Text(variant.rust)],
    )
}

/// One entry of an enum's `hub_only` names a variant that only the hub has, and a stand-in for it.
pub(crate) const fn hub_only_variant(items: ItemPair, marker: &Marker) -> Verdict<'static> {
    let HubOnly { name, shows_as } = HubOnly::of(marker);
    let hub_variants = variants(items.hub);
    let spoke_variants = variants(items.spoke);
    let Some(hub_index) = variant_named(hub_variants, name) else {
        return no_such_variant(items.hub, HUB_LACKS_VARIANT, name);
    };
    let Some(stand_in) = variant_named(spoke_variants, shows_as) else {
        return no_such_variant(items.spoke, "`{0}` has no variant `{1}`", shows_as);
    };
    if let Some(counterpart) = items.spoke_variant(&hub_variants[hub_index]) {
        return fail(
            Problem::UnaccountedVariant,
            "this version has `{0}` too, as `{1}`",
            "take it out of `hub_only`",
            &[Text(name), Text(spoke_variants[counterpart].rust)],
        );
    }
    if can_stand_in(&spoke_variants[stand_in]) {
        return Ok(());
    }
    fail(
        Problem::MismatchedTypes,
        "`{0}` can't show as `{1}`, which needs data",
        "name a variant that needs no data, or put `convert(with = ..)` on the field that holds \
         the enum",
        &[Text(name), Text(shows_as)],
    )
}

/// The spoke accounts for each of the hub's variants.
pub(crate) const fn hub_variants(items: ItemPair) -> Verdict<'static> {
    let Some(unaccounted) = first_unaccounted(items) else {
        return Ok(());
    };
    // Such a name was probably meant for this variant, and has an error of its own.
    if names_a_missing_variant(items) {
        return Ok(());
    }
    let (help, stand_in) = match first_stand_in(items.spoke) {
        Some(stand_in) => (
            "add the variant, or say what it shows as here: `convert(hub_only({1} = {2}))`",
            stand_in.rust,
        ),
        None => ("add the variant", ""),
    };
    fail(
        Problem::UnaccountedVariant,
        "the hub's `{0}` has a variant `{1}`, which this version doesn't account for",
        help,
        &[Text(items.hub.name), Text(unaccounted.rust), Text(stand_in)],
    )
}

/// The failure of a spoke's variant that has no marker, and whose name the hub lacks.
const fn no_counterpart(items: ItemPair, name: &'static str) -> Verdict<'static> {
    let example = if let Some(unaccounted) = first_unaccounted(items) {
        unaccounted.rust
    } else if let Some(first) = variants(items.hub).first() {
        first.rust
    } else {
        ".."
    };
    fail(
        Problem::UnaccountedVariant,
        HUB_LACKS_VARIANT,
        "say which variant it is there, or shows as, with `convert(rename = {2})` or the like",
        &[Text(items.hub.name), Text(name), Text(example)],
    )
}

/// The failure of a marker that names a variant which `item` lacks.
const fn no_such_variant(
    item: &'static Item,
    message: &'static str,
    wrong: &'static str,
) -> Verdict<'static> {
    let (help, nearest) = match nearest_variant(item, wrong) {
        Some(nearest) => ("did you mean `{2}`?", nearest),
        None => ("write the Rust name of one of its variants", ""),
    };
    let args = [Text(item.name), Text(wrong), Text(nearest)];
    fail(Problem::UnknownHubName, message, help, &args)
}

/// The Rust name of the variant whose wire name is `wrong`, or whose Rust name is near it.
const fn nearest_variant(item: &Item, wrong: &str) -> Option<&'static str> {
    let mut search = Nearest::to(wrong);
    let mut by_wire_name = None;
    let mut candidates = variants(item);
    while let [variant, later @ ..] = candidates {
        search.offer(variant.rust);
        if eq(variant.wire, wrong) {
            by_wire_name = Some(variant.rust);
        }
        candidates = later;
    }
    match by_wire_name {
        Some(name) => Some(name),
        None => search.best(),
    }
}

const fn first_unaccounted(items: ItemPair) -> Option<&'static Variant> {
    let mut hub_variants = variants(items.hub);
    while let [variant, later @ ..] = hub_variants {
        if items.spoke_variant(variant).is_none()
            && items.hub_only(items.spoke.markers, variant.rust).is_none()
        {
            return Some(variant);
        }
        hub_variants = later;
    }
    None
}

/// Whether one of the spoke's variants, or a name in its `hub_only`, leads nowhere in the hub.
const fn names_a_missing_variant(items: ItemPair) -> bool {
    let mut spoke_variants = variants(items.spoke);
    while let [variant, later @ ..] = spoke_variants {
        if items.hub_variant(variant).is_none() {
            return true;
        }
        spoke_variants = later;
    }
    let mut markers = items.spoke.markers;
    while let [marker, later @ ..] = markers {
        if matches!(marker.key, Key::HubOnly)
            && variant_named(variants(items.hub), HubOnly::of(marker).name).is_none()
        {
            return true;
        }
        markers = later;
    }
    false
}

/// Whether it can be made with no data.
const fn can_stand_in(variant: &Variant) -> bool {
    !is_newtype(variant) && can_be_empty(variant.fields())
}

const fn first_stand_in(item: &Item) -> Option<&'static Variant> {
    let mut candidates = variants(item);
    while let [variant, later @ ..] = candidates {
        if can_stand_in(variant) {
            return Some(variant);
        }
        candidates = later;
    }
    None
}
