//! The server's limits on the estimated cost of rules, and the bounds that would bring a rule within them.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use crdsmith_cel::Program;
use crdsmith_rules::Problem;
use crdsmith_rules::facts::Kind;
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::pointer::Pointer;
use crdsmith_schema::value::quote;

use super::types::{self, MAX_REQUEST};
use crate::check::{Finding, Findings};

const EXPRESSION_BUDGET: u64 = 10_000_000;
const SCHEMA_BUDGET: u64 = 100_000_000;

/// The bounds to try, most generous first: for lists and maps, and for strings.
const TRIALS: [(u64, u64); 10] = [
    (1000, 4096),
    (256, 1024),
    (100, 253),
    (64, 253),
    (32, 253),
    (32, 63),
    (16, 63),
    (8, 63),
    (4, 32),
    (2, 16),
];

/// Bounds to assume, by the [`types::id`] of their nodes.
type Assumed<'s> = HashMap<usize, (&'s Schema, u64)>;

/// A rule or a message expression that compiles.
pub(super) struct Expression<'s> {
    pub program: Program,
    pub source: &'s str,
    pub pointer: String,
    /// For a rule, the lists and maps around it, and the fewest bytes that its value takes. A message counts once.
    pub repeats: Option<(Vec<&'s Schema>, u64)>,
}

impl Expression<'_> {
    fn collections(&self) -> impl Iterator<Item = &Schema> {
        self.repeats
            .iter()
            .flat_map(|(collections, _)| collections)
            .copied()
    }

    /// How many times it can run on one object.
    fn runs(&self, assumed: &Assumed<'_>) -> u64 {
        let bound = |schema| {
            assumed
                .get(&types::id(schema))
                .map(|(_, bound)| *bound)
                .or(types::bound(schema))
        };
        let bounded = self.collections().try_fold(1, |runs: u64, schema| {
            Some(runs.saturating_mul(bound(schema)?))
        });
        bounded.unwrap_or_else(|| {
            self.repeats
                .as_ref()
                .map_or(1, |(_, min_bytes)| MAX_REQUEST / (min_bytes + 1))
        })
    }

    fn cost(&self, assumed: &Assumed<'_>) -> u64 {
        let estimate = self.program.estimate(&mut |node| {
            assumed
                .get(&node.id)
                .map_or(node.max_size, |(schema, bound)| {
                    types::size(schema, *bound).min(node.max_size)
                })
        });
        estimate.cost.saturating_mul(self.runs(assumed))
    }
}

fn total(costs: impl Iterator<Item = u64>) -> u64 {
    costs.fold(0, u64::saturating_add)
}

pub(super) fn check(
    expressions: Vec<Expression<'_>>,
    root: &Schema,
    at: &Pointer<'_>,
    out: &mut Findings,
) {
    let mut costed: Vec<_> = expressions
        .iter()
        .map(|expression| (expression.cost(&Assumed::new()), expression))
        .collect();
    let sum = total(costed.iter().map(|(cost, _)| *cost));
    if sum <= EXPRESSION_BUDGET {
        return;
    }
    let mut sites = Vec::new();
    let mut report = |out: &mut Findings, finding, expressions: &[&Expression<'_>], budget| {
        if sites.is_empty() {
            Site::collect(root, at, "", &[], &mut sites);
        }
        out.push(advise(finding, expressions, budget, &sites));
    };
    let errors = out.errors();
    for (cost, expression) in costed.iter().filter(|(cost, _)| *cost > EXPRESSION_BUDGET) {
        let what = if expression.repeats.is_some() {
            "rule"
        } else {
            "message expression"
        };
        let mut message = format!(
            "this {what} costs too much: the server's estimate is {}",
            excess(*cost, EXPRESSION_BUDGET)
        );
        if let runs @ 2.. = expression.runs(&Assumed::new()) {
            message += &format!(", as it can run {runs} times on one object");
        }
        report(
            out,
            Finding::new(Problem::RuleCost, &expression.pointer, message, ""),
            &[expression],
            EXPRESSION_BUDGET,
        );
    }
    if sum > SCHEMA_BUDGET && out.errors() == errors {
        // The dearest expressions, enough of them that bounds on those alone can make up the excess.
        costed.sort_by_key(|(cost, _)| Reverse(*cost));
        let (mut dearest, mut rest) = (Vec::new(), sum);
        for (cost, expression) in costed.into_iter().take(100) {
            if rest > SCHEMA_BUDGET - EXPRESSION_BUDGET {
                dearest.push(expression);
                rest -= cost;
            }
        }
        let estimate = excess(sum, SCHEMA_BUDGET);
        let message =
            format!("together, this version's rules cost {estimate}, and this one costs the most");
        let finding = Finding::new(Problem::TotalRuleCost, &dearest[0].pointer, message, "");
        report(out, finding, &dearest, SCHEMA_BUDGET.saturating_sub(rest));
    }
}

fn excess(cost: u64, budget: u64) -> String {
    if cost / budget >= 100 {
        format!("more than 100 times the budget of {budget}")
    } else {
        format!("{cost} against a budget of {budget}")
    }
}

/// A node whose size a marker can bound.
struct Site<'s> {
    schema: &'s Schema,
    pointer: String,
    /// The path of the field that takes the marker.
    field: String,
    /// The groups that lead from that field to the node: `items` and `values`.
    groups: Vec<&'static str>,
}

