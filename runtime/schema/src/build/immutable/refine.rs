//! Walks a finished schema, and rewrites or adds the rules of `immutable`.
//!
//! The walk only reads, and gathers edits. A rule that a variant or a flattened `Option` has put
//! behind a guard keeps that guard, since only its plain part is replaced.

use std::collections::BTreeMap;

use crdsmith_rules::Problem;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::ValidationRule;

use super::cost::{Budget, Surroundings};
use super::parents::{is_held_by_a_rule, lone_field, removable, survives_absence};
use super::plain::{UNCHANGED, is_kept};
use crate::build::decoded::{Absence, Doubt, Member, Node, Writer};
use crate::build::draft::Draft;
use crate::openapi::{Schema, SchemaExt, SchemaMut};
use crate::pointer::{rule_pointer, unescape};
use crate::reading::Frozen;
use crate::trace::{Fault, Origin, Trace};

const MARKER: &str = "immutable";

/// Makes each rule of `immutable` in `draft` exact, or warns that it can't be.
pub fn refine(draft: &mut Draft) {
    let frozen = draft.trace.frozen();
    if frozen.is_empty() {
        return;
    }
    let mut walk = Walk {
        trace: &draft.trace,
        frozen,
        budget: Budget::of(&draft.schema),
        edits: Vec::new(),
        warnings: Vec::new(),
    };
    let root = Node::at(&draft.schema, &draft.trace, "");
    walk.visit(&root, &Surroundings::default());
    let Walk {
        edits, warnings, ..
    } = walk;
    for edit in edits {
        edit.apply(draft);
    }
    for warning in warnings {
        draft.trace.fault(warning);
    }
}

/// A rule to put on the node at `pointer`.
struct Edit {
    pointer: String,
    rule: ValidationRule,
    /// The index of the one that it replaces.
    replaces: Option<usize>,
    origin: Origin,
}

/// An immutable value below a node, with nothing on the way that may be `None`.
struct Below<'a> {
    /// Wire names.
    way: Vec<&'a str>,
    marker: Marked,
}

/// Where an `immutable` is written, and the pointer of a rule that it gave.
#[derive(Clone)]
struct Marked {
    origin: Origin,
    rule_pointer: String,
}

struct Walk<'a> {
    trace: &'a Trace,
    /// By the pointers of the rules.
    frozen: BTreeMap<String, Frozen>,
    budget: Budget<'a>,
    edits: Vec<Edit>,
    warnings: Vec<Fault>,
}

impl<'a> Walk<'a> {
    /// Gives the immutable values at and below `node` that would go if it went.
    fn visit(&mut self, node: &Node<'a>, around: &Surroundings) -> Vec<Below<'a>> {
        let mut bound = Vec::new();
        for index in 0..node.schema.rules().len() {
            bound.extend(self.visit_rule(node, around, index));
        }
        let inside = around.inside(node.schema);
        for element in node.items().into_iter().chain(node.values()) {
            self.visit(&element, &inside);
        }
        let mut inner = Vec::new();
        for member in node.members() {
            let belows = self.visit(&member.node, &inside);
            // What is inside an immutable value needs no more rules of its own.
            let is_bound = |below: &Below<'_>| below.way.is_empty() || below.way == [member.wire];
            if !bound.iter().any(is_bound) {
                let lifted = belows
                    .into_iter()
                    .filter_map(|below| self.lift(node, around, &member, below));
                inner.extend(lifted);
            }
        }
        bound.append(&mut inner);
        bound
    }

    /// Binds what is `below` a member of `node` to the member's coming and going, and gives it as
    /// seen from `node`.
    fn lift(
        &mut self,
        node: &Node<'a>,
        around: &Surroundings,
        member: &Member<'a>,
        mut below: Below<'a>,
    ) -> Option<Below<'a>> {
        let is_own = below.way.is_empty();
        match (member.absence(), lone_field(member)) {
            _ if is_own => {}
            (Absence::Never, _) => {}
            (Absence::Is(_), Some(_)) => self.guard_parent(node, around, member, &below),
            (Absence::Unset, Some(parent)) if !is_held_by_a_rule(node, member) => {
                self.warn(Some(removable(below.marker.origin, parent)), &below.marker);
                return None;
            }
            _ => return None,
        }
        below.way.insert(0, member.wire);
        Some(below)
    }

