//! Plans `first_of` and `keyed_by`.

use crdsmith_rules::markers::Key;
use crdsmith_schema::openapi::SchemaExt;
use crdsmith_schema::shape::Field;
use crdsmith_schema::with::Side;
use serde_json::Value;

use super::absence::Absences;
use super::meaning::Meaning;
use super::model::{Absence, FirstPlan, KeyedPlan, Loss, Plan, Unset};
use super::planner::{MarkersInForce, PlanResult, Planner, nested};
use crate::kept::{Keepable, Reason, Step};
use crate::pair::Pair;
use crate::pairing::{FirstOf, KeyedBy};
use crate::verdicts::may_be_empty_list;

impl Planner {
    /// How the one value and an item of the list convert.
    pub(super) fn plan_first_item(
        &self,
        first: FirstOf,
        mut markers: MarkersInForce,
    ) -> PlanResult {
        let mut inner = self.clone();
        inner.paths[first.list].steps.push(Step::Items);
        markers[first.list] = std::mem::take(&mut nested(&markers, Key::Items)[first.list]);
        inner.plan_shapes(first.values, markers)
    }

    /// The plan of the two fields, and what their absence stands for. `item` is the plan above.
    pub(super) fn plan_first(
        &self,
        fields: Pair<&'static Field>,
        list: Side,
        absences: &Absences,
        item: Plan,
    ) -> (Plan, Pair<Absence>) {
        let one = !list;
        let blank = absences.blank_beside(one, true);
        let zero = match blank.as_ref().map(|blank| &blank.unset) {
            Some(Unset::Zero(zero)) => Some(zero.clone()),
            _ => None,
        };
        let blank = blank.filter(|blank| !blank.writes_null);
        let no_value = blank.and_then(|blank| blank.value().cloned());
        let no_items = match absences.filler(list) {
            _ if absences.is_none(list) => Value::Null,
            Some(filler) if !may_be_empty_list(fields, list) => filler,
            _ => Value::Array(Vec::new()),
        };
        let for_none = Pair::from_fn(|side| {
            if side == list {
                return no_items.clone();
            }
            no_value.clone().unwrap_or_default()
        });
        let first = FirstPlan {
            list,
            item,
            for_none,
            is_flattened: fields[one].is_flattened(),
            zero: zero.clone(),
            others: self.aspect(list, "other-items", Reason::Marker),
        };
        // The list's other items have their own place under the lints.
        let reasons = Pair::from_fn(|_| Some(Reason::Parts));
        let plan = self.lossy(Loss::First(first), reasons);

        // As with a module, the plan sees `None` as null.
        let mut absence = absences.beside_value(&plan, true);
        if zero.is_some() {
            absence[one].stands_for = Some(Value::Null);
        }
        (plan, absence)
    }

    pub(super) fn plan_keyed(&self, keyed: KeyedBy, markers: &MarkersInForce) -> PlanResult {
        let list = keyed.list;
        self.check_map_keys(keyed.keys)?;
        let mut inner = self.clone();
        let mut inner_markers = nested(markers, Key::Values);
        inner.paths[!list].steps.push(Step::Values);
        inner.paths[list].steps.push(Step::Items);
        if let Some(value) = keyed.value {
            inner.paths[list].steps.push(Step::Key(value.wire));
            inner_markers[list] = value.markers.iter().collect();
        } else {
            inner.map_key = Some(keyed.key);
            inner_markers[list] = std::mem::take(&mut nested(markers, Key::Items)[list]);
        }
        // Only a list that the server doesn't hold to this key can have items that repeat it.
        let schema = self.paths[list].schema();
        let is_unique = schema.is_some_and(|schema| schema.list_map_keys() == [keyed.key.wire]);
        let reason = if is_unique {
            Reason::Parts
        } else {
            Reason::Marker
        };
        Ok(Plan::Keyed(Box::new(KeyedPlan {
            list,
            key: keyed.key.wire,
            value_key: keyed.value.map(|value| value.wire),
            implied: keyed
                .value
                .and_then(|value| Meaning::of(value).value(value)),
            value: inner.plan_shapes(keyed.values, inner_markers)?,
            order: self.aspect(list, "item-order", reason),
        })))
    }

    fn aspect(&self, side: Side, name: &'static str, reason: Reason) -> Keepable {
        let mut inner = self.clone();
        inner.paths[side].steps.push(Step::Aspect(name));
        inner.keepable(side, reason)
    }
}
