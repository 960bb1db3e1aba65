//! Walks an object whose fields move.
//!
//! 1. `sources` takes this side's parents apart.
//! 2. `members` converts each field, and says how firmly its result asks for a parent.
//! 3. `targets` decides from that which of the other side's parents there are, and builds them.
//! 4. `flags` keeps the fact that a parent is there or absent, if the way back would get it wrong.

mod flags;
mod members;
mod sources;
mod targets;

use serde_json::{Map, Value};

use super::walker::{WalkResult, Walker};
use crate::plan::GroupPlan;

impl<'plan> Walker<'plan> {
    pub(super) fn convert_group(
        &mut self,
        plan: &'plan GroupPlan,
        object: &mut Map<String, Value>,
    ) -> WalkResult {
        let mut sources = self.open_sources(plan, std::mem::take(object));
        let mut targets = self.prepare_targets(plan, &sources);
        let may_restore = |parent: usize| targets[parent].may_restore;
        let mut outcomes = Vec::with_capacity(plan.members.len());
        for member in &plan.members {
            outcomes.push(self.convert_member(plan, member, &mut sources, may_restore)?);
        }
        self.decide_targets(plan, &mut sources, &outcomes, &mut targets);
        self.note_what_comes_back(plan, &outcomes, &targets, &mut sources);
        *object = self.build_targets(plan, outcomes, &mut targets);
        self.keep_flags(plan, sources, &targets);
        Ok(())
    }
}
