//! Makes the plan, by going down a spoke's shape and its hub's side by side.
//!
//! A [`Planner`] knows the way to the value at hand in each version, which names whatever is kept
//! there. To go deeper it makes a copy of itself with longer paths.

use crdsmith_rules::Problem;
use crdsmith_rules::markers::Key;
use crdsmith_schema::build::describe::same_but_for_docs;
use crdsmith_schema::openapi::Schema;
use crdsmith_schema::shape::{Body, Field, Item, Marker, Ref, Shape};
use crdsmith_schema::trace::{Fault, Origin};
use crdsmith_schema::value::{apply_defaults_within, check};
use crdsmith_schema::with::{SIDES, Side};
use serde_json::Value;

use super::model::{Loss, LossyPlan, Plan};
use crate::kept::{Keepable, Path, Reason, Step};
use crate::pair::Pair;
use crate::pairing::{ItemPair, Relation, relation};
use crate::verdicts;
use crate::wire::EnumLayout;

/// Planning fails only on what `const` code could not see.
pub(crate) type PlanResult<T = Plan> = Result<T, Box<Fault>>;

/// The markers that speak of the value at hand on each side, wherever they stand: on its field, on
/// a newtype around it, on its type, or in the `items(..)` or `values(..)` of its container.
pub(super) type MarkersInForce = Pair<Vec<&'static Marker>>;

/// The plan for two roots, which are of these versions.
pub(crate) fn plan_roots(roots: ItemPair, versions: Pair<&'static str>) -> PlanResult {
    let planner = Planner {
        versions,
        paths: Pair::default(),
        shapes: Pair::new(&Shape::Unknown, &Shape::Unknown),
        is_defaulted: Pair::new(true, true),
        origin: Origin::of(roots.spoke),
        widens: false,
        map_key: None,
    };
    planner.plan_items(roots, MarkersInForce::default())
}

#[derive(Clone)]
pub(super) struct Planner {
    versions: Pair<&'static str>,
    pub(super) paths: Pair<Path>,
    /// The types of the value at hand.
    pub(super) shapes: Pair<&'static Shape>,
    /// Whether the server fills in the defaults of the fields at hand. It may not for those of a
    /// flattened `Option`.
    pub(super) is_defaulted: Pair<bool>,
    /// The spoke's field that is being planned.
    pub(super) origin: Origin,
    /// That field has `widen`.
    pub(super) widens: bool,
    /// The field of the struct at hand that a `keyed_by` takes care of.
    pub(super) map_key: Option<&'static Field>,
}

impl Planner {
    pub(super) fn plan_shapes(
        &self,
        shapes: Pair<&'static Shape>,
        mut markers: MarkersInForce,
    ) -> PlanResult {
        if self.widens
            && let Some(plan) = self.of(shapes).plan_numbers()
        {
            return Ok(plan);
        }
        if std::ptr::eq(shapes.spoke, shapes.hub) && !self.widens {
            return Ok(Plan::Same);
        }
        match relation(shapes.spoke, shapes.hub) {
            Relation::Same => Ok(Plan::Same),
            Relation::Foreign if have_one_schema(shapes) => Ok(Plan::Same),
            Relation::Wrapped(contents) => {
                for side in SIDES {
                    add_type_markers(&mut markers[side], shapes[side]);
                }
                self.plan_shapes(contents, markers)
            }
            Relation::Lists(items) => {
                let item_markers = nested(&markers, Key::Items);
                let item = self.inside(&Step::Items).plan_shapes(items, item_markers)?;
                self.of(shapes).plan_list(items, item, &markers)
            }
            Relation::Maps { keys, values } => self.plan_map(keys, values, &markers),
            Relation::Items(items) => self.of(shapes).plan_items(items, markers),
            Relation::Foreign
            | Relation::Numbers
            | Relation::Unrelated(_)
            | Relation::Different => Err(self.mismatch("has another type in the hub")),
        }
    }

    fn plan_map(
        &self,
        keys: Pair<&'static Shape>,
        values: Pair<&'static Shape>,
        markers: &MarkersInForce,
    ) -> PlanResult {
        self.check_map_keys(keys)?;
        let value_markers = nested(markers, Key::Values);
        match self
            .inside(&Step::Values)
            .plan_shapes(values, value_markers)?
        {
            Plan::Same => Ok(Plan::Same),
            value => Ok(Plan::Map(Box::new(value))),
        }
    }

    /// A map's keys are not converted, so they must be alike.
    pub(super) fn check_map_keys(&self, keys: Pair<&'static Shape>) -> PlanResult<()> {
        if !self.plan_shapes(keys, MarkersInForce::default())?.is_same() {
            return Err(self.mismatch("has other keys in the hub"));
        }
        Ok(())
    }

