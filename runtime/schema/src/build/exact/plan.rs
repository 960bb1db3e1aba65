//! The edits that a walk has decided on, and the warnings for those that don't fit.
//!
//! A rule that a variant or a flattened `Option` has put behind a guard keeps that guard, since only
//! its plain part is replaced.

use crdsmith_rules::Problem;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::ValidationRule;
use serde_json::Value;

use super::cost::{Budget, Surroundings};
use crate::build::decoded::{Doubt, Node, Writer};
use crate::build::draft::Draft;
use crate::openapi::{Schema, SchemaExt, SchemaMut};
use crate::pointer::{rule_pointer, unescape};
use crate::reading::Wanted;
use crate::trace::{Fault, Origin, Trace};

/// A node, and where it stands.
pub struct Spot<'a> {
    pub node: Node<'a>,
    pub around: Surroundings,
    /// What a stray default has here, if one reaches this far.
    pub stray: Option<Value>,
}

/// The marker that a rule is written for.
#[derive(Clone)]
pub struct Marked {
    /// What a message calls it.
    pub name: &'static str,
    pub origin: Option<Origin>,
    /// That of something that it gave, where an `allow` would be in force.
    pub pointer: String,
}

/// Edits and warnings, for a schema that is only read meanwhile.
pub struct Plan<'a> {
    pub trace: &'a Trace,
    /// The few notes of the trace that ask for a rule, by pointer. Each node takes its own.
    pub wanted: Vec<(&'a str, &'a Wanted, Option<Origin>)>,
    budget: Budget<'a>,
    changes: Changes,
}

/// What is left of a [`Plan`] when it lets go of the schema.
#[derive(Default)]
pub struct Changes {
    edits: Vec<Edit>,
    warnings: Vec<Fault>,
}

/// A rule to put on the node at `pointer`.
struct Edit {
    pointer: String,
    rule: ValidationRule,
    /// The index of the one that it replaces.
    replaces: Option<usize>,
    origin: Option<Origin>,
}

impl<'a> Plan<'a> {
    /// An empty plan.
    pub fn of(draft: &'a Draft) -> Self {
        Self {
            trace: &draft.trace,
            wanted: draft.trace.wanted().collect(),
            budget: Budget::of(&draft.schema),
            changes: Changes::default(),
        }
    }

    /// The marker that wrote the rule with this index at `spot`.
    pub fn marker_of(&self, name: &'static str, spot: &Spot<'_>, index: usize) -> Marked {
        self.marker_at(
            name,
            format!("{}{}", spot.node.pointer, rule_pointer(index)),
        )
    }

    /// The marker that gave what is at `pointer`.
    pub fn marker_at(&self, name: &'static str, pointer: String) -> Marked {
        let origin = self.trace.origin(&pointer);
        Marked {
            name,
            origin,
            pointer,
        }
    }

    /// Puts what `write` gives in place of `plain`, in the rule with this index.
    pub fn rewrite(
        &mut self,
        spot: &Spot<'_>,
        index: usize,
        plain: &str,
        marker: &Marked,
        write: impl Fn(&mut Writer) -> String,
    ) {
        let written = &spot.node.schema.rules()[index];
        let Some((before, after)) = written.rule.rsplit_once(plain) else {
            return;
        };
        for mut writer in [Writer::default(), Writer::thrifty()] {
            let rule = ValidationRule {
                rule: format!("{before}{}{after}", write(&mut writer)),
                ..written.clone()
            };
            let may_stay =
                rule == *written && !spot.around.is_too_dear_of_old(spot.node.schema, written);
            if may_stay || self.try_edit(spot, rule, Some(index), marker) {
                return self.warn(writer.warning(marker.name), marker);
            }
        }
        // One that doesn't compile is an error as it stands.
        if spot.around.cost(spot.node.schema, written).is_some() {
            self.doubt(Doubt::Costly, marker);
        }
    }

    /// Adds a rule, or warns that the server would not take it.
    pub fn add(&mut self, spot: &Spot<'_>, rule: ValidationRule, marker: &Marked) {
        if !self.try_edit(spot, rule, None, marker) {
            self.doubt(Doubt::Costly, marker);
        }
    }

    fn try_edit(
        &mut self,
        Spot { node, around, .. }: &Spot<'_>,
        rule: ValidationRule,
        replaces: Option<usize>,
        marker: &Marked,
    ) -> bool {
        let freed =
            replaces.and_then(|index| around.cost(node.schema, &node.schema.rules()[index]));
        let cost = around.cost(node.schema, &rule);
        let fits = cost.is_some_and(|cost| self.budget.spend(cost, freed.unwrap_or(0)));
        if fits {
            self.changes.edits.push(Edit {
                pointer: node.pointer.clone(),
                rule,
                replaces,
                origin: marker.origin,
            });
        }
        fits
    }

    /// Warns of a doubt about the marker's whole value.
    pub fn doubt(&mut self, doubt: Doubt, marker: &Marked) {
        self.warn(Some(doubt.warning(marker.name, "")), marker);
    }

    /// Shows the warning on the marker, unless it is lifted there.
    pub fn warn(&mut self, warning: Option<Fault>, marker: &Marked) {
        if let Some(warning) = warning
            && !self.trace.allows(&marker.pointer, warning.problem)
        {
            self.changes.warnings.push(warning.at(marker.origin));
        }
    }

    /// What was decided.
    pub fn into_changes(self) -> Changes {
        self.changes
    }
}

impl Changes {
    /// Makes the edits, and records the warnings.
    pub fn apply(self, draft: &mut Draft) {
        for edit in self.edits {
            edit.apply(draft);
        }
        for warning in self.warnings {
            draft.trace.fault(warning);
        }
    }
}

impl Edit {
    fn apply(self, draft: &mut Draft) {
        let Some(node) = node_mut(&mut draft.schema, &self.pointer) else {
            return;
        };
        let index = match (self.replaces, &mut node.x_kubernetes_validations) {
            (Some(index), Some(rules)) => {
                rules[index] = self.rule;
                index
            }
            _ => node.add_rule(self.rule),
        };
        let pointer = format!("{}{}", self.pointer, rule_pointer(index));
        // Its guards are of forms that the lint doesn't follow.
        draft.trace.lift(&pointer, Problem::UnguardedOptional);
        if let Some(origin) = self.origin {
            draft.trace.source(pointer, origin);
        }
    }
}

/// The node that a [`Node`]'s pointer leads to.
fn node_mut<'s>(mut node: &'s mut Schema, pointer: &str) -> Option<&'s mut Schema> {
    let mut steps = pointer.split('/').skip(1);
    while let Some(step) = steps.next() {
        node = match step {
            "properties" => node.field_mut(&unescape(steps.next()?))?,
            "items" => node.items_mut()?,
            _ => node.values_mut()?,
        };
    }
    Some(node)
}
