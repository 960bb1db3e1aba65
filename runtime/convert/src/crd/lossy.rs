//! `lossy_conversion`: what may come out of a conversion as another value.
//!
//! A plan leaves out what looks alike, and that is just where these hide. So this goes through
//! every pair of types below two roots, but not through a `with` module, which is the cure.

use crdsmith_rules::Problem;
use crdsmith_schema::shape::{Field, Marker, Shape, allows};
use crdsmith_schema::trace::{Fault, Origin, Trace};
use crdsmith_schema::with::{SIDES, Side};

use crate::grouping::{Group, Member, Place};
use crate::link::Link;
use crate::pair::Pair;
use crate::pairing::{Bridge, FieldLists, ItemPair, Relation, relation, variants};
use crate::plan::Meaning;
use crate::wire::{EnumLayout, Lookalike};

const PROBLEM: Problem = Problem::LossyConversion;

/// The link must have a plan.
pub(super) fn check(link: &Link, trace: &mut Trace) {
    let mut search = Search {
        versions: Pair::from_fn(|side| link.root(side).names.version),
        trace,
    };
    let roots = Pair::from_fn(|side| link.root(side).shape.get());
    search.shapes(roots, Lifted::No);
}

/// Whether an `allow` stands on the field that holds a type, or around that.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Lifted {
    No,
    Yes,
}

impl Lifted {
    fn or_by(self, markers: Pair<&[Marker]>) -> Self {
        let is_lifted = SIDES.iter().any(|side| allows(markers[*side], PROBLEM));
        if is_lifted { Self::Yes } else { self }
    }
}

struct Search<'a> {
    versions: Pair<&'static str>,
    trace: &'a mut Trace,
}

impl Search<'_> {
    fn shapes(&mut self, shapes: Pair<&'static Shape>, lifted: Lifted) {
        match relation(shapes.spoke, shapes.hub) {
            Relation::Wrapped(inner) | Relation::Lists(inner) => self.shapes(inner, lifted),
            Relation::Maps { values, .. } => self.shapes(values, lifted),
            // One type that holds no other is alike in both versions.
            Relation::Items(items) if items.is_declared || items.spoke.generic => {
                self.items(items, lifted);
            }
            _ => {}
        }
    }

    fn items(&mut self, items: ItemPair, outer: Lifted) {
        let on_types = Pair::from_fn(|side| items.of(side).markers);
        if outer.or_by(on_types) == Lifted::No {
            for side in SIDES {
                self.lookalikes(items, side);
            }
        }
        for index in 0..items.spoke.variant_count() {
            let Some(lists) = items.fields(index) else {
                continue;
            };
            let around = if lists.is_newtype { outer } else { Lifted::No };
            let on_variants = Pair::new(lists.markers, hub_variant_markers(items, index));
            self.fields(lists, around.or_by(on_types).or_by(on_variants));
        }
    }

    fn fields(&mut self, lists: FieldLists, around: Lifted) {
        for member in Group::of(lists)
            .map(|group| group.members)
            .unwrap_or_default()
        {
            let Member::Shared { lists, places } = member else {
                continue;
            };
            let fields = places.map(|place| place.field);
            let lifted = around
                .or_by(places.map(|place| place.item.markers))
                .or_by(fields.map(|field| field.markers));
            let is_metadata = places.spoke.item.is_metadata(fields.spoke);
            if lifted == Lifted::No && !is_metadata && !lists.is_newtype {
                self.unknown_absence(lists.items, places);
            }
            match Bridge::of(lists.items, fields) {
                Bridge::None => self.shapes(fields.map(Field::content), lifted),
                Bridge::First(first) => self.shapes(first.values, lifted),
                Bridge::Keyed(keyed) => self.shapes(keyed.values, lifted),
                Bridge::With(_) => {}
            }
        }
    }

    fn unknown_absence(&mut self, items: ItemPair, places: Pair<Place>) {
        let fields = places.map(|place| place.field);
        let is_unknown = fields.map(|field| matches!(Meaning::of(field), Meaning::Unknown));
        if is_unknown.spoke && is_unknown.hub && may_have_one_default(items, fields) {
            return;
        }
        let Some(side) = SIDES.into_iter().find(|side| is_unknown[*side]) else {
            return;
        };
        let origins = places.map(Place::origin);
        let message = format!(
            "what `{}` is when it is absent can't be seen, so `{}` may show another value",
            origins[side].owner(),
            self.versions[!side]
        );
        let help = "state the value with `default = ..`, or make it an `Option` in both versions";
        let fault = Fault::new(PROBLEM, origins[side], message, help);
        self.trace
            .fault(fault.against(origins[!side], "the other version is here"));
    }

    /// Reports the variants of one side that are mistaken for another, if theirs on the other side
    /// are not.
    fn lookalikes(&mut self, items: ItemPair, side: Side) {
        let item = items.of(side);
        let Some(layout) = EnumLayout::of(item) else {
            return;
        };
        let over_there = EnumLayout::of(items.of(!side)).map(EnumLayout::lookalikes);
        for lookalike in layout.lookalikes() {
            let Some(written) = counterpart(items, side, lookalike.written) else {
                continue;
            };
            let read = counterpart(items, side, lookalike.read);
            let is_shared =
                |other: &Lookalike| other.written == written && Some(other.read) == read;
            let mistaken = &layout.variants[lookalike.written];
            let taken_for = &layout.variants[lookalike.read];
            let other_variant = &variants(items.of(!side))[written];
            let is_allowed = [mistaken, taken_for, other_variant]
                .iter()
                .any(|variant| allows(variant.markers, PROBLEM));
            if is_allowed || read == Some(written) || over_there.iter().flatten().any(is_shared) {
                continue;
            }
            let message = format!(
                "untagged, `{0}` looks like `{1}`, so `{2}` shows a `{0}` as a `{1}`, and an edit \
                 there makes it one",
                mistaken.rust, taken_for.rust, self.versions[side]
            );
            let help = "give the enum a tag, or give each variant a required field of its own";
            let origin = Origin::of(item);
            let fault = Fault::new(
                PROBLEM,
                origin.at(item.untagged.unwrap_or(item.site)),
                message,
                help,
            );
            let note = "serde tries an earlier variant before this";
            self.trace
                .fault(fault.against(origin.at(mistaken.site), note));
        }
    }
}

fn hub_variant_markers(items: ItemPair, spoke_index: usize) -> &'static [Marker] {
    let spoke_variant = variants(items.spoke).get(spoke_index);
    let hub_index = spoke_variant.and_then(|variant| items.hub_variant(variant));
    hub_index.map_or(&[], |index| variants(items.hub)[index].markers)
}

/// The index on the other side of the variant that has this one on `side`.
fn counterpart(items: ItemPair, side: Side, index: usize) -> Option<usize> {
    let variant = &variants(items.of(side))[index];
    match side {
        Side::Spoke => items.hub_variant(variant),
        Side::Hub => items.spoke_variant(variant),
    }
}

/// Whether one impl of `Default` may give both fields their value, so that it needn't be known.
fn may_have_one_default(items: ItemPair, fields: Pair<&'static Field>) -> bool {
    match relation(fields.spoke.content(), fields.hub.content()) {
        Relation::Items(types) if types.is_declared => false,
        Relation::Items(_) | Relation::Foreign => true,
        _ => !items.is_declared,
    }
}
