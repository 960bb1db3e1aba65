//! What only a whole group can tell: that each of the hub's fields has one source, that nothing moves
//! across `status`, and that no required field is left without a value.

use crdsmith_rules::Problem;
use crdsmith_rules::markers::Key;
use crdsmith_schema::shape::view::View;
use crdsmith_schema::shape::{Field, find};
use crdsmith_schema::trace::{Fault, Origin};
use crdsmith_schema::with::{SIDES, Side};

use super::model::{Group, GroupResult, Member, Place};
use crate::pair::Pair;
use crate::pairing::{is_required, may_be_none};
use crate::verdicts;

impl Group {
    /// `map_key` is the field that a `keyed_by` around the group takes care of.
    pub(crate) fn check(&self, map_key: Option<&Field>) -> GroupResult<()> {
        for parent in 0..self.parents.hub.len() {
            for place in self.places_in(Side::Hub, parent) {
                self.has_one_source(place)?;
            }
        }
        let parents = self.parents.spoke.iter().chain(&self.parents.hub);
        for place in parents.filter_map(|parent| parent.place) {
            has_one_absence(place)?;
        }
        for member in &self.members {
            is_supplied(member, map_key)?;
            self.stays_on_its_side_of_status(member)?;
            self.has_its_values(member)?;
        }
        Ok(())
    }

    fn has_one_source(&self, place: Place) -> GroupResult<()> {
        let has_it = |member: &&Member| member.places(Side::Hub).iter().any(|own| own.is(place));
        let mut sources: Vec<Origin> = self
            .members
            .iter()
            .filter(has_it)
            .map(Member::origin)
            .collect();
        if let Some(parent) = self.parent_at(Side::Hub, place) {
            let inside = self
                .members
                .iter()
                .find(|member| self.has_field_in(Side::Hub, member, parent));
            sources.push(inside.map_or(place.origin(), Member::origin));
        }
        let fault = match sources[..] {
            [_] => return Ok(()),
            [] => {
                let message = format!(
                    "this version doesn't account for the hub's `{}`",
                    place.origin().owner()
                );
                let help = "give a field its path in `rename`, or name that in `hub_only`";
                let origin = Origin::of(self.lists.items.spoke);
                Fault::new(Problem::UnaccountedField, origin, message, help)
            }
            [first, second, ..] => {
                let [first_name, second_name, hub] =
                    [first, second, place.origin()].map(|it| it.owner());
                Fault::from(verdicts::converted_twice(&first_name, &second_name, &hub)).at(second)
            }
        };
        Err(Box::new(fault))
    }

    /// The server takes a write to `status` and one to the rest apart, in the version of each.
    fn stays_on_its_side_of_status(&self, member: &Member) -> GroupResult<()> {
        let mut ways = Vec::new();
        for side in SIDES {
            ways.extend(
                member
                    .places(side)
                    .iter()
                    .map(|place| self.way_to(side, *place)),
            );
        }
        let is_in_status = |way: &Vec<Place>| way[0].field.wire == "status";
        let is_renamed = matches!(&ways[..], [spoke, hub] if spoke.len() + hub.len() == 2);
        let is_split = ways.iter().any(is_in_status) && !ways.iter().all(is_in_status);
        if !self.lists.items.hub.is_root() || is_renamed || !is_split {
            return Ok(());
        }
        let origin = member.origin();
        let message = format!(
            "`{}` moves into or out of `status`, which is written apart from the rest",
            origin.owner()
        );
        let help = "mark it `spoke_only`, and name the hub's field in `hub_only`";
        Err(Box::new(Fault::new(
            Problem::InvalidMove,
            origin,
            message,
            help,
        )))
    }

    fn has_its_values(&self, member: &Member) -> GroupResult<()> {
        let origin = member.origin();
        let has_or = |field: &Field| find(field.markers, Key::Or).is_some();
        let mut sides = SIDES.into_iter();
        match sides.find(|side| self.is_wanting(member, *side)) {
            Some(side) if !origin.field.is_some_and(has_or) => {
                let fault = Fault::from(verdicts::without_value(&origin.owner(), side));
                Err(Box::new(fault.at(origin)))
            }
            _ => Ok(()),
        }
    }

