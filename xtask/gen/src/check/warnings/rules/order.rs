//! Quantities, durations, versions and levels that a rule orders as text, where `9` comes after
//! `10`.
//!
//! A schema does not say what a text means, so this goes by evidence: its type, its pattern, the
//! values that stand beside it, and last its name. Texts of one width, such as `09:30`, are fine.

use crdsmith_cel::Access;
use crdsmith_cel::ast::Id;
use crdsmith_rules::Problem;
use crdsmith_rules::facts::Kind;
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::value::quote;

use super::expression::Expression;
use super::rule::Rule;
use crate::check::finding::Finding;
use crate::check::warnings::allowance::Allowance;
use crate::check::warnings::node::Node;
use crate::check::warnings::samples::is_plain_text;

/// What a text can stand for.
struct Meaning {
    /// Pairs of such texts in which the smaller comes first, and is later as text.
    misordered: &'static [[&'static str; 2]],
    /// How the names of such fields end, in lower case.
    names: &'static [&'static str],
    cure: &'static str,
}

const QUANTITY: Meaning = Meaning {
    misordered: &[["9Gi", "10Gi"], ["9Mi", "10Mi"], ["9G", "10G"]],
    names: &["size", "memory", "cpu", "storage", "capacity", "quota"],
    cure: "compare quantities, as in `quantity(string(a)).compareTo(quantity(string(b))) >= 0`",
};
const DURATION: Meaning = Meaning {
    misordered: &[["9s", "10s"], ["9m", "10m"], ["9h", "10h"], ["9d", "10d"]],
    names: &["timeout", "duration", "interval", "period", "ttl", "delay"],
    cure: "compare durations, as in `duration(a) >= duration(b)`",
};
const VERSION: Meaning = Meaning {
    misordered: &[
        ["1.9.0", "1.10.0"],
        ["v1.9.0", "v1.10.0"],
        ["v1.9", "v1.10"],
    ],
    names: &["version"],
    cure: "compare versions, as in `semver(a, true).compareTo(semver(b, true)) >= 0`",
};
const NUMBER: Meaning = Meaning {
    misordered: &[
        ["9", "10"],
        ["9.0", "10.0"],
        ["9%", "10%"],
        ["v9", "v10"],
        ["9:00", "10:00"],
    ],
    names: &[],
    cure: "compare the numbers, as in `int(a) >= int(b)`, or make the field a number",
};
const MEANINGS: [&Meaning; 4] = [&QUANTITY, &DURATION, &VERSION, &NUMBER];

/// What is wrong with one order.
struct Disorder<'a> {
    smaller: &'a str,
    larger: &'a str,
    cure: &'static str,
}

impl Meaning {
    fn disorder(&self, [smaller, larger]: [&'static str; 2]) -> Disorder<'static> {
        Disorder {
            smaller,
            larger,
            cure: self.cure,
        }
    }

    fn first_disorder(&self) -> Disorder<'static> {
        self.disorder(self.misordered[0])
    }
}

pub(super) fn check(
    node: Node<'_, '_>,
    rule: &Rule<'_>,
    allowance: &mut Allowance,
) -> Vec<Finding> {
    let test = &rule.test;
    let tests_types = test.ids().any(|id| test.call(id, "type").is_some());
    let mut slips = Vec::new();
    for comparison in test.comparisons().filter(|found| !found.is_equality) {
        let mut judge = |side, other| {
            let sides = Sides { test, side, other };
            sides.disorder(node.name, tests_types, allowance)
        };
        let disorder = judge(comparison.left, comparison.right)
            .or_else(|| judge(comparison.right, comparison.left));
        if let Some(Disorder {
            smaller,
            larger,
            cure,
        }) = disorder
        {
            let message = format!(
                "this orders texts letter by letter, so `{}` comes after `{}`",
                quote(smaller),
                quote(larger)
            );
            let range = test.range(comparison.id);
            slips.push(rule.warn_at(range, Problem::OrderedAsText, message, cure));
        }
    }
    slips
}

/// The side of an order that is being judged, and the other.
struct Sides<'a> {
    test: &'a Expression<'a>,
    side: Id,
    other: Id,
}

