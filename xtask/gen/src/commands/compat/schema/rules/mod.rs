//! Decides whether a CEL rule passes every object that was valid.
//!
//! It is propositional reasoning. The [`search`] takes the node's old rules as premises, and tries
//! each way in which a [`world`] could pass them and fail this rule. That clears a rule that is
//! respelled or weakened, and one that only concerns a new field or a new enum value. A rule that
//! has not changed is judged too, if it [`reads`] a value that has shifted.

mod filled;
mod reads;
mod rule;
mod search;
mod spelling;
mod subject;
mod world;

use std::collections::HashMap;

use crdsmith_schema::openapi::SchemaExt;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::ValidationRule;

use self::rule::Rule;
use self::search::Search;
pub use self::subject::{Subject, Write};
use self::world::World;
use super::shift::Shift;

/// What a rule of the new schema does to the objects that were valid.
pub enum Verdict<'a> {
    Holds,
    /// It is new, and may refuse some.
    New,
    /// It was there before, and may refuse some after these shifts.
    Upset(Vec<&'a Shift>),
}

/// Judges a rule of the new node. `shifts` are all those at that node and below it.
pub fn judge<'a>(rule: &ValidationRule, subject: Subject, shifts: &'a [Shift]) -> Verdict<'a> {
    let mut old_rules = subject.old.schema.rules().iter();
    let was_there = old_rules.any(|old| old.rule == rule.rule && are_comparable(old, rule));
    if was_there && shifts.is_empty() {
        return Verdict::Holds;
    }
    let Some(goal) = parse(rule, true) else {
        return if was_there {
            Verdict::Holds
        } else {
            Verdict::New
        };
    };
    let reads = reads::of(&goal.ast, goal.ast.root);
    let is_seen = |shift: &&Shift| reads.iter().any(|read| read.sees(shift));
    let mut seen: Vec<_> = shifts.iter().filter(is_seen).collect();
    seen.sort_by_key(|shift| shift.steps.len());
    if was_there && seen.is_empty() {
        return Verdict::Holds;
    }

    let premises = premises(rule, &goal, subject);
    let is_ratcheted =
        subject.write.is_ratcheted(subject.new, subject.is_root) && !goal.ast.reads_old_self();
    let holds_after = |shifts: &[&Shift]| {
        let world = World {
            subject,
            shifts,
            unknowns: HashMap::new(),
        };
        let mut search = Search {
            world,
            goal: &goal,
            premises: &premises,
            is_ratcheted,
            choices: 0,
        };
        search.proves()
    };
    if holds_after(&seen) {
        return Verdict::Holds;
    }
    if !was_there {
        return Verdict::New;
    }
    let mut culprits = seen.clone();
    culprits.retain(|shift| !holds_after(&[shift]));
    if culprits.is_empty() {
        // It takes several at once.
        return Verdict::Upset(seen);
    }
    Verdict::Upset(culprits)
}

/// The old rules that an object had passed whenever `rule` runs on it.
fn premises<'a>(rule: &ValidationRule, goal: &Rule, subject: Subject<'a>) -> Vec<Rule<'a>> {
    let is_on_update = goal.ast.reads_old_self();
    let mut premises = Vec::new();
    for old_rule in subject.old.schema.rules() {
        let Some(premise) = parse(old_rule, false) else {
            continue;
        };
        // A transition rule says nothing about a new object.
        if !premise.ast.reads_old_self() || (is_on_update && are_comparable(old_rule, rule)) {
            premises.push(premise);
        }
    }
    premises
}

fn parse(rule: &ValidationRule, is_new: bool) -> Option<Rule<'_>> {
    Some(Rule {
        source: &rule.rule,
        ast: crdsmith_cel::parse(&rule.rule).ok()?,
        is_new,
        has_optional_old_self: has_optional_old_self(rule),
    })
}

/// Whether `oldSelf` is the same thing to both.
fn are_comparable(one: &ValidationRule, other: &ValidationRule) -> bool {
    has_optional_old_self(one) == has_optional_old_self(other)
}

fn has_optional_old_self(rule: &ValidationRule) -> bool {
    rule.optional_old_self == Some(true)
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;
    use crate::commands::compat::schema::Side;

    fn has_held(text: &str) -> bool {
        let old = json!({
            "properties": {"a": {}, "b": {}, "mode": {"enum": ["Fast"]}},
            "x-kubernetes-validations": [{"rule": "has(self.a) != has(self.b)"}],
        });
        let new = json!({"properties": {"a": {}, "b": {}, "c": {}, "mode": {}}});
        let old = from_value(old).unwrap();
        let new = from_value(new).unwrap();
        let subject = Subject {
            old: Side::new(&old),
            new: Side::new(&new),
            is_root: false,
            write: Write::Any,
        };
        let rule = from_value(json!({"rule": text})).unwrap();
        matches!(judge(&rule, subject, &[]), Verdict::Holds)
    }

    #[test]
    fn a_rule_held_if_it_is_weaker_or_concerns_only_what_is_new() {
        assert!(has_held("has(self.b) || has(self.a)"));
        assert!(has_held("!has(self.c) || self.c > 1"));
        assert!(has_held("!has(self.mode) || self.mode != 'Slow'"));
        assert!(has_held(
            "[has(self.a), has(self.b), has(self.c)].exists_one(x, x)"
        ));
    }

    #[test]
    fn a_rule_is_new_if_a_valid_object_could_fail_it() {
        assert!(!has_held("has(self.a)"));
        assert!(!has_held("has(self.c)"));
        assert!(!has_held("self.mode != 'Fast'"));
    }

    #[test]
    fn a_rule_is_new_if_it_could_end_in_an_error() {
        assert!(!has_held("self.mode != 'Slow'"));
        assert!(!has_held("self.a > 1 || !(self.a > 1)"));
        assert!(!has_held("!has(self.a.z)"));
    }
}
