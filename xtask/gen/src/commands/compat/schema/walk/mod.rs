//! Walks two schemas side by side, and judges each node.
//!
//! The walk follows the old schema, since only what was valid can break. It goes on through
//! [`objects`] and [`lists`]. Each step gives back the shifts that it found, for the nodes above to
//! judge.

mod lists;
mod objects;

use crdsmith_rules::facts::Kind;
use crdsmith_rules::markers::Key;
use crdsmith_schema::openapi::{Schema, SchemaExt};

use super::rules::{self, Subject, Verdict, Write};
use super::shift::{self, Effect, Shift, Swap};
use super::side::{Side, type_name};
use super::site::Site;
use super::{combinators, fields, trial, watchers};
use crate::check::narrowing::{self, admitted_kinds};
use crate::commands::compat::change::{Change, Finding};

/// The changes from one root to another that matter to a `write`. They are reported for `version`,
/// which is at `pointer` in its CRD.
pub fn compare(old: Side, new: Side, write: Write, version: &str, pointer: &str) -> Vec<Finding> {
    let mut walk = Walk {
        version,
        write,
        findings: Vec::new(),
    };
    let shifts = walk.node(old, new, &Site::root(pointer));
    // A default that a write fills in, and a read does not, makes any update a change.
    let fills_in = |swap: &Swap| swap.stored.is_none() && swap.after.is_some();
    if write == Write::Unchanged && shifts.iter().filter_map(Shift::swap).any(fills_in) {
        return compare(old, new, Write::Any, version, pointer);
    }
    walk.findings
}

struct Walk<'a> {
    version: &'a str,
    write: Write,
    findings: Vec<Finding>,
}