impl<'a> Sides<'a> {
    /// `own_name` is the name of the field that `self` is.
    fn disorder(
        &self,
        own_name: &str,
        tests_types: bool,
        allowance: &mut Allowance,
    ) -> Option<Disorder<'a>> {
        let Self { test, side, other } = *self;
        let converted = test.call(side, "string").and_then(<[Id]>::first).copied();
        let value = converted.unwrap_or(side);
        let schema = test.schema(value)?;
        match schema.value_kind() {
            Kind::Integer | Kind::Number => converted.map(|_| NUMBER.first_disorder()),
            Kind::IntOrString => {
                let other_is_text = test.text(other).is_some() || converted.is_some();
                let other_is_either = test.schema(other).is_some_and(Schema::is_int_or_string);
                let may_be_texts = other_is_text || (other_is_either && !tests_types);
                let fallback = || schema.pattern.is_none().then(|| NUMBER.first_disorder());
                may_be_texts.then(|| by_pattern(schema, allowance).or_else(fallback))?
            }
            _ if schema.format_name() == "duration" => converted.map(|_| DURATION.first_disorder()),
            _ if !is_plain_text(schema) => None,
            _ if !schema.members().is_empty() => by_members(schema),
            _ if schema.pattern.is_some() => by_pattern(schema, allowance),
            _ => {
                let steps = test.operand(value)?.read.steps.iter();
                let name = steps.rev().find_map(|step| match &step.access {
                    Access::Field(name) => Some(name.as_str()),
                    Access::Index | Access::Each => None,
                });
                let default = schema.default_value().and_then(|default| default.as_str());
                let mut texts = test.text(other).into_iter().chain(default);
                let meaning = texts
                    .find_map(by_text)
                    .or_else(|| by_name(name.unwrap_or(own_name)))?;
                Some(meaning.first_disorder())
            }
        }
    }
}

/// An enum is listed in its own order, if it has one.
fn by_members(schema: &Schema) -> Option<Disorder<'_>> {
    schema.members().windows(2).find_map(|pair| {
        let smaller = pair[0].0.as_str()?;
        let larger = pair[1].0.as_str()?;
        (smaller > larger).then_some(Disorder {
            smaller,
            larger,
            cure: "order their ranks, as in `{'Low': 0, 'High': 1}[a]`",
        })
    })
}

/// A pair that the pattern admits, unless it admits words too.
fn by_pattern(schema: &Schema, allowance: &mut Allowance) -> Option<Disorder<'static>> {
    let mut admits = |text: &str| allowance.admits(schema, &text.into());
    if admits("word") || admits("Word") {
        return None;
    }
    MEANINGS.into_iter().find_map(|meaning| {
        let mut pairs = meaning.misordered.iter();
        let pair = pairs.find(|pair| pair.iter().all(|text| admits(text)))?;
        Some(meaning.disorder(*pair))
    })
}

fn by_text(text: &str) -> Option<&'static Meaning> {
    let bare = text.strip_prefix('v').unwrap_or(text);
    let unit = bare.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let number = bare
        .strip_suffix(unit)
        .filter(|number| !number.is_empty())?;
    match unit {
        "" if number.contains('.') => Some(&VERSION),
        "" | "%" => Some(&NUMBER),
        "ms" | "s" | "m" | "h" | "d" => Some(&DURATION),
        "Ki" | "Mi" | "Gi" | "Ti" | "k" | "M" | "G" | "T" => Some(&QUANTITY),
        _ => None,
    }
}

fn by_name(name: &str) -> Option<&'static Meaning> {
    let name = name.to_ascii_lowercase();
    let fits = |meaning: &&Meaning| meaning.names.iter().any(|end| name.ends_with(end));
    MEANINGS.into_iter().find(fits)
}
