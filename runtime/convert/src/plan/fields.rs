//! Plans the fields of a struct, a newtype or a variant.
//!
//! A field is shared, or only one side has it. An unknown key that one side preserves counts as a
//! field of that side alone, if the other has a field of that name.

use crdsmith_rules::markers::Key;
use crdsmith_schema::shape::{Body, Field, HasShape, Lit, Marker, find};
use crdsmith_schema::trace::Origin;
use crdsmith_schema::with::{SIDES, Side};

use super::absence::Absences;
use super::meaning::leaves_defaults_to_rust;
use super::model::{Blank, FieldPlan, Loss, OneSidedField, OptionPlan, Plan, SharedField, Unset};
use super::planner::{MarkersInForce, PlanResult, Planner};
use crate::kept::{Reason, Step};
use crate::pair::Pair;
use crate::pairing::{FieldLists, ItemPair};
use crate::wire::{FieldKeys, ObjectKeys, filled_default};

/// The JSON object that holds the fields, on each side.
struct Objects {
    items: ItemPair,
    fields: Pair<&'static [Field]>,
    keys: Pair<ObjectKeys>,
}

impl Objects {
    fn of(lists: FieldLists) -> Self {
        let items = lists.items;
        let fields = Pair::new(lists.spoke, lists.hub);
        let mut keys = fields.map(ObjectKeys::of_fields);
        if items.spoke.is_root() {
            for side in SIDES {
                keys[side].add("apiVersion");
                keys[side].add("kind");
            }
        }
        Self {
            items,
            fields,
            keys,
        }
    }

    fn keys_of(&self, side: Side, field: &Field) -> FieldKeys {
        FieldKeys::of(field, &self.keys[side])
    }