impl<'s> Site<'s> {
    fn collect(
        schema: &'s Schema,
        at: &Pointer<'_>,
        field: &str,
        groups: &[&'static str],
        all: &mut Vec<Self>,
    ) {
        let sized = match schema.value_kind() {
            Kind::String => !matches!(
                schema.format.as_deref(),
                Some("date" | "date-time" | "duration")
            ),
            kind => matches!(kind, Kind::Array | Kind::Map | Kind::IntOrString),
        };
        if sized {
            all.push(Self {
                schema,
                pointer: at.to_string(),
                field: field.to_owned(),
                groups: groups.to_vec(),
            });
        }
        for (name, child) in schema.fields() {
            let path = format!("{field}{}.{name}", "[*]".repeat(groups.len()));
            Self::collect(child, &at.key("properties").key(name), &path, &[], all);
        }
        for (child, key, group) in [
            (schema.items(), "items", "items"),
            (schema.values(), "additionalProperties", "values"),
        ] {
            if let Some(child) = child {
                Self::collect(
                    child,
                    &at.key(key),
                    field,
                    &[groups, &[group]].concat(),
                    all,
                );
            }
        }
    }

    fn marker(&self, bound: u64) -> String {
        let name = match self.schema.value_kind() {
            Kind::Array => "max_items",
            Kind::Map => "max_properties",
            _ => "max_length",
        };
        self.groups
            .iter()
            .rfold(format!("{name} = {bound}"), |inner, group| {
                format!("{group}({inner})")
            })
    }
}

/// The most generous bounds on `sites` that meet the budget, without those that it does not need.
fn search<'a, 's>(
    expressions: &[&Expression<'_>],
    budget: u64,
    sites: &[&'a Site<'s>],
) -> Option<Vec<(&'a Site<'s>, u64)>> {
    let fits = |assumed: &Assumed<'_>| {
        total(
            expressions
                .iter()
                .map(|expression| expression.cost(assumed)),
        ) <= budget
    };
    let trial = |(count, length): (u64, u64)| {
        let tighter = sites.iter().filter_map(|site| {
            let bound = if matches!(site.schema.value_kind(), Kind::Array | Kind::Map) {
                count
            } else {
                length
            };
            types::bound(site.schema)
                .is_none_or(|own| own > bound)
                .then_some((types::id(site.schema), (site.schema, bound)))
        });
        tighter.collect::<Assumed<'_>>()
    };
    let mut assumed = TRIALS.into_iter().map(trial).find(fits)?;
    for id in sites.iter().rev().map(|site| types::id(site.schema)) {
        if let Some(bound) = assumed.remove(&id).filter(|_| !fits(&assumed)) {
            assumed.insert(id, bound);
        }
    }
    Some(
        sites
            .iter()
            .filter_map(|site| Some((*site, assumed.get(&types::id(site.schema))?.1)))
            .collect(),
    )
}

/// Gives `finding` its help: what would bring the total of `expressions` within `budget`.
fn advise(
    mut finding: Finding,
    expressions: &[&Expression<'_>],
    budget: u64,
    sites: &[Site<'_>],
) -> Finding {
    let mut counted = HashSet::new();
    for expression in expressions {
        counted.extend(expression.collections().map(types::id));
        expression.program.estimate(&mut |node| {
            counted.insert(node.id);
            node.max_size
        });
    }
    let sites: Vec<_> = sites
        .iter()
        .filter(|site| counted.contains(&types::id(site.schema)))
        .collect();
    let unbounded: Vec<_> = sites
        .iter()
        .copied()
        .filter(|site| types::bound(site.schema).is_none())
        .collect();
    if let Some(bounds) =
        search(expressions, budget, &unbounded).or_else(|| search(expressions, budget, &sites))
    {
        let by_field = bounds
            .chunk_by(|(a, _), (b, _)| a.field == b.field)
            .map(|bounds| {
                let markers: Vec<_> = bounds
                    .iter()
                    .map(|(site, bound)| site.marker(*bound))
                    .collect();
                format!(
                    "`{}` on `{}`",
                    markers.join(", "),
                    quote(bounds[0].0.field.trim_start_matches('.'))
                )
            });
        finding.help = format!(
            "set {}; smaller bounds do too",
            by_field.collect::<Vec<_>>().join(" and ")
        );
        let holder = finding
            .place
            .pointer
            .rsplit_once("/x-kubernetes-validations/")
            .map_or("", |(holder, _)| holder);
        let on_holder = |site: &Site<'_>| {
            site.pointer.rsplitn(site.groups.len() + 1, '/').last() == Some(holder)
        };
        if let Some((site, _)) = bounds.iter().find(|(site, _)| !on_holder(site)) {
            finding.relate(&site.pointer);
        }
    } else if let Some(range) = expressions[0]
        .program
        .estimate(&mut |node| node.max_size)
        .sizeless
    {
        finding.help = sizeless(&expressions[0].source[range.clone()]);
        finding.place.range = Some(range);
    } else {
        "no bound on a field is enough, so use fewer nested loops or fewer rules"
            .clone_into(&mut finding.help);
    }
    finding
}

/// Help for a value whose size the server takes to be endless.
fn sizeless(value: &str) -> String {
    let last = value.rsplit('.').next().unwrap_or_default();
    let cure = match crdsmith_cel::escape(last) {
        _ if value.starts_with("string(") => "build the text with `'.. %s'.format([..])`".to_owned(),
        Some(escaped) if escaped == format!("__{last}__") => format!("write `{escaped}` for `{last}`"),
        _ => "read the field itself, with `has(..)` in place of `.?`, and a condition in place of `filter`".to_owned(),
    };
    format!(
        "the server knows no size for `{}`, whatever the bounds: {cure}",
        quote(value)
    )
}
