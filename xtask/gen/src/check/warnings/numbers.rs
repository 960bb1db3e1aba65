//! Bounds, factors and members, where the server cuts off a fraction before it judges a number.

use crdsmith_rules::facts::{Bounds, Kind};
use crdsmith_rules::markers::Key;
use crdsmith_rules::{Problem, verdict};
use crdsmith_schema::openapi::SchemaExt;
use crdsmith_schema::value;

use super::node::Node;
use crate::check::finding::Findings;

/// How many whole numbers are tried against a factor.
const MULTIPLES: i64 = 100;

pub(super) fn check(node: Node<'_, '_>, findings: &mut Findings) {
    if !matches!(node.schema.value_kind(), Kind::Integer | Kind::Number) {
        return;
    }
    check_members(node, findings);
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

/// The server casts a number to the type of a member before it compares them.
fn check_members(node: Node<'_, '_>, findings: &mut Findings) {
    let schema = node.schema;
    if schema.value_kind() != Kind::Number || !schema.rules().is_empty() {
        return;
    }
    let members = Vec::from_iter(schema.members().iter().filter_map(|it| it.0.as_f64()));
    let wholes = members.iter().filter(|member| member.fract() == 0.0);
    let mut strangers = wholes.map(|whole| whole + 0.5_f64.copysign(*whole));
    let is_admitted = |number: &f64| value::check(schema, &(*number).into()).findings.is_empty();
    if let Some(stranger) = strangers.find(|it| !members.contains(it) && is_admitted(it)) {
        let message = format!(
            "the server cuts the fraction off a number before it looks for it among whole members, \
             so {stranger} passes"
        );
        let help = "use an integer, or state the members as a `rule`, as in `self in [0.5, 1.0]`";
        let pointer = node.pointer.key(Key::EnumValues.keyword());
        findings.add(Problem::TruncatedConstraint, &pointer, message, help);
    }
}
