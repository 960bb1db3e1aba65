//! Bounds and factors with a fraction, which the server cuts off before it judges a whole number.

use crdsmith_rules::facts::{Bounds, Kind};
use crdsmith_rules::markers::Key;
use crdsmith_rules::{Problem, verdict};
use crdsmith_schema::openapi::SchemaExt;

use super::node::Node;
use crate::check::finding::Findings;

/// How many whole numbers are tried against a factor.
const MULTIPLES: i64 = 100;

pub(super) fn check(node: Node<'_, '_>, findings: &mut Findings) {
    if !matches!(node.schema.value_kind(), Kind::Integer | Kind::Number) {
        return;
    }
    let bounds = node.schema.bounds();
    let keywords = [
        (Key::Minimum, bounds.minimum),
        (Key::Maximum, bounds.maximum),
        (Key::MultipleOf, bounds.multiple_of),
    ];
    for (key, value) in keywords {
        let Some(value) = value.filter(|value| value.fract() != 0.0) else {
            continue;
        };
        let alone = Bounds {
            minimum: bounds.minimum.filter(|_| key == Key::Minimum),
            maximum: bounds.maximum.filter(|_| key == Key::Maximum),
            multiple_of: bounds.multiple_of.filter(|_| key == Key::MultipleOf),
            ..bounds
        };
        let start = value as i64;
        let mut candidates = match key {
            Key::MultipleOf => 0..=MULTIPLES,
            _ => start..=start,
        };
        let is_meant = |whole: i64| verdict::number(whole as f64, &alone).is_ok();
        let is_misjudged =
            |whole: &i64| verdict::integer(*whole, &alone).is_ok() != is_meant(*whole);
        let Some(whole) = candidates.find(is_misjudged) else {
            continue;
        };
        // A rule may be there to refuse what the bound lets through.
        if !is_meant(whole) && !node.schema.rules().is_empty() {
            continue;
        }
        let outcome = if is_meant(whole) {
            "is refused"
        } else {
            "passes"
        };
        let message = format!(
            "for a whole number the server cuts `{}` from {value} to {start}, so {whole} {outcome}",
            key.name()
        );
        let help = match key {
            Key::MultipleOf => "remove it, or count in a smaller unit with an integer",
            _ => "state the bound as a `rule` instead, as in `self >= 0.5`",
        };
        let pointer = node.pointer.key(key.keyword());
        findings.add(Problem::TruncatedConstraint, &pointer, message, help);
    }
}
