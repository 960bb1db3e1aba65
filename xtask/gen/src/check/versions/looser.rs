//! `looser_version`: what a write through one version can store, though another refuses it.
//!
//! One thing can be asked in many ways: by a bound or by a rule, by this rule or by that. So where
//! the looser version asks something of a value that the stricter does not, it may be the same
//! thing in other words, and nothing is said.

use crdsmith_rules::Problem;
use crdsmith_rules::markers::Key;
use crdsmith_schema::openapi::{Keywords, Schema, SchemaExt};
use crdsmith_schema::pointer::{is_within, property_pointer};

use super::clauses::{self, Clause};
use super::keywords::{self, Gap};
use super::outline::Outline;
use crate::check::finding::Finding;

/// Each finding is on a node of `looser`, and its second place is in `stricter`.
pub(super) fn compare(looser: &Outline<'_>, stricter: &Outline<'_>) -> Vec<Finding> {
    let comparison = Comparison::new(looser, stricter);
    let mut findings = Vec::new();
    for pointer in stricter.nodes.keys() {
        if comparison.can_compare(pointer) {
            comparison.check_keywords(pointer, &mut findings);
            comparison.check_required(pointer, &mut findings);
        }
    }
    comparison.check_rules(&mut findings);
    findings
}

/// A version with its rules.
struct Side<'a> {
    outline: &'a Outline<'a>,
    clauses: Vec<Clause>,
}

impl Side<'_> {
    /// Whether every write that this version takes meets `clause`.
    fn ensures(&self, clause: &Clause) -> bool {
        let is_unchanged =
            clause.is_transition && clause.reads.iter().all(|read| self.is_frozen(read));
        is_unchanged || self.clauses.iter().any(|own| own.implies(clause))
    }

    /// Whether the value at `pointer` can't change: as a whole, with something around it, or field
    /// by field.
    fn is_frozen(&self, pointer: &str) -> bool {
        let mut frozen = self.clauses.iter().flat_map(|clause| &clause.freezes);
        if frozen.any(|outer| is_within(pointer, outer)) {
            return true;
        }
        let Some(node) = self.outline.nodes.get(pointer) else {
            return false;
        };
        let is_frozen = |(name, _)| self.is_frozen(&format!("{pointer}{}", property_pointer(name)));
        node.fields().next().is_some() && node.fields().all(is_frozen)
    }
}

struct Comparison<'a> {
    looser: Side<'a>,
    stricter: Side<'a>,
    /// The indexes of the looser version's clauses that the stricter does not ensure.
    own_clauses: Vec<usize>,
    /// The pointers of the looser version's nodes that have branches of their own.
    own_branches: Vec<&'a str>,
}

impl<'a> Comparison<'a> {
    fn new(looser: &'a Outline<'a>, stricter: &'a Outline<'a>) -> Self {
        let side = |outline| Side {
            outline,
            clauses: clauses::of(outline),
        };
        let mut comparison = Self {
            looser: side(looser),
            stricter: side(stricter),
            own_clauses: Vec::new(),
            own_branches: Vec::new(),
        };
        for (index, clause) in comparison.looser.clauses.iter().enumerate() {
            if !comparison.stricter.ensures(clause) {
                comparison.own_clauses.push(index);
            }
        }
        for (pointer, node) in &looser.nodes {
            let counterpart = stricter.nodes.get(pointer);
            if counterpart.is_some_and(|other| keywords::has_other_branches(node, other)) {
                comparison.own_branches.push(pointer);
            }
        }
        comparison
    }

    fn own_clauses(&self) -> impl Iterator<Item = &Clause> {
        let indexes = self.own_clauses.iter();
        indexes.map(|index| &self.looser.clauses[*index])
    }

    /// Both versions' nodes, at a pointer that [`Self::can_compare`].
    fn nodes(&self, pointer: &str) -> [&'a Schema; 2] {
        [&self.looser, &self.stricter].map(|side| side.outline.nodes[pointer])
    }

    /// Whether both versions have the node, and no branch of the looser one's own speaks of it.
    fn can_compare(&self, pointer: &str) -> bool {
        let mut branching = self.own_branches.iter();
        self.looser.outline.nodes.contains_key(pointer)
            && !branching.any(|outer| is_within(pointer, outer))
    }

    /// Whether a rule that only the looser version has may do the work of a keyword here.
    fn has_own_rule_over(&self, pointer: &str) -> bool {
        let reads_it = |clause: &Clause| {
            clause.reads.contains(pointer) || (clause.is_partial && clause.touches(pointer))
        };
        self.own_clauses()
            .any(|clause| !clause.is_transition && reads_it(clause))
    }

