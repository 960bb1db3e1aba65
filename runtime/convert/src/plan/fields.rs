//! Plans the fields of a struct, a newtype or a variant: each is shared, converts together with
//! others, or is on one side alone.

use crdsmith_rules::markers::Key;
use crdsmith_schema::shape::{Body, Field, HasShape, find};
use crdsmith_schema::trace::Origin;
use crdsmith_schema::with::{SIDES, Side};

use super::model::{MemberKind, MemberPlan, MovedField, OneSidedField, Plan, SharedField, Slot};
use super::objects::Objects;
use super::planner::{MarkersInForce, PlanResult, Planner};
use crate::grouping::{Group, Member, Place, TOP};
use crate::kept::Reason;
use crate::pair::Pair;
use crate::pairing::{FieldLists, ItemPair};
use crate::wire::{FieldKeys, filled_default};

impl Planner {
    /// `markers` are those in force on the value that has these fields.
    pub(super) fn plan_fields(&self, lists: FieldLists, markers: MarkersInForce) -> PlanResult {
        let items = lists.items;
        if lists.is_newtype
            && let [spoke] = lists.spoke
            && let [hub] = lists.hub
        {
            return self.plan_newtype(items, Pair { spoke, hub }, markers);
        }
        let group = Group::of(lists)?;
        group.check(self.map_key)?;
        let objects = Objects::of(&group, markers);

        let mut members = self.plan_unknown_keys(&objects);
        // The link sets that of the object itself.
        if items.is_declared && items.spoke.is_root() && !self.paths.spoke.steps.is_empty() {
            members.push(plan_api_version(items));
        }
        for member in &group.members {
            members.extend(self.plan_member(&objects, member)?);
        }
        Ok(self.plan_group(&objects, members))
    }

    fn plan_newtype(
        &self,
        items: ItemPair,
        contents: Pair<&'static Field>,
        markers: MarkersInForce,
    ) -> PlanResult {
        let mut inner = self.clone();
        // A newtype's content is under the markers of the field that holds it, but a variant's is
        // on its own.
        if matches!(items.spoke.body, Body::Enum(..)) {
            for side in SIDES {
                inner.arrive_at(side, items.of(side), contents[side]);
            }
        }
        inner.origin = Origin::of_field(items.spoke, contents.spoke);
        inner.plan_values(items, contents, markers)
    }

    /// `None` if it needs nothing done.
    fn plan_member(
        &self,
        objects: &Objects<'_>,
        member: &Member,
    ) -> PlanResult<Option<MemberPlan>> {
        let kind = match *member {
            Member::Shared { lists, places } => {
                let shared = self.plan_shared(objects, member, lists.items, places)?;
                let stays = places.spoke.parent == TOP && places.hub.parent == TOP;
                if stays && needs_nothing(&shared.field) {
                    return Ok(None);
                }
                MemberKind::Shared(shared)
            }
            Member::Joint { lead, ref places } => {
                MemberKind::Joint(self.plan_joint(objects, lead, places)?)
            }
            Member::OneSided { marker, .. }
                if matches!(marker.key, Key::Elsewhere | Key::MapKey) =>
            {
                return Ok(None);
            }
            Member::OneSided { place, .. } if place.is_map_key(self.map_key) => return Ok(None),
            Member::OneSided {
                side,
                place,
                origin,
                ..
            } => MemberKind::OneSided(self.plan_one_sided(objects, side, place, origin)),
        };
        let slots_on = |side| {
            let places = member.places(side).iter();
            places.map(|place| objects.slot(side, *place)).collect()
        };
        let slots = Pair::from_fn(slots_on);
        Ok(Some(MemberPlan { slots, kind }))
    }

    /// `origin` is the spoke's `spoke_only` or `hub_only`.
    fn plan_one_sided(
        &self,
        objects: &Objects<'_>,
        side: Side,
        place: Place,
        origin: Origin,
    ) -> OneSidedField {
        let mut inner = self.clone();
        inner.enter(objects, side, place);
        inner.origin = origin;
        OneSidedField {
            keys: objects.slot(side, place).keys,
            default: filled_default(place.field),
            keepable: inner.keepable(side, Reason::Marker),
        }
    }
}

/// Whether a field that stays in its object can be left as it is.
fn needs_nothing(field: &SharedField) -> bool {
    let SharedField { keys, absence, .. } = field;
    let are_flattened = keys.spoke.key().is_none() && keys.hub.key().is_none();
    let stays_absent = absence.spoke.stays_absent() && absence.hub.stays_absent();
    let needs_no_move = are_flattened || (keys.spoke == keys.hub && stays_absent);
    let has_same_strays = absence.spoke.stray_defaults == absence.hub.stray_defaults;
    field.value.is_same() && needs_no_move && has_same_strays
}

/// A root decodes only its own `apiVersion`, even inside another type.
fn plan_api_version(roots: ItemPair) -> MemberPlan {
    let api_versions = Pair::from_fn(|side| {
        let text = |key| find(roots.of(side).markers, key).map_or("", |marker| marker.value.text());
        format!("{}/{}", text(Key::Group), text(Key::Version))
    });
    let field = SharedField {
        keys: Pair::from_fn(|_| FieldKeys::One("apiVersion")),
        absence: Pair::default(),
        shapes: Pair::from_fn(|_| String::SHAPE.get()),
        value: Plan::Constant(api_versions),
    };
    MemberPlan {
        slots: Pair::from_fn(|_| vec![Slot::optional(TOP, "apiVersion")]),
        kind: MemberKind::Shared(MovedField {
            field,
            has_none: Pair::default(),
            blanks: Pair::default(),
            has_with: false,
        }),
    }
}