    /// Whether a field of the member's may need a value on `side`, and get none.
    pub(crate) fn is_wanting(&self, member: &Member, side: Side) -> bool {
        let sources = member.places(!side);
        let mut targets = member.places(side).iter();
        targets.any(|&target| {
            sources
                .iter()
                .any(|&source| self.leaves_wanting(member, side, target, source))
        })
    }

    /// `target` is on `side`.
    fn leaves_wanting(&self, member: &Member, side: Side, target: Place, source: Place) -> bool {
        let fields = Pair::seen_from(side, target.field, source.field);
        if !verdicts::needs_value(fields, side) {
            return false;
        }
        let is_joint = matches!(member, Member::Joint { .. });
        let lacks_by_itself = !is_joint && verdicts::may_lack_value(fields, !side);
        // A module is called even for a parent that is `None`, if it can be told of no value.
        let module_is_called = if is_joint {
            !is_required(source.field)
        } else {
            find(fields.spoke.markers, Key::With).is_some() && may_be_none(source.field)
        };
        let source_parent = self
            .optional_parent(!side, source)
            .filter(|_| !module_is_called);
        if !lacks_by_itself && source_parent.is_none() {
            return false;
        }
        let Some(target_parent) = self.optional_parent(side, target) else {
            return true;
        };
        // All is well if whatever brings the target's parent about brings the source's too.
        let ensures_value = |parent: usize| {
            let mut around = self.way_up(!side, parent);
            !lacks_by_itself && around.any(|outer| Some(outer) == source_parent)
        };
        let creators = self.creators(side, target_parent, member);
        !creators.into_iter().all(ensures_value)
    }

    /// The parents on the other side whose presence, or whose fields, may bring about `parent`.
    fn creators(&self, side: Side, parent: usize, except: &Member) -> Vec<usize> {
        let mut creators = Vec::new();
        for member in &self.members {
            if !std::ptr::eq(member, except) && self.has_field_in(side, member, parent) {
                creators.extend(member.places(!side).iter().map(|place| place.parent));
            }
        }
        for (index, inner) in self.parents[side].iter().enumerate() {
            if self.way_up(side, index).any(|outer| outer == parent) {
                creators.extend(inner.twin);
            }
        }
        creators
    }

    fn has_field_in(&self, side: Side, member: &Member, parent: usize) -> bool {
        let is_inside =
            |place: &Place| self.way_up(side, place.parent).any(|outer| outer == parent);
        member.places(side).iter().any(is_inside)
    }
}

/// A parent whose null says something else than its absence would have three states to keep.
fn has_one_absence(place: Place) -> GroupResult<()> {
    if may_be_none(place.field) || !View::of_field(place.field).has(Key::Nullable) {
        return Ok(());
    }
    let message = format!(
        "a field moves into or out of `{}`, whose null differs from its absence",
        place.origin().owner()
    );
    let help = "take `nullable` off it, or convert it whole by `convert(with = module)`";
    Err(Box::new(Fault::new(
        Problem::InvalidMove,
        place.origin(),
        message,
        help,
    )))
}

/// A field that is said to be `elsewhere`, or a `map_key`, has been found a source.
fn is_supplied(member: &Member, map_key: Option<&Field>) -> GroupResult<()> {
    let Member::OneSided {
        place,
        marker,
        origin,
        ..
    } = member
    else {
        return Ok(());
    };
    if place.is_map_key(map_key) || !matches!(marker.key, Key::Elsewhere | Key::MapKey) {
        return Ok(());
    }
    let name = place.field.rust;
    let message = format!(
        "`{}` says that `{name}` comes from outside, but where it is used nothing brings it",
        origin.item.name
    );
    let help =
        format!("give a field outside a `rename` that leads to it, or the map `keyed_by = {name}`");
    Err(Box::new(Fault::new(
        Problem::UnaccountedField,
        *origin,
        message,
        help,
    )))
}