    fn check_keywords(&self, pointer: &str, findings: &mut Vec<Finding>) {
        if self.has_own_rule_over(pointer) {
            return;
        }
        let [looser, stricter] = self.nodes(pointer);
        // If it has a marker of that name, that is what to change.
        let place = |key: Key| {
            if looser.has_keyword(key.keyword()) {
                return format!("{pointer}/{}", key.keyword());
            }
            pointer.to_owned()
        };
        let gaps = keywords::value_gaps(looser, stricter);
        if gaps.is_empty() && keywords::refuses_default(looser, stricter) {
            let complaint = "lets this be absent, which stands for a value that is refused by";
            let help = "make it required in both versions, or give it a `default` that both take";
            findings.push(self.finding(pointer, pointer, complaint, help));
        }
        for Gap { key, keyword } in gaps {
            let name = key.name();
            let complaint = format!("lets a write pass by the `{name}` of");
            let help = format!("give it the same `{name}` in both versions");
            let related = format!("{pointer}{keyword}");
            findings.push(self.finding(&place(key), &related, &complaint, &help));
        }
        if let Some(gap) = keywords::list_gap(self.looser.outline, self.stricter.outline, pointer) {
            let complaint = "lets this list hold two items that count as one in";
            let help = match gap.key {
                Key::ListMapKey => {
                    "give it the same `list_type` and `list_map_key`s in both versions"
                }
                _ => "give it the same `list_type` in both versions",
            };
            let related = format!("{pointer}{}", gap.keyword);
            findings.push(self.finding(&place(gap.key), &related, complaint, help));
        }
    }

    /// Conversion gives a required field its value, so this is for versions that have none.
    fn check_required(&self, pointer: &str, findings: &mut Vec<Finding>) {
        if self.looser.outline.names.is_some() {
            return;
        }
        let [looser, stricter] = self.nodes(pointer);
        for name in stricter.fields_to_send() {
            let field = format!("{pointer}{}", property_pointer(name));
            let is_unfilled = |field: &Schema| field.default_value().is_none();
            let may_lack_it = !self.looser.outline.always_has(&field)
                && looser.field(name).is_some_and(is_unfilled);
            if may_lack_it && !self.has_own_rule_over(&field) {
                let complaint = "lets a write leave out this field, which is required in";
                let help = "make it required in both versions, or in neither";
                findings.push(self.finding(&field, &field, complaint, help));
            }
        }
    }

    fn check_rules(&self, findings: &mut Vec<Finding>) {
        let mut last_reported = "";
        for clause in &self.stricter.clauses {
            if clause.rule == last_reported || !self.is_passed_by(clause) {
                continue;
            }
            last_reported = &clause.rule;
            let finding = match &clause.freezes {
                Some(value) => {
                    let complaint = "lets a write change this, which is immutable in";
                    let help = "make it `immutable` in both versions";
                    self.finding(value, &clause.rule, complaint, help)
                }
                None => {
                    let name = self.stricter.outline.marker_of_rule(&clause.rule).name();
                    let complaint = format!("lets a write pass by the `{name}` of");
                    let help = "repeat the marker in this version";
                    self.finding(&clause.node, &clause.rule, &complaint, help)
                }
            };
            findings.push(finding);
        }
    }

    /// Whether it is certain that nothing in the looser version stands for this clause.
    fn is_passed_by(&self, clause: &Clause) -> bool {
        if clause.is_partial || !self.can_compare(&clause.node) || self.looser.ensures(clause) {
            return false;
        }
        let is_alike = |own: &Clause| own.is_transition == clause.is_transition;
        let has_own_rule = |read: &String| {
            self.own_clauses()
                .any(|own| is_alike(own) && own.touches(read))
        };
        if clause
            .reads
            .iter()
            .any(|read| !self.can_compare(read) || has_own_rule(read))
        {
            return false;
        }
        if clause.is_transition {
            return true;
        }
        // One field that is always set can settle a rule. Bounds can only if each value has some.
        !clause
            .reads
            .iter()
            .any(|read| self.is_always_set_in_looser_alone(read))
            && !clause.reads.iter().all(|read| self.has_own_keywords(read))
    }

    fn is_always_set_in_looser_alone(&self, pointer: &str) -> bool {
        self.looser.outline.always_has(pointer) && !self.stricter.outline.always_has(pointer)
    }

    /// Whether the looser version's keywords ask more of a value than the stricter one's.
    fn has_own_keywords(&self, pointer: &str) -> bool {
        let [looser, stricter] = self.nodes(pointer);
        !keywords::value_gaps(stricter, looser).is_empty()
            || keywords::list_gap(self.stricter.outline, self.looser.outline, pointer).is_some()
    }

    /// `complaint` stands between the names of the two versions.
    fn finding(&self, pointer: &str, related: &str, complaint: &str, help: &str) -> Finding {
        let looser = self.looser.outline.version;
        let stricter = self.stricter.outline.version;
        let message = format!("`{looser}` {complaint} `{stricter}`");
        Finding::new(Problem::LooserVersion, pointer, message, help).against(related, "")
    }
}
