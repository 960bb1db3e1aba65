//! `oneOf`, `anyOf`, `allOf` and `not`, where no value or every value meets them.
//!
//! Branches that only ask which fields are set can be decided: each way to set those fields is
//! tried. So can branches that only bound a number, by trying the numbers around each bound.

use std::collections::BTreeSet;

use crdsmith_rules::Problem;
use crdsmith_rules::facts::Kind;
use crdsmith_schema::openapi::{KEYWORDS, Keywords, Schema, SchemaExt};
use crdsmith_schema::value::{self, quote};
use serde_json::{Map, Value};

use super::allowance::Allowance;
use super::node::{Node, may_be_absent};
use super::samples::{Landmarks, numbers};
use crate::check::finding::Findings;

const COMBINATORS: [&str; 4] = ["oneOf", "anyOf", "not", "allOf"];
const BOUNDS: [&str; 4] = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"];
/// The most optional fields whose every combination is tried.
const MAX_FIELDS: usize = 10;

pub(super) fn check(node: Node<'_, '_>, allowance: &mut Allowance, findings: &mut Findings) {
    let is_used = |keyword: &&str| node.schema.has_keyword(keyword);
    let Some(keyword) = COMBINATORS.into_iter().find(is_used) else {
        return;
    };
    let mut branches = Vec::new();
    collect_branches(node.schema, &mut branches);
    let mut check = Check {
        node,
        keyword,
        branches,
        allowance,
        findings,
    };
    if check.branches.is_empty() {
        return;
    }
    if check.branches_have_only(&["required"]) {
        check.presence();
    } else if check.branches_have_only(&BOUNDS) {
        check.bounds();
    }
}

/// Adds the branches of `schema`, at any depth.
fn collect_branches<'s>(schema: &'s Schema, all: &mut Vec<&'s Schema>) {
    let lists = [&schema.all_of, &schema.any_of, &schema.one_of];
    let listed = lists.into_iter().flatten().flatten();
    for branch in listed.chain(schema.not.as_deref()) {
        all.push(branch);
        collect_branches(branch, all);
    }
}

struct Check<'s, 'w> {
    node: Node<'s, 'w>,
    /// The first combinator that the node has.
    keyword: &'static str,
    branches: Vec<&'s Schema>,
    allowance: &'w mut Allowance,
    findings: &'w mut Findings,
}

impl Check<'_, '_> {
    fn branches_have_only(&self, plain: &[&str]) -> bool {
        let is_other = |keyword: &&&str| !plain.contains(keyword) && !COMBINATORS.contains(keyword);
        let mut others = KEYWORDS.iter().filter(is_other);
        !others.any(|keyword| {
            self.branches
                .iter()
                .any(|branch| branch.has_keyword(keyword))
        })
    }

    /// The node's combinators, with nothing else.
    fn alone(&self) -> Schema {
        let schema = self.node.schema;
        Schema {
            all_of: schema.all_of.clone(),
            any_of: schema.any_of.clone(),
            one_of: schema.one_of.clone(),
            not: schema.not.clone(),
            ..Schema::default()
        }
    }

    fn presence(&mut self) -> Option<()> {
        let object = self.node.schema;
        let named = self.branches.iter().flat_map(|branch| branch.required());
        let named: BTreeSet<&str> = named.map(String::as_str).collect();
        let (optional, always_set): (Vec<&str>, Vec<&str>) =
            named.iter().partition(|name| may_be_absent(object, name));
        if optional.len() > MAX_FIELDS || (!named.is_empty() && !object.kind().is_object()) {
            return None;
        }
        let combinations = 1_usize << optional.len();
        let size = self.branches.len() + named.len();
        self.allowance.spend(combinations * size)?;

        // Bit `i` of a combination says whether the optional field `i` is set.
        let alone = self.alone();
        let is_valid = |combination: &usize| {
            let is_set = |index: &usize| combination >> index & 1 == 1;
            let chosen = (0..optional.len())
                .filter(is_set)
                .map(|index| &optional[index]);
            let names = always_set.iter().chain(chosen);
            let fields: Map<_, _> = names.map(|&name| (name.into(), true.into())).collect();
            value::check(&alone, &fields.into()).findings.is_empty()
        };
        let valid: Vec<usize> = (0..combinations).filter(is_valid).collect();
        let ever_set = valid.iter().fold(0, |all, combination| all | combination);
        let never_set = (0..optional.len()).find(|index| ever_set >> index & 1 == 0);

        let has_default =
            |name: &&str| object.field(name).and_then(Schema::default_value).is_some();
        let defaulted = always_set.iter().copied().find(has_default);
        let keyword = self.keyword;
        let consequence = if valid.is_empty() {
            format!("no value meets `{keyword}`")
        } else if let Some(index) = never_set.filter(|_| !always_set.is_empty()) {
            format!("`{keyword}` never lets `{}` be set", quote(optional[index]))
        } else if valid.len() == combinations && defaulted.is_some() {
            format!("every value meets `{keyword}`")
        } else {
            return None;
        };
        match (defaulted, always_set.first()) {
            (Some(name), _) => self.blame_default(name, &consequence),
            (None, Some(name)) => {
                let message = format!("`{}` is required, so {consequence}", quote(name));
                self.impossible(message, "make that field optional, or correct the branches");
            }
            (None, None) => self.impossible(consequence, "correct the branches"),
        }
        Some(())
    }

    fn bounds(&mut self) -> Option<()> {
        let schema = self.node.schema;
        if !matches!(schema.value_kind(), Kind::Integer | Kind::Number) {
            return None;
        }
        let mut landmarks = Landmarks::default();
        for bounded in self.branches.iter().chain([&schema]) {
            landmarks.numbers.extend(bounded.minimum);
            landmarks.numbers.extend(bounded.maximum);
        }
        let candidates = numbers(schema, &landmarks);
        self.allowance
            .spend(candidates.len() * self.branches.len())?;

        let alone = self.alone();
        let is_valid = |number: &&Value| value::check(&alone, number).findings.is_empty();
        let valid = candidates.iter().filter(is_valid).count();
        let keyword = self.keyword;
        if candidates.is_empty() {
            return None;
        } else if valid == 0 {
            let message = format!("no number within the bounds meets `{keyword}`");
            self.impossible(message, "correct the branches");
        } else if valid == candidates.len() {
            let message = format!("every number within the bounds meets `{keyword}`");
            let help = "correct the branches, or remove them";
            let pointer = self.node.pointer.key(keyword);
            self.findings
                .add(Problem::VacuousConstraint, &pointer, message, help);
        }
        Some(())
    }

    fn impossible(&mut self, message: String, help: &str) {
        let pointer = self.node.pointer.key(self.keyword);
        self.findings
            .add(Problem::ImpossibleConstraint, &pointer, message, help);
    }

    fn blame_default(&mut self, name: &str, consequence: &str) {
        let properties = self.node.pointer.key("properties");
        let field = properties.key(name);
        let message = format!(
            "this default always sets `{}`, so {consequence}",
            quote(name)
        );
        let help = "remove the default, and apply it in the controller";
        let problem = Problem::ConflictingDefault;
        let finding = self
            .findings
            .add(problem, &field.key("default"), message, help);
        finding.relate(&self.node.pointer.key(self.keyword));
    }
}