    fn plan_items(&self, items: ItemPair, mut markers: MarkersInForce) -> PlanResult {
        // No fuel: each type inside gets its verdicts when the planner reaches it.
        if let Err(failure) = verdicts::whole_pair(items, &mut 0) {
            return Err(Box::new(Fault::from(failure).at(self.origin)));
        }
        if let Some(spoke) = EnumLayout::of(items.spoke)
            && let Some(hub) = EnumLayout::of(items.hub)
        {
            return self.plan_enum(items, Pair { spoke, hub });
        }
        markers.spoke.extend(items.spoke.markers);
        markers.hub.extend(items.hub.markers);
        match items.fields(0) {
            Some(fields) => self.plan_fields(fields, markers),
            None => Ok(Plan::Same),
        }
    }

    /// The planner for a value of these types, at the same place.
    pub(super) fn of(&self, shapes: Pair<&'static Shape>) -> Self {
        Self {
            shapes,
            ..self.clone()
        }
    }

    /// The planner that is one step further on both sides.
    fn inside(&self, step: &Step) -> Self {
        let mut inner = self.clone();
        for side in SIDES {
            inner.paths[side].steps.push(step.clone());
        }
        inner
    }

    /// Notes that one side's path now leads to this field of its type.
    pub(super) fn arrive_at(&mut self, side: Side, item: &'static Item, field: &'static Field) {
        self.paths[side].arrive_at(item, field);
        if side == Side::Spoke {
            self.origin = Origin::of_field(item, field);
        }
    }

    /// The value at hand on one side, as something to keep.
    pub(super) fn keepable(&self, side: Side, reason: Reason) -> Keepable {
        let path = self.paths[side].clone();
        Keepable::new(side, self.versions[side], path, self.origin, reason)
    }

    /// A plan that keeps the value at hand, for each side that has a reason to.
    pub(super) fn lossy(&self, loss: Loss, reasons: Pair<Option<Reason>>) -> Plan {
        Plan::Lossy(Box::new(LossyPlan {
            loss,
            shapes: self.shapes,
            keepables: Pair::from_fn(|side| Some(self.keepable(side, reasons[side]?))),
        }))
    }

    /// The value of an `or` or a `fallback` as the server would store it, if its schema admits that.
    pub(super) fn stand_in(
        &self,
        marker: &Marker,
        mut value: Value,
        schema: Option<&Schema>,
    ) -> PlanResult<Value> {
        let Some(schema) = schema else {
            return Ok(value);
        };
        apply_defaults_within(schema, &mut value, usize::MAX);
        let Some(finding) = check(schema, &value).findings.into_iter().next() else {
            return Ok(value);
        };
        let message = format!(
            "this can't stand in for `{}`: {}",
            self.origin.owner(),
            finding.message
        );
        let help = "write a value that the version which shows it admits";
        let origin = self.origin.at(marker.site());
        Err(Box::new(Fault::new(
            Problem::InvalidStandIn,
            origin,
            message,
            help,
        )))
    }

    pub(super) fn mismatch(&self, complaint: &str) -> Box<Fault> {
        let message = format!("`{}` {complaint}", self.origin.owner());
        let help = "use one type in both versions, or add `convert(with = module)`";
        Box::new(Fault::unplaced(Problem::MismatchedTypes, message, help).at(self.origin))
    }
}

fn have_one_schema(shapes: Pair<&'static Shape>) -> bool {
    // Only k8s-openapi's types have a path, and theirs are the largest schemas.
    if let (Shape::Foreign(_, path), Shape::Foreign(_, hub_path)) = (shapes.spoke, shapes.hub)
        && !path.is_empty()
        && path == hub_path
    {
        return true;
    }
    let schemas = shapes.map(|shape| crdsmith_schema::build::of(Ref::new(shape)));
    same_but_for_docs(&schemas.spoke, &schemas.hub)
}

/// Adds the markers on a type under `#[custom_resource]`, and on its content if it is a newtype.
fn add_type_markers(markers: &mut Vec<&'static Marker>, shape: &'static Shape) {
    let Some(item) = shape.item() else { return };
    markers.extend(item.markers);
    if let Body::Newtype(content) = item.body {
        markers.extend(content.markers);
    }
}

/// The markers inside each `items(..)`, or each `values(..)`.
pub(super) fn nested(markers: &MarkersInForce, key: Key) -> MarkersInForce {
    Pair::from_fn(|side| {
        let groups = markers[side].iter().filter(|marker| marker.key == key);
        groups.flat_map(|group| group.parts()).collect()
    })
}
