//! Plans the fields of a struct, a newtype or a variant.
//!
//! A field is shared, or only one side has it. An unknown key that one side preserves counts as a
//! field of that side alone, if the other has a field of that name.

use crdsmith_rules::markers::Key;
use crdsmith_schema::shape::{Body, Field, HasShape, find};
use crdsmith_schema::trace::Origin;
use crdsmith_schema::with::{SIDES, Side};
use serde_json::Value;

use super::absence::Absences;
use super::meaning::leaves_defaults_to_rust;
use super::model::{
    Blank, Loss, MemberKind, MemberPlan, MovedField, OneSidedField, OptionPlan, Plan, SharedField,
    Slot, Unset,
};
use super::objects::Objects;
use super::planner::{MarkersInForce, PlanResult, Planner};
use crate::grouping::{Group, Member, Place, TOP};
use crate::kept::{Reason, Step};
use crate::pair::Pair;
use crate::pairing::{Bridge, FieldLists, ItemPair};
use crate::verdicts::{self, stand_in_marker};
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

    /// How the values of two fields convert. For `first_of`, that is how an item does.
    fn plan_values(
        &self,
        items: ItemPair,
        fields: Pair<&'static Field>,
        mut markers: MarkersInForce,
    ) -> PlanResult {
        let mut inner = self.of(fields.map(Field::content));
        inner.widens = items.marker(fields.spoke.markers, Key::Widen).is_some();
        inner.map_key = None;
        for side in SIDES {
            markers[side].extend(fields[side].markers);
        }
        match Bridge::of(items, fields) {
            Bridge::None => inner.plan_shapes(inner.shapes, markers),
            Bridge::With(marker) => inner.plan_module(fields, marker),
            Bridge::First(first) => inner.plan_first_item(first, markers),
            Bridge::Keyed(keyed) => inner.plan_keyed(keyed, &markers),
        }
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
            Member::OneSided { place, .. } if self.is_map_key(place) => return Ok(None),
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

    fn is_map_key(&self, place: Place) -> bool {
        place.parent == TOP
            && self
                .map_key
                .is_some_and(|key| std::ptr::eq(key, place.field))
    }

    fn plan_shared(
        &self,
        objects: &Objects<'_>,
        member: &Member,
        items: ItemPair,
        places: Pair<Place>,
    ) -> PlanResult<MovedField> {
        let fields = places.map(|place| place.field);
        let shapes = fields.map(Field::content);
        let mut inner = self.of(shapes);
        let mut is_defaulted = self.is_defaulted;
        for side in SIDES {
            is_defaulted[side] = inner.enter(objects, side, places[side]);
        }
        let or = |side| inner.plan_or(fields.spoke, side, objects.group.is_wanting(member, side));
        let stand_ins = Pair::new(or(Side::Spoke)?, or(Side::Hub)?);
        let absences = Absences::of(fields, is_defaulted, stand_ins);
        let mut blanks = Pair::from_fn(|side| absences.filler(side));

        let bridge = Bridge::of(items, fields);
        let has_with = matches!(bridge, Bridge::With(_));
        let mut value = inner.plan_values(items, fields, MarkersInForce::default())?;
        let absence;
        if let Bridge::First(first) = bridge {
            (value, absence) = inner.plan_first(fields, first.list, &absences, value);
            let is_required = verdicts::is_required(fields[first.list]);
            let no_items = is_required.then(|| Value::Array(Vec::new()));
            blanks[first.list] = blanks[first.list].take().or(no_items);
        } else if !has_with && let Some(blanks) = absences.blanks(&value) {
            absence = absences.beside_option(&blanks);
            value = inner.plan_option(blanks, value);
        } else {
            absence = absences.beside_value(&value, has_with);
        }
        Ok(MovedField {
            field: SharedField {
                keys: Pair::from_fn(|side| objects.slot(side, places[side]).keys),
                absence,
                shapes,
                value,
            },
            has_none: Pair::from_fn(|side| absences.is_none(side)),
            blanks,
            has_with,
        })
    }

    /// The value of the field's `or`, if `side` is wanting one.
    fn plan_or(&self, spoke: &Field, side: Side, is_wanting: bool) -> PlanResult<Option<Value>> {
        let Some(marker) = stand_in_marker(spoke, Key::Or).filter(|_| is_wanting) else {
            return Ok(None);
        };
        let schema = self.paths[side].schema();
        let value = self.stand_in(marker, marker.value.to_json(), schema.as_ref())?;
        Ok(Some(value))
    }

    /// A side loses a `None` that shows as a value, and a value that shows as none.
    fn plan_option(&self, blanks: Pair<Blank>, content: Plan) -> Plan {
        let reasons = Pair::from_fn(|side| {
            let other = &blanks[!side];
            let has_none = matches!(blanks[side].unset, Unset::None);
            if blanks[side].writes_null || (has_none && other.value().is_some()) {
                return Some(Reason::NoValue);
            }
            // A flattened value is nothing but its keys.
            let reason = if blanks[side].is_flattened {
                Reason::Parts
            } else {
                Reason::EmptyValue
            };
            other.can_hide_a_value().then_some(reason)
        });
        let option = OptionPlan {
            blanks,
            shapes: self.shapes,
            content,
        };
        self.lossy(Loss::Option(option), reasons)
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

    /// An unknown key that is preserved must not become a field of the other side's, unchecked.
    fn plan_unknown_keys(&self, objects: &Objects<'_>) -> Vec<MemberPlan> {
        let mut members = Vec::new();
        for side in SIDES {
            for parent in 0..objects.group.parents[side].len() {
                for key in objects.clashing_keys(side, parent) {
                    // A plan is made once, and lives as long as the program.
                    members.push(self.plan_unknown_key(objects, side, parent, key.leak()));
                }
            }
        }
        members
    }

    fn plan_unknown_key(
        &self,
        objects: &Objects<'_>,
        side: Side,
        parent: usize,
        key: &'static str,
    ) -> MemberPlan {
        let mut inner = self.clone();
        if let Some(place) = objects.group.parents[side][parent].place {
            inner.enter(objects, side, place);
        }
        match objects.catch_all(side, parent) {
            Some(place) => inner.arrive_at(side, place.item, place.field),
            // No schema speaks of it.
            None => inner.paths[side].innermost = None,
        }
        inner.paths[side].steps.push(Step::Key(key));
        let mut slots: Pair<Vec<Slot>> = Pair::default();
        slots[side].push(plain_slot(parent, key));
        let kind = MemberKind::OneSided(OneSidedField {
            keys: FieldKeys::One(key),
            default: None,
            keepable: inner.keepable(side, Reason::Mistaken),
        });
        MemberPlan { slots, kind }
    }

    /// Leads one side's path from the top of the group to a field. It tells whether the server fills
    /// in the defaults of the object that has that.
    pub(super) fn enter(&mut self, objects: &Objects<'_>, side: Side, place: Place) -> bool {
        let mut is_object_defaulted = self.is_defaulted[side];
        for step in objects.group.way_to(side, place) {
            is_object_defaulted = self.is_defaulted[side];
            if !step.field.is_flattened() {
                self.is_defaulted[side] = true;
            } else if leaves_defaults_to_rust(step.field) {
                self.is_defaulted[side] = false;
            }
            let keys = objects.slot(side, step).keys;
            self.paths[side]
                .steps
                .push(Step::to_field(step.field, &keys));
            self.arrive_at(side, step.item, step.field);
        }
        is_object_defaulted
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

fn plain_slot(parent: usize, key: &'static str) -> Slot {
    Slot {
        parent,
        keys: FieldKeys::One(key),
        is_required: false,
    }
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
        slots: Pair::from_fn(|_| vec![plain_slot(TOP, "apiVersion")]),
        kind: MemberKind::Shared(MovedField {
            field,
            has_none: Pair::default(),
            blanks: Pair::default(),
            has_with: false,
        }),
    }
}
