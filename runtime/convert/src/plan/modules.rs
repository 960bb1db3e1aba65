//! Plans a `with` module: over one field, or over several of each side.

use crdsmith_rules::markers::Key;
use crdsmith_schema::openapi::{Schema, SchemaMut};
use crdsmith_schema::shape::{Field, Lit, Marker, Shape, find};
use crdsmith_schema::with::{SIDES, Side};
use serde_json::Value;

use super::meaning::Meaning;
use super::model::{JointPlan, Loss, LossyPlan};
use super::objects::Objects;
use super::planner::{PlanResult, Planner};
use crate::grouping::Place;
use crate::kept::{Keepable, Reason};
use crate::module::{Element, Module, from_tuple};
use crate::pair::Pair;
use crate::verdicts::stand_in_marker;

const FALLBACKS: Pair<Key> = Pair {
    spoke: Key::SpokeFallback,
    hub: Key::HubFallback,
};

/// One side of a joint.
#[derive(Default)]
struct Tuple {
    elements: Vec<Element>,
    /// That of an object with a key for each.
    schema: Schema,
    keepables: Vec<Keepable>,
}

impl Planner {
    /// `marker` is the spoke's `with`.
    pub(super) fn plan_module(&self, fields: Pair<&'static Field>, marker: &Marker) -> PlanResult {
        let mut inner = self.clone();
        inner.origin = self.origin.at(marker.site());
        let mut module = self.module_of(marker)?;
        for side in SIDES {
            let Some(fallback) = stand_in_marker(fields.spoke, FALLBACKS[side]) else {
                continue;
            };
            let value = fallback.value.to_json();
            let is_none = value.is_null() && fields[side].is_option();
            let schema = self.paths[side].schema().filter(|_| !is_none);
            module.fallbacks[side] = Some(self.stand_in(fallback, value, schema.as_ref())?);
        }
        let reasons = Pair::from_fn(|_| Some(Reason::Marker));
        Ok(inner.lossy(Loss::With(module), reasons))
    }

    pub(super) fn plan_joint(
        &self,
        objects: &Objects<'_>,
        lead: Place,
        places: &Pair<Vec<Place>>,
    ) -> PlanResult<JointPlan> {
        let mut inner = self.clone();
        inner.origin = lead.origin();
        let marker =
            find(lead.field.markers, Key::With).ok_or_else(|| inner.mismatch("has no `with`"))?;
        inner.origin = inner.origin.at(marker.site());
        let mut module = inner.module_of(marker)?;
        let tuples = Pair::from_fn(|side| inner.plan_tuple(objects, side, &places[side]));

        let mut keepables: Pair<Option<Keepable>> = Pair::default();
        for side in SIDES {
            let Tuple {
                elements, schema, ..
            } = &tuples[side];
            if let Some(fallback) = stand_in_marker(lead.field, FALLBACKS[side]) {
                let value = from_tuple(elements, fallback.value.to_json());
                module.fallbacks[side] = Some(inner.stand_in(fallback, value, Some(schema))?);
            }
            // They are kept together, under the name of the first.
            let mut first = inner.clone();
            first.enter(objects, side, places[side][0]);
            first.origin = inner.origin;
            let mut any_of_them = schema.clone();
            any_of_them.required = None;
            keepables[side] = Some(first.keepable(side, Reason::Parts).with_schema(any_of_them));
        }
        let names_on = |side: Side| {
            tuples[side]
                .elements
                .iter()
                .map(|it| it.name.clone())
                .collect()
        };
        let names = Pair::from_fn(names_on);
        let Pair { spoke, hub } = tuples;
        module.tuples = Some(Pair::new(spoke.elements, hub.elements));
        Ok(JointPlan {
            names,
            value: LossyPlan {
                loss: Loss::With(module),
                shapes: Pair::new(&Shape::Unknown, &Shape::Unknown),
                keepables,
            },
            fields: spoke.keepables.into_iter().chain(hub.keepables).collect(),
        })
    }

    fn plan_tuple(&self, objects: &Objects<'_>, side: Side, places: &[Place]) -> Tuple {
        let mut tuple = Tuple {
            schema: Schema::of_type("object"),
            ..Tuple::default()
        };
        for &place in places {
            let mut inner = self.clone();
            let is_defaulted = inner.enter(objects, side, place);
            inner.origin = self.origin;
            let way = objects.group.way_to(side, place);
            let names: Vec<&str> = way.iter().map(|step| step.field.wire).collect();
            let name = names.join(".");
            let meaning = Meaning::in_object(place.field, is_defaulted);
            let absent: Option<Value> = meaning.value(place.field);
            if absent.is_none() {
                tuple.schema.require(&name);
            }
            let schema = inner.paths[side].schema().unwrap_or_default();
            tuple.schema.set_field(name.clone(), schema);
            tuple.keepables.push(inner.keepable(side, Reason::Marker));
            tuple.elements.push(Element {
                name,
                absent,
                is_defaulted: matches!(meaning, Meaning::Default(_)),
            });
        }
        tuple
    }

    fn module_of(&self, marker: &Marker) -> PlanResult<Module> {
        let Lit::With(with) = marker.value else {
            return Err(self.mismatch("has a `with` module that can't be reached"));
        };
        Ok(Module {
            with,
            fallbacks: Pair::default(),
            tuples: None,
        })
    }
}