    /// The flattened field that takes a side's unknown keys, if one does.
    fn catch_all(&self, side: Side) -> Option<&'static Field> {
        let takes_any = |field: &&Field| matches!(self.keys_of(side, field), FieldKeys::AllBut(_));
        self.fields[side].iter().find(takes_any)
    }

    /// The other side's keys that `side` would hold as unknown ones.
    fn clashing_keys(&self, side: Side, markers: &[&Marker]) -> Vec<String> {
        let preserves = |marker: &&Marker| marker.key == Key::PreserveUnknownFields;
        if !self.keys[side].is_open && !markers.iter().any(preserves) {
            return Vec::new();
        }
        let mut keys = self.keys[!side].named.clone();
        keys.retain(|key| !self.keys[side].names(key));
        keys
    }
}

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
        let objects = Objects::of(lists);
        let mut plans = Vec::new();
        for side in SIDES {
            for key in objects.clashing_keys(side, &markers[side]) {
                // A plan is made once, and lives as long as the program.
                plans.push(self.plan_unknown_key(&objects, side, key.leak()));
            }
        }
        // The link sets that of the object itself.
        if items.is_declared && items.spoke.is_root() && !self.paths.spoke.steps.is_empty() {
            plans.push(plan_api_version(items));
        }
        for spoke in lists.spoke {
            if let Some(hub) = lists.hub_field(spoke) {
                plans.extend(self.plan_shared(&objects, Pair { spoke, hub })?);
            } else if let Some(marker) = items.marker(spoke.markers, Key::SpokeOnly) {
                plans.push(self.plan_one_sided(&objects, Side::Spoke, spoke, marker));
            }
        }
        for hub in lists.hub {
            if let Some(marker) = items.hub_only(lists.markers, hub.rust) {
                plans.push(self.plan_one_sided(&objects, Side::Hub, hub, marker));
            }
        }
        if plans.is_empty() {
            return Ok(Plan::Same);
        }
        Ok(Plan::Struct(plans))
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
                inner.arrive_at(items, side, contents[side]);
            }
        }
        inner.origin = Origin::of_field(items.spoke, contents.spoke);
        inner.plan_values(items, contents, markers)
    }

    /// How the values of two fields convert.
    fn plan_values(
        &self,
        items: ItemPair,
        fields: Pair<&'static Field>,
        mut markers: MarkersInForce,
    ) -> PlanResult {
        if let Some(marker) = items.marker(fields.spoke.markers, Key::With)
            && let Lit::With(with) = marker.value
        {
            let mut inner = self.of(fields.map(Field::content));
            inner.origin = self.origin.at(marker.site);
            let reasons = Pair::from_fn(|_| Some(Reason::Marker));
            return Ok(inner.lossy(Loss::With(with), reasons));
        }
        for side in SIDES {
            markers[side].extend(fields[side].markers);
        }
        self.plan_shapes(fields.map(Field::content), markers)
    }

    /// `None` if the field needs nothing done.
    fn plan_shared(
        &self,
        objects: &Objects,
        fields: Pair<&'static Field>,
    ) -> PlanResult<Option<FieldPlan>> {
        let items = objects.items;
        let keys = Pair::from_fn(|side| objects.keys_of(side, fields[side]));
        let shapes = fields.map(Field::content);
        let mut inner = self.of(shapes);
        for side in SIDES {
            inner.enter_field(items, side, fields[side], &keys[side]);
        }
        let mut value = inner.plan_values(items, fields, MarkersInForce::default())?;

        let has_with = items.marker(fields.spoke.markers, Key::With).is_some();
        let absences = Absences::of(fields, self.is_defaulted);
        let absence;
        if !has_with && let Some(blanks) = absences.blanks(&value) {
            absence = absences.beside_option(&blanks);
            value = inner.plan_option(blanks, value);
        } else {
            absence = absences.beside_value(&value, has_with);
        }

        let are_flattened = fields.spoke.is_flattened() && fields.hub.is_flattened();
        let stays_absent = absence.spoke.stays_absent() && absence.hub.stays_absent();
        let needs_no_move = are_flattened || (keys.spoke == keys.hub && stays_absent);
        let has_same_strays = absence.spoke.stray_defaults == absence.hub.stray_defaults;
        if value.is_same() && needs_no_move && has_same_strays {
            return Ok(None);
        }
        Ok(Some(FieldPlan::Shared(SharedField {
            keys,
            absence,
            shapes,
            value,
        })))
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

    /// `marker` is the spoke's `spoke_only` or `hub_only`.
    fn plan_one_sided(
        &self,
        objects: &Objects,
        side: Side,
        field: &'static Field,
        marker: &Marker,
    ) -> FieldPlan {
        let keys = objects.keys_of(side, field);
        let mut inner = self.clone();
        inner.enter_field(objects.items, side, field, &keys);
        inner.origin = Origin::of_field(objects.items.spoke, field).at(marker.site);
        FieldPlan::OneSided(OneSidedField {
            keys,
            default: filled_default(field),
            keepable: inner.keepable(side, Reason::Marker),
        })
    }

    /// An unknown key that is preserved must not become a field of the other side's, unchecked.
    fn plan_unknown_key(&self, objects: &Objects, side: Side, key: &'static str) -> FieldPlan {
        let mut inner = self.clone();
        match objects.catch_all(side) {
            Some(field) => inner.arrive_at(objects.items, side, field),
            // No schema speaks of it.
            None => inner.paths[side].innermost = None,
        }
        inner.paths[side].steps.push(Step::Key(key));
        FieldPlan::OneSided(OneSidedField {
            keys: FieldKeys::One(key),
            default: None,
            keepable: inner.keepable(side, Reason::Mistaken),
        })
    }

    fn enter_field(
        &mut self,
        items: ItemPair,
        side: Side,
        field: &'static Field,
        keys: &FieldKeys,
    ) {
        if !field.is_flattened() {
            self.is_defaulted[side] = true;
        } else if leaves_defaults_to_rust(field) {
            self.is_defaulted[side] = false;
        }
        self.paths[side].steps.push(Step::to_field(field, keys));
        self.arrive_at(items, side, field);
    }
}

/// A root decodes only its own `apiVersion`, even inside another type.
fn plan_api_version(roots: ItemPair) -> FieldPlan {
    let api_versions = Pair::from_fn(|side| {
        let text = |key| find(roots.of(side).markers, key).map_or("", |marker| marker.value.text());
        format!("{}/{}", text(Key::Group), text(Key::Version))
    });
    FieldPlan::Shared(SharedField {
        keys: Pair::from_fn(|_| FieldKeys::One("apiVersion")),
        absence: Pair::default(),
        shapes: Pair::from_fn(|_| String::SHAPE.get()),
        value: Plan::Constant(api_versions),
    })
}
