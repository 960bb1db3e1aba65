//! Plans an enum: what each variant becomes, and how its payload converts.
//!
//! The verdicts have passed by now, so each look-up of a variant finds something.

use std::mem::discriminant;

use crdsmith_schema::shape::{Tagging, Variant};
use crdsmith_schema::with::SIDES;
use serde_json::{Map, Value};

use super::model::{EnumPlan, Loss, Plan, VariantTarget};
use super::planner::{MarkersInForce, PlanResult, Planner};
use crate::kept::{Reason, Step};
use crate::pair::Pair;
use crate::pairing::{HubOnly, ItemPair, variant_named, variants};
use crate::wire::{EnumLayout, Stray, filled_default};

impl Planner {
    pub(super) fn plan_enum(&self, items: ItemPair, layouts: Pair<EnumLayout>) -> PlanResult {
        let mut targets: Pair<Vec<VariantTarget>> = Pair::default();
        let mut payloads = Vec::new();
        for (index, spoke) in layouts.spoke.variants.iter().enumerate() {
            let hub_index = items.hub_variant(spoke).unwrap_or_default();
            let hub = &layouts.hub.variants[hub_index];
            targets.spoke.push(VariantTarget {
                index: hub_index,
                stand_in: None,
                is_lossy: items.spoke_variant(hub) != Some(index),
                strays: Vec::new(),
            });
            let inner = self.inside_variants(layouts, Pair { spoke, hub });
            payloads.push(match items.fields(index) {
                Some(fields) => inner.plan_fields(fields, MarkersInForce::default())?,
                None => Plan::Same,
            });
        }
        for hub in layouts.hub.variants {
            targets.hub.push(target_in_spoke(items, hub));
        }
        let strays = Pair::from_fn(|side| Stray::of_each_variant(self.shapes[side], layouts[side]));
        for side in SIDES {
            for (target, own) in targets[side].iter_mut().zip(&strays[side]) {
                let is_unwanted = |stray: &&Stray| !strays[!side][target.index].contains(stray);
                target.strays = own.iter().filter(is_unwanted).cloned().collect();
            }
        }
        let plan = EnumPlan {
            layouts,
            targets,
            payloads,
            has_lookalikes: layouts.map(|layout| !layout.lookalikes().is_empty()),
        };
        if changes_nothing(&plan) {
            return Ok(Plan::Same);
        }
        let reasons = Pair::from_fn(|side| {
            // The other side may have no way to write a name that `#[serde(other)]` stands for.
            if has_lossy(&plan.targets[side]) || layouts[side].index_of_other().is_some() {
                return Some(Reason::Marker);
            }
            plan.has_lookalikes[!side].then_some(Reason::Mistaken)
        });
        if reasons.spoke.is_some() || reasons.hub.is_some() {
            return Ok(self.lossy(Loss::Variants(plan), reasons));
        }
        Ok(Plan::Enum(Box::new(plan)))
    }

    /// The planner for the payloads of two variants.
    fn inside_variants(&self, layouts: Pair<EnumLayout>, variants: Pair<&Variant>) -> Self {
        let mut inner = self.clone();
        for side in SIDES {
            let steps = &mut inner.paths[side].steps;
            // With external tagging, the name is the payload's key.
            if layouts[side].tagging != Tagging::External {
                steps.push(Step::Variant(variants[side].wire));
            }
            if let Some(key) = layouts[side].payload_key(variants[side]) {
                steps.push(Step::Key(key));
            }
        }
        inner
    }
}

/// A hub's variant becomes its counterpart, or else the stand-in that `hub_only` names.
fn target_in_spoke(items: ItemPair, hub_variant: &Variant) -> VariantTarget {
    if let Some(index) = items.spoke_variant(hub_variant) {
        return VariantTarget {
            index,
            stand_in: None,
            is_lossy: false,
            strays: Vec::new(),
        };
    }
    let spoke_variants = variants(items.spoke);
    let index = items
        .hub_only(items.spoke.markers, hub_variant.rust)
        .and_then(|marker| variant_named(spoke_variants, HubOnly::of(marker).shows_as))
        .unwrap_or_default();
    VariantTarget {
        index,
        stand_in: Some(default_payload(&spoke_variants[index])),
        is_lossy: true,
        strays: Vec::new(),
    }
}

/// What the server makes of `{}` for this variant.
fn default_payload(variant: &Variant) -> Value {
    let mut payload = Map::new();
    for field in variant.fields() {
        if let Some(default) = filled_default(field) {
            payload.insert(field.wire.to_owned(), default);
        }
    }
    Value::Object(payload)
}

fn has_lossy(targets: &[VariantTarget]) -> bool {
    targets.iter().any(|target| target.is_lossy)
}

fn changes_nothing(plan: &EnumPlan) -> bool {
    let Pair { spoke, hub } = plan.layouts;
    let mut pairs = spoke.variants.iter().zip(&plan.targets.spoke);
    let mut targets = plan.targets.spoke.iter().chain(&plan.targets.hub);
    spoke.tagging == hub.tagging
        && targets.all(|target| target.strays.is_empty())
        && plan.payloads.iter().all(Plan::is_same)
        && !has_lossy(&plan.targets.spoke)
        && !has_lossy(&plan.targets.hub)
        && pairs.all(|(variant, target)| are_written_alike(variant, &hub.variants[target.index]))
}

fn are_written_alike(a: &Variant, b: &Variant) -> bool {
    discriminant(&a.payload) == discriminant(&b.payload) && a.wire == b.wire && a.other == b.other
}
