//! Plans a field that both sides have: its value, and what stands for it when it has none.

use crdsmith_rules::markers::Key;
use crdsmith_schema::shape::Field;
use crdsmith_schema::with::{SIDES, Side};
use serde_json::Value;

use super::absence::Absences;
use super::model::{Blank, Loss, MovedField, OptionPlan, Plan, SharedField, Unset};
use super::objects::Objects;
use super::planner::{MarkersInForce, PlanResult, Planner};
use crate::grouping::{Member, Place};
use crate::kept::Reason;
use crate::pair::Pair;
use crate::pairing::{Bridge, ItemPair, is_required};
use crate::verdicts::stand_in_marker;

impl Planner {
    /// How the values of two fields convert. For `first_of`, that is how an item does.
    pub(super) fn plan_values(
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

    pub(super) fn plan_shared(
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
            let needs_list = is_required(fields[first.list]);
            let no_items = needs_list.then(|| Value::Array(Vec::new()));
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
}