    fn visit_rule(
        &mut self,
        node: &Node<'a>,
        around: &Surroundings,
        index: usize,
    ) -> Vec<Below<'a>> {
        let rule_pointer = format!("{}{}", node.pointer, rule_pointer(index));
        let frozen = self.frozen.get(&rule_pointer).cloned();
        let Some((frozen, origin)) = frozen.zip(self.trace.origin(&rule_pointer)) else {
            return Vec::new();
        };
        let marker = Marked {
            origin,
            rule_pointer,
        };
        // Messages name the doubtful part from the marker's own value.
        let node = &Node::at(node.schema, self.trace, &node.pointer);
        let ways = match &frozen {
            Frozen::Value => vec![Vec::new()],
            Frozen::Fields(fields) => {
                let members = fields.iter().filter_map(|wire| node.member(wire));
                members.map(|member| vec![member.wire]).collect()
            }
            Frozen::Presence(_) => Vec::new(),
        };
        self.rewrite(node, around, index, &frozen, &marker);
        let below = |way| Below {
            way,
            marker: marker.clone(),
        };
        ways.into_iter().map(below).collect()
    }

    fn rewrite(
        &mut self,
        node: &Node<'a>,
        around: &Surroundings,
        index: usize,
        frozen: &Frozen,
        marker: &Marked,
    ) {
        let written = &node.schema.rules()[index];
        // One that doesn't compile is an error as it stands.
        let Some(freed) = around.cost(node.schema, &written.rule, false) else {
            return;
        };
        for mut writer in [Writer::default(), Writer::thrifty()] {
            let Some(Replacement { plain, exact }) = replacement(&mut writer, node, frozen) else {
                return self.warn_if_unseen(node, frozen, marker);
            };
            let Some((before, after)) = written.rule.rsplit_once(&plain) else {
                return;
            };
            let rule = ValidationRule {
                rule: format!("{before}{exact}{after}"),
                ..written.clone()
            };
            if exact == plain || self.try_edit(node, around, rule, Some((index, freed)), marker) {
                return self.warn(writer.warning(MARKER, marker.origin), marker);
            }
        }
        self.warn_of_cost(marker);
    }

    fn warn_if_unseen(&mut self, node: &Node<'a>, frozen: &Frozen, marker: &Marked) {
        if let Frozen::Presence(wire) = frozen
            && node
                .member(wire)
                .is_some_and(|member| member.absence() == Absence::Unseen)
        {
            let warning = Doubt::UnseenDefault.warning(MARKER, "", marker.origin);
            self.warn(Some(warning), marker);
        }
    }

    /// Adds a rule to `node`, which holds the `optional` struct that `below` is in.
    fn guard_parent(
        &mut self,
        node: &Node<'a>,
        around: &Surroundings,
        member: &Member<'a>,
        below: &Below<'a>,
    ) {
        let Some(test) = survives_absence(&mut Writer::default(), member, &below.way) else {
            return;
        };
        let path = [&[member.wire], below.way.as_slice()].concat().join(".");
        let rule = ValidationRule {
            rule: test,
            message: Some(format!("field {path} is immutable")),
            ..ValidationRule::default()
        };
        if !self.try_edit(node, around, rule, None, &below.marker) {
            self.warn_of_cost(&below.marker);
        }
    }

    /// Plans the edit if the server would take the rule. `replaced` is the index and the cost of
    /// the one that it replaces.
    fn try_edit(
        &mut self,
        node: &Node<'a>,
        around: &Surroundings,
        rule: ValidationRule,
        replaced: Option<(usize, u64)>,
        marker: &Marked,
    ) -> bool {
        let (replaces, freed) = replaced.unzip();
        let cost = around.cost(node.schema, &rule.rule, false);
        let fits = cost.is_some_and(|cost| self.budget.spend(cost, freed.unwrap_or(0)));
        if fits {
            self.edits.push(Edit {
                pointer: node.pointer.clone(),
                rule,
                replaces,
                origin: marker.origin,
            });
        }
        fits
    }

    fn warn_of_cost(&mut self, marker: &Marked) {
        self.warn(
            Some(Doubt::Costly.warning(MARKER, "", marker.origin)),
            marker,
        );
    }

    fn warn(&mut self, warning: Option<Fault>, marker: &Marked) {
        let is_lifted = |warning: &Fault| self.trace.allows(&marker.rule_pointer, warning.problem);
        self.warnings
            .extend(warning.filter(|warning| !is_lifted(warning)));
    }
}

/// The plain form of a rule, and what should stand in its place.
struct Replacement {
    plain: String,
    exact: String,
}

/// It is `None` for a field's presence, if the plain rule is all that can be said of that.
fn replacement(writer: &mut Writer, node: &Node<'_>, frozen: &Frozen) -> Option<Replacement> {
    let exact = match frozen {
        Frozen::Value => writer.is_unchanged(node),
        Frozen::Fields(fields) => writer.are_unchanged(node, fields),
        Frozen::Presence(wire) => {
            let member = node.member(wire)?;
            return Some(Replacement {
                plain: is_kept(&member.name()?),
                exact: survives_absence(writer, &member, &[])?,
            });
        }
    };
    let plain = UNCHANGED.to_owned();
    Some(Replacement { plain, exact })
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
        draft.trace.source(pointer, self.origin);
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