impl Walk<'_> {
    /// `predicate` goes on from the field's path.
    fn report(&mut self, change: Change, site: &Site, predicate: &str) {
        let finding = site.finding(change, self.version, predicate);
        self.findings.push(finding);
    }

    fn node(&mut self, before: Side, after: Side, site: &Site) -> Vec<Shift> {
        let old = before.schema;
        let new = after.schema;
        let keeps_as_much = after.others().is_some() || before.others().is_none();
        if before.is_undescribed() && after.is_undescribed() && keeps_as_much {
            return Vec::new();
        }
        if !self.keeps_type(old, after, site) {
            return Vec::new();
        }
        self.absence(old, new, site);
        let retyping = shift::retyping(old, new);
        let mut shifts = Vec::from_iter(retyping.map(|effect| Shift::at(site, effect)));
        if trial::takes_every_value(old, new) {
            return shifts;
        }
        let is_ratcheted = self.write.is_ratcheted(after, site.is_root());
        if !is_ratcheted {
            self.constraints(before, new, site);
        }

        let admitted = admitted_kinds(old);
        if admitted.contains(&Kind::Object) {
            shifts.extend(self.object(before, after, site));
        }
        // Of a value with no schema, the fields have told all that the items would.
        if admitted.contains(&Kind::Array) && !(before.is_undescribed() && after.is_undescribed()) {
            shifts.extend(self.list(before, after, site));
        }
        if !is_ratcheted {
            self.watchers(after, &shifts, site);
        }
        self.rules(before, after, &shifts, site);
        shifts
    }

    /// Whether the new type admits all values of the old one.
    fn keeps_type(&mut self, old: &Schema, after: Side, site: &Site) -> bool {
        let admitted = admitted_kinds(old);
        let now_admitted = admitted_kinds(after.schema);
        if admitted == now_admitted || after.is_undescribed() {
            return true;
        }
        let is_wider = admitted.iter().all(|kind| now_admitted.contains(kind));
        let change = if is_wider {
            Change::TypeWidened
        } else {
            Change::TypeChanged
        };
        let predicate = changes("type", type_name(old), type_name(after.schema));
        self.report(change, &site.keyword(Key::Type), &predicate);
        is_wider
    }

    /// What becomes of a value that is null or left out.
    fn absence(&mut self, old: &Schema, new: &Schema, site: &Site) {
        if old.is_nullable() && !new.is_nullable() {
            let predicate = "is no longer nullable, so a `null` is dropped or refused";
            self.report(Change::NullableRemoved, site, predicate);
        }
        if old.default_value() != new.default_value() {
            let predicate = changes("default", &default_text(old), &default_text(new));
            let default_site = site.keyword(Key::Default);
            self.report(Change::DefaultChanged, &default_site, &predicate);
        }
    }

    fn constraints(&mut self, before: Side, new: &Schema, site: &Site) {
        let old = before.schema;
        for narrowing in narrowing::narrowed(old, new) {
            if narrowing.key == Key::MaxProperties && !fields::may_exceed(before, new, site) {
                continue;
            }
            let keyword_site = site.keyword(narrowing.key);
            let change = match narrowing.key {
                Key::EnumValues => Change::EnumNarrowed,
                Key::Format => Change::FormatChanged,
                Key::Pattern => Change::PatternNarrowed,
                _ => Change::BoundTightened,
            };
            self.report(change, &keyword_site, &narrowing.predicate);
        }
        let was_closed = old.kind() == Kind::Object && before.others().is_none();
        let could_have = |name: &str| !was_closed || site.supplies(old, name);
        for key in combinators::narrowed(old, new, &could_have) {
            let keyword = key.keyword();
            let predicate =
                format!("has a new or changed `{keyword}`, which may refuse what was valid");
            self.report(Change::CombinatorChanged, &site.keyword(key), &predicate);
        }
    }

    fn watchers(&mut self, after: Side, shifts: &[Shift], site: &Site) {
        let node = after.schema;
        let may_exceed = fields::may_exceed(after, node, site);
        for shift in shifts {
            let Some(swap) = shift.swap() else {
                continue;
            };
            for keyword in watchers::refusing(node, may_exceed, &shift.steps, swap) {
                let watcher = format!("the `{keyword}` of {}", site.subject());
                self.findings.push(shift.refused_by(&watcher, self.version));
            }
        }
    }

    fn rules(&mut self, before: Side, after: Side, shifts: &[Shift], site: &Site) {
        let subject = Subject {
            old: before,
            new: after,
            is_root: site.is_root(),
            write: self.write,
        };
        for (index, rule) in after.schema.rules().iter().enumerate() {
            let text = rule.rule.trim();
            match rules::judge(rule, subject, shifts) {
                Verdict::Holds => {}
                Verdict::New => {
                    let predicate = format!("has the new rule `{text}`");
                    self.report(Change::RuleAdded, &site.rule(index), &predicate);
                }
                Verdict::Upset(causes) => {
                    let watcher = format!("the rule `{text}` of {}", site.subject());
                    let findings = causes
                        .iter()
                        .map(|it| it.refused_by(&watcher, self.version));
                    self.findings.extend(findings);
                }
            }
        }
    }

    /// Gives the shifts for `swaps`, which are those of the value at `site` itself.
    fn swapped(&mut self, swaps: Vec<Swap>, after: Side, site: &Site) -> Vec<Shift> {
        let mut shifts = Vec::new();
        for swap in swaps {
            let is_refused = trial::refuses_swap(after.schema, &swap);
            let shift = Shift::at(site, Effect::Swapped(swap));
            if is_refused {
                let finding = shift.refused_by("its own schema", self.version);
                self.findings.push(finding);
            }
            shifts.push(shift);
        }
        shifts
    }

    /// Compares a field, an item or a map's value. `is_needed` says that the old parent refused an
    /// object with no value there.
    fn part(&mut self, before: Side, after: Side, is_needed: bool, site: &Site) -> Vec<Shift> {
        let mut swaps = shift::of_absence(Some(before), after);
        swaps.extend(shift::of_null(before, after));
        swaps.retain(|swap| !is_needed || swap.before.is_some());
        let inner = self.node(before, after, site);
        let mut shifts = self.swapped(swaps, after, site);
        shifts.extend(inner);
        shifts
    }
}

fn changes(what: &str, before: &str, after: &str) -> String {
    format!("changes its {what} from {before} to {after}")
}

fn default_text(schema: &Schema) -> String {
    match &schema.default {
        Some(default) => default.0.to_string(),
        None => "none".to_owned(),
    }
}
